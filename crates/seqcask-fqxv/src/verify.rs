use std::fmt;
use std::ops::Range;

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use seqcask_fastq::Batch;
use seqcask_io::{Context, Cursor, Error, ErrorKind, Result, pipeline};

use crate::block::{Payload, has_spare_threads};
use crate::frame::{BLOCK_HEAD_SIZE, BLOCK_START_SIZE, checked_payload, payload_size};
use crate::{Archive, BlockEntry, Columns, Layout, Selection, blocks_in_flight};

/// How much of an archive [`Archive::verify`] checks. The reordered layout is always decoded in full.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// The header, the index, and each block's own checksum.
    Quick,
    /// The checksum of every byte of the file.
    #[default]
    File,
    /// That, and a decode of every block against its digests.
    Full,
}

/// A block that failed a check.
#[derive(Clone, Debug)]
pub struct Damage {
    /// Its number, from 0.
    pub block: usize,
    /// The reads that it held.
    pub reads: Range<u64>,
    /// What is wrong.
    pub cause: Error,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "block {} (reads {}..{}): {}", self.block, self.reads.start, self.reads.end, self.cause)
    }
}

impl Damage {
    /// The damage that `outcome` shows. A failure that says nothing about the block stays an error.
    pub(crate) fn of(block: usize, entry: &BlockEntry, outcome: Result<()>) -> Result<Option<Self>> {
        match outcome {
            Err(cause) if cause.kind() == ErrorKind::Corrupt => {
                Ok(Some(Self { block, reads: entry.reads.clone(), cause }))
            }
            other => other.map(|()| None).at(format_args!("block {block}")),
        }
    }
}

impl Archive {
    /// Returns the damaged blocks: none if the archive is sound. Damage outside the blocks is an error.
    pub fn verify(&self, depth: Depth) -> Result<Vec<Damage>> {
        if self.header().layout != Layout::Plain {
            return self.scan(&Selection::default(), |_| Ok(())).map(|()| Vec::new());
        }
        let index = self.index()?;
        let is_sound = depth == Depth::Quick || self.checksum(0..index.covered_size())? == index.file_crc;
        let mut damage = Vec::new();
        if depth == Depth::Full {
            self.salvage(|_| Ok(()), &mut damage)?;
        } else if depth == Depth::Quick || !is_sound {
            for (number, entry) in index.blocks().iter().enumerate() {
                damage.extend(Damage::of(number, entry, self.check_frame(entry)).in_file(self.name())?);
            }
        }
        if damage.is_empty() && !is_sound {
            return Err(
                Error::corrupt("the file's checksum is wrong, outside its blocks").in_file(self.name())
            );
        }
        Ok(damage)
    }

    /// Decodes every block of the index, and hands the sound ones to `visit`.
    pub(crate) fn salvage(
        &self,
        mut visit: impl FnMut(&mut Batch) -> Result<()>,
        damage: &mut Vec<Damage>,
    ) -> Result<()> {
        let (blocks, decoder) = (self.index()?.blocks(), self.decoder()?);
        let decode = |number: usize, batch: &mut Batch| {
            let (entry, frame) = (&blocks[number], self.read_vec(blocks[number].frame())?);
            let payload = Payload::parse(checked_payload(&frame)?)?;
            if BlockEntry::describing(entry.offset, entry.reads.clone(), payload.streams) != *entry {
                return Err(Error::corrupt("its streams are not those in the index"));
            }
            decoder.decode_entry(
                entry,
                &payload,
                Columns::ALL,
                has_spare_threads(number, blocks.len()),
                batch,
            )
        };
        let mut numbers = 0..blocks.len();
        pipeline::ordered_within(
            blocks_in_flight(),
            |job: &mut (usize, Batch, Option<Damage>)| Ok(numbers.next().map(|next| job.0 = next).is_some()),
            |(number, batch, found), (): &mut ()| {
                *found =
                    Damage::of(*number, &blocks[*number], decode(*number, batch)).in_file(self.name())?;
                Ok(())
            },
            |(_, batch, found)| match found.take() {
                Some(found) => {
                    damage.push(found);
                    Ok(())
                }
                None => visit(batch),
            },
        )
    }

    fn check_frame(&self, entry: &BlockEntry) -> Result<()> {
        let payload = entry.offset + BLOCK_HEAD_SIZE as u64..entry.frame().end;
        let head = self.read_vec(entry.offset..payload.start)?;
        if payload_size(&head)? as u64 != payload.end - payload.start {
            return Err(Error::corrupt("the block's size is not the one in the index"));
        }
        if self.checksum(payload)? != Cursor::new(&head[BLOCK_START_SIZE..]).u32()? {
            return Err(Error::corrupt("the checksum is wrong"));
        }
        Ok(())
    }

    /// The CRC-32C of some bytes of the file, taken in parallel through buffers that stay in the cache.
    fn checksum(&self, range: Range<u64>) -> Result<u32> {
        const PART_SIZE: u64 = 16 << 20;
        let step = (32 * self.source.request_cost()).clamp(256 << 10, PART_SIZE);
        let part = |number: u64| {
            let start = range.start + number * PART_SIZE;
            let (end, mut buffer, mut crc) = ((start + PART_SIZE).min(range.end), Vec::new(), 0);
            for from in (start..end).step_by(step as usize) {
                crc =
                    crc32c::crc32c_append(crc, self.source.fetch(from..(from + step).min(end), &mut buffer)?);
            }
            Ok((crc, (end - start) as usize))
        };
        let parts = (0..(range.end - range.start).div_ceil(PART_SIZE)).into_par_iter().map(part);
        let parts = parts.collect::<Result<Vec<_>>>()?.into_iter();
        Ok(parts
            .reduce(|(crc, _), (next, size)| (crc32c::crc32c_combine(crc, next, size), 0))
            .map_or(0, |all| all.0))
    }
}
