//! Finding a read's rows in the signal table.
//!
//! Only the batches' headers tell their lengths, and a large file has thousands. Nearly all files have even batches,
//! so a row is first looked for where it would be then. Its id and sample count show whether that was right.

use std::sync::OnceLock;

use seqcask_io::{Context, Error, Gather, Result, Source};
use seqcask_ipc::Table;
use seqcask_model::{Entry, ReadId};

use super::BatchRows;
use super::signal::{Buffers, Place, RowLocation, SignalColumns};
use crate::container::TableKind;

/// The rows of a read, or why they cannot be found.
pub(crate) type Located = Result<Vec<RowLocation>>;

pub(crate) struct SignalIndex {
    pub(crate) table: Table,
    pub(crate) columns: SignalColumns,
    /// From each batch's header, once it is needed.
    batches: Vec<OnceLock<Result<Buffers>>>,
    /// From all the headers, once they are needed.
    batch_rows: OnceLock<Result<BatchRows>>,
}

impl SignalIndex {
    pub(crate) fn new(table: Table) -> Result<Self> {
        let batches = table.blocks().iter().map(|_| OnceLock::new()).collect();
        Ok(Self { columns: SignalColumns::of(&table)?, table, batches, batch_rows: OnceLock::new() })
    }

    /// The lengths of all the batches.
    pub(crate) fn batch_rows(&self, source: &dyn Source) -> Result<&BatchRows> {
        self.count_rows(source)?.as_ref().map_err(Error::clone)
    }

    /// The rows of each read, checked to be its own. With `has_lengths`, they must add up to its length too.
    pub(crate) fn rows_of<'a>(
        &self,
        source: &dyn Source,
        entries: impl Iterator<Item = &'a Entry> + Clone,
        has_lengths: bool,
        gather: &mut Gather,
    ) -> Result<Vec<Located>> {
        let numbers = Vec::from_iter(entries.clone().flat_map(|entry| entry.signal_rows.iter().copied()));
        let by_read = |rows: Vec<Result<RowLocation>>| {
            let mut rest = &rows[..];
            Vec::from_iter(entries.clone().map(|entry| {
                let rows = rest.split_off(..entry.signal_rows.len()).unwrap_or_default();
                let rows = rows.iter().cloned().collect::<Result<Vec<_>>>()?;
                check_rows(entry, &rows, has_lengths).map(|()| rows)
            }))
        };
        if !matches!(self.batch_rows.get(), Some(Ok(_))) {
            let reads = by_read(self.locate_if_even(source, &numbers, gather)?);
            // If a header is damaged, there is no better way, and the reads of other batches are still sound.
            if reads.iter().all(Result::is_ok) || self.count_rows(source)?.is_err() {
                return Ok(reads);
            }
        }
        self.locate(source, &numbers, gather).map(by_read)
    }

    /// The rows with these numbers.
    pub(crate) fn locate(
        &self,
        source: &dyn Source,
        numbers: &[u64],
        gather: &mut Gather,
    ) -> Result<Vec<Result<RowLocation>>> {
        let batch_rows = self.batch_rows(source)?;
        let place = |number| match batch_rows.find(number) {
            Some((index, rows)) => self.place(index, number - rows.start, number),
            None => Err(Error::corrupt(format_args!(
                "it refers to signal row {number}, and the table has {}",
                batch_rows.total()
            ))),
        };
        self.columns.locate(source, &Vec::from_iter(numbers.iter().map(|&row| (row, place(row)))), gather)
    }

    fn locate_if_even(
        &self,
        source: &dyn Source,
        numbers: &[u64],
        gather: &mut Gather,
    ) -> Result<Vec<Result<RowLocation>>> {
        self.read_headers(source, [0])?;
        let length = self.place(0, 0, 0).map(|(first, _)| first.rows as u64);
        let batches = length.iter().flat_map(|length| numbers.iter().map(move |row| (row / length) as usize));
        self.read_headers(source, batches)?;
        let place =
            |row| length.clone().and_then(|length| self.place((row / length) as usize, row % length, row));
        self.columns.locate(source, &Vec::from_iter(numbers.iter().map(|&row| (row, place(row)))), gather)
    }

    /// A row of a batch whose header has been read. `number` is for the message.
    fn place(&self, batch: usize, row: u64, number: u64) -> Place<'_> {
        match self.batches.get(batch).and_then(OnceLock::get) {
            Some(Ok(buffers)) if row < buffers.rows as u64 => Ok((buffers, row)),
            Some(Err(error)) => Err(error.clone()),
            _ => Err(Error::corrupt(format_args!(
                "it refers to signal row {number}, which is not in the table"
            ))),
        }
    }

    /// The outer error is the source's, and the inner one a damaged header.
    fn count_rows(&self, source: &dyn Source) -> Result<&Result<BatchRows>> {
        if let Some(known) = self.batch_rows.get() {
            return Ok(known);
        }
        self.read_headers(source, 0..self.batches.len())?;
        let mut rows = BatchRows::default();
        let mut headers = self.batches.iter().filter_map(OnceLock::get);
        let counted = headers.try_for_each(|header| header.as_ref().map(|batch| rows.push(batch.rows)));
        Ok(self
            .batch_rows
            .get_or_init(|| counted.map(|()| rows).map_err(Error::clone).in_file(source.name())))
    }

    fn read_headers(&self, source: &dyn Source, batches: impl IntoIterator<Item = usize>) -> Result<()> {
        let is_unread = |&index: &usize| self.batches.get(index).is_some_and(|slot| slot.get().is_none());
        let mut unread = Vec::from_iter(batches.into_iter().filter(is_unread));
        unread.sort_unstable();
        unread.dedup();
        self.table.for_each_layout_of(source, &unread, |index, layout| {
            let buffers = layout.map(|layout| self.columns.buffers(&self.table.blocks()[index], &layout));
            self.batches[index].get_or_init(|| buffers.at(TableKind::Signal));
            Ok(())
        })
    }
}

/// Fails unless the rows are the read's own and, with `has_length`, add up to its length.
pub(crate) fn check_rows(entry: &Entry, rows: &[RowLocation], has_length: bool) -> Result<()> {
    if let Some(index) = rows.iter().position(|row| Some(row.id) != entry.id.uuid()) {
        let (number, owner) = (entry.signal_rows[index], ReadId::Uuid(rows[index].id));
        return Err(Error::corrupt(format_args!("its signal row {number} belongs to read {owner}")));
    }
    match (entry.num_samples, samples_in(rows)) {
        (listed, held) if listed == held || !has_length => Ok(()),
        (listed, held) => {
            Err(Error::corrupt(format_args!("num_samples is {listed}, but its rows hold {held}")))
        }
    }
}

pub(crate) fn samples_in(rows: &[RowLocation]) -> u64 {
    rows.iter().map(|row| u64::from(row.samples)).sum()
}
