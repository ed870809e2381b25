//! The contig table, and the reference frame that holds one for a whole archive.

use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::Sequences;

use super::field::{put_packed, put_varints, take_count, take_packed};
use super::{MAX_VARINT_BYTES, take_lengths};
use crate::lengths::MAX_READS;
use crate::varint::put_varint;

const MAGIC: [u8; 4] = *b"LRR\x01";

/// The contigs that blocks of sequence method 2 are coded against.
#[derive(Clone, Debug)]
pub struct Reference(pub(super) Sequences<'static>);

impl Reference {
    /// Decodes the content of a reference frame.
    pub fn decode(content: &[u8]) -> Result<Self> {
        let mut cursor = Cursor::new(content);
        if cursor.array()? != MAGIC {
            return Err(Error::corrupt("the reference frame does not start with `LRR`"));
        }
        let contigs = take_table(&mut cursor)?;
        if contigs.iter().map(<[u8]>::len).sum::<usize>() != contigs.bases().len() {
            return Err(Error::corrupt("the reference frame has bases that belong to no contig"));
        }
        Ok(Self(contigs))
    }

    /// The content of the frame that holds `contigs`.
    pub(crate) fn encode(contigs: &Sequences<'_>) -> Vec<u8> {
        let mut content = MAGIC.to_vec();
        put_table(&mut content, contigs);
        content
    }
}

pub(super) fn put_table(out: &mut Vec<u8>, contigs: &Sequences<'_>) {
    put_varint(out, contigs.len() as u64);
    put_varints(out, contigs.iter().map(<[u8]>::len));
    put_packed(out, contigs.bases());
}

pub(super) fn take_table(cursor: &mut Cursor<'_>) -> Result<Sequences<'static>> {
    let count = take_count(cursor)?;
    if count > MAX_READS {
        return Err(Error::over_limit(format_args!("{count} contigs; the limit is {MAX_READS}")));
    }
    let mut lengths = Vec::new();
    let packed = take_packed(cursor, count * MAX_VARINT_BYTES)?;
    let total = take_lengths(&mut Cursor::new(&packed), count, &mut lengths)?;
    let bases = take_packed(cursor, total)?;
    if bases.len() < total {
        return Err(Error::corrupt("the contigs are shorter than their lengths say"));
    }
    Ok(Sequences::new(bases, &lengths))
}
