//! Names as typed columns: each name is one token of every column, in order.

use super::bytes::{put_bytes, put_stored};
use super::numbers::{put_lengths, put_numbers};
use super::write_stream;
use crate::names::split::{Number, Sink, same, split};
use crate::varint::put_blob;

pub(super) const CONSTANT: u8 = 0;
pub(super) const TEXT: u8 = 1;
pub(super) const NUMBER: u8 = 2;
pub(super) const UUID: u8 = 3;

pub(super) const MAX_COLUMNS: usize = 64;

/// So many names in a row can share each token of a column, as the mates of a spot do.
pub(super) const MAX_PERIOD: usize = 4;

/// The bytes in each group of a UUID.
pub(super) const UUID_GROUPS: [usize; 5] = [4, 2, 2, 2, 6];
pub(super) const UUID_LENGTH: usize = 36;

/// Appends the names stream of a block. `text` holds the names end to end, and `lengths` their lengths.
///
/// # Panics
///
/// If the lengths sum to more than `text` holds.
pub fn encode_names(text: &[u8], lengths: &[u32], out: &mut Vec<u8>) {
    let mut table =
        Table { columns: std::array::from_fn(|_| Column::default()), row: 0, rows: lengths.len() };
    split(text, lengths, &mut table);
    write_stream(lengths.len(), text.len(), out, |out| {
        let columns = table.columns.iter_mut().filter(|column| {
            !(column.texts.is_empty() && column.numbers.is_empty() && column.last.is_empty())
        });
        let columns: Vec<_> = columns.collect();
        out.push(columns.len() as u8);
        columns.into_iter().for_each(|column| column.write(lengths.len(), out));
    });
}

/// The splitter gives a column either text, or numbers and empty texts.
#[derive(Default)]
struct Column<'a> {
    last: &'a [u8],
    /// Each text that differs from the one above, with the first row that has it.
    texts: Vec<(usize, &'a [u8])>,
    /// For each row so far, if there has been a number: its value, and its digits if it has leading zeros, else 1.
    /// A row without a number has 0 for both.
    numbers: Vec<u64>,
    widths: Vec<u8>,
}

struct Table<'a> {
    columns: [Column<'a>; MAX_COLUMNS],
    row: usize,
    rows: usize,
}

impl<'a> Sink<'a> for Table<'a> {
    #[inline]
    fn repeat(&mut self, _: usize) {}

    #[inline]
    fn text(&mut self, column: usize, text: &'a [u8]) {
        let column = &mut self.columns[column];
        if !same(column.last, text) {
            column.texts.push((self.row, text));
            column.last = text;
        }
    }

    #[inline]
    fn number(&mut self, column: usize, Number { digits, value, .. }: Number<'a>) {
        let column = &mut self.columns[column];
        if column.numbers.is_empty() {
            (column.numbers, column.widths) = (vec![0; self.rows], vec![0; self.rows]);
        }
        column.numbers[self.row] = value;
        column.widths[self.row] = if digits[0] == b'0' { digits.len() as u8 } else { 1 };
    }

    #[inline]
    fn end(&mut self, column: usize, rest: &'a [u8]) {
        self.text(column, rest);
        self.row += 1;
    }
}

fn longest_period(fits: impl Fn(usize) -> bool) -> usize {
    (2..=MAX_PERIOD).rev().find(|&period| fits(period)).unwrap_or(1)
}

impl Column<'_> {
    fn write(&mut self, rows: usize, out: &mut Vec<u8>) {
        match self.texts[..] {
            [] => self.write_numbers(out),
            [(0, only)] => {
                out.push(CONSTANT);
                put_blob(out, only);
            }
            _ => self.write_texts(rows, out),
        }
    }

    fn write_numbers(&self, out: &mut Vec<u8>) {
        let period = longest_period(|period| {
            let groups = self.numbers.chunks(period).zip(self.widths.chunks(period));
            groups.into_iter().all(|(values, widths)| {
                values.iter().zip(widths).all(|token| token == (&values[0], &widths[0]))
            })
        });
        let values: Vec<_> = self.numbers.iter().copied().step_by(period).collect();
        let mut widths: Vec<_> = self.widths.iter().copied().step_by(period).collect();
        // Padding to one width, as in a time of day, is the same for numbers that need none.
        let widest = widths.iter().copied().max().unwrap_or(0);
        if widest > 1
            && widths.iter().zip(&values).all(|(&width, &value)| {
                width == widest || width == 0 || value >= 10u64.pow((widest - 1).into())
            })
        {
            widths.iter_mut().filter(|width| **width == 1).for_each(|width| *width = widest);
        }
        out.extend([NUMBER, period as u8]);
        put_bytes(out, &widths);
        put_numbers(out, &values);
    }

    fn write_texts(&self, rows: usize, out: &mut Vec<u8>) {
        let period = longest_period(|period| self.texts.iter().all(|(row, _)| row.is_multiple_of(period)));
        let (mut changes, mut current) = (self.texts.iter().peekable(), &[][..]);
        let tokens: Vec<_> = (0..rows)
            .step_by(period)
            .map(|row| {
                current = changes.next_if(|(from, _)| *from == row).map_or(current, |(_, text)| text);
                current
            })
            .collect();
        let uuids: Option<Vec<_>> =
            tokens.iter().filter(|token| !token.is_empty()).map(|token| parse_uuid(token)).collect();
        // Stored identifiers gain nothing from being repeated, as that of a parent read may be.
        let uuids = uuids.filter(|uuids| 2 * self.texts.len() > uuids.len());
        out.extend([if uuids.is_some() { UUID } else { TEXT }, period as u8]);
        put_lengths(out, &tokens.iter().map(|token| token.len() as u32).collect::<Vec<_>>());
        match uuids {
            Some(uuids) => put_stored(out, uuids.as_flattened()),
            None => put_bytes(out, &tokens.concat()),
        }
    }
}

/// The bytes of a UUID in lower case.
fn parse_uuid(text: &[u8]) -> Option<[u8; 16]> {
    let mut groups = text.split(|&byte| byte == b'-');
    let (mut bytes, mut filled) = ([0; 16], 0);
    let digit = |byte: u8| (byte as char).to_digit(16).filter(|_| !byte.is_ascii_uppercase());
    for size in UUID_GROUPS {
        for &[high, low] in groups.next().filter(|group| group.len() == 2 * size)?.as_chunks().0 {
            bytes[filled] = (16 * digit(high)? + digit(low)?) as u8;
            filled += 1;
        }
    }
    (text.len() == UUID_LENGTH).then_some(bytes)
}
