//! The input while it waits for the assembly: bases packed, names and qualities already coded.

use std::ops::Range;

use seqcask_entropy::{cost, rans};
use seqcask_fastq::Batch;
use seqcask_io::{Result, pipeline};
use seqcask_overlap::short::{self, Reads};
use seqcask_streams::{names, quality};

use super::add_to_digest;
use crate::block::Digest;
use crate::compress::Findings;
use crate::cutter::Cutter;
use crate::{Options, blocks_in_flight};

/// The most text in a block of names and qualities.
pub(super) const BLOCK_TEXT: u64 = 64_000_000;
/// Limits that keep every frame, and the keys that sort reads by place, within their bounds.
const MAX_READ_LENGTH: u32 = 1 << 20;
const MAX_BASES: usize = 1 << 35;

/// The coded names and qualities of some reads.
#[derive(Default)]
pub(super) struct Block {
    pub(super) names: Vec<u8>,
    pub(super) quality: Vec<u8>,
    pub(super) reads: Range<usize>,
}

impl Block {
    pub(super) fn encode(batch: &Batch, with_names: bool, options: &Options) -> Result<Self> {
        let first = batch.first_read as usize;
        let mut block = Self { reads: first..first + batch.len(), ..Self::default() };
        let encode_quality =
            || quality::encode(&batch.qualities, &batch.lengths, None, options.binning, &mut block.quality);
        let encode_names =
            || with_names.then(|| names::encode(&batch.names, &batch.name_lengths, &mut block.names));
        rayon::join(encode_quality, encode_names).0?;
        block.quality.shrink_to_fit();
        block.names.shrink_to_fit();
        Ok(block)
    }

    pub(super) fn size(&self) -> usize {
        self.names.len() + self.quality.len()
    }

    /// Replaces `batch` by the reads as they were.
    pub(super) fn restore(&self, reads: &Reads, batch: &mut Batch) -> Result<()> {
        batch.clear();
        batch.first_read = self.reads.start as u64;
        names::decode(&self.names, self.reads.len(), &mut batch.names, &mut batch.name_lengths)?;
        self.reads.clone().for_each(|read| reads.unpack(read, &mut batch.bases));
        let stream = quality::Stream::parse(&self.quality)?;
        stream.decode(None, &mut batch.qualities).map(|()| batch.lengths = stream.lengths)
    }
}

#[derive(Default)]
pub(super) struct Held {
    pub(super) reads: Reads,
    pub(super) blocks: Vec<Block>,
    /// Of the records in input order.
    pub(super) digest: Digest,
    /// The bytes of all names and qualities when they are not coded.
    pub(super) uncoded_size: usize,
    /// Why reading stopped short of the end, if it did.
    pub(super) obstacle: Option<String>,
}

impl Held {
    /// Reads until the input ends or cannot be held.
    pub(super) fn read(
        cutter: &mut Cutter<'_>,
        findings: &mut Findings,
        options: &Options,
        budget: u64,
    ) -> Result<Self> {
        let (mut held, group_size) = (Self::default(), cutter.group_size);
        let (block_text, window) = (block_text(budget), blocks_in_flight());
        // Whether to go on is decided from a forecast, since how many blocks are coded by then depends on the threads.
        let mut coded_size = 0;
        pipeline::ordered_within(
            window.min((budget / 8 / block_text) as usize),
            |(batch, ..): &mut (Batch, Block, Findings)| {
                if held.obstacle.is_some() || !cutter.fill_up_to(batch, block_text)? {
                    return Ok(false);
                }
                held.reads.extend(&batch.bases, &batch.lengths);
                held.uncoded_size += batch.names.len() + batch.qualities.len();
                coded_size += forecast_size(batch);
                let needed = held.reads.memory_to_assemble() + coded_size;
                if needed as u64 > budget - budget / 8 {
                    held.obstacle =
                        Some(format!("the input does not fit in {} MB of memory", budget / 1_000_000));
                } else if held.reads.len() > short::MAX_READS / 2 || held.reads.total_bases() > MAX_BASES / 2
                {
                    held.obstacle = Some("there are too many reads to assemble".into());
                } else if batch.lengths.iter().any(|&length| length > MAX_READ_LENGTH) {
                    held.obstacle = Some("some reads are too long to assemble".into());
                }
                Ok(true)
            },
            |(batch, block, found), (): &mut ()| {
                *found = Findings::prepare(batch, group_size, options);
                Block::encode(batch, true, options).map(|coded| *block = coded)
            },
            |(batch, block, found)| {
                findings.add(std::mem::take(found));
                add_to_digest(&mut held.digest, batch);
                held.blocks.push(std::mem::take(block));
                Ok(())
            },
        )?;
        Ok(held)
    }
}

/// A generous guess at the coded size of the names and qualities.
fn forecast_size(batch: &Batch) -> usize {
    batch.names.len() / 4 + (cost::entropy(&rans::histogram(&batch.qualities)) / cost::BYTE) as usize
}

pub(super) fn block_text(budget: u64) -> u64 {
    (budget / 16).clamp(1, BLOCK_TEXT)
}
