//! Turns tokens into operations, and writes the stream.

use seqcask_entropy::rans;

use super::split::{Number, Sink, same, split};
use super::{COLUMNS, COPY, NUMBER, STEP, TEXT, VERSION, expansion_limit};
use crate::varint::{put_blob, put_varint, zigzag};

/// Appends the names stream of a block. `text` holds the names end to end, and `lengths` their lengths.
///
/// # Panics
///
/// If the lengths sum to more than `text` holds.
pub fn encode(text: &[u8], lengths: &[u32], out: &mut Vec<u8>) {
    let mut tokens =
        Tokens { columns: std::array::from_fn(|_| Column::default()), shared: Shared::default() };
    split(text, lengths, &mut tokens);
    tokens.write(lengths.len(), out);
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
    operation: u8,
    run: u64,
    run_operations: Vec<u8>,
    run_lengths: Vec<u8>,
    steps: Vec<u64>,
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

    fn push_text(&mut self, token: &'a [u8], shared: &mut Shared) {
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
        Number { digits, value, is_stepped, may_copy }: Number<'a>,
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

impl<'a> Sink<'a> for Tokens<'a> {
    #[inline]
    fn repeat(&mut self, column: usize) {
        self.columns[column].push(COPY);
    }

    #[inline]
    fn text(&mut self, column: usize, text: &'a [u8]) {
        self.columns[column].push_text(text, &mut self.shared);
    }

    #[inline]
    fn number(&mut self, column: usize, number: Number<'a>) {
        self.columns[column].push_number(number, &mut self.shared);
    }

    #[inline]
    fn end(&mut self, column: usize, rest: &'a [u8]) {
        if rest.is_empty() {
            self.columns[column].above = None;
        } else {
            self.text(column, rest);
        }
        self.shared.token_counts.push(column as u8 + u8::from(!rest.is_empty()));
    }
}

impl Tokens<'_> {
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
