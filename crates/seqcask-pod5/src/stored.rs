//! Signal as the file stores it.

use std::cell::RefCell;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use seqcask_io::{Error, Gather, Result, Source};
use seqcask_model::check_read_length;
use seqcask_vbz::Decoder;

use crate::tables::signal::RowLocation;

thread_local!(pub(crate) static DECODER: RefCell<Decoder> = RefCell::default());

/// How a file stores its samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compression {
    /// Differences, packed and then compressed with zstd.
    #[default]
    Vbz,
    /// Plain 16-bit integers.
    None,
}

impl Compression {
    /// Whether a cell of so many bytes could hold so many samples.
    pub(crate) fn can_hold(self, samples: u32, bytes: u64) -> bool {
        // A zstd block takes at least 4 bytes for 128 KiB.
        const BEST_RATIO: u64 = 1 << 15;
        let samples = u64::from(samples);
        match self {
            Self::Vbz => bytes <= 3 * samples + 1024 && samples <= bytes * BEST_RATIO,
            Self::None => bytes == 2 * samples,
        }
    }
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Vbz { "vbz" } else { "none" })
    }
}

/// One row of the signal table, not decoded.
#[derive(Clone, Copy, Debug)]
pub struct StoredRow<'a> {
    /// How many samples it holds.
    pub samples: u32,
    /// The form of `bytes`.
    pub compression: Compression,
    /// The cell.
    pub bytes: &'a [u8],
}

impl StoredRow<'_> {
    /// Decodes the row into `samples`, which must be of its length.
    pub fn decode(&self, samples: &mut [i16]) -> Result<()> {
        match self.compression {
            Compression::Vbz => DECODER.with_borrow_mut(|decoder| decoder.decode(self.bytes, samples)),
            Compression::None if self.bytes.len() == size_of_val(samples) => {
                bytemuck::cast_slice_mut(samples).copy_from_slice(self.bytes);
                Ok(())
            }
            Compression::None => Err(Error::invalid("the buffer is not of the row's length")),
        }
    }

    /// Fails exactly when [`StoredRow::decode`] would, without the work of making the samples.
    pub fn check(&self) -> Result<()> {
        check_read_length(self.samples.into())?;
        match self.compression {
            Compression::Vbz => {
                DECODER.with_borrow_mut(|decoder| decoder.check(self.bytes, self.samples as usize))
            }
            Compression::None if self.bytes.len() as u64 == 2 * u64::from(self.samples) => Ok(()),
            Compression::None => Err(Error::invalid("the cell is not of the row's length")),
        }
    }

    /// Whether this row holds all the bytes of `original`, perhaps with a checksum added.
    pub fn is_copy_of(&self, original: &StoredRow) -> bool {
        (self.samples, self.compression) == (original.samples, original.compression)
            && (self.bytes == original.bytes
                || self.compression == Compression::Vbz
                    && seqcask_vbz::is_protected_copy(self.bytes, original.bytes))
    }

    /// Whether damage to the row would be noticed for certain.
    pub fn has_checksum(&self) -> bool {
        self.compression == Compression::Vbz && seqcask_vbz::has_checksum(self.bytes)
    }
}

/// Checks that the rows decode, and counts the samples that are under a checksum.
pub(crate) fn check_cells<'a>(rows: impl Iterator<Item = StoredRow<'a>>) -> Result<u64> {
    rows.map(|row| row.check().map(|()| if row.has_checksum() { row.samples.into() } else { 0 })).sum()
}

/// Decodes rows end to end into `samples`, which must hold exactly all of them.
pub(crate) fn decode_rows<'a>(
    mut rows: impl Iterator<Item = StoredRow<'a>>,
    mut samples: &mut [i16],
) -> Result<()> {
    rows.try_for_each(|row| {
        row.decode(
            samples
                .split_off_mut(..row.samples as usize)
                .ok_or_else(|| Error::invalid("the buffer is too short"))?,
        )
    })
}

/// The stored rows of some reads, in a buffer that is reused. [`Reader::load_stored`](crate::Reader::load_stored) fills it.
#[derive(Default)]
pub struct StoredSignal {
    source: Option<Arc<dyn Source>>,
    compression: Compression,
    pub(crate) gather: Gather,
    samples: Vec<u32>,
    reads: Vec<Result<Range<usize>>>,
}

impl StoredSignal {
    /// Fetches the cells of each read that was located.
    pub(crate) fn load(
        &mut self,
        source: &Arc<dyn Source>,
        compression: Compression,
        reads: Vec<Result<Vec<RowLocation>>>,
    ) -> Result<()> {
        (self.source, self.compression) = (Some(source.clone()), compression);
        self.reads.clear();
        self.samples.clear();
        self.gather
            .fetch(&**source, reads.iter().flatten().flatten().map(|row| row.cell.clone()))
            .map(drop)?;
        self.reads.extend(reads.into_iter().map(|rows| {
            let first = self.samples.len();
            self.samples.extend(rows?.iter().map(|row| row.samples));
            Ok(first..self.samples.len())
        }));
        Ok(())
    }

    /// Lets go of the file, so that a buffer which is kept does not keep it open.
    pub(crate) fn release(&mut self) {
        self.source = None;
        self.reads.clear();
    }

    /// The rows of read `index` among those loaded, or why they could not be found.
    pub fn rows(&self, index: usize) -> Result<impl ExactSizeIterator<Item = StoredRow<'_>> + Clone> {
        let (source, rows) = (self.source.as_deref().zip(self.reads.get(index)))
            .ok_or_else(|| Error::invalid(format_args!("read {index} was not loaded")))?;
        let compression = self.compression;
        let row = move |row| StoredRow {
            samples: self.samples[row],
            compression,
            bytes: self.gather.piece(source, row),
        };
        Ok(rows.clone()?.map(row))
    }
}
