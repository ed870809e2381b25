mod group;
mod reads;
mod runs;
mod schema;
mod signal;

use std::num::NonZeroU32;
use std::sync::Arc;

use rayon::prelude::*;
use seqcask_io::{BulkFile, Context, Error, Result, StagedFile};
use seqcask_model::{Read, RunInfo, check_read_length};
use uuid::Uuid;

pub use self::group::WriterGroup;
use self::reads::{Keys, ReadsWriter};
use self::signal::SignalWriter;
use crate::container::{Footer, SIGNATURE, TableKind};
use crate::{Compression, EncodedSignal, FileInfo, StoredRow};

/// The release whose tables we write. Every official reader from 0.3.23 on takes them under this number.
const VERSION: &str = "0.3.49";

/// How a [`Writer`] works.
#[derive(Clone, Debug)]
pub struct WriterOptions {
    /// How samples are stored.
    pub compression: Compression,
    /// The program that the file names as its writer.
    pub software: String,
    /// The most samples in a row that the writer makes.
    pub row_samples: NonZeroU32,
    /// The writers that this one works beside.
    pub group: WriterGroup,
}

impl Default for WriterOptions {
    fn default() -> Self {
        Self {
            compression: Compression::Vbz,
            software: concat!("seqcask ", env!("CARGO_PKG_VERSION")).into(),
            row_samples: const { NonZeroU32::new(102_400).unwrap() },
            group: WriterGroup::default(),
        }
    }
}

/// Writes a POD5 file of generation 7, in memory that does not grow with the file.
///
/// It does not look for repeated read ids. Nothing appears at the path unless [`Writer::finish`] succeeds.
///
/// ```
/// use std::sync::Arc;
/// use seqcask_pod5::{Calibration, Destination, Read, Reader, RunInfo, SignalFile, Writer, WriterOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("out.pod5");
/// let run = Arc::new(RunInfo { acquisition_id: "run 1".into(), sample_rate: 5000, ..RunInfo::default() });
/// let read = Read::new("0000173c-bf67-44e7-9a9c-1ad0bc728e74".into(), run, Calibration { offset: 0.0, scale: 0.2 });
/// let mut writer = Writer::new(Destination::new(false).create(&path)?, WriterOptions::default())?;
/// writer.push(&read, &[500, 510, 490])?;
/// writer.finish()?;
///
/// let reader = Reader::open(&path)?;
/// assert_eq!(reader.samples(&reader.read(0)?)?, [500, 510, 490]);
/// # Ok::<(), seqcask_pod5::Error>(())
/// ```
pub struct Writer {
    options: WriterOptions,
    info: FileInfo,
    marker: [u8; 16],
    tables: Tables,
    /// Reads that wait to be compressed together, and their samples end to end.
    waiting: Vec<(Read, Keys)>,
    waiting_samples: Vec<i16>,
    encoded: Vec<EncodedSignal>,
}

impl Writer {
    /// Starts a file, under a new identifier.
    pub fn new(file: StagedFile, options: WriterOptions) -> Result<Self> {
        let info = FileInfo {
            identifier: Uuid::new_v4().to_string(),
            software: options.software.clone(),
            version: VERSION.into(),
        };
        let marker = Uuid::new_v4().into_bytes();
        let reads = ReadsWriter::new(&options.group, &file);
        let mut out = options.group.files.add(file);
        out.append(&[SIGNATURE, &marker].concat())?;
        let signal = SignalWriter::begin(&info, options.compression, &mut out)?;
        let (waiting, waiting_samples, encoded) = Default::default();
        let tables = Tables { out, signal, reads, failure: None };
        Ok(Self { options, info, marker, tables, waiting, waiting_samples, encoded })
    }

    /// The options that it was made with.
    pub fn options(&self) -> &WriterOptions {
        &self.options
    }

    /// Lists a run even if no read refers to it.
    pub fn add_run(&mut self, run: &Arc<RunInfo>) -> Result<()> {
        self.tables.reads.run_key(run).map(drop)
    }

    /// Adds a read, whatever its `num_samples`. Reads are compressed in groups, on the current rayon pool.
    ///
    /// A read that POD5 cannot hold is refused, and the writer can go on.
    pub fn push(&mut self, read: &Read, samples: &[i16]) -> Result<()> {
        if self.queue(read, samples)? >= self.group_samples(rayon::current_num_threads()) {
            self.flush()?;
        }
        Ok(())
    }

    /// As [`Writer::push`], but uses no thread pool: the read waits for [`Writer::flush`]. Returns about how many
    /// samples wait.
    pub fn queue(&mut self, read: &Read, samples: &[i16]) -> Result<usize> {
        let keys = self.admit(read, samples.len() as u64)?;
        if self.options.compression == Compression::None {
            let rows = samples.chunks(self.options.row_samples.get() as usize).map(|row| StoredRow {
                samples: row.len() as u32,
                compression: Compression::None,
                bytes: bytemuck::cast_slice(row),
            });
            return self.tables.write(read, keys, rows).map(|()| 0);
        }
        self.waiting_samples.try_reserve(samples.len())?;
        self.waiting_samples.extend_from_slice(samples);
        self.waiting.push((Read { num_samples: samples.len() as u64, ..read.clone() }, keys));
        Ok(self.waiting_samples.len() + 1000 * self.waiting.len())
    }

