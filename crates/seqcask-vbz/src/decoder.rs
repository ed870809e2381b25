use seqcask_cpu::Level;
use seqcask_io::{Error, Result, grow_zeroed};
use zstd::zstd_safe::{self, DCtx};

use crate::kernel::{self, SLACK};
use crate::{Filter, stream_vbyte};

/// With this much room after its output, zstd keeps literals in one piece, which is its quick path.
const ZSTD_ROOM: usize = (256 << 10) + SLACK;

/// In the descriptor of a zstd frame, which is its fifth byte.
pub(crate) const CHECKSUM_FLAG: u8 = 1 << 2;

/// Decodes both kinds of VBZ into the caller's buffers.
#[derive(Default)]
pub struct Decoder {
    level: Level,
    zstd: DCtx<'static>,
    #[cfg(target_arch = "x86_64")]
    expander: crate::literals::Expander,
    packed: Vec<u8>,
    narrow_control: Vec<u8>,
}

impl Decoder {
    /// A decoder that uses the given SIMD level rather than the best.
    pub fn with_level(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    /// Decodes a POD5 cell that holds exactly `samples.len()` samples.
    pub fn decode(&mut self, cell: &[u8], samples: &mut [i16]) -> Result<()> {
        let (control_len, data_len) = self.inflate_cell(cell, samples.len())?;
        let (control, data) = self.packed.split_at(control_len);
        let used = kernel::unpack(self.level, control, &data[..data_len + SLACK], samples);
        if used == Some(data_len) { Ok(()) } else { Err(mismatch(samples.len())) }
    }

    /// Fails exactly when [`Decoder::decode`] of `count` samples would, without the work of making them.
    pub fn check(&mut self, cell: &[u8], count: usize) -> Result<()> {
        self.checked_len(cell, count).map(drop)
    }

    /// Checks a POD5 cell, and appends it to `out` with zstd's checksum, which is quicker than encoding anew.
    /// Appends nothing and returns `false` unless the cell is one frame that states its content size.
    pub fn protect(&mut self, cell: &[u8], count: usize, out: &mut Vec<u8>) -> Result<bool> {
        let len = self.checked_len(cell, count)?;
        let states_size = matches!(zstd_safe::get_frame_content_size(cell), Ok(Some(size)) if size > 0);
        if !states_size || zstd_safe::find_frame_compressed_size(cell) != Ok(cell.len()) {
            return Ok(false);
        }
        let start = out.len();
        out.try_reserve(cell.len() + 4)?;
        out.extend_from_slice(cell);
        if !has_checksum(cell) {
            out[start + 4] |= CHECKSUM_FLAG;
            out.extend_from_slice(&xxhash_rust::xxh64::xxh64(&self.packed[..len], 0).to_le_bytes()[..4]);
        }
        Ok(true)
    }

    /// The number of samples in a POD5 cell whose count was lost. Only one count fits its size.
    pub fn count_samples(&mut self, cell: &[u8], limit: usize) -> Result<usize> {
        let len = self.inflate(cell, limit.saturating_mul(3))?;
        let (mut count, mut size) = (0, 0);
        // Eight samples take at most 17 bytes.
        while size + 17 <= len {
            size += 9 + self.packed[count / 8].count_ones() as usize;
            count += 8;
        }
        while size < len {
            size += usize::from(count % 8 == 0) + 1 + usize::from(self.packed[count / 8] >> (count % 8) & 1);
            count += 1;
        }
        if size == len { Ok(count) } else { Err(mismatch(count)) }
    }

    /// Decodes a FAST5 chunk into `bytes`, whose length must be [`Filter::decoded_size`].
    pub fn decode_chunk(&mut self, filter: Filter, chunk: &[u8], bytes: &mut [u8]) -> Result<()> {
        if Filter::decoded_size(chunk)? != bytes.len() {
            return Err(Error::invalid("the buffer is not of the VBZ chunk's decoded size"));
        }
        let count =
            filter.count(bytes.len()).ok_or_else(|| Error::corrupt("a VBZ chunk ends inside an integer"))?;
        let body = &chunk[4..];
        let packed = match filter.zstd_level {
            0 => body,
            _ => self.inflate(body, filter.packed_bound(count)).map(|len| &self.packed[..len])?,
        };
        if filter.integer_size == 0 {
            return (packed.len() == count)
                .then(|| bytes.copy_from_slice(packed))
                .ok_or_else(|| mismatch(count));
        }
        let (control, data) = packed.split_at_checked(count.div_ceil(4)).ok_or_else(|| mismatch(count))?;
        let is_signal = filter.integer_size == 2 && filter.delta_zigzag;
        let used = match bytemuck::try_cast_slice_mut(bytes) {
            Ok(samples) if is_signal && stream_vbyte::narrow_control(control, &mut self.narrow_control) => {
                kernel::unpack(self.level, &self.narrow_control, data, samples)
            }
            _ => stream_vbyte::unpack(filter, control, data, bytes),
        };
        if used == Some(data.len()) { Ok(()) } else { Err(mismatch(count)) }
    }

    /// The size of a sound cell's content, which stays in `self.packed`.
    fn checked_len(&mut self, cell: &[u8], count: usize) -> Result<usize> {
        let (control_len, data_len) = self.inflate_cell(cell, count)?;
        let fits = kernel::data_len(self.level, &self.packed, count) == data_len;
        if fits { Ok(control_len + data_len) } else { Err(mismatch(count)) }
    }

    /// Inflates a cell of `count` samples, and returns the sizes of its control bits and of its data.
    fn inflate_cell(&mut self, cell: &[u8], count: usize) -> Result<(usize, usize)> {
        let control_len = count.div_ceil(8);
        let len = self.inflate(cell, count.saturating_mul(2).saturating_add(control_len))?;
        Ok((control_len, len.checked_sub(control_len).ok_or_else(|| mismatch(count))?))
    }

    /// Leaves the content of `frame` at the start of `self.packed`, with slack after it.
    fn inflate(&mut self, frame: &[u8], bound: usize) -> Result<usize> {
        let declared = zstd_safe::get_frame_content_size(frame).ok().flatten();
        let bound = declared.map_or(bound, |size| size.min(bound as u64) as usize);
        let size = bound.saturating_add(ZSTD_ROOM);
        let room = &mut grow_zeroed(&mut self.packed, size)?[..size - SLACK];
        #[cfg(target_arch = "x86_64")]
        if let Some(len) =
            self.expander.expand(self.level, frame).and_then(|frame| self.zstd.decompress(room, frame).ok())
        {
            return Ok(len);
        }
        let damaged =
            |code| Error::corrupt(format_args!("damaged signal (zstd: {})", zstd_safe::get_error_name(code)));
        self.zstd.decompress(room, frame).map_err(damaged)
    }
}

/// Whether a POD5 cell carries zstd's checksum, without which most damage decodes to wrong samples unnoticed.
pub fn has_checksum(cell: &[u8]) -> bool {
    cell.get(4).is_some_and(|descriptor| descriptor & CHECKSUM_FLAG != 0)
}

/// Whether `cell` is `original` with a checksum added, as by [`Decoder::protect`]. The checksum is not checked.
pub fn is_protected_copy(cell: &[u8], original: &[u8]) -> bool {
    match (cell.split_at_checked(5), original.split_at_checked(5)) {
        (Some((head, rest)), Some((&[a, b, c, d, descriptor], original))) => {
            descriptor & CHECKSUM_FLAG == 0
                && head == [a, b, c, d, descriptor | CHECKSUM_FLAG]
                && rest.strip_prefix(original).is_some_and(|checksum| checksum.len() == 4)
        }
        _ => false,
    }
}

fn mismatch(count: usize) -> Error {
    Error::corrupt(format_args!(
        "damaged signal (the VBZ data does not hold the {count} values that it should)"
    ))
}
