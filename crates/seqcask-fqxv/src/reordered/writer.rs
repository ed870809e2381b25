//! Choosing between the layouts, and writing the reordered one.

use std::io::Write;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use seqcask_fastq::{Batch, Record};
use seqcask_io::{Result, pipeline};
use seqcask_overlap::short::assemble;
use seqcask_streams::sequence::{self, Effort};

use super::encode::Placements;
use super::held::{Block, Held, block_text};
use super::template::{COUNTER, Template};
use super::{add_to_digest, finish_digest, reference};
use crate::block::Digest;
use crate::compress::{Findings, Written, opening_header, write_plain};
use crate::cutter::Cutter;
use crate::frame::{MAX_FRAME_SIZE, Tally, write_frame};
use crate::{Layout, Options, Order, Output, blocks_in_flight, codec};

/// All of a body but its reference.
struct Body {
    layout: Layout,
    flips: Vec<u8>,
    permutation: Vec<u8>,
    sequences: Vec<Vec<u8>>,
    /// `None` for those that are held, in input order.
    blocks: Option<Vec<Block>>,
    digest: [u8; 8],
}

impl Body {
    fn size(&self, held: &Held) -> usize {
        let blocks = self.blocks.as_ref().unwrap_or(&held.blocks).iter().map(Block::size);
        self.flips.len()
            + self.permutation.len()
            + self.sequences.iter().map(Vec::len).chain(blocks).sum::<usize>()
    }
}

/// Writes the reordered layout, or the plain one where that is smaller or the input cannot be held.
pub(crate) fn write(
    cutter: &mut Cutter<'_>,
    findings: &mut Findings,
    output: impl Output,
    options: &Options,
) -> Result<Written> {
    let budget = options.memory_budget();
    let mut held = Held::read(cutter, findings, options, budget)?;
    if let Some(obstacle) = held.obstacle.take() {
        return fall_back(held, &obstacle, cutter, findings, output, options);
    }
    let assembly = assemble(&held.reads, options.rescue);
    let (reference, bounds) = reference::encode(&assembly, codec::short_effort(options).min(Effort::Large));
    let placements = Placements { reads: &held.reads, assembly: &assembly, bounds: &bounds };
    let (order, permutation) = placements.order_to_keep();
    let mut body = Body {
        layout: Layout::Reordered { keeps_order: true, renumbered: false },
        flips: placements.flips(&order),
        permutation,
        sequences: placements.blocks(&order),
        blocks: None,
        digest: finish_digest(&mut held.digest, held.reads.len() as u64),
    };
    drop(order);
    if options.order != Order::Preserve && cutter.group_size == 1 {
        if (held.reads.memory_to_assemble() + 2 * held.uncoded_size) as u64 > budget {
            findings
                .notices
                .push("the order is kept, since sorting the qualities would take too much memory".into());
        } else {
            let freed = in_stored_order(&held, &placements, options, block_text(budget))?;
            body = if freed.size(&held) < body.size(&held) { freed } else { body };
        }
    }
    let (size, padding) = (reference.len() + body.size(&held), placements.block(&[]));
    let is_varied = assembly.reference.len() >= 1 << 16;
    drop(assembly);
    if reference.len() as u64 > MAX_FRAME_SIZE || plain_is_as_small(&held, size, is_varied, options) {
        drop((reference, body));
        return fall_back(
            held,
            "reordering does not make these reads smaller",
            cutter,
            findings,
            output,
            options,
        );
    }
    let header = opening_header(cutter).for_writing(body.layout, true, options);
    let is_renumbered = matches!(body.layout, Layout::Reordered { renumbered: true, .. });
    let mut output = Tally::new(output);
    output.write_all(&[&header.to_bytes()[..], &(held.reads.len() as u64).to_le_bytes()].concat())?;
    for content in [&body.flips[..], &body.permutation, if is_renumbered { COUNTER } else { &[] }, &reference]
    {
        write_frame(&mut output, content)?;
    }
    // The three kinds of block share one count, so the shorter list is filled up with empty ones.
    let (blocks, empty) =
        (body.blocks.unwrap_or(held.blocks), Block::encode(&Batch::default(), !is_renumbered, options)?);
    let count = blocks.len().max(body.sequences.len());
    output.write_all(&(count as u32).to_le_bytes())?;
    for number in 0..count {
        write_frame(&mut output, body.sequences.get(number).unwrap_or(&padding))?;
    }
    for block in (0..count).map(|number| blocks.get(number).unwrap_or(&empty)) {
        write_frame(&mut output, &block.names)?;
        write_frame(&mut output, &block.quality)?;
    }
    write_frame(&mut output, &body.digest)?;
    output.flush()?;
    Ok(Written { header, size: output.position })
}

