//! Greedy layout: from a read that no contig explains, step along overlaps to both sides, splicing at seeds.

use rayon::prelude::*;

use crate::chain::{Anchor, Chains};
use crate::index::Scope;
use crate::nucleotide::{extend_oriented, reverse_complement};
use crate::polish::polish;
use crate::{Accuracy, Index, Sequences};

/// Occurrences of a seed that a search follows. Taking the first few thins deep data to its earliest reads.
const READS_PER_SEED: usize = 14;

/// How many reads have their overlaps found at once, in parallel, before any of them starts a contig.
const BATCH: usize = 64;

/// A read is explained when contigs cover this many of its 64 equal parts.
const EXPLAINED_PARTS: u32 = 48;

/// An overlap between a read, as it is stored, and one strand of another.
#[derive(Clone, Copy, Debug)]
struct Overlap {
    other: usize,
    is_reverse: bool,
    score: usize,
    first: Anchor,
    last: Anchor,
}

/// A read on one of its strands.
#[derive(Clone, Copy)]
struct Strand {
    read: usize,
    is_reverse: bool,
}

struct Layout<'a> {
    index: &'a Index<'a>,
    /// For each read, which of its 64 parts some contig covers.
    covered: Vec<u64>,
    /// How far short of a read's end the seeds of a true overlap may stop.
    slack: u32,
    chains: Chains,
}

impl Index<'_> {
    /// Assembles the indexed reads into contigs of about `limit` bases at most, on the current rayon pool.
    ///
    /// A read that overlaps no other is left out.
    pub fn assemble(self, limit: usize) -> Sequences<'static> {
        let slack = if self.accuracy == Accuracy::Low { 800 } else { 400 };
        let layout =
            Layout { index: &self, covered: vec![0; self.sequences.len()], slack, chains: Chains::default() };
        let draft = layout.run(limit);
        let accuracy = self.accuracy;
        polish(draft, &self.into_sequences(), accuracy)
    }

    /// The overlaps of `read`, with anchors that count along it and along the matching strand of the other.
    fn overlaps(&self, read: usize, chains: &mut Chains) -> Vec<Overlap> {
        let span = self.sequences.span(read);
        chains.search(self, self.sequences.get(read), &Scope::Outside { span, limit: READS_PER_SEED });
        let overlaps = chains.found.iter().map(|chain| {
            let anchors = chains.anchors(chain);
            let (first, last) = (anchors[0], anchors[anchors.len() - 1]);
            let overlap = Overlap {
                other: chain.target,
                is_reverse: chain.is_reverse,
                score: chain.score,
                first,
                last,
            };
            if chain.is_reverse { overlap.turned(self.last_anchor(read, chain.target)) } else { overlap }
        });
        overlaps.collect()
    }

    fn last_anchor(&self, read: usize, other: usize) -> Anchor {
        let last = |read| (self.sequences.span(read).len() - self.accuracy.seeder().k()) as u32;
        Anchor { read: last(read), target: last(other) }
    }
}

impl Overlap {
    fn turned(self, end: Anchor) -> Self {
        Self { first: self.last.turned(end), last: self.first.turned(end), ..self }
    }
}

/// The parts, out of 64, under `from..to` of a read whose last seed starts at `last`.
fn parts(from: u32, to: u32, last: u32) -> u64 {
    let part = |position: u32| (64 * u64::from(position) / (u64::from(last) + 1)) as u32;
    u64::MAX << part(from) & u64::MAX >> (63 - part(to))
}

