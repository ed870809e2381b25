//! The streams of the fast profile: static codecs that decode in vectors. `docs/fast-format.md` specifies them.
//!
//! ```
//! use seqcask_streams::fast;
//!
//! let (mut coded, mut bases) = (Vec::new(), Vec::new());
//! fast::encode_sequence(b"GATTACANNGG", &[7, 4], &mut coded);
//! assert!(fast::is_fast(&coded));
//! assert_eq!(fast::decode_sequence(&coded, 2, &mut bases)?, [7, 4]);
//! assert_eq!(bases, b"GATTACANNGG");
//! # Ok::<(), seqcask_io::Error>(())
//! ```

mod bytes;
mod names_decode;
mod names_encode;
mod numbers;
mod packing;
#[cfg(target_arch = "x86_64")]
mod packing_avx2;
mod quality;
mod sequence;
#[cfg(test)]
mod tests;

use seqcask_io::{Cursor, Error, Result};

pub use self::names_decode::decode_names;
pub use self::names_encode::encode_names;
pub use self::quality::{decode_quality, encode_quality};
pub use self::sequence::{decode_sequence, encode_sequence};
use crate::lengths::{MAX_BASES, MAX_READS};
use crate::varint::put_varint;

/// The first byte of each stream, where FQXV has its names version, sequence method or quality version.
const MARK: u8 = 0xff;

/// A stream stands for at most this many bytes for each of its own, with [`READ_WEIGHT`] more for each read.
const MAX_EXPANSION: u64 = 1 << 14;
const READ_WEIGHT: u64 = 64;

/// Whether a stream of names, sequence or quality is one of this module's.
pub fn is_fast(stream: &[u8]) -> bool {
    stream.first() == Some(&MARK)
}

fn least_stream_size(reads: usize, total: usize) -> usize {
    ((READ_WEIGHT * reads as u64 + total as u64) / MAX_EXPANSION) as usize
}

/// Appends a stream of `total` bytes in all: its opening, what `write_fields` adds, and any padding that it needs.
fn write_stream(reads: usize, total: usize, out: &mut Vec<u8>, write_fields: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    out.push(MARK);
    put_varint(out, reads as u64);
    put_varint(out, total as u64);
    write_fields(out);
    out.resize(out.len().max(start + least_stream_size(reads, total)), 0);
}

/// Checks the opening of a stream of `reads` reads. Returns the rest, and the total size of what it holds.
fn open_stream(stream: &[u8], reads: usize) -> Result<(Cursor<'_>, usize)> {
    let mut cursor = Cursor::new(stream);
    let (mark, stored, total) = (cursor.u8()?, cursor.varint()?, cursor.varint()?);
    if mark != MARK || stored != reads as u64 {
        return Err(Error::corrupt(format_args!("this is no fast stream of {reads} reads")));
    }
    if reads > MAX_READS || total > MAX_BASES as u64 {
        return Err(Error::over_limit(format_args!(
            "a fast stream holds {MAX_READS} reads and {MAX_BASES} bytes"
        )));
    }
    if stream.len() < least_stream_size(reads, total as usize) {
        return Err(Error::corrupt(format_args!(
            "{} bytes cannot hold {reads} reads of {total} in all",
            stream.len()
        )));
    }
    Ok((cursor, total as usize))
}

#[cold]
fn unknown(what: &str, value: u8) -> Error {
    Error::unsupported(format_args!("{what} {value} of the fast profile needs a newer reader"))
}
