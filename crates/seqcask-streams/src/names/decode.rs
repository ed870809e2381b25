//! Rebuilds names from a stream.

use seqcask_entropy::rans;
use seqcask_io::{Cursor, Error, Result};

use super::{COLUMNS, COPY, NUMBER, STEP, TEXT, VERSION, decimal, expansion_limit};
use crate::varint::unzigzag;

/// Tokens up to this long are copied as one vector, spilling into room that later tokens overwrite.
const SPILL: usize = 32;

/// A copy costs no bits, so a few bytes could otherwise ask for any amount of memory.
const MAX_TEXT: usize = u32::MAX as usize;

/// Marks a token as text: no number is this large.
const NOT_A_NUMBER: u64 = u64::MAX;

/// Replaces `text` and `lengths` with the names of a stream, which must hold `count` of them.
pub fn decode(src: &[u8], count: usize, text: &mut Vec<u8>, lengths: &mut Vec<u32>) -> Result<()> {
    let mut cursor = Cursor::new(src);
    match cursor.u8()? {
        VERSION => {}
        2 => return Err(Error::unsupported("names with coordinate columns (fqxv 0.9) are not supported")),
        version => return Err(Error::unsupported(format!("names version {version} needs a newer reader"))),
    }
    let stored = cursor.varint()?;
    if stored != count as u64 {
        return Err(Error::corrupt(format!("there are {stored} names for {count} reads")));
    }
    let limit = expansion_limit(src.len()).min(MAX_TEXT);
    let mut parts = [const { Vec::new() }; 8];
    for part in &mut parts {
        *part = rans::decode(cursor.blob()?, limit)?;
    }
    let [token_counts, text_lengths, literals, numbers, zeros, run_counts, run_operations, run_lengths] =
        &parts;
    let mut runs = Runs { operations: run_operations, lengths: Cursor::new(run_lengths) };
    let mut run_counts = Cursor::new(run_counts);
    let mut room = limit;
    let mut columns = Vec::with_capacity(COLUMNS);
    for index in 0..COLUMNS {
        // fqxv 0.7 writes more than one token a name into the last column, though it will not read them.
        let most = if index + 1 < COLUMNS { count.min(room) } else { room };
        let (column, tokens) = Column::read(&mut cursor, &mut runs, run_counts.varint()?, most)?;
        columns.push(column);
        room -= tokens;
    }

    let mut token_counts = Cursor::new(token_counts);
    let mut builder = Builder {
        text,
        end: 0,
        text_lengths: Cursor::new(text_lengths),
        literals,
        numbers: Cursor::new(numbers),
        zeros,
    };
    let mut tokens = Vec::new();
    lengths.clear();
    for _ in 0..count {
        let start = builder.end;
        builder.push_name(token_counts.varint()?, &mut columns, &mut tokens)?;
        lengths.push((builder.end - start) as u32);
    }
    let end = builder.end;
    text.truncate(end);
    Ok(())
}

#[cold]
fn corrupt(what: &str) -> Error {
    Error::corrupt(format!("the names stream {what}"))
}

#[derive(Clone)]
struct Runs<'a> {
    operations: &'a [u8],
    lengths: Cursor<'a>,
}

impl Runs<'_> {
    #[inline(always)]
    fn take(&mut self) -> Result<(u8, u64)> {
        let operation = self.operations.split_off_first().ok_or_else(|| corrupt("runs out of operations"))?;
        Ok((*operation, self.lengths.varint()?))
    }
}

struct Column<'a> {
    runs: Runs<'a>,
    operation: u8,
    left: u64,
    steps: std::vec::IntoIter<u64>,
}

impl<'a> Column<'a> {
    /// Takes the column's runs and its steps. Also returns its number of tokens, which is at most `most`.
    fn read(
        cursor: &mut Cursor<'_>,
        all: &mut Runs<'a>,
        run_count: u64,
        most: usize,
    ) -> Result<(Self, usize)> {
        let mut runs = all.clone();
        let (mut tokens, mut step_count) = (0, 0);
        for _ in 0..run_count {
            let (operation, length) = all.take()?;
            if length > (most - tokens) as u64 {
                return Err(corrupt("has more tokens than names"));
            }
            tokens += length as usize;
            step_count += if operation == STEP { length as usize } else { 0 };
        }
        runs.operations = &runs.operations[..run_count as usize];

        let width = cursor.varint()?;
        if width > 8 {
            return Err(corrupt("has steps wider than 64 bits"));
        }
        let mut steps = Vec::new();
        for shift in (0..width).map(|plane| 8 * plane) {
            let plane = rans::decode(cursor.blob()?, step_count)?;
            if plane.len() != step_count {
                return Err(corrupt("has too few steps"));
            }
            steps.try_reserve_exact(step_count - steps.len())?;
            steps.resize(step_count, 0);
            steps.iter_mut().zip(plane).for_each(|(step, byte)| *step |= u64::from(byte) << shift);
        }
        Ok((Self { runs, operation: COPY, left: 0, steps: steps.into_iter() }, tokens))
    }

