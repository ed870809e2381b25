//! The length array, which the sequence and the quality stream both hold.

use seqcask_io::{Cursor, Error, Result};

use crate::varint::put_varint;

/// The most reads that one stream may hold.
pub const MAX_READS: usize = 1 << 26;
/// The most bases that one stream may hold.
pub const MAX_BASES: usize = 1 << 30;

/// Appends the length array.
pub fn write(lengths: &[u32], out: &mut Vec<u8>) {
    put_varint(out, lengths.len() as u64);
    let uniform = lengths.first().is_some_and(|first| lengths.iter().all(|length| length == first));
    out.push(uniform.into());
    for &length in if uniform { &lengths[..1] } else { lengths } {
        put_varint(out, length.into());
    }
}

/// Reads a length array, and returns it with its sum.
pub fn read(cursor: &mut Cursor<'_>) -> Result<(Vec<u32>, usize)> {
    let count = cursor.varint()?;
    if count > MAX_READS as u64 {
        return Err(Error::over_limit(format_args!("{count} reads in one block; the limit is {MAX_READS}")));
    }
    let lengths = if cursor.u8()? != 0 && count > 0 {
        let length = cursor.varint()? as u32;
        checked_total(count * u64::from(length))?;
        vec![length; count as usize]
    } else {
        (0..count).map(|_| Ok(cursor.varint()? as u32)).collect::<Result<_>>()?
    };
    let total = checked_total(lengths.iter().copied().map(u64::from).sum())?;
    Ok((lengths, total))
}

fn checked_total(bases: u64) -> Result<usize> {
    if bases > MAX_BASES as u64 {
        return Err(Error::over_limit(format_args!("{bases} bases in one block; the limit is {MAX_BASES}")));
    }
    Ok(bases as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_examples_of_the_format() {
        let examples: [(&[u32], &[u8]); 3] =
            [(&[150; 3], &[3, 1, 0x96, 1]), (&[5, 0, 300], &[3, 0, 5, 0, 0xac, 2]), (&[], &[0, 0])];
        for (lengths, bytes) in examples {
            let mut out = Vec::new();
            write(lengths, &mut out);
            assert_eq!(out, bytes);
            assert_eq!(read(&mut Cursor::new(bytes)).unwrap().0, lengths);
        }
    }

    #[test]
    fn a_huge_claim_is_refused_before_it_is_allocated() {
        assert!(read(&mut Cursor::new(&[0xff, 0xff, 0xff, 0x7f, 1, 0])).is_err());
        assert!(read(&mut Cursor::new(&[0xff, 0xff, 0x7f, 1, 0xff, 0xff, 0x7f])).is_err());
    }
}
