//! Spells out each column on its own, then joins the columns a few rows at a time.

use std::cell::RefCell;

use seqcask_cpu::Level;
use seqcask_io::{Cursor, Error, Result};

use super::bytes::{take_bytes, take_into};
use super::names_encode::{CONSTANT, MAX_COLUMNS, MAX_PERIOD, NUMBER, TEXT, UUID, UUID_GROUPS, UUID_LENGTH};
use super::numbers::{take_lengths, take_numbers};
use super::{open_stream, unknown};
use crate::names::decimal::{self, MAX_DIGITS};
use crate::resize_for_overwrite;

/// A token up to this long is copied as one vector, spilling into room that is left for it.
const SPILL: usize = 32;

/// Rows that are joined together: a multiple of every period, and few enough to stay in the first cache.
const ROWS: usize = 192;

thread_local! {
    static COLUMNS: RefCell<Vec<Column>> = const { RefCell::new(Vec::new()) };
}

#[derive(Default)]
struct Column {
    /// The tokens end to end, and at least [`SPILL`] more bytes.
    text: Vec<u8>,
    lengths: Vec<u32>,
    /// How many rows share a token; 0 if all do.
    period: usize,
    /// How much of `text` has been joined.
    used: usize,
}

#[cold]
fn wrong_size() -> Error {
    Error::corrupt("the names do not add up to their stated size")
}

/// Replaces `text` and `lengths` with the names of a stream, which must hold `count` of them.
pub fn decode_names(stream: &[u8], count: usize, text: &mut Vec<u8>, lengths: &mut Vec<u32>) -> Result<()> {
    let (mut cursor, total) = open_stream(stream, count)?;
    let used = usize::from(cursor.u8()?);
    if used > MAX_COLUMNS {
        return Err(Error::corrupt(format_args!("names cannot have {used} columns")));
    }
    COLUMNS.with_borrow_mut(|columns| {
        columns.resize_with(used.max(columns.len()), Column::default);
        lengths.clear();
        lengths.resize(count, 0);
        Level::current().specialize(
            #[inline(always)]
            |_| {
                let mut room = total;
                for column in &mut columns[..used] {
                    column.read(&mut cursor, count, room)?;
                    room = room.checked_sub(column.add_lengths(lengths)).ok_or_else(wrong_size)?;
                }
                if room > 0 {
                    return Err(wrong_size());
                }
                resize_for_overwrite(text, total + SPILL)?;
                join(&mut columns[..used], lengths, text);
                text.truncate(total);
                Ok(())
            },
        )
    })
}

#[inline(always)]
fn join(columns: &mut [Column], lengths: &[u32], text: &mut [u8]) {
    let (mut rows, mut end) = (Vec::new(), 0);
    for (lengths, first) in lengths.chunks(ROWS).zip((0..).step_by(ROWS)) {
        let (mut ends, mut size) = ([0; ROWS], 0);
        for (end, &length) in ends.iter_mut().zip(lengths) {
            *end = size;
            size += length as usize + SPILL;
        }
        rows.resize(size.max(rows.len()), 0);
        let ends = &mut ends[..lengths.len()];
        for column in columns.iter_mut() {
            match column.period {
                0 => {
                    let length = column.lengths[0] as usize;
                    ends.iter_mut().for_each(|end| append(&mut rows, end, &column.text, length));
                }
                1 => column.append_to::<1>(&mut rows, ends, first),
                2 => column.append_to::<2>(&mut rows, ends, first),
                3 => column.append_to::<3>(&mut rows, ends, first),
                _ => column.append_to::<MAX_PERIOD>(&mut rows, ends, first),
            }
        }
        for (&row_end, length) in ends.iter().zip(lengths.iter().map(|&length| length as usize)) {
            let (from, to) = (&rows[row_end - length..], &mut text[end..]);
            for at in (0..length).step_by(SPILL) {
                to[at..at + SPILL].copy_from_slice(&from[at..at + SPILL]);
            }
            end += length;
        }
    }
}

#[inline(always)]
fn append(rows: &mut [u8], end: &mut usize, text: &[u8], length: usize) {
    if length <= SPILL / 2 {
        rows[*end..*end + SPILL / 2].copy_from_slice(&text[..SPILL / 2]);
    } else if length <= SPILL {
        rows[*end..*end + SPILL].copy_from_slice(&text[..SPILL]);
    } else {
        rows[*end..*end + length].copy_from_slice(&text[..length]);
    }
    *end += length;
}

