use std::cell::Cell;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use seqcask_io::{Context, Error, FileSource, Format, Gather, Result, Source, grow_zeroed};
use seqcask_ipc::Table;
use seqcask_model::{Entry, Loss, ReadId, RunInfo, Scan, SignalFile, check_read_length};

use crate::container::{Footer, TableKind};
use crate::stored::decode_rows;
use crate::tables::dictionaries::Dictionaries;
use crate::tables::reads::ReadsTable;
use crate::tables::runs;
use crate::tables::signal_index::{Located, SignalIndex, samples_in};
use crate::{Compression, FileInfo, StoredSignal};

/// An open POD5 file. Clones share it, and any thread may read. [`SignalFile`] has the methods for single reads.
#[derive(Clone)]
pub struct Reader(pub(crate) Arc<Contents>);

pub(crate) struct Contents {
    pub(crate) source: Arc<dyn Source>,
    pub(crate) footer: Footer,
    pub(crate) runs_table: Option<Table>,
    runs: Vec<Arc<RunInfo>>,
    pub(crate) reads: ReadsTable,
    pub(crate) signal: SignalIndex,
}

impl Reader {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Arc::new(FileSource::open(path)?))
    }

    /// Opens any source.
    pub fn new(source: Arc<dyn Source>) -> Result<Self> {
        Ok(Self(Arc::new(Contents::read(source.clone()).in_file(source.name())?)))
    }

    /// What the footer says.
    pub fn info(&self) -> &FileInfo {
        &self.0.footer.info
    }

    /// The generation of the reads table, 0 to 7, by its columns.
    pub fn generation(&self) -> u8 {
        self.0.reads.generation()
    }

    /// How the samples are stored.
    pub fn compression(&self) -> Compression {
        self.0.signal.columns.compression
    }

    /// The size of the file in bytes.
    pub fn size(&self) -> u64 {
        self.0.source.size()
    }

    /// The rows of the run-info table, used or not.
    pub fn runs(&self) -> &[Arc<RunInfo>] {
        &self.0.runs
    }

    /// The number of reads in each batch of the reads table.
    pub fn batch_sizes(&self) -> impl ExactSizeIterator<Item = u64> {
        self.0.reads.batch_rows.sizes()
    }

    /// The number of rows in each batch of the signal table.
    pub fn signal_batch_sizes(&self) -> Result<impl ExactSizeIterator<Item = u64>> {
        Ok(self.0.signal.batch_rows(&*self.0.source)?.sizes())
    }

    /// A parallel pass over the reads.
    pub fn scan(&self) -> Scan<Self> {
        self.clone().into()
    }

    /// Part of a read's samples. Only the rows that overlap it are fetched and decoded.
    pub fn sample_range(&self, entry: &Entry, range: Range<u64>) -> Result<Vec<i16>> {
        let decode = |stored: &mut StoredSignal| {
            if range.start > range.end || range.end > entry.num_samples {
                let (Range { start, end }, len) = (&range, entry.num_samples);
                return Err(Error::invalid(format_args!("samples {start} to {end} are not among its {len}")));
            }
            let mut rows = self.locate(std::slice::from_ref(entry), &mut stored.gather)?.remove(0)?;
            let (mut end, mut skipped) = (0, 0);
            rows.retain(|row| {
                let start = end;
                end += u64::from(row.samples);
                skipped = if end <= range.start { end } else { skipped };
                start < range.end && range.start < end
            });
            let mut samples = Vec::new();
            let room = grow_zeroed(&mut samples, samples_in(&rows) as usize)?;
            stored.load(&self.0.source, self.compression(), vec![Ok(rows)])?;
            decode_rows(stored.rows(0)?, room)?;
            samples.truncate((range.end - skipped) as usize);
            samples.drain(..(range.start - skipped) as usize);
            Ok(samples)
        };
        with_buffer(decode).map_err(|error| Loss::of_read(self.name(), &entry.id, error).into())
    }

    /// Fetches the rows of these reads without decoding them, in few large requests.
    pub fn load_stored(&self, entries: &[Entry], stored: &mut StoredSignal) -> Result<()> {
        let reads = self.locate(entries, &mut stored.gather)?;
        stored.load(&self.0.source, self.compression(), reads)
    }

    /// The bytes that each read's signal takes in the file, found without fetching it.
    pub fn stored_sizes(&self, entries: &[Entry]) -> Result<Vec<Result<u64>>> {
        let size = |(entry, rows): (&Entry, Located)| match rows {
            Ok(rows) => Ok(rows.iter().map(|row| row.cell.end - row.cell.start).sum()),
            Err(error) => Err(Loss::of_read(self.name(), &entry.id, error).into()),
        };
        Ok(entries
            .iter()
            .zip(with_buffer(|stored| self.locate(entries, &mut stored.gather))?)
            .map(size)
            .collect())
    }

    /// The rows of each read, checked to be its own and to add up to its length.
    fn locate(&self, entries: &[Entry], gather: &mut Gather) -> Result<Vec<Located>> {
        self.0.signal.rows_of(&*self.0.source, entries.iter(), true, gather)
    }

    /// Takes the reads' lengths from their rows.
    fn count_samples(&self, entries: &mut [Result<Entry>], gather: &mut Gather) -> Result<()> {
        let located = self.0.signal.rows_of(&*self.0.source, entries.iter().flatten(), false, gather)?;
        for (slot, rows) in entries.iter_mut().filter(|slot| slot.is_ok()).zip(located) {
            let Ok(entry) = slot else { continue };
            match rows
                .map(|rows| samples_in(&rows))
                .and_then(|total| check_read_length(total).map(|()| total))
            {
                Ok(total) => entry.read.num_samples = total,
                Err(error) => *slot = Err(Loss::of_read(self.name(), &entry.id, error).into()),
            }
        }
        Ok(())
    }
}