    /// How many samples are best flushed together on so many threads.
    pub fn group_samples(&self, threads: usize) -> usize {
        if threads == 1 { 1 } else { (threads << 20) / self.options.group.writers }
    }

    /// Adds a read whose rows are already in the file's compression. They are copied as they are.
    pub fn push_stored<'a>(
        &mut self,
        read: &Read,
        rows: impl Iterator<Item = StoredRow<'a>> + Clone,
    ) -> Result<()> {
        let compression = self.options.compression;
        if rows.clone().any(|row| {
            row.compression != compression || !compression.can_hold(row.samples, row.bytes.len() as u64)
        }) {
            return Err(Error::invalid(format_args!(
                "read {}: a row is not {compression} of its length",
                read.id
            )));
        }
        let keys = self.admit(read, rows.clone().map(|row| u64::from(row.samples)).sum())?;
        self.flush()?;
        self.tables.write(read, keys, rows)
    }

    fn admit(&mut self, read: &Read, samples: u64) -> Result<Keys> {
        check_read_length(samples)
            .and_then(|()| self.tables.reads.keys(read))
            .at(format_args!("read {}", read.id))
    }

    /// Compresses and writes the reads that wait, on the current rayon pool.
    pub fn flush(&mut self) -> Result<()> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let row_samples = self.options.row_samples;
        let (mut rest, mut rows) = (&self.waiting_samples[..], Vec::new());
        for (read, _) in &self.waiting {
            rows.extend(
                rest.split_off(..read.num_samples as usize)
                    .unwrap_or_default()
                    .chunks(row_samples.get() as usize),
            );
        }
        let share = rows.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        self.encoded.resize_with(self.encoded.len().max(rows.len().div_ceil(share)), EncodedSignal::default);
        rows.par_chunks(share).zip(&mut self.encoded).try_for_each(|(rows, encoded)| {
            encoded.clear();
            rows.iter().try_for_each(|row| encoded.push(row, row_samples).map(drop))
        })?;
        self.waiting_samples.clear();
        let mut first = 0;
        self.waiting.drain(..).try_for_each(|(read, keys)| {
            let own = first..first + read.num_samples.div_ceil(row_samples.get().into()) as usize;
            first = own.end;
            let rows = own.flat_map(|row| self.encoded[row / share].rows(row % share..row % share + 1));
            self.tables.write(&read, keys, rows)
        })
    }

    /// Completes the file, syncs it, and moves it to its path.
    pub fn finish(self) -> Result<()> {
        self.into_staged()?.commit()
    }

    /// Completes the file, and leaves it to the caller to commit.
    pub fn into_staged(mut self) -> Result<StagedFile> {
        self.flush()?;
        let Self { info, marker, tables: Tables { mut out, signal, reads, failure }, .. } = self;
        failure.map_or(Ok(()), Err)?;
        let mut tables = Vec::new();
        let mut start = (SIGNATURE.len() + marker.len()) as u64;
        let mut end_table = |kind, out: &mut BulkFile| {
            tables.push((kind, start..out.position()));
            pad(out)?;
            out.append(&marker)?;
            start = out.position();
            Ok::<_, Error>(())
        };
        signal.finish(&mut out)?;
        end_table(TableKind::Signal, &mut out)?;
        out.append(&runs::encode_table(&info, reads.runs()))?;
        end_table(TableKind::Runs, &mut out)?;
        reads.finish(&info, &mut out)?;
        end_table(TableKind::Reads, &mut out)?;
        let mut tail = Vec::new();
        Footer { info, tables, start }.encode(&marker, &mut tail);
        out.append(&tail)?;
        out.finish()
    }
}

/// The file, and the two tables that grow with each read.
struct Tables {
    out: BulkFile,
    signal: SignalWriter,
    reads: ReadsWriter,
    /// A read that was written in part spoils the file.
    failure: Option<Error>,
}

impl Tables {
    fn write<'a>(
        &mut self,
        read: &Read,
        keys: Keys,
        rows: impl Iterator<Item = StoredRow<'a>>,
    ) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let (first, mut samples) = (self.signal.rows(), 0);
        rows.inspect(|row| samples += u64::from(row.samples))
            .try_for_each(|row| self.signal.push(keys.id, row, &mut self.out))
            .and_then(|()| self.reads.push(read, keys, samples, first..self.signal.rows()))
            .inspect_err(|error| self.failure = Some(error.clone()))
    }
}

/// Appends zeros up to a multiple of 8.
fn pad(out: &mut BulkFile) -> Result<()> {
    out.append(&[0; 8][..out.position().wrapping_neg() as usize % 8])
}
