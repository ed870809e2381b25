use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use seqcask_fast5 as fast5;
use seqcask_io::{Error, FileSource, Format, Result, Source};
use seqcask_model::{Entry, ReadId, Scan, SignalFile, Verdict};
use seqcask_pod5 as pod5;

/// An open signal file of either format. [`SignalFile`] has the methods for single reads.
#[derive(Clone)]
pub enum File {
    /// A POD5 file.
    Pod5(pod5::Reader),
    /// A FAST5 file.
    Fast5(fast5::Reader),
}

macro_rules! with_reader {
    ($file:expr, $reader:ident => $action:expr) => {
        match $file {
            File::Pod5($reader) => $action,
            File::Fast5($reader) => $action,
        }
    };
}

impl File {
    /// Opens a file, whose content tells its format.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Arc::new(FileSource::open(path)?))
    }

    /// Opens any source.
    pub fn new(source: Arc<dyn Source>) -> Result<Self> {
        Self::load(source, false)
    }

    pub(crate) fn load(source: Arc<dyn Source>, samples_only: bool) -> Result<Self> {
        match Format::detect(&*source, &Format::SIGNAL)? {
            Format::Pod5 => pod5::Reader::new(source).map(Self::Pod5),
            _ if samples_only => fast5::Reader::samples_only(source).map(Self::Fast5),
            _ => fast5::Reader::new(source).map(Self::Fast5),
        }
    }

    /// The file's format.
    pub fn format(&self) -> Format {
        match self {
            Self::Pod5(_) => Format::Pod5,
            Self::Fast5(_) => Format::Fast5,
        }
    }

    /// The POD5 reader, for work that only POD5 allows.
    pub fn pod5(&self) -> Result<&pod5::Reader> {
        match self {
            Self::Pod5(reader) => Ok(reader),
            Self::Fast5(_) => Err(Error::unsupported("this file is FAST5, not POD5").in_file(self.name())),
        }
    }

    /// The last part of the file's name.
    pub(crate) fn base_name(&self) -> &str {
        self.name().rsplit('/').next().unwrap_or_default()
    }

    /// A parallel pass over the reads.
    pub fn scan(&self) -> Scan<Self> {
        self.clone().into()
    }

    /// Checks the file's structure and decodes all its signal.
    pub fn verify(&self) -> Verdict {
        let mut verdict = with_reader!(self, reader => reader.verify());
        if let Self::Fast5(reader) = self {
            let without_signal =
                crate::remarks::omissions(reader).into_iter().filter(|loss| loss.reads.is_some());
            verdict.notices.extend(without_signal.map(|loss| loss.error.message().to_owned()));
        }
        verdict
    }
}

impl SignalFile for File {
    fn name(&self) -> &str {
        with_reader!(self, reader => reader.name())
    }

    fn read_count(&self) -> u64 {
        with_reader!(self, reader => reader.read_count())
    }

    fn page(&self, position: u64) -> Range<u64> {
        with_reader!(self, reader => reader.page(position))
    }

    fn ids(&self, reads: Range<u64>) -> Result<Vec<ReadId>> {
        with_reader!(self, reader => reader.ids(reads))
    }

    fn entries(&self, positions: &[u64]) -> Result<Vec<Result<Entry>>> {
        with_reader!(self, reader => reader.entries(positions))
    }

    fn decode(&self, entries: &[Entry], samples: &mut [i16]) -> Result<Vec<(usize, Error)>> {
        with_reader!(self, reader => reader.decode(entries, samples))
    }
}
