use std::cell::RefCell;
use std::num::NonZeroU32;
use std::ops::Range;

use seqcask_io::{Result, grow_zeroed};
use seqcask_vbz::Encoder;

use crate::stored::DECODER;
use crate::{Compression, StoredRow};

/// VBZ rows with checksums, made on any thread for [`Writer::push_stored`](crate::Writer::push_stored).
#[derive(Debug, Default)]
pub struct EncodedSignal {
    bytes: Vec<u8>,
    rows: Vec<(u32, Range<usize>)>,
    scratch: Vec<i16>,
}

impl EncodedSignal {
    /// Empties it and keeps its memory.
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.rows.clear();
    }

    /// Compresses samples into rows of at most `row_samples`, and returns the rows' indices.
    pub fn push(&mut self, samples: &[i16], row_samples: NonZeroU32) -> Result<Range<usize>> {
        let first = self.rows.len();
        for row in samples.chunks(row_samples.get() as usize) {
            let start = self.bytes.len();
            encode(row, &mut self.bytes)?;
            self.rows.push((row.len() as u32, start..self.bytes.len()));
        }
        Ok(first..self.rows.len())
    }

    /// Takes stored rows of either compression, checks that they decode, and returns their indices.
    pub fn push_stored<'a>(&mut self, rows: impl IntoIterator<Item = StoredRow<'a>>) -> Result<Range<usize>> {
        let first = self.rows.len();
        for row in rows {
            let (start, count) = (self.bytes.len(), row.samples as usize);
            let is_done = row.compression == Compression::Vbz
                && DECODER.with_borrow_mut(|decoder| decoder.protect(row.bytes, count, &mut self.bytes))?;
            if !is_done {
                let samples = grow_zeroed(&mut self.scratch, count)?;
                row.decode(samples)?;
                encode(samples, &mut self.bytes)?;
            }
            self.rows.push((row.samples, start..self.bytes.len()));
        }
        Ok(first..self.rows.len())
    }

    /// The rows with these indices.
    pub fn rows(&self, indices: Range<usize>) -> impl ExactSizeIterator<Item = StoredRow<'_>> + Clone {
        self.rows[indices].iter().map(|(samples, cell)| StoredRow {
            samples: *samples,
            compression: Compression::Vbz,
            bytes: &self.bytes[cell.clone()],
        })
    }
}

fn encode(samples: &[i16], out: &mut Vec<u8>) -> Result<()> {
    thread_local!(static ENCODER: RefCell<Encoder> = RefCell::default());
    ENCODER.with_borrow_mut(|encoder| encoder.encode(samples, out))
}
