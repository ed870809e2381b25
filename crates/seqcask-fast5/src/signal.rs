//! Where a read's samples are, and undoing their filters. The HDF5 library knows no VBZ, and refuses the short
//! last chunks that MinKNOW wrote for years.

use std::cell::RefCell;
use std::ops::Range;

use hdf5_pure::{DType, Dataset, Datatype, DatatypeByteOrder, Layout};
use libdeflater::{DecompressionError, Decompressor};
use seqcask_io::{Error, Result, grow_zeroed};
use seqcask_model::{MAX_READ_SAMPLES, check_read_length};
use seqcask_vbz::Decoder;

use crate::guard::damaged;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Filter {
    Deflate,
    Shuffle,
    Vbz(seqcask_vbz::Filter),
}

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

fn missing() -> Error {
    Error::corrupt("part of its signal is missing from the file")
}

#[derive(Default)]
struct Codecs {
    vbz: Decoder,
    deflate: Decompressor,
    /// Filters read one and write the other. They hold samples so that VBZ finds them aligned.
    buffers: [Vec<i16>; 2],
}

impl Codecs {
    /// A chunk may decode to more than is wanted of it, or to less than its shape.
    fn undo(
        &mut self,
        filters: impl Iterator<Item = Filter>,
        stored: &[u8],
        shape: usize,
        out: &mut [u8],
    ) -> Result<()> {
        const LARGEST: usize = 2 * MAX_READ_SAMPLES as usize;
        fn room(buffer: &mut Vec<i16>, bytes: usize) -> Result<&mut [u8]> {
            check_read_length(bytes as u64 / 2)?;
            Ok(&mut bytemuck::cast_slice_mut(grow_zeroed(buffer, bytes.div_ceil(2))?)[..bytes])
        }
        let (mut filters, mut len) = (filters.peekable(), None);
        while let Some(filter) = filters.next() {
            let [from, to] = &mut self.buffers;
            let input = len.map_or(stored, |len| &bytemuck::cast_slice(from)[..len]);
            len = Some(match filter {
                Filter::Vbz(filter) => {
                    let size = seqcask_vbz::Filter::decoded_size(input)?;
                    if size == out.len() && filters.peek().is_none() {
                        return self.vbz.decode_chunk(filter, input, out);
                    }
                    self.vbz.decode_chunk(filter, input, room(to, size)?).map(|()| size)?
                }
                Filter::Deflate => {
                    // Deflate shrinks nothing more than 1,032 times.
                    let most = input.len().saturating_mul(1032).min(LARGEST);
                    match self.deflate.zlib_decompress(input, room(to, shape.saturating_mul(2).min(most))?) {
                        Err(DecompressionError::InsufficientSpace) => {
                            self.deflate.zlib_decompress(input, room(to, most)?)
                        }
                        inflated => inflated,
                    }
                    .map_err(|_| {
                        Error::corrupt("damaged signal (it does not inflate, or fails its checksum)")
                    })?
                }
                Filter::Shuffle => {
                    let (low, high) = input.split_at(input.len() / 2);
                    let pairs = room(to, 2 * low.len())?.as_chunks_mut().0;
                    pairs
                        .iter_mut()
                        .zip(low.iter().zip(high))
                        .for_each(|(pair, (&low, &high))| *pair = [low, high]);
                    2 * low.len()
                }
            });
            self.buffers.swap(0, 1);
        }
        let decoded = len.map_or(stored, |len| &bytemuck::cast_slice(&self.buffers[0])[..len]);
        out.copy_from_slice(decoded.get(..out.len()).ok_or_else(missing)?);
        Ok(())
    }
}
