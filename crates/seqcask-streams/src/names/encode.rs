//! Cuts names by their layout and writes the stream.

use seqcask_entropy::rans;

use super::layout::{self, Field, Word};
use super::{COLUMNS, COPY, NUMBER, STEP, TEXT, VERSION, cut, expansion_limit};
use crate::varint::{put_blob, put_varint, zigzag};

/// Appends the names stream of a block. `text` holds the names end to end, and `lengths` their lengths.
///
/// # Panics
///
/// If the lengths sum to more than `text` holds.
pub fn encode(text: &[u8], lengths: &[u32], out: &mut Vec<u8>) {
    let names = lengths.iter().scan(text, |rest, &length| rest.split_off(..length as usize));
    let words = layout::learn(names.clone(), lengths.len());
    let mut tokens =
        Tokens { columns: std::array::from_fn(|_| Column::default()), shared: Shared::default() };
    let mut count = 0;
    for name in names {
        tokens.push_name(&words, count, name);
        count += 1;
    }
    assert_eq!(count, lengths.len(), "the lengths exceed the text");
    tokens.write(count, out);
}

/// The parts that all columns write to, name by name.
#[derive(Default)]
struct Shared {
    token_counts: Vec<u8>,
    text_lengths: Vec<u8>,
    text: Vec<u8>,
    numbers: Vec<u8>,
    zeros: Vec<u8>,
}

#[derive(Default)]
struct Column<'a> {
    /// The token above; none if the last name did not reach this column.
    above: Option<&'a [u8]>,
    value_above: Option<u64>,
    /// What followed the token above, if that was text.
    follower_above: Follower,
    operation: u8,
    run: u64,
    run_operations: Vec<u8>,
    run_lengths: Vec<u8>,
    steps: Vec<u64>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Follower {
    #[default]
    WordEnd,
    Digit,
    Other,
}

impl Follower {
    #[inline]
    fn at(name: &[u8], at: usize) -> Self {
        match name.get(at) {
            Some(byte) if byte.is_ascii_digit() => Self::Digit,
            Some(&byte) if !cut::is_separator(byte) => Self::Other,
            _ => Self::WordEnd,
        }
    }
}

/// Equality without the call to `memcmp`, which costs more than comparing a short token.
#[inline]
fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            0 => true,
            length @ 1..4 => a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1],
            4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            8..16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
            16..32 => a.first_chunk::<16>() == b.first_chunk() && a.last_chunk::<16>() == b.last_chunk(),
            _ => a == b,
        }
}

#[inline]
fn has_at(name: &[u8], at: usize, part: &[u8]) -> bool {
    name.get(at..at + part.len()).is_some_and(|found| same(found, part))
}

impl<'a> Column<'a> {
    #[inline]
    fn push(&mut self, operation: u8) {
        if operation != self.operation {
            self.end_run();
            self.operation = operation;
        }
        self.run += 1;
    }

    #[inline]
    fn end_run(&mut self) {
        if self.run > 0 {
            self.run_operations.push(self.operation);
            put_varint(&mut self.run_lengths, std::mem::take(&mut self.run));
        }
    }

    /// Where the token above ends if it stands again at `start`, followed by the same kind of byte.
    #[inline]
    fn repeat_end(&self, name: &[u8], start: usize) -> Option<usize> {
        let above = self.above.filter(|above| !above.is_empty() && has_at(name, start, above))?;
        let end = start + above.len();
        (Follower::at(name, end) == self.follower_above).then_some(end)
    }

    fn push_text(&mut self, name: &'a [u8], start: usize, end: usize, shared: &mut Shared) {
        let token = &name[start..end];
        self.follower_above = Follower::at(name, end);
        if self.above.is_some_and(|above| same(above, token)) {
            return self.push(COPY);
        }
        self.push(TEXT);
        put_varint(&mut shared.text_lengths, token.len() as u64);
        shared.text.extend_from_slice(token);
        (self.above, self.value_above) = (Some(token), None);
    }

    #[inline]
    fn push_number(
        &mut self,
        digits: &'a [u8],
        value: u64,
        is_stepped: bool,
        may_copy: bool,
        shared: &mut Shared,
    ) {
        if may_copy && self.value_above == Some(value) && self.above.map(<[u8]>::len) == Some(digits.len()) {
            return self.push(COPY);
        }
        if let Some(above) = self.value_above.filter(|_| is_stepped) {
            self.push(STEP);
            self.steps.push(zigzag(value as i64 - above as i64));
        } else {
            self.push(NUMBER);
            put_varint(&mut shared.numbers, value);
        }
        shared
            .zeros
            .push(digits[..digits.len() - 1].iter().take_while(|&&digit| digit == b'0').count() as u8);
        (self.above, self.value_above) = (Some(digits), Some(value));
    }
}

