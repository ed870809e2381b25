use std::ops::{Deref, Range};

use seqcask_io::{Error, Result};

use crate::{Read, ReadId};

/// The longest read that is decoded: 59 hours at 5 kHz.
pub const MAX_READ_SAMPLES: u64 = 1 << 30;

/// Refuses a read of more than [`MAX_READ_SAMPLES`] samples.
#[inline]
pub fn check_read_length(samples: u64) -> Result<()> {
    if samples > MAX_READ_SAMPLES {
        return Err(Error::over_limit(format_args!(
            "{samples} samples are over the limit of {MAX_READ_SAMPLES}"
        )));
    }
    Ok(())
}

/// A read as a file lists it.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The read.
    pub read: Read,
    /// Its place among the file's reads, from 0.
    pub position: u64,
    /// The rows of POD5's signal table that hold its samples. Empty in other formats.
    pub signal_rows: Vec<u64>,
}

impl Deref for Entry {
    type Target = Read;

    fn deref(&self) -> &Read {
        &self.read
    }
}

/// Reads that could not be read.
#[derive(Clone, Debug)]
pub struct Loss {
    /// Which, and why.
    pub error: Error,
    /// How many; `None` for a whole file that did not open.
    pub reads: Option<u64>,
}

impl Loss {
    /// The loss of one read, named in the error.
    pub fn of_read(file: &str, id: &ReadId, error: Error) -> Self {
        Self { error: error.at(format_args!("read {id}")).in_file(file), reads: Some(1) }
    }
}

impl From<Loss> for Error {
    fn from(loss: Loss) -> Self {
        loss.error
    }
}

/// An open file of reads. Clones are cheap and share it.
pub trait SignalFile: Clone + Send + Sync {
    /// What messages call the file.
    fn name(&self) -> &str;

    /// The number of reads.
    fn read_count(&self) -> u64;

    /// The positions that are best read together with `position`, which is below the read count.
    fn page(&self, position: u64) -> Range<u64>;

    /// The ids of some neighbouring reads.
    fn ids(&self, reads: Range<u64>) -> Result<Vec<ReadId>>;

    /// The reads at some positions of one page. None has more than [`MAX_READ_SAMPLES`] samples.
    fn entries(&self, positions: &[u64]) -> Result<Vec<Result<Entry>>>;

    /// Decodes reads of this file end to end into `samples`, which has room for exactly all of them.
    /// Returns the index and the fault of each read that is bad, in order.
    fn decode(&self, entries: &[Entry], samples: &mut [i16]) -> Result<Vec<(usize, Error)>>;

    /// The read at `position`.
    fn read(&self, position: u64) -> Result<Entry> {
        let entries = if position < self.read_count() { self.entries(&[position])? } else { Vec::new() };
        entries.into_iter().next().unwrap_or_else(|| {
            let message = format!("there is no read {position}; the file has {}", self.read_count());
            Err(Error::invalid(message).in_file(self.name()))
        })
    }

    /// The first read with this id. For many ids, [`Scan::locate`](crate::Scan::locate) is quicker.
    fn find(&self, id: &ReadId) -> Result<Option<Entry>> {
        for span in id_spans(self) {
            if let Some(index) = self.ids(span.clone())?.iter().position(|other| other == id) {
                return self.read(span.start + index as u64).map(Some);
            }
        }
        Ok(None)
    }

    /// The samples of one read.
    fn samples(&self, entry: &Entry) -> Result<Vec<i16>> {
        let mut samples = Vec::new();
        let room = seqcask_io::grow_zeroed(&mut samples, entry.num_samples as usize)?;
        match self.decode(std::slice::from_ref(entry), room)?.pop() {
            Some((_, error)) => Err(Loss::of_read(self.name(), &entry.id, error).into()),
            None => Ok(samples),
        }
    }
}

/// All reads of a file, in the spans whose ids are fetched together. A slow source then makes its requests at once.
pub(crate) fn id_spans(file: &impl SignalFile) -> impl Iterator<Item = Range<u64>> {
    const READS: u64 = 8000;
    (0..file.read_count()).step_by(READS as usize).map(|start| start..file.read_count().min(start + READS))
}