    #[inline]
    fn next_operation(&mut self) -> Result<u8> {
        while self.left == 0 {
            (self.operation, self.left) = self.runs.take()?;
        }
        self.left -= 1;
        Ok(self.operation)
    }
}

/// Where a token was last spelled out. Copies read from there, not from bytes whose stores are still in flight.
#[derive(Clone, Copy)]
struct Token {
    start: u32,
    length: u32,
    value: u64,
}

struct Builder<'a> {
    /// Longer than `end`, by scratch bytes.
    text: &'a mut Vec<u8>,
    end: usize,
    text_lengths: Cursor<'a>,
    literals: &'a [u8],
    numbers: Cursor<'a>,
    zeros: &'a [u8],
}

impl Builder<'_> {
    /// `tokens` holds those of the name above, and is left holding this name's.
    #[inline]
    fn push_name(&mut self, count: u64, columns: &mut [Column<'_>], tokens: &mut Vec<Token>) -> Result<()> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        for index in 0..count {
            let column = &mut columns[index.min(COLUMNS - 1)];
            let above = tokens.get(index);
            let start = self.end;
            let value = match column.next_operation()? {
                COPY => {
                    self.push_copy(above.ok_or_else(|| corrupt("copies a token that is not there"))?)?;
                    continue;
                }
                TEXT => self.push_literal()?,
                NUMBER => {
                    let value = self.numbers.varint()?;
                    self.push_number(value)?
                }
                STEP => {
                    let above = above.filter(|above| above.value != NOT_A_NUMBER);
                    let above = above.ok_or_else(|| corrupt("steps from something that is no number"))?;
                    let step = column.steps.next().ok_or_else(|| corrupt("has too few steps"))?;
                    self.push_number(above.value.wrapping_add_signed(unzigzag(step)))?
                }
                _ => return Err(corrupt("has an unknown operation")),
            };
            let token = Token { start: start as u32, length: (self.end - start) as u32, value };
            match tokens.get_mut(index) {
                Some(above) => *above = token,
                None => tokens.try_reserve(1).map(|()| tokens.push(token))?,
            }
        }
        tokens.truncate(count);
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, length: usize) -> Result<()> {
        if self.end + length + SPILL > self.text.len() { self.grow(length) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, length: usize) -> Result<()> {
        let size = self.end + length + (1 << 16);
        if size > MAX_TEXT {
            return Err(Error::over_limit("the names of one block take more than 4 GiB"));
        }
        self.text.try_reserve(size - self.text.len())?;
        self.text.resize(size, 0);
        Ok(())
    }

    #[inline]
    fn push_copy(&mut self, above: &Token) -> Result<()> {
        let (start, length) = (above.start as usize, above.length as usize);
        self.make_room(length)?;
        if length <= SPILL {
            self.text.copy_within(start..start + SPILL, self.end);
        } else {
            self.text.copy_within(start..start + length, self.end);
        }
        self.end += length;
        Ok(())
    }

    #[inline]
    fn push_literal(&mut self) -> Result<u64> {
        let length = usize::try_from(self.text_lengths.varint()?).unwrap_or(usize::MAX);
        let literal = self.literals.split_off(..length).ok_or_else(|| corrupt("runs out of text"))?;
        self.make_room(length)?;
        self.text[self.end..self.end + length].copy_from_slice(literal);
        self.end += length;
        Ok(NOT_A_NUMBER)
    }

    #[inline(always)]
    fn push_number(&mut self, value: u64) -> Result<u64> {
        let zeros = usize::from(*self.zeros.split_off_first().ok_or_else(|| corrupt("runs out of numbers"))?);
        self.make_room(zeros + SPILL)?;
        if zeros > 0 {
            self.text[self.end..self.end + zeros].fill(b'0');
            self.end += zeros;
        }
        if value > i64::MAX as u64 {
            return Err(corrupt("has a number out of range"));
        }
        self.end += decimal::write(value, self.text[self.end..].first_chunk_mut().expect("room was made"));
        Ok(value)
    }
}
