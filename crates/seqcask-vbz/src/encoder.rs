use std::io::Cursor;

use seqcask_cpu::Level;
use seqcask_io::{Error, Result, grow_zeroed};
use zstd::zstd_safe::{self, CCtx, CParameter};

use crate::{Filter, kernel, stream_vbyte};

/// Encodes both kinds of VBZ. Every zstd frame carries its content size and a checksum.
#[derive(Default)]
pub struct Encoder {
    level: Level,
    zstd: CCtx<'static>,
    packed: Vec<u8>,
}

impl Encoder {
    /// An encoder that uses the given SIMD level rather than the best.
    pub fn with_level(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    /// Appends `samples` to `out` as one POD5 cell. No samples make no bytes.
    pub fn encode(&mut self, samples: &[i16], out: &mut Vec<u8>) -> Result<()> {
        if samples.is_empty() {
            return Ok(());
        }
        let control_len = samples.len().div_ceil(8);
        let packed = grow_zeroed(&mut self.packed, control_len + 2 * samples.len())?;
        let (control, data) = packed.split_at_mut(control_len);
        let len = control_len + kernel::pack(self.level, samples, control, data);
        deflate(&mut self.zstd, 1, &packed[..len], out)
    }

    /// Appends `bytes`, which are little-endian integers of the filter's size, to `out` as one FAST5 chunk.
    pub fn encode_chunk(&mut self, filter: Filter, bytes: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let size =
            u32::try_from(bytes.len()).map_err(|_| Error::over_limit("a VBZ chunk holds under 4 GiB"))?;
        let count =
            filter.count(bytes.len()).ok_or_else(|| Error::invalid("the bytes end inside an integer"))?;
        let mut packed = bytes;
        if filter.integer_size > 0 {
            let buffer = grow_zeroed(&mut self.packed, filter.packed_bound(count))?;
            buffer.fill(0);
            let (control, data) = buffer.split_at_mut(count.div_ceil(4));
            let len = control.len() + stream_vbyte::pack(filter, bytes, control, data);
            packed = &buffer[..len];
        }
        out.extend(size.to_le_bytes());
        if filter.zstd_level == 0 {
            out.extend_from_slice(packed);
            return Ok(());
        }
        deflate(&mut self.zstd, filter.zstd_level, packed, out)
    }
}

fn deflate(zstd: &mut CCtx, level: i32, packed: &[u8], out: &mut Vec<u8>) -> Result<()> {
    let failed = |code| Error::invalid(format_args!("zstd: {}", zstd_safe::get_error_name(code)));
    zstd.set_parameter(CParameter::CompressionLevel(level)).map_err(failed)?;
    zstd.set_parameter(CParameter::ChecksumFlag(true)).map_err(failed)?;
    out.try_reserve(zstd_safe::compress_bound(packed.len()))?;
    let start = out.len() as u64;
    let mut spare = Cursor::new(out);
    spare.set_position(start);
    zstd.compress2(&mut spare, packed).map(drop).map_err(failed)
}
