//! All sequences of an archive, each as a stretch of some text and its edits, which is far smaller than its bases.

use std::ops::Range;

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use seqcask_entropy::rans;
use seqcask_fastq::Batch;
use seqcask_io::{Context, Error, Result};

use super::decode::{self, Decoded};
use super::flip;
use super::reference::Reference;

#[derive(Clone, Debug, Default)]
pub(super) struct Read {
    /// In the reference or, from its length up, in the block's own letters.
    pub(super) start: usize,
    pub(super) length: u32,
    /// Among the block's edits.
    pub(super) edits: Range<u32>,
    /// The block's number times two, and one more if the read is flipped.
    pub(super) block_and_flip: u32,
}

/// The sequences in output order.
pub(super) struct Placed {
    reference: Vec<u8>,
    blocks: Vec<Decoded>,
    reads: Vec<Read>,
}

/// The frames that hold the sequences.
pub(super) struct CodedSequences {
    count: usize,
    reference: Option<Vec<u8>>,
    frames: Vec<Vec<u8>>,
    flips: Vec<u8>,
    permutation: Option<Vec<u8>>,
}

impl CodedSequences {
    pub(super) fn new(
        count: usize,
        reference: Option<Vec<u8>>,
        frames: Vec<Vec<u8>>,
        flips: Vec<u8>,
        permutation: Option<Vec<u8>>,
    ) -> Result<Self> {
        let counts = frames.iter().map(|frame| decode::read_count(frame)).sum::<Result<usize>>()?;
        if counts != count {
            return Err(Error::corrupt(format_args!("the sequence blocks hold {counts} reads of {count}")));
        }
        Ok(Self { count, reference, frames, flips, permutation })
    }

    pub(super) fn decode(self) -> Result<Placed> {
        let Self { count, reference, frames, flips, permutation } = self;
        let reference = reference.map(|content| Reference::parse(&content)).transpose().at("reference")?;
        let planes =
            permutation.map(|coded| rans::decode(&coded, 4 * count)).transpose().at("permutation")?;
        if planes.as_ref().is_some_and(|planes| planes.len() != 4 * count) {
            return Err(Error::corrupt("the permutation is too short"));
        }
        let (mut reads, mut blocks, mut stored) = (Vec::new(), Vec::new(), 0);
        reads.try_reserve_exact(count)?;
        seqcask_cpu::prefer_huge_pages(&reads);
        let mut is_placed = vec![0u64; count.div_ceil(64)];
        for frames in frames.chunks(rayon::current_num_threads()) {
            for decoded in
                frames.par_iter().map(|frame| decode::block(frame, reference.as_ref())).collect::<Vec<_>>()
            {
                let mut decoded = decoded.at(format_args!("sequence block {}", blocks.len()))?;
                reads.resize(count, Read::default());
                for read in std::mem::take(&mut decoded.reads) {
                    let plane = |planes: &Vec<u8>| [0, 1, 2, 3].map(|plane| planes[plane * count + stored]);
                    let place =
                        planes.as_ref().map_or(stored, |planes| u32::from_le_bytes(plane(planes)) as usize);
                    if place >= count || is_placed[place / 64] >> (place % 64) & 1 == 1 {
                        return Err(Error::corrupt(
                            "the permutation does not give each read a place of its own",
                        ));
                    }
                    is_placed[place / 64] |= 1 << (place % 64);
                    let flip = flips.get(stored / 8).map_or(0, |byte| byte >> (stored % 8) & 1);
                    reads[place] = Read { block_and_flip: 2 * blocks.len() as u32 + u32::from(flip), ..read };
                    stored += 1;
                }
                blocks.push(decoded);
            }
        }
        Ok(Placed { reference: reference.unwrap_or_default().letters, blocks, reads })
    }
}

impl Placed {
    /// Whether these reads have the lengths that `batch` gives.
    pub(super) fn fits(&self, reads: Range<usize>, batch: &Batch) -> bool {
        self.reads[reads].iter().map(|read| read.length).eq(batch.lengths.iter().copied())
    }

    /// Appends the bases of these reads.
    pub(super) fn write(&self, reads: Range<usize>, bases: &mut Vec<u8>) -> Result<()> {
        const AHEAD: usize = 8;
        bases.try_reserve(self.reads[reads.clone()].iter().map(|read| read.length as usize).sum())?;
        seqcask_cpu::prefer_huge_pages(bases);
        for (number, read) in reads.clone().zip(&self.reads[reads]) {
            if let Some(later) = self.reads.get(number + AHEAD) {
                seqcask_cpu::prefetch(
                    &self.blocks[later.block_and_flip as usize / 2].edits,
                    later.edits.start as usize,
                );
                seqcask_cpu::prefetch(&self.reference, later.start);
                seqcask_cpu::prefetch(&self.reference, later.start + later.length as usize);
            }
            let (block, start) = (&self.blocks[read.block_and_flip as usize / 2], bases.len());
            let own = read.start.checked_sub(self.reference.len());
            let text = own.map_or_else(|| &self.reference[read.start..], |start| &block.letters[start..]);
            bases.extend_from_slice(&text[..read.length as usize]);
            for edit in &block.edits[read.edits.start as usize..read.edits.end as usize] {
                bases[start + (edit >> 8) as usize] = *edit as u8;
            }
            if read.block_and_flip % 2 == 1 {
                flip(&mut bases[start..]);
            }
        }
        Ok(())
    }

    /// Reverses the qualities of those of these reads that are flipped.
    pub(super) fn turn_qualities(&self, reads: Range<usize>, mut qualities: &mut [u8]) {
        for read in &self.reads[reads] {
            let own = qualities.split_off_mut(..read.length as usize).unwrap_or_default();
            if read.block_and_flip % 2 == 1 {
                own.reverse();
            }
        }
    }
}
