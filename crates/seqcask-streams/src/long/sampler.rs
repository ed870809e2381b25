//! Builds the whole-file reference from the first reads of an input.

use seqcask_overlap::{Accuracy, DepthGauge, Index, Sequences};

use super::sequence::buildable;
use super::{Block, Reference};

/// Depth is measured after each this many bases. The first such stretch supplies the probes.
const STRETCH: usize = 1 << 22;

/// Below this depth, in hundredths, too many later reads would hang over the ends of their contigs.
const MIN_DEPTH: usize = 250;

/// Contigs of all the reads have no such ends to fear, and pay as soon as reads overlap.
const MIN_WHOLE_DEPTH: usize = 40;

/// A smaller genome costs each block next to nothing, and blocks then do better on their own.
const MIN_GENOME: usize = 1 << 19;

/// Bases that the contigs may hold. Each reader of the archive keeps them in memory.
const MAX_CONTIG_BASES: usize = 1 << 27;

/// Contigs that blocks are coded against, indexed.
#[derive(Debug)]
pub struct SharedContigs {
    pub(super) index: Index<'static>,
}

impl SharedContigs {
    /// The content of the reference frame, which [`Reference::decode`] reads.
    pub fn frame_content(&self) -> Vec<u8> {
        Reference::encode(self.index.sequences())
    }
}

/// Gathers reads until they cover their genome deeply enough to assemble it, or clearly never will.
///
/// What it builds depends on the reads alone, not on how they are cut into calls.
#[derive(Debug)]
pub struct ReferenceSampler {
    expected_bases: u64,
    reads: Sequences<'static>,
    /// The reads that the gauge has not seen.
    fresh: Sequences<'static>,
    first_qualities: Vec<u8>,
    gauge: Option<(DepthGauge, Accuracy)>,
    /// After each stretch but the first: the bases since the first, and their depth in hundredths.
    depths: Vec<(usize, usize)>,
    is_done: bool,
}

/// The most bases that are gathered. Noisy reads need a larger index for each.
fn capacity(accuracy: Accuracy) -> usize {
    if accuracy == Accuracy::Low { 36 * STRETCH } else { 72 * STRETCH }
}

impl ReferenceSampler {
    /// A sampler for an input of about `expected_bases`.
    pub fn new(expected_bases: u64) -> Self {
        let (reads, fresh) = Default::default();
        Self {
            expected_bases,
            reads,
            fresh,
            first_qualities: Vec::new(),
            gauge: None,
            depths: Vec::new(),
            is_done: false,
        }
    }

    /// Takes the next reads of the input, and returns whether more are wanted.
    pub fn push(&mut self, block: &Block<'_>) -> bool {
        let reads = Sequences::new(block.bases, block.lengths);
        for (number, read) in reads.iter().enumerate().filter(|(_, read)| read.len() <= 4 * STRETCH) {
            if self.is_done {
                break;
            }
            self.fresh.push(&buildable(read));
            if self.gauge.is_none() {
                self.first_qualities.extend(block.qualities[reads.span(number)].iter().step_by(61));
            }
            if self.fresh.bases().len() >= STRETCH {
                self.end_stretch();
            }
        }
        !self.is_done
    }

    fn end_stretch(&mut self) {
        let fresh = std::mem::take(&mut self.fresh);
        let Some((gauge, accuracy)) = &mut self.gauge else {
            let accuracy = Accuracy::from_qualities(&self.first_qualities);
            self.gauge = Some((DepthGauge::new(&fresh, accuracy), accuracy));
            self.reads = Sequences::with_capacity(
                self.expected_bases.min(capacity(accuracy) as u64) as usize + 4 * STRETCH,
            );
            fresh.iter().for_each(|read| self.reads.push(read));
            return;
        };
        rayon::join(|| fresh.iter().for_each(|read| self.reads.push(read)), || gauge.add(&fresh));
        let (bases, depth) =
            (self.depths.last().map_or(0, |last| last.0) + fresh.bases().len(), gauge.percent());
        self.depths.push((bases, depth));
        let capacity = capacity(*accuracy);
        let is_hopeless = self.expected_bases > capacity as u64
            && 4 * bases >= capacity
            && (depth + 25) * (capacity / STRETCH) < MIN_DEPTH * (bases / STRETCH);
        let is_deep = depth >= 100 * accuracy.useful_depth() && self.depths.len() >= 2;
        self.is_done = is_hopeless || is_deep || bases >= capacity;
    }

    /// Assembles what was gathered, on the current rayon pool, if blocks are likely to gain from it.
    pub fn finish(mut self) -> Option<SharedContigs> {
        let has_all_reads = !self.is_done;
        if has_all_reads && !self.fresh.is_empty() {
            self.end_stretch();
        }
        let (_, accuracy) = self.gauge?;
        let (bases, depth) = *self.depths.last()?;
        // In a file sorted by position, the depth stops growing. Its blocks do better with contigs of their own.
        let (_, halfway) = self.depths[(self.depths.len() - 1) / 2];
        let needed = if has_all_reads { MIN_WHOLE_DEPTH } else { MIN_DEPTH };
        if depth < needed || bases / depth < MIN_GENOME / 100 || 8 * halfway > 7 * depth {
            return None;
        }
        let contigs = Index::new(self.reads, accuracy).assemble(MAX_CONTIG_BASES);
        Some(SharedContigs { index: Index::new(contigs, accuracy) })
    }
}