/// Whether the plain layout takes no more than `size`, if all bases code as those of the first block do.
///
/// With `may_forecast`, the block is coded only if a forecast leaves that in doubt.
fn plain_is_as_small(held: &Held, size: usize, may_forecast: bool, options: &Options) -> bool {
    let Some(first) = held.blocks.first() else { return true };
    let (mut bases, mut coded) = (Vec::new(), Vec::new());
    first.reads.clone().for_each(|read| held.reads.unpack(read, &mut bases));
    let rest = held.blocks.iter().map(Block::size).sum::<usize>();
    let scaled =
        |part: usize| part as u128 * held.reads.total_bases().max(1) as u128 / bases.len().max(1) as u128;
    let is_as_small = |sequence: usize| scaled(sequence) as usize + rest <= size;
    if may_forecast && !is_as_small(sequence::forecast_size(&bases, Effort::Hashed) * 9 / 10) {
        return false;
    }
    let lengths = Vec::from_iter(first.reads.clone().map(|read| held.reads.length(read) as u32));
    sequence::encode(
        &bases,
        &lengths,
        sequence::choose_orders(&bases, codec::short_effort(options)),
        &mut coded,
    );
    is_as_small(coded.len())
}

/// The body that gives the reads in their stored order, and so needs no permutation.
fn in_stored_order(
    held: &Held,
    placements: &Placements<'_>,
    options: &Options,
    block_text: u64,
) -> Result<Body> {
    let restore = |block: &Block| {
        let mut batch = Batch::default();
        block.restore(&held.reads, &mut batch)?;
        batch.bases = Vec::new();
        Ok(batch)
    };
    let batches = held.blocks.par_iter().map(restore).collect::<Result<Vec<_>>>()?;
    let records =
        Vec::from_iter(batches.iter().flat_map(Batch::iter).map(|record| (record.name, record.qualities)));
    let (order, renumbered) = (placements.by_place(true), options.order == Order::Shuffle);
    let is_flipped = |read: u32| placements.assembly.places[read as usize].is_flipped();
    let (counter, mut next, mut blocks, mut digest) =
        (Template::parse(COUNTER)?, 0, Vec::new(), Digest::default());
    let mut bases = Vec::new();
    pipeline::ordered_within(
        blocks_in_flight(),
        |(batch, turned, _): &mut (Batch, bool, Block)| {
            let Some(&first) = order.get(next) else { return Ok(false) };
            batch.clear();
            (batch.first_read, *turned) = (next as u64, is_flipped(first));
            // Reversed qualities follow other statistics, so flipped reads get blocks of their own.
            while let Some(&read) = order.get(next).filter(|&&read| is_flipped(read) == *turned)
                && (batch.text_size() as u64) < block_text
            {
                let (name, qualities) = records[read as usize];
                bases.clear();
                held.reads.unpack(read as usize, &mut bases);
                batch.push(Record { name, bases: &bases, qualities });
                next += 1;
            }
            if renumbered {
                batch.names.clear();
                batch.name_lengths.clear();
                counter.write(batch.first_read as usize..next, batch)?;
            }
            add_to_digest(&mut digest, batch);
            Ok(true)
        },
        |(batch, turned, block), (): &mut ()| {
            let mut rest = &mut batch.qualities[..];
            for &length in batch.lengths.iter().filter(|_| *turned) {
                rest.split_off_mut(..length as usize).unwrap_or_default().reverse();
            }
            Block::encode(batch, !renumbered, options).map(|coded| *block = coded)
        },
        |(.., block)| {
            blocks.push(std::mem::take(block));
            Ok(())
        },
    )?;
    Ok(Body {
        layout: Layout::Reordered { keeps_order: false, renumbered },
        flips: placements.flips(&order),
        permutation: Vec::new(),
        sequences: placements.blocks(&order),
        blocks: Some(blocks),
        digest: finish_digest(&mut digest, order.len() as u64),
    })
}

/// Writes what is held, and then the rest of the input, in the plain layout.
fn fall_back(
    held: Held,
    reason: &str,
    cutter: &mut Cutter<'_>,
    findings: &mut Findings,
    output: impl Output,
    options: &Options,
) -> Result<Written> {
    /// Below this budget, the largest tables and blocks are left out too.
    const AMPLE_MEMORY: u64 = 4_000_000_000;
    findings.forget_reads();
    findings.notices.push(format!("{reason}, so the archive has the plain layout"));
    let (budget, mut blocks, mut reads) =
        (options.memory_budget(), held.blocks.into_iter(), Some(held.reads));
    let is_tight = budget < AMPLE_MEMORY && !cutter.is_finished();
    let most_text = if is_tight { block_text(budget) } else { u64::MAX };
    let options =
        &Options { level: if is_tight { options.level.min(4) } else { options.level }, ..options.clone() };
    let fill = |cutter: &mut Cutter<'_>, batch: &mut Batch| match blocks.next().zip(reads.as_ref()) {
        Some((block, reads)) => block.restore(reads, batch).map(|()| true),
        None => {
            reads = None;
            cutter.fill_up_to(batch, most_text)
        }
    };
    cutter.path = None;
    write_plain(cutter, fill, findings, output, options)
}