/// Lends this thread's buffer, which is taken out meanwhile because a source may run other work while it waits.
fn with_buffer<T>(action: impl FnOnce(&mut StoredSignal) -> T) -> T {
    thread_local!(static BUFFER: Cell<StoredSignal> = Cell::default());
    let mut buffer = BUFFER.take();
    let result = action(&mut buffer);
    buffer.release();
    BUFFER.set(buffer);
    result
}

impl SignalFile for Reader {
    fn name(&self) -> &str {
        self.0.source.name()
    }

    fn read_count(&self) -> u64 {
        self.0.reads.batch_rows.total()
    }

    fn page(&self, position: u64) -> Range<u64> {
        self.0.reads.batch_rows.find(position).map_or(position..position, |(_, rows)| rows)
    }

    fn ids(&self, reads: Range<u64>) -> Result<Vec<ReadId>> {
        self.0.reads.ids(&*self.0.source, reads).in_file(self.name())
    }

    fn entries(&self, positions: &[u64]) -> Result<Vec<Result<Entry>>> {
        let entries = self.0.reads.entries(&*self.0.source, positions);
        let mut entries = entries.at(TableKind::Reads).in_file(self.name())?;
        if !self.0.reads.has_sample_counts() {
            with_buffer(|stored| self.count_samples(&mut entries, &mut stored.gather))?;
        }
        Ok(entries)
    }

    fn decode(&self, entries: &[Entry], mut samples: &mut [i16]) -> Result<Vec<(usize, Error)>> {
        with_buffer(|stored| {
            self.load_stored(entries, stored)?;
            let mut faults = Vec::new();
            for (index, entry) in entries.iter().enumerate() {
                let own = samples.split_off_mut(..entry.num_samples as usize);
                let own = own.ok_or_else(|| Error::invalid("the buffer is too short for the reads"))?;
                faults.extend(
                    stored
                        .rows(index)
                        .and_then(|rows| decode_rows(rows, own))
                        .err()
                        .map(|error| (index, error)),
                );
            }
            Ok(faults)
        })
    }
}

impl Contents {
    fn read(shared: Arc<dyn Source>) -> Result<Self> {
        let source = &*shared;
        Format::detect(source, &[Format::Pod5])?;
        let footer = Footer::read(source)?;
        let optional = |kind| footer.table(kind).map(|range| Table::open(source, range).at(kind)).transpose();
        let required =
            |kind| optional(kind)?.ok_or_else(|| Error::corrupt(format_args!("the footer lists no {kind}")));

        let runs_table = optional(TableKind::Runs)?;
        let runs = runs_table.as_ref().map(|table| runs::read_table(source, table));
        let mut runs = runs.transpose().at(TableKind::Runs)?.unwrap_or_default();
        let table = required(TableKind::Reads)?;
        let mut dictionaries = Dictionaries::default();
        dictionaries.read(source, &table, &mut runs).at(TableKind::Reads)?;
        let reads = ReadsTable::open(source, table, dictionaries).at(TableKind::Reads)?;
        let signal = SignalIndex::new(required(TableKind::Signal)?).at(TableKind::Signal)?;
        Ok(Self { source: shared, footer, runs_table, runs, reads, signal })
    }
}
