//! Sequence blocks of versions 2, 3 and 4.

use seqcask_entropy::rans;
use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::nucleotide::{OTHER, code, letter};
use seqcask_streams::sequence;
use seqcask_streams::varint::unzigzag;

use super::placed::Read;
use super::reference::Reference;
use super::{MAX_BLOCK_BASES, MAX_BLOCK_READS, MAX_PLACED_LENGTH, PLACE, REPEAT, SEED};

#[derive(Default)]
pub(super) struct Decoded {
    pub(super) reads: Vec<Read>,
    /// The reads that are no stretch of the reference.
    pub(super) letters: Vec<u8>,
    /// Each a position in its read times 256, and a byte.
    pub(super) edits: Vec<u32>,
}

pub(super) fn read_count(frame: &[u8]) -> Result<usize> {
    match Cursor::new(frame.get(1..).unwrap_or_default()).varint()? {
        count if count <= MAX_BLOCK_READS as u64 => Ok(count as usize),
        count => Err(Error::corrupt(format_args!("a sequence block claims {count} reads"))),
    }
}

/// A contig of version 2 or 3, which the reads laid on it vote on.
#[derive(Default)]
struct Growing {
    shown: Vec<u8>,
    votes: Vec<[u32; 4]>,
    cursor: usize,
}

impl Growing {
    fn deposit(&mut self, offset: usize, read: &[u8]) -> Result<()> {
        self.votes.try_reserve(read.len())?;
        self.shown.extend(read.iter().skip(self.shown.len() - offset));
        self.votes.resize(self.shown.len(), [0; 4]);
        for ((shown, votes), byte) in self.shown[offset..].iter_mut().zip(&mut self.votes[offset..]).zip(read)
        {
            let voted = code(byte.to_ascii_uppercase());
            if voted != OTHER {
                votes[usize::from(voted)] += 1;
                // A vote for the base that is shown leaves it the winner.
                if *shown != letter(voted) {
                    *shown = letter((0..4).rev().max_by_key(|&base| votes[usize::from(base)]).unwrap_or(0));
                }
            }
        }
        Ok(())
    }
}

fn base_stream(bytes: &[u8]) -> Result<(Vec<u8>, Vec<u32>)> {
    let (stream, mut letters) = (sequence::Stream::parse(bytes)?, Vec::new());
    stream.decode(&mut letters).map(|()| (letters, stream.lengths))
}

/// `position` moved by a signed step, if that leaves it from 0 to `most`.
fn moved(position: usize, step: u64, most: usize) -> Result<usize> {
    let moved = position.checked_add_signed(unzigzag(step) as isize).filter(|&moved| moved <= most);
    moved.ok_or_else(out_of_place)
}

fn out_of_place() -> Error {
    Error::corrupt("a read lies outside its contig")
}