impl Layout<'_> {
    fn run(mut self, limit: usize) -> Sequences<'static> {
        let index = self.index;
        let mut contigs = Sequences::default();
        let mut reads = 0..index.sequences.len();
        // The first contigs explain most reads of a deep set, so batches start small.
        for size in (0..).map(|round| BATCH.min(1 + round)) {
            let batch: Vec<_> = reads.by_ref().filter(|&read| !self.is_explained(read)).take(size).collect();
            if batch.is_empty() || contigs.bases().len() >= limit {
                break;
            }
            let overlaps: Vec<_> = batch
                .par_iter()
                .map_init(Chains::default, |chains, &read| index.overlaps(read, chains))
                .collect();
            for (read, overlaps) in batch.into_iter().zip(overlaps) {
                let mut supported = 0;
                for overlap in &overlaps {
                    let (own, _) = self.covered_parts(read, overlap);
                    supported |= own;
                    // A search follows few occurrences of each seed, so the contig's own reads may have missed this one.
                    if self.is_explained(overlap.other) {
                        self.covered[read] |= own;
                    }
                }
                if !self.is_explained(read)
                    && (supported & !self.covered[read]).count_ones() > 64 - EXPLAINED_PARTS
                {
                    contigs.push(&self.contig(read, overlaps, limit.saturating_sub(contigs.bases().len())));
                }
            }
        }
        contigs
    }

    fn is_explained(&self, read: usize) -> bool {
        self.covered[read].count_ones() >= EXPLAINED_PARTS
    }

    /// The parts of `read` and of the other read under an overlap, which runs on to an end that is near.
    fn covered_parts(&self, read: usize, overlap: &Overlap) -> (u64, u64) {
        let (Overlap { first, last, .. }, end) = (*overlap, self.index.last_anchor(read, overlap.other));
        let slack = self.slack.min((last.read - first.read) / 4);
        let near = |distance: u32| if distance <= slack { distance } else { 0 };
        let before = near(first.read.min(first.target));
        let after = near((end.read - last.read).min(end.target - last.target));
        let other = parts(first.target - before, last.target + after, end.target);
        (
            parts(first.read - before, last.read + after, end.read),
            if overlap.is_reverse { other.reverse_bits() } else { other },
        )
    }

    fn contig(&mut self, read: usize, overlaps: Vec<Overlap>, limit: usize) -> Vec<u8> {
        let bases = self.index.sequences.get(read);
        let mut contig = bases.to_vec();
        let mut path = vec![(read, overlaps.clone())];
        self.covered[read] = u64::MAX;
        let kept = self.extend(
            &mut contig,
            Strand { read, is_reverse: false },
            overlaps.clone(),
            0,
            limit,
            &mut path,
        );
        reverse_complement(&mut contig);
        self.extend(
            &mut contig,
            Strand { read, is_reverse: true },
            overlaps,
            bases.len() - kept,
            limit,
            &mut path,
        );
        path.iter().for_each(|(read, overlaps)| self.mark(*read, overlaps));
        contig
    }

    fn mark(&mut self, read: usize, overlaps: &[Overlap]) {
        for overlap in overlaps {
            self.covered[overlap.other] |= self.covered_parts(read, overlap).1;
        }
    }

    /// Grows `contig`, which ends in the bases of `tip` from `fixed` on. Returns how much of `tip` it left whole.
    fn extend(
        &mut self,
        contig: &mut Vec<u8>,
        mut tip: Strand,
        mut overlaps: Vec<Overlap>,
        mut fixed: usize,
        limit: usize,
        path: &mut Vec<(usize, Vec<Overlap>)>,
    ) -> usize {
        let sequences = &self.index.sequences;
        let mut kept = None;
        let first_length = sequences.span(tip.read).len();
        while let Some((next, joint)) = self.step(tip, &overlaps, fixed).filter(|_| contig.len() < limit) {
            contig.truncate(contig.len() - (sequences.span(tip.read).len() - joint.read as usize));
            kept.get_or_insert(joint.read as usize);
            let (bases, skipped) = (sequences.get(next.read), joint.target as usize);
            let rest = if next.is_reverse { &bases[..bases.len() - skipped] } else { &bases[skipped..] };
            extend_oriented(contig, rest, next.is_reverse);
            self.covered[next.read] = u64::MAX;
            (tip, fixed) = (next, skipped);
            overlaps = self.index.overlaps(tip.read, &mut self.chains);
            // Marks lag behind the tip, or they would rule out the reads that can carry it on.
            if path.len() > 4 {
                let (read, overlaps) = path.remove(1);
                self.mark(read, &overlaps);
            }
            path.push((tip.read, overlaps.clone()));
        }
        kept.unwrap_or(first_length)
    }

    /// The read that carries on best from `tip`, and the seed at which to change over to it.
    fn step(&self, tip: Strand, overlaps: &[Overlap], fixed: usize) -> Option<(Strand, Anchor)> {
        let along_tip = overlaps.iter().map(|overlap| {
            let end = self.index.last_anchor(tip.read, overlap.other);
            (if tip.is_reverse { overlap.turned(end) } else { *overlap }, end)
        });
        // Two reads that differ before their overlap share a repeat, not a place.
        let true_overlaps =
            along_tip.filter(|(overlap, _)| overlap.first.read.min(overlap.first.target) <= self.slack);
        // What no other read confirms of the tip may be junk, and is given up.
        let confirmed = true_overlaps.clone().map(|(overlap, _)| overlap.last.read).max()?;
        let candidates = true_overlaps.filter_map(|(overlap, end)| {
            let lost = confirmed - overlap.last.read;
            let gained = (end.target - overlap.last.target).checked_sub(lost + self.slack / 8)?;
            let is_open = !self.is_explained(overlap.other) && overlap.last.read as usize > fixed;
            is_open.then(|| ((lost <= self.slack, overlap.score * gained as usize), overlap))
        });
        let (_, best) = candidates.max_by_key(|(merit, _)| *merit)?;
        Some((Strand { read: best.other, is_reverse: best.is_reverse != tip.is_reverse }, best.last))
    }
}
