//! Packed fields: byte strings that decode on their own.

use seqcask_entropy::rans;
use seqcask_io::{Cursor, Error, Result};

use crate::varint::{put_blob, put_varint};

/// Writers may leave this many unused bytes in a field.
const SLACK: usize = 1 << 16;

pub(super) fn put_packed(out: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(out, bytes.len() as u64);
    if !bytes.is_empty() {
        let mut coded = Vec::new();
        rans::encode(bytes, &mut coded);
        put_blob(out, &coded);
    }
}

pub(super) fn put_varints(out: &mut Vec<u8>, values: impl IntoIterator<Item = usize>) {
    let mut bytes = Vec::new();
    values.into_iter().for_each(|value| put_varint(&mut bytes, value as u64));
    put_packed(out, &bytes);
}

/// Takes a field of which the block can use at most `useful` bytes.
pub(super) fn take_packed(cursor: &mut Cursor<'_>, useful: usize) -> Result<Vec<u8>> {
    let size = cursor.varint()?;
    if size == 0 {
        return Ok(Vec::new());
    }
    let bytes = rans::decode(cursor.blob()?, useful.saturating_add(SLACK))?;
    if bytes.len() as u64 != size {
        return Err(Error::corrupt(format_args!("a field of {size} bytes decodes to {}", bytes.len())));
    }
    Ok(bytes)
}

/// Takes a varint that counts something in memory. One too large for that fails whatever check it meets next.
#[inline(always)]
pub(super) fn take_count(cursor: &mut Cursor<'_>) -> Result<usize> {
    Ok(cursor.varint()?.min(u32::MAX.into()) as usize)
}