struct Tokens<'a> {
    columns: [Column<'a>; COLUMNS],
    shared: Shared,
}

impl<'a> Tokens<'a> {
    fn push_name(&mut self, words: &[Word<'_>], row: usize, name: &'a [u8]) {
        let shared = &mut self.shared;
        let is_multiple = [true, true, row.is_multiple_of(2), row.is_multiple_of(3), row.is_multiple_of(4)];
        // Bytes from `start` to `at` fitted no field, and join the next text.
        let (mut start, mut at, mut used) = (0, 0, 0);
        for (index, word) in words.iter().enumerate() {
            let columns = &mut self.columns[used..used + word.fields.len()];
            used += columns.len();
            if index > 0 && !find_word(&words[index..], name, &mut at) {
                columns.iter_mut().for_each(|column| column.push_text(name, at, at, shared));
                continue;
            }
            at += word.key.len();
            for (field, column) in word.fields.iter().zip(columns) {
                match field {
                    Field::Text { atoms, is_steady } => {
                        if let Some(end) =
                            column.repeat_end(name, start).filter(|&end| *is_steady && end >= at)
                        {
                            column.push(COPY);
                            at = end;
                        } else {
                            at = atoms.clone().fold(at, |at, atom| cut::atom_end(name, at, atom));
                            column.push_text(name, start, at, shared);
                        }
                    }
                    Field::Rest => {
                        at = cut::word_end(name, at);
                        column.push_text(name, start, at, shared);
                    }
                    Field::Number { is_stepped, stride } => {
                        let value;
                        (at, value) = cut::number(name, start);
                        if at == start {
                            column.push_text(name, at, at, shared);
                        } else {
                            let may_copy = !stride.is_some_and(|stride| is_multiple[stride]);
                            column.push_number(&name[start..at], value, *is_stepped, may_copy, shared);
                        }
                    }
                }
                start = at;
            }
        }
        if start < name.len() {
            self.columns[used].push_text(name, start, name.len(), shared);
            used += 1;
        } else {
            self.columns[used].above = None;
        }
        shared.token_counts.push(used as u8);
    }

    fn write(mut self, count: usize, out: &mut Vec<u8>) {
        let start = out.len();
        out.push(VERSION);
        put_varint(out, count as u64);
        let (mut run_counts, mut run_operations, mut run_lengths) = (Vec::new(), Vec::new(), Vec::new());
        for column in &mut self.columns {
            column.end_run();
            put_varint(&mut run_counts, column.run_operations.len() as u64);
            run_operations.append(&mut column.run_operations);
            run_lengths.append(&mut column.run_lengths);
        }
        let Shared { token_counts, text_lengths, text, numbers, zeros } = self.shared;
        let mut largest = token_counts.iter().map(|&tokens| usize::from(tokens)).sum::<usize>();
        let mut coded = Vec::new();
        let mut put_part = |part: &[u8], out: &mut Vec<u8>| {
            coded.clear();
            rans::encode(part, &mut coded);
            put_blob(out, &coded);
            largest = largest.max(part.len());
        };
        for part in
            [token_counts, text_lengths, text, numbers, zeros, run_counts, run_operations, run_lengths]
        {
            put_part(&part, out);
        }
        for Column { steps, .. } in &self.columns {
            let widest = steps.iter().copied().reduce(|a, b| a | b);
            let width = widest.map_or(0, |step| step.checked_ilog2().unwrap_or(0) / 8 + 1);
            out.push(width as u8);
            for plane in 0..width {
                put_part(&steps.iter().map(|step| (step >> (8 * plane)) as u8).collect::<Vec<_>>(), out);
            }
        }
        while expansion_limit(out.len() - start) < largest {
            out.push(0);
        }
    }
}

/// Moves `at` past words that the layout does not expect, and tells whether the first of `words` starts there.
#[inline]
fn find_word(words: &[Word<'_>], name: &[u8], at: &mut usize) -> bool {
    loop {
        *at = cut::word_end(name, *at);
        if *at == name.len() {
            return false;
        }
        // A bare separator stands for words that have no key.
        let is_here = |word: &Word<'_>| {
            has_at(name, *at, word.key) && (word.key.len() > 1 || cut::key(&name[*at..]).len() == 1)
        };
        match words.iter().position(is_here) {
            Some(ahead) => return ahead == 0,
            None => *at += 1,
        }
    }
}
