//! Where a read's samples are.

use std::cell::RefCell;
use std::ops::Range;

use hdf5_pure::{DType, Dataset, Datatype, DatatypeByteOrder, Layout};
use seqcask_io::{Error, Result};
use seqcask_model::check_read_length;

use crate::filters::{Codecs, Filter, missing};
use crate::guard::damaged;

#[derive(Debug)]
pub(crate) struct Chunk {
    pub(crate) bytes: Range<u64>,
    /// Bit i is set if filter i was not applied.
    skipped: u32,
}

/// A read's signal, as chunks that cover it without a gap.
#[derive(Debug)]
pub(crate) struct Stored {
    pub(crate) samples: u64,
    chunk_samples: usize,
    filters: Vec<Filter>,
    pub(crate) chunks: Vec<Chunk>,
    /// The samples of a dataset that lies in its own header.
    compact: Option<Vec<i16>>,
}

impl Stored {
    pub(crate) fn of(dataset: &Dataset) -> Result<Self> {
        let [samples] = dataset.shape().map_err(damaged)?[..] else {
            return Err(Error::unsupported("its signal is not one-dimensional"));
        };
        check_read_length(samples)?;
        let is_little_endian = matches!(dataset.datatype().map_err(damaged)?,
            Datatype::FixedPoint(integer) if integer.byte_order() == DatatypeByteOrder::LittleEndian);
        if !is_little_endian || dataset.dtype().map_err(damaged)? != DType::I16 {
            return Err(Error::unsupported("its signal is not of little-endian 16-bit integers"));
        }
        let mut stored = Self {
            samples,
            chunk_samples: samples.max(1) as usize,
            filters: Vec::new(),
            chunks: Vec::new(),
            compact: None,
        };
        match dataset.layout().map_err(damaged)? {
            _ if samples == 0 => {}
            Layout::Contiguous { address: Some(address), size } if size >= 2 * samples => {
                stored.chunks.push(Chunk { bytes: address..address.saturating_add(2 * samples), skipped: 0 });
            }
            Layout::Compact { size } if size == 2 * samples => {
                stored.compact = Some(dataset.read_i16().map_err(damaged)?)
            }
            Layout::Chunked { chunk_shape, .. } => {
                stored.list_chunks(dataset, chunk_shape.first().copied().unwrap_or(0))?
            }
            _ => return Err(missing()),
        }
        Ok(stored)
    }

    fn list_chunks(&mut self, dataset: &Dataset, chunk_samples: u64) -> Result<()> {
        for filter in dataset.filter_pipeline().map_err(damaged)? {
            self.filters.push(match (filter.id().get(), filter.client_data()) {
                (1, _) => Filter::Deflate,
                (2, [] | [2, ..]) => Filter::Shuffle,
                (seqcask_vbz::Filter::ID, parameters) => Filter::Vbz(seqcask_vbz::Filter::new(parameters)?),
                (id, _) => return Err(Error::unsupported(format_args!("HDF5 filter {id} is not supported"))),
            });
        }
        let mut chunks = dataset.chunks().map_err(damaged)?;
        chunks.retain(|chunk| chunk.offset.first().is_none_or(|&offset| offset < self.samples));
        chunks.sort_by(|a, b| a.offset.cmp(&b.offset));
        let is_whole = chunk_samples > 0
            && chunks.len() as u64 == self.samples.div_ceil(chunk_samples)
            && chunks.iter().zip(0..).all(|(chunk, index)| chunk.offset == [index * chunk_samples]);
        if !is_whole {
            return Err(missing());
        }
        self.chunk_samples = chunk_samples as usize;
        self.chunks.extend(chunks.iter().map(|chunk| Chunk {
            bytes: chunk.address..chunk.address.saturating_add(chunk.storage_size),
            skipped: chunk.filter_mask().raw_bits(),
        }));
        Ok(())
    }

    /// The names of the filters, or `none`.
    pub(crate) fn compression(&self) -> String {
        let names = self.filters.iter().map(|filter| match filter {
            Filter::Deflate => "deflate",
            Filter::Shuffle => "shuffle",
            Filter::Vbz(_) => "vbz",
        });
        if self.filters.is_empty() { "none".into() } else { Vec::from_iter(names).join("+") }
    }

    /// zlib's streams end in a checksum.
    pub(crate) fn has_checksum(&self) -> bool {
        self.filters.last() == Some(&Filter::Deflate) && self.chunks.iter().all(|chunk| chunk.skipped == 0)
    }

    /// Decodes the read from the bytes of its chunks.
    pub(crate) fn decode<'a>(
        &self,
        chunks: impl Iterator<Item = &'a [u8]>,
        samples: &mut [i16],
    ) -> Result<()> {
        thread_local!(static CODECS: RefCell<Codecs> = RefCell::default());
        if let Some(compact) = &self.compact {
            return (compact.len() == samples.len())
                .then(|| samples.copy_from_slice(compact))
                .ok_or_else(missing);
        }
        CODECS.with_borrow_mut(|codecs| {
            chunks.zip(&self.chunks).zip(samples.chunks_mut(self.chunk_samples)).try_for_each(
                |((bytes, chunk), out)| {
                    let applied = self
                        .filters
                        .iter()
                        .enumerate()
                        .filter(|(index, _)| chunk.skipped >> (index % 32) & 1 == 0);
                    codecs.undo(
                        applied.map(|(_, filter)| *filter).rev(),
                        bytes,
                        self.chunk_samples,
                        bytemuck::cast_slice_mut(out),
                    )
                },
            )
        })
    }
}
