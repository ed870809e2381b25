//! Bases: two bits each, under zstd where reads repeat, with runs of other bytes set aside.

use std::cell::RefCell;

use seqcask_cpu::Level;
use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::nucleotide::{code_of_base, is_base};

use super::bytes::{put_bytes, put_stored, put_zstd_frame, take_bytes, take_into, zstd_frame};
use super::numbers::{put_lengths, take_lengths, take_read_lengths};
use super::packing::{pack, unpack};
use super::{open_stream, unknown, write_stream};
use crate::resize_for_overwrite;
use crate::varint::put_varint;

/// The bases as they are, for reads with many other bytes.
const LETTERS: u8 = 0;
const PACKED: u8 = 1;
/// Each read starts on a byte, so that equal reads are equal bytes.
const PACKED_BY_READ: u8 = 2;

const CODES: [u8; 16] = *b"ACGT............";

thread_local! {
    static SCRATCH: RefCell<[Vec<u8>; 2]> = const { RefCell::new([Vec::new(), Vec::new()]) };
}

/// Runs of one byte that is no base.
#[derive(Default)]
struct Patches {
    /// From the end of the run before.
    gaps: Vec<u32>,
    lengths: Vec<u32>,
    bytes: Vec<u8>,
}

impl Patches {
    /// The patches of `bases`, unless they would cost more than packing saves.
    #[inline(always)]
    fn find(bases: &[u8]) -> Option<Self> {
        const CHUNK: usize = 64;
        let (mut patches, mut end) = (Self::default(), 0);
        for (chunk, start) in bases.chunks(CHUNK).zip((0..).step_by(CHUNK)) {
            if chunk.iter().fold(0, |any, &base| any | u8::from(!is_base(base))) == 0 {
                continue;
            }
            for (position, &byte) in (start..).zip(chunk).filter(|(_, byte)| !is_base(**byte)) {
                match patches.lengths.last_mut() {
                    Some(length) if position == end && patches.bytes.last() == Some(&byte) => *length += 1,
                    _ => {
                        patches.gaps.push((position - end) as u32);
                        patches.lengths.push(1);
                        patches.bytes.push(byte);
                    }
                }
                end = position + 1;
            }
            if patches.bytes.len() > bases.len() / 16 + 16 {
                return None;
            }
        }
        Some(patches)
    }

    fn write(&self, out: &mut Vec<u8>) {
        put_varint(out, self.bytes.len() as u64);
        put_lengths(out, &self.gaps);
        put_lengths(out, &self.lengths);
        put_bytes(out, &self.bytes);
    }

    fn apply(cursor: &mut Cursor<'_>, mut bases: &mut [u8]) -> Result<()> {
        let count = cursor.varint()?;
        if count > bases.len() as u64 {
            return Err(Error::corrupt("there are more patches than bases"));
        }
        let (gaps, skipped) = take_lengths(cursor, count as usize, bases.len())?;
        let (lengths, _) = take_lengths(cursor, gaps.len(), bases.len() - skipped)?;
        for ((gap, length), &byte) in
            gaps.iter().zip(lengths).zip(take_bytes(cursor, gaps.len(), &mut Vec::new())?)
        {
            let (passed, rest) = bases.split_at_mut((gap + length) as usize);
            passed[*gap as usize..].fill(byte);
            bases = rest;
        }
        Ok(())
    }
}

/// Appends the sequence stream of reads with these `lengths`, which sum to the number of `bases`.
pub fn encode_sequence(bases: &[u8], lengths: &[u32], out: &mut Vec<u8>) {
    write_stream(lengths.len(), bases.len(), out, |out| {
        put_lengths(out, lengths);
        let patches = Level::current().specialize(
            #[inline(always)]
            |_| Patches::find(bases),
        );
        let Some(patches) = patches else {
            out.push(LETTERS);
            return put_bytes(out, bases);
        };
        SCRATCH.with_borrow_mut(|[padded, packed]| {
            let mut rest = bases;
            padded.clear();
            for &length in lengths {
                padded
                    .extend_from_slice(rest.split_off(..length as usize).expect("the lengths fit the bases"));
                padded.resize(padded.len().next_multiple_of(4), b'A');
            }
            pack::<4>(padded, code_of_base, packed);
            let frame = zstd_frame(packed, 1);
            // Unpacking alone is several times as fast, so zstd must save a sixteenth.
            if 16 * frame.len() < 15 * bases.len() / 4 {
                out.push(PACKED_BY_READ);
                put_zstd_frame(out, &frame);
            } else {
                pack::<4>(bases, code_of_base, packed);
                out.push(PACKED);
                put_stored(out, packed);
            }
        });
        patches.write(out);
    });
}

/// Replaces `bases` with those of a stream of `reads` reads, and returns their lengths.
pub fn decode_sequence(stream: &[u8], reads: usize, bases: &mut Vec<u8>) -> Result<Vec<u32>> {
    let (mut cursor, total) = open_stream(stream, reads)?;
    let lengths = take_read_lengths(&mut cursor, reads, total)?;
    let padded = match cursor.u8()? {
        LETTERS => {
            resize_for_overwrite(bases, total)?;
            return take_into(&mut cursor, bases).map(|()| lengths);
        }
        PACKED => total,
        PACKED_BY_READ => lengths.iter().map(|&length| (length as usize).next_multiple_of(4)).sum(),
        form => return Err(unknown("sequence form", form)),
    };
    resize_for_overwrite(bases, padded)?;
    SCRATCH.with_borrow_mut(|[_, scratch]| {
        take_bytes(&mut cursor, padded.div_ceil(4), scratch)
            .map(|packed| unpack::<4>(Level::current(), packed, &CODES, bases))
    })?;
    if padded > total {
        let (mut from, mut to) = (0, 0);
        for length in lengths.iter().map(|&length| length as usize) {
            bases.copy_within(from..from + length, to);
            (from, to) = (from + length.next_multiple_of(4), to + length);
        }
        bases.truncate(total);
    }
    Patches::apply(&mut cursor, bases).map(|()| lengths)
}
