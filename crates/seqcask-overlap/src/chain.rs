//! From shared seeds to overlaps.

use std::ops::Range;

use crate::index::{Scope, extend_distinct};
use crate::{Index, Seed};

/// Seeds further apart than this are not chained.
const MAX_GAP: u32 = 4000;

/// How many hits back a hit looks for the one to follow.
const LOOKBACK: usize = 24;

const MIN_ANCHORS: usize = 3;
const MIN_SCORE: i32 = 36;

/// The start of a seed in the read and in the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Anchor {
    pub(crate) read: u32,
    pub(crate) target: u32,
}

/// The best chain between a read and one strand of one target.
#[derive(Clone, Debug)]
pub(crate) struct Chain {
    pub(crate) target: usize,
    /// If so, the anchors count along the other strand of the read.
    pub(crate) is_reverse: bool,
    /// About the number of bases under its seeds.
    pub(crate) score: usize,
    anchors: Range<usize>,
}

/// The chains of the read last searched for.
#[derive(Debug, Default)]
pub(crate) struct Chains {
    pub(crate) found: Vec<Chain>,
    anchors: Vec<Anchor>,
    seeds: Vec<Seed>,
    /// Strand, position among all targets, and position in the read, from the top bit down.
    hits: Vec<u64>,
    /// For each hit of one target, the score of the best chain that ends there, and the hit before it.
    links: Vec<(i32, u32)>,
}

const NO_HIT: u32 = u32::MAX;

impl Chains {
    pub(crate) fn search(&mut self, index: &Index<'_>, read: &[u8], scope: &Scope) {
        let k = index.accuracy.seeder().k();
        self.found.clear();
        self.anchors.clear();
        self.seeds.clear();
        let mut hits = std::mem::take(&mut self.hits);
        hits.clear();
        extend_distinct(index.accuracy, read, 0, &mut self.seeds);
        index.look_up(&self.seeds, scope, |seed, other| {
            let is_reverse = seed.is_reverse() != other.is_reverse();
            let start = if is_reverse { read.len() - k - seed.start() } else { seed.start() };
            hits.push(u64::from(is_reverse) << 63 | u64::from(other.start) << 32 | start as u64);
        });
        hits.sort_unstable();

        let mut rest = &hits[..];
        while let [first, _, third, ..] = *rest {
            // Most hits of a noisy read are chance, and far from any other.
            if (third >> 32) - (first >> 32) > u64::from(2 * MAX_GAP) {
                rest = &rest[1..];
                continue;
            }
            let target = index.sequences.locate((first << 1 >> 33) as usize);
            let (strand, span) = (first & 1 << 63, index.sequences.span(target));
            let count = rest.iter().take_while(|&&hit| hit < strand | (span.end as u64) << 32).count();
            let origin = strand | (span.start as u64) << 32;
            self.chain(&rest[..count], origin, k as u32, target);
            rest = &rest[count..];
        }
        self.hits = hits;
    }

    pub(crate) fn anchors(&self, chain: &Chain) -> &[Anchor] {
        &self.anchors[chain.anchors.clone()]
    }

    /// The chain with the highest score; the first of equals.
    pub(crate) fn best(&self) -> Option<&Chain> {
        self.found.iter().rev().max_by_key(|chain| chain.score)
    }

    fn chain(&mut self, hits: &[u64], origin: u64, k: u32, target: usize) {
        if hits.len() < MIN_ANCHORS {
            return;
        }
        let anchor =
            |index: usize| Anchor { read: hits[index] as u32, target: ((hits[index] - origin) >> 32) as u32 };
        self.links.clear();
        let (mut best_score, mut best_end) = (0, 0);
        for end in 0..hits.len() {
            let here = anchor(end);
            let mut link = (k as i32, NO_HIT);
            for before in (end.saturating_sub(LOOKBACK)..end).rev() {
                let there = anchor(before);
                let (in_target, in_read) = (here.target - there.target, here.read.wrapping_sub(there.read));
                if in_target > MAX_GAP {
                    break;
                }
                if in_target == 0 || in_read == 0 || in_read > MAX_GAP {
                    continue;
                }
                let drift = in_read.abs_diff(in_target);
                let penalty = drift / 8 + (drift + 1).ilog2() / 2;
                let score = self.links[before].0 + k.min(in_read).min(in_target) as i32 - penalty as i32;
                if score > link.0 {
                    link = (score, before as u32);
                    // Nothing can do much better than to extend the best chain along its diagonal.
                    if before == best_end && drift <= 16 + in_target / 16 {
                        break;
                    }
                }
            }
            if link.0 > best_score {
                (best_score, best_end) = (link.0, end);
            }
            self.links.push(link);
        }

        let start = self.anchors.len();
        let path = std::iter::successors(Some(best_end), |&hit| {
            Some(self.links[hit].1).filter(|&hit| hit != NO_HIT).map(|hit| hit as usize)
        });
        self.anchors.extend(path.map(anchor));
        let anchors = start..self.anchors.len();
        if best_score >= MIN_SCORE && anchors.len() >= MIN_ANCHORS {
            self.anchors[start..].reverse();
            self.found.push(Chain {
                target,
                is_reverse: origin >> 63 == 1,
                score: best_score as usize,
                anchors,
            });
        } else {
            self.anchors.truncate(start);
        }
    }
}

impl Anchor {
    /// The same seed on the other strands of both sequences, given their lengths less that of a seed.
    pub(crate) fn turned(self, last: Self) -> Self {
        Self { read: last.read - self.read, target: last.target - self.target }
    }
}
