//! Sequence methods 1, 2 and 4: reads as edits of contigs or of earlier reads.

mod contigs;
mod field;
mod reference;
mod script_reader;
mod script_writer;
#[cfg(test)]
mod tests;
mod tiles;

use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::Sequences;

pub(crate) use self::contigs::{ContigSource, decode as decode_contigs, encode as encode_contigs};
use self::field::{put_varints, take_packed};
pub use self::reference::Reference;
pub(crate) use self::tiles::{decode as decode_tiles, encode as encode_tiles};
use crate::lengths::{MAX_BASES, MAX_READS};
use crate::varint::put_varint;

/// A body holds at most this many bases for each of its bytes, and one more.
const MAX_EXPANSION: usize = 1 << 14;

const MAX_VARINT_BYTES: usize = 10;

pub(crate) fn check_read_count(stored: u64, expected: usize) -> Result<()> {
    if stored != expected as u64 {
        return Err(Error::corrupt(format_args!("there are {stored} sequences for {expected} reads")));
    }
    if expected > MAX_READS {
        return Err(Error::over_limit(format_args!("{stored} reads in one block; the limit is {MAX_READS}")));
    }
    Ok(())
}

/// Replaces `lengths` with `count` varints, and returns their sum.
pub(crate) fn take_lengths(cursor: &mut Cursor<'_>, count: usize, lengths: &mut Vec<u32>) -> Result<usize> {
    lengths.clear();
    let mut total = 0;
    for _ in 0..count {
        let length = cursor.varint()?;
        if length > (MAX_BASES - total) as u64 {
            return Err(Error::over_limit(format_args!("over {MAX_BASES} bases in one block")));
        }
        lengths.push(length as u32);
        total += length as usize;
    }
    Ok(total)
}

/// Reads the opening of a body into `lengths`. Returns the rest, and the number of bases.
fn read_opening<'a>(
    body: &'a [u8],
    magic: [u8; 4],
    count: usize,
    lengths: &mut Vec<u32>,
) -> Result<(Cursor<'a>, usize)> {
    let mut cursor = Cursor::new(body);
    if cursor.array()? != magic {
        return Err(Error::corrupt("the sequence stream does not start as its method does"));
    }
    check_read_count(cursor.varint()?, count)?;
    let total = cursor.varint()?;
    if total > MAX_EXPANSION.saturating_mul(body.len() + 1) as u64 {
        return Err(Error::corrupt(format_args!("{} bytes cannot hold {total} bases", body.len())));
    }
    let packed = take_packed(&mut cursor, count * MAX_VARINT_BYTES)?;
    if take_lengths(&mut Cursor::new(&packed), count, lengths)? as u64 != total {
        return Err(Error::corrupt("the read lengths do not sum to the number of bases"));
    }
    Ok((cursor, total as usize))
}

/// Appends a body: its opening, what `write_fields` adds, and padding if it would hold too many bases for its size.
fn write_body(
    magic: [u8; 4],
    reads: &Sequences<'_>,
    out: &mut Vec<u8>,
    write_fields: impl FnOnce(&mut Vec<u8>),
) {
    let (start, total) = (out.len(), reads.bases().len());
    out.extend(magic);
    put_varint(out, reads.len() as u64);
    put_varint(out, total as u64);
    put_varints(out, reads.iter().map(<[u8]>::len));
    write_fields(out);
    out.resize(out.len().max(start + total / MAX_EXPANSION), 0);
}
