//! The three tables, read by the names and types of their columns.

pub(crate) mod columns;
pub(crate) mod dictionaries;
mod numbers;
pub(crate) mod reads;
pub(crate) mod runs;
pub(crate) mod signal;
pub(crate) mod signal_index;

use std::ops::Range;

use seqcask_io::{Error, Result};
use seqcask_ipc::{DataType, Table};

/// The schema metadata that ties a table to its file.
pub(crate) const IDENTIFIER_KEY: &str = "MINKNOW:file_identifier";

/// The index of a column whose buffers are read in place, so that its type must be exactly right.
fn column(table: &Table, name: &str, is_right: impl Fn(&DataType) -> bool) -> Result<usize> {
    let index = table.fields().iter().position(|field| field.name == name && is_right(&field.data_type));
    index.ok_or_else(|| Error::corrupt(format_args!("column {name} is missing or of the wrong type")))
}

/// How the rows of a table fall into batches.
#[derive(Debug, Default)]
pub(crate) struct BatchRows {
    ends: Vec<u64>,
}

impl BatchRows {
    pub(crate) fn push(&mut self, rows: usize) {
        self.ends.push(self.total() + rows as u64);
    }

    pub(crate) fn total(&self) -> u64 {
        self.ends.last().copied().unwrap_or(0)
    }

    /// The index and the rows of the batch that holds `row`.
    #[inline]
    pub(crate) fn find(&self, row: u64) -> Option<(usize, Range<u64>)> {
        let index = self.ends.partition_point(|&end| end <= row);
        (index < self.ends.len()).then(|| (index, self.rows(index)))
    }

    pub(crate) fn rows(&self, index: usize) -> Range<u64> {
        self.ends[..index].last().copied().unwrap_or(0)..self.ends[index]
    }

    pub(crate) fn sizes(&self) -> impl ExactSizeIterator<Item = u64> {
        (0..self.ends.len()).map(|index| self.rows(index)).map(|rows| rows.end - rows.start)
    }

    /// The first batch that breaks the rule which the official reader relies on: all batches are as long as
    /// the first, but for the last, which may be shorter.
    pub(crate) fn first_uneven(&self) -> Option<usize> {
        let first = self.sizes().next()?;
        let is_last = |index| index + 1 == self.ends.len();
        self.sizes().enumerate().position(|(index, size)| size > first || (size < first && !is_last(index)))
    }
}
