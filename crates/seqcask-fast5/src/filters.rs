//! Undoing a chunk's filters. The HDF5 library knows no VBZ, and refuses the short last chunks that MinKNOW wrote
//! for years.

use libdeflater::{DecompressionError, Decompressor};
use seqcask_io::{Error, Result, grow_zeroed};
use seqcask_model::{MAX_READ_SAMPLES, check_read_length};
use seqcask_vbz::Decoder;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Filter {
    Deflate,
    Shuffle,
    Vbz(seqcask_vbz::Filter),
}

pub(crate) fn missing() -> Error {
    Error::corrupt("part of its signal is missing from the file")
}

#[derive(Default)]
pub(crate) struct Codecs {
    vbz: Decoder,
    deflate: Decompressor,
    /// Filters read one and write the other. They hold samples so that VBZ finds them aligned.
    buffers: [Vec<i16>; 2],
}

impl Codecs {
    /// A chunk may decode to more than is wanted of it, or to less than its shape.
    pub(crate) fn undo(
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