impl Column {
    /// Takes the column of `rows` names, whose tokens can hold `room` bytes at most.
    #[inline(always)]
    fn read(&mut self, cursor: &mut Cursor<'_>, rows: usize, room: usize) -> Result<()> {
        let kind = cursor.u8()?;
        self.used = 0;
        if kind == CONSTANT {
            let token = cursor.blob()?;
            (self.period, self.lengths) = (0, vec![token.len() as u32]);
            self.make_room(token.len()).copy_from_slice(token);
            return Ok(());
        }
        self.period = cursor.u8()?.into();
        if !(1..=MAX_PERIOD).contains(&self.period) {
            return Err(Error::corrupt(format_args!(
                "a column of names cannot have a period of {}",
                self.period
            )));
        }
        let count = rows.div_ceil(self.period);
        if kind == NUMBER {
            return self.read_numbers(cursor, count, room);
        }
        let size;
        (self.lengths, size) = take_lengths(cursor, count, room)?;
        match kind {
            TEXT => take_into(cursor, self.make_room(size)),
            UUID if self.lengths.iter().all(|&length| length == 0 || length as usize == UUID_LENGTH) => {
                let mut scratch = Vec::new();
                let uuids = take_bytes(cursor, size / UUID_LENGTH * 16, &mut scratch)?.as_chunks().0;
                self.make_room(size)
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(uuids)
                    .for_each(|(text, uuid)| *text = spell_uuid(uuid));
                Ok(())
            }
            UUID => Err(wrong_size()),
            _ => Err(unknown("column kind", kind)),
        }
    }

    fn make_room(&mut self, size: usize) -> &mut [u8] {
        if self.text.len() < size + SPILL {
            self.text.resize(size + SPILL, 0);
        }
        &mut self.text[..size]
    }

    #[inline(always)]
    fn read_numbers(&mut self, cursor: &mut Cursor<'_>, count: usize, room: usize) -> Result<()> {
        let (mut scratch, mut values) = (Vec::new(), Vec::new());
        let widths = take_bytes(cursor, count, &mut scratch)?;
        take_numbers(cursor, count, &mut values)?;
        let digits = values.iter().fold(1, |bits, value| bits | value).ilog10() as usize + 1;
        let longest = digits.max(widths.iter().copied().max().unwrap_or(0).into());
        if longest > MAX_DIGITS {
            return Err(Error::corrupt("a number in a name is over 20 digits wide"));
        }
        self.make_room(room.min(count * longest));
        self.lengths.resize(count, 0);
        let mut rest = &mut self.text[..];
        for ((&value, &width), length) in values.iter().zip(widths).zip(&mut self.lengths) {
            let (out, width) = (rest.first_chunk_mut().ok_or_else(wrong_size)?, usize::from(width));
            let mut written = decimal::write(value, out);
            if width == 0 {
                written = 0;
            } else if written < width {
                out.copy_within(..written, width - written);
                out[..width - written].fill(b'0');
                written = width;
            }
            *length = written as u32;
            rest = &mut rest[written..];
        }
        Ok(())
    }

    /// Adds each row's token to its length, and returns the sum of what was added.
    #[inline(always)]
    fn add_lengths(&self, rows: &mut [u32]) -> usize {
        #[inline(always)]
        fn add<const PERIOD: usize>(rows: &mut [u32], lengths: &[u32]) -> u64 {
            let (groups, rest) = rows.as_chunks_mut::<PERIOD>();
            let mut sum = 0;
            for (group, &length) in groups.iter_mut().zip(lengths) {
                *group = group.map(|row| row.wrapping_add(length));
                sum += u64::from(length);
            }
            let last = lengths.last().copied().unwrap_or(0);
            rest.iter_mut().for_each(|row| *row = row.wrapping_add(last));
            sum * PERIOD as u64 + rest.len() as u64 * u64::from(last)
        }
        let sum = match self.period {
            0 => {
                let length = self.lengths[0];
                rows.iter_mut().for_each(|row| *row = row.wrapping_add(length));
                rows.len() as u64 * u64::from(length)
            }
            1 => add::<1>(rows, &self.lengths),
            2 => add::<2>(rows, &self.lengths),
            3 => add::<3>(rows, &self.lengths),
            _ => add::<MAX_PERIOD>(rows, &self.lengths),
        };
        usize::try_from(sum).unwrap_or(usize::MAX)
    }

    /// Appends the tokens of the rows from `first` on to what ends at `ends`.
    #[inline(always)]
    fn append_to<const PERIOD: usize>(&mut self, rows: &mut [u8], ends: &mut [usize], first: usize) {
        let mut text = &self.text[self.used..];
        for (ends, &length) in ends.chunks_mut(PERIOD).zip(&self.lengths[first / PERIOD..]) {
            ends.iter_mut().for_each(|end| append(rows, end, text, length as usize));
            text = &text[length as usize..];
        }
        self.used = self.text.len() - text.len();
    }
}

fn spell_uuid(bytes: &[u8; 16]) -> [u8; UUID_LENGTH] {
    let (mut text, mut at, mut bytes) = ([b'-'; UUID_LENGTH], 0, bytes.iter());
    for size in UUID_GROUPS {
        for &byte in bytes.by_ref().take(size) {
            text[at..at + 2].copy_from_slice(
                &[byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]),
            );
            at += 2;
        }
        at += 1;
    }
    text
}
