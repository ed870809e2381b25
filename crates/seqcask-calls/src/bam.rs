//! Names, places and tags out of inflated BAM. Sequences and qualities are skipped.

use std::borrow::Cow;
use std::io::{BufRead, Read};

use seqcask_io::{Context, Cursor, Error, Result};

use crate::collect::{Collector, Record, check_size};
use crate::query::Sieve;
use crate::{Alignments, Tag};

pub(crate) const SIGNATURE: &[u8] = b"BAM\x01";
const MOST_REFERENCES: u32 = 1 << 26;

pub(crate) fn read(mut input: impl BufRead, choice: &Alignments, collector: &mut Collector) -> Result<()> {
    let sieve = Sieve::new(choice, &read_references(&mut input).at("BAM header")?)?;
    let mut record = Vec::new();
    while !input.fill_buf()?.is_empty() {
        let added = read_sized(&mut input, &mut record).and_then(|()| add(&record, &sieve, collector));
        added.map_err(|error| error.at(collector.next_place()))?;
    }
    Ok(())
}

fn read_references(input: &mut impl Read) -> Result<Vec<Vec<u8>>> {
    let mut bytes = Vec::new();
    let _signature = read_u32(input)?;
    read_sized(input, &mut bytes)?;
    let count = read_u32(input)?;
    if count > MOST_REFERENCES {
        return Err(Error::over_limit(format_args!("{count} references are more than {MOST_REFERENCES}")));
    }
    let reference = |_| {
        read_sized(input, &mut bytes)?;
        let _length = read_u32(input)?;
        Ok(bytes.strip_suffix(b"\0").unwrap_or(&bytes).to_vec())
    };
    (0..count).map(reference).collect()
}

fn cut_short() -> Error {
    Error::corrupt("the data ends early; the file is cut short")
}

fn read_u32(input: &mut impl Read) -> Result<u32> {
    let mut bytes = [0; 4];
    match input.read_exact(&mut bytes) {
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Err(cut_short()),
        other => Ok(other.map(|()| u32::from_le_bytes(bytes))?),
    }
}

/// A length, and then so many bytes. The buffer grows only as they arrive.
fn read_sized(input: &mut impl Read, bytes: &mut Vec<u8>) -> Result<()> {
    let size = u64::from(read_u32(input)?);
    check_size(size)?;
    bytes.clear();
    if (input.take(size).read_to_end(bytes)? as u64) < size { Err(cut_short()) } else { Ok(()) }
}

fn add(record: &[u8], sieve: &Sieve, collector: &mut Collector) -> Result<()> {
    let mut cursor = Cursor::new(record);
    let (reference, position) = (cursor.u32()? as i32, cursor.u32()? as i32);
    let [name_size, _mapping_quality, _bin, _] = cursor.array()?;
    let (operations, flags, bases) = (cursor.u16()?, cursor.u16()?, cursor.u32()? as usize);
    let _mate = cursor.take(12)?;
    let name = cursor.take(name_size)?;
    let cigar = cursor.take(4 * usize::from(operations))?;
    cursor.take(bases.div_ceil(2) + bases)?;

    let (mut parent, mut group) = (None, None);
    while !cursor.rest().is_empty() {
        let [first, second, kind] = cursor.array()?;
        let value = tag_value(kind, &mut cursor)?;
        if [first, second] == *b"pi" && kind == b'Z' {
            parent = Some(value);
        }
        if collector.group_by == Some(Tag([first, second])) {
            group = Some(value_text(kind, value)?);
        }
    }
    // A CIGAR too long for its field leaves a stand-in there that covers the same span.
    let place = || {
        let operations = cigar.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        let on_reference = operations.filter(|operation| matches!(operation & 0xF, 0 | 2 | 3 | 7 | 8));
        Ok((
            reference.try_into().ok(),
            position.into(),
            on_reference.map(|operation| i64::from(operation >> 4)).sum(),
        ))
    };
    let name = name.strip_suffix(b"\0").unwrap_or(name);
    collector.add(Record {
        name,
        parent,
        group: group.as_deref(),
        is_rejected: !sieve.passes(flags, place)?,
    });
    Ok(())
}

fn tag_value<'a>(kind: u8, cursor: &mut Cursor<'a>) -> Result<&'a [u8]> {
    let width = |kind| match kind {
        b'A' | b'c' | b'C' => Ok(1),
        b's' | b'S' => Ok(2),
        b'i' | b'I' | b'f' => Ok(4),
        b'd' => Ok(8),
        _ => Err(Error::corrupt("a tag has an unknown type")),
    };
    match kind {
        b'Z' | b'H' => {
            let size = memchr::memchr(0, cursor.rest()).ok_or_else(|| Error::corrupt("a tag has no end"))?;
            Ok(&cursor.take(size + 1)?[..size])
        }
        b'B' => {
            let size = width(cursor.u8()?)? * cursor.u32()? as usize;
            cursor.take(size)
        }
        _ => cursor.take(width(kind)?),
    }
}

/// A value as SAM would show it.
fn value_text(kind: u8, value: &[u8]) -> Result<Cow<'_, [u8]>> {
    let mut cursor = Cursor::new(value);
    let text = match kind {
        b'A' | b'Z' | b'H' => return Ok(value.into()),
        b'c' => (cursor.u8()? as i8).to_string(),
        b'C' => cursor.u8()?.to_string(),
        b's' => (cursor.u16()? as i16).to_string(),
        b'S' => cursor.u16()?.to_string(),
        b'i' => (cursor.u32()? as i32).to_string(),
        b'I' => cursor.u32()?.to_string(),
        b'f' => f32::from_bits(cursor.u32()?).to_string(),
        _ => return Err(Error::invalid("the tag holds an array, which cannot name a group")),
    };
    Ok(text.into_bytes().into())
}