pub(super) fn block(frame: &[u8], reference: Option<&Reference>) -> Result<Decoded> {
    let (mut cursor, count) = (Cursor::new(frame), read_count(frame)?);
    let version = cursor.u8()?;
    cursor.varint()?;
    let fixed = match (version, reference) {
        (2 | 3, _) => None,
        (4, Some(reference)) => Some(reference),
        (4, None) => return Err(Error::corrupt("version 4 needs a reference")),
        _ => return Err(Error::unsupported(format_args!("version {version} needs a newer reader"))),
    };
    let mut column = |limit| rans::decode(cursor.blob()?, limit);
    let kinds = column(count)?;
    let which = if version == 2 { Vec::new() } else { column(10 * count)? };
    let [shifts, lengths, edit_counts] = [column(10 * count)?, column(10 * count)?, column(10 * count)?];
    let coded_gaps = cursor.blob()?;
    let values = rans::decode(cursor.blob()?, MAX_BLOCK_BASES)?;
    let gaps = rans::decode(coded_gaps, 10 * values.len())?;
    let (overhangs, (seeds, seed_lengths)) = match fixed {
        Some(_) => (rans::decode(cursor.blob()?, MAX_BLOCK_BASES)?, Default::default()),
        None => (base_stream(cursor.blob()?)?.0, base_stream(cursor.blob()?)?),
    };
    let [
        mut kinds,
        mut which,
        mut shifts,
        mut lengths,
        mut edit_counts,
        mut gaps,
        mut values,
        mut overhangs,
        mut seeds,
    ] = [&kinds, &which, &shifts, &lengths, &edit_counts, &gaps, &values, &overhangs, &seeds]
        .map(|bytes| Cursor::new(bytes));

    let own_from = reference.map_or(0, |reference| reference.letters.len());
    let (mut out, mut seed_lengths, mut total) = (Decoded::default(), seed_lengths.into_iter(), 0);
    let (mut growing, mut cursors, mut current, mut offset) =
        (Vec::<Growing>::new(), foldhash::HashMap::default(), 0, 0);
    out.reads.try_reserve_exact(count)?;
    out.edits.try_reserve_exact(values.rest().len())?;
    for _ in 0..count {
        let start = out.letters.len();
        let own = |length: usize| Read { start: own_from + start, length: length as u32, ..Read::default() };
        let read = match kinds.u8()? {
            REPEAT => {
                out.reads.last().cloned().ok_or_else(|| Error::corrupt("the first read is a repeat"))?
            }
            SEED if fixed.is_none() => {
                let seed =
                    seeds.take(seed_lengths.next().ok_or_else(|| Error::corrupt("a seed is missing"))?)?;
                let mut contig = Growing::default();
                contig.deposit(0, seed)?;
                if version == 2 {
                    growing.clear();
                }
                growing.try_reserve(1)?;
                growing.push(contig);
                out.letters.try_reserve(seed.len())?;
                out.letters.extend(seed);
                own(seed.len())
            }
            PLACE => {
                let (contig, contig_start, voted_on) = if let Some(Reference { letters, bounds }) = fixed {
                    let next = moved(current, which.varint()?, usize::MAX - 1)?;
                    let Some(&[from, to]) = bounds.get(next..).and_then(<[_]>::first_chunk) else {
                        return Err(out_of_place());
                    };
                    if next != current {
                        cursors.insert(std::mem::replace(&mut current, next), offset);
                        offset = cursors.get(&next).copied().unwrap_or(0);
                    }
                    (&letters[from..to], from, None)
                } else {
                    growing.extend((version == 2 && growing.is_empty()).then(Growing::default));
                    let back = if version == 2 { 0 } else { which.varint()? };
                    let number = (growing.len() as u64)
                        .checked_sub(back.saturating_add(1))
                        .ok_or_else(out_of_place)?;
                    offset = growing[number as usize].cursor;
                    (&growing[number as usize].shown[..], 0, Some(number as usize))
                };
                offset = moved(offset, shifts.varint()?, contig.len())?;
                let length = lengths.varint()?.try_into().ok().filter(|&length| length <= MAX_PLACED_LENGTH);
                let length: usize = length.ok_or_else(|| Error::corrupt("a read is too long"))?;
                let (covered, first_edit) = (length.min(contig.len() - offset), out.edits.len());
                let mut position = 0u64;
                for _ in 0..edit_counts.varint()? {
                    position = position.saturating_add(gaps.varint()?);
                    if position >= length as u64 {
                        return Err(Error::corrupt("an edit lies outside its read"));
                    }
                    out.edits.push((position as u32) << 8 | u32::from(values.u8()?));
                }
                if voted_on.is_none() && covered == length && length > 0 {
                    let edits = first_edit as u32..out.edits.len() as u32;
                    Read { start: contig_start + offset, edits, ..own(length) }
                } else {
                    out.letters.try_reserve(length)?;
                    out.letters.extend(&contig[offset..][..covered]);
                    for edit in out.edits.drain(first_edit..).filter(|edit| ((edit >> 8) as usize) < covered)
                    {
                        out.letters[start + (edit >> 8) as usize] = edit as u8;
                    }
                    out.letters.extend(overhangs.take(length - covered)?);
                    if let Some(number) = voted_on {
                        growing[number].cursor = offset;
                        growing[number].deposit(offset, &out.letters[start..])?;
                    }
                    own(length)
                }
            }
            kind => return Err(Error::corrupt(format_args!("a read is of kind {kind}"))),
        };
        total += read.length as usize;
        if total > MAX_BLOCK_BASES {
            return Err(Error::corrupt("it holds more bases than the format allows"));
        }
        out.reads.push(read);
    }
    Ok(out)
}
