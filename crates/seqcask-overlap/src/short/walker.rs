//! Growing contigs: start from an unused read, and add every unused read that fits, in both directions.

use std::ops::Range;

use foldhash::HashSet;

use super::contig::{Claim, Contig};
use super::ends::{Ends, Hits, MAX_READ_LENGTH, SEEDER};
use super::{Packed, Reads, Used};
use crate::Seed;
use crate::nucleotide::reverse_complement;

/// How many bases' seeds are looked up at once.
const STRIDE: usize = 48;
/// Contigs stop here, which keeps places within 32 bits and a walker's memory small.
const MAX_CONTIG_LENGTH: usize = 1 << 22;

/// How many used reads a search passes over before it gives up. A read that does not fit counts for an eighth of them.
const PATIENCE: usize = 64;

/// How well a read must fit.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    /// One mismatch is allowed in so many bases.
    pub(super) bases_per_mismatch: usize,
    /// A contig with fewer reads is given up, and they stay unused.
    pub(super) fewest_reads: usize,
}

/// What all walkers see during one round. None of it changes until the round is over.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a> {
    pub(super) reads: &'a Reads,
    pub(super) ends: &'a Ends,
    pub(super) used: &'a Used,
    pub(super) rules: Rules,
}

/// Finds the unused reads that fit some letters.
#[derive(Default)]
pub(super) struct Finder {
    /// The reads that were found in this round, which [`Shared::used`] does not know yet.
    pub(super) taken: HashSet<u32>,
    pub(super) letters: Vec<u8>,
    candidates: Vec<u32>,
}

impl Finder {
    /// Replaces `hits` by those of `seeds`, and starts to fetch the reads that [`Self::find`] will try first.
    pub(super) fn look_up<'a>(&mut self, shared: Shared<'a>, seeds: &[Seed], hits: &mut Vec<Hits<'a>>) {
        shared.ends.look_up(seeds, hits);
        self.candidates.clear();
        for hits in hits {
            let unused =
                hits.iter().take(PATIENCE).map(|hit| hit.read).filter(|&read| !shared.used.contains(read));
            self.candidates.extend(unused.take(24).map(|read| read as u32));
        }
        shared.reads.prefetch(&self.candidates);
    }

    /// Gives `take` each read among `hits` that fits `target`, with its letters and its number of mismatches.
    pub(super) fn find<T>(
        &mut self,
        shared: Shared<'_>,
        hits: &Hits<'_>,
        target: &mut T,
        letters_of: impl Fn(&T) -> &[u8],
        mut take: impl FnMut(&mut T, Claim, &[u8], usize) -> bool,
    ) {
        // A seed of a repeat may have any number of reads, so only success buys more tries.
        let (seed, mut patience) = (hits.seed, PATIENCE);
        for hit in hits.iter() {
            let Some(left) = patience.checked_sub(1) else { break };
            patience = left;
            if shared.used.contains(hit.read) || self.taken.contains(&(hit.read as u32)) {
                continue;
            }
            patience = patience.saturating_sub(PATIENCE / 8 - 1);
            let length = shared.reads.length(hit.read);
            let offset = if hit.is_reverse { length - hit.offset - SEEDER.k() } else { hit.offset };
            let Some(start) = seed.start().checked_sub(offset) else { continue };
            shared.reads.load(hit.read, &mut self.letters);
            if hit.is_reverse {
                reverse_complement(&mut self.letters);
            }
            let known = &letters_of(target)[start..];
            let mismatches =
                known.iter().zip(&self.letters).map(|(a, b)| u16::from(a != b)).sum::<u16>().into();
            let claim = Claim {
                read: hit.read as u32,
                start: start as u32,
                length: length as u32,
                is_flipped: hit.is_reverse,
            };
            if mismatches * shared.rules.bases_per_mismatch <= length.min(known.len())
                && take(target, claim, &self.letters, mismatches)
            {
                self.taken.insert(claim.read);
                patience += PATIENCE / 2;
            }
        }
    }
}

/// Finished contigs, end to end, and their reads.
#[derive(Default)]
pub(super) struct Finished {
    pub(super) letters: Packed,
    /// Where each contig's letters and its claims end.
    pub(super) ends: Vec<(usize, usize)>,
    pub(super) claims: Vec<Claim>,
}

#[derive(Default)]
pub(super) struct Walker {
    /// The reads that this walker has yet to start from.
    pub(super) starts: Range<usize>,
    pub(super) finder: Finder,
    pub(super) finished: Finished,
    /// The reads of contigs that were given up in this round.
    pub(super) released: Vec<u32>,
    contig: Contig,
    /// Where the next seed may start.
    position: usize,
    is_turned: bool,
    seeds: Vec<Seed>,
}

impl Walker {
    pub(super) fn is_done(&self) -> bool {
        self.starts.is_empty() && self.contig.claims.is_empty()
    }

    /// Walks along about `budget` bases.
    pub(super) fn walk(&mut self, shared: Shared<'_>, budget: usize) {
        let mut hits = Vec::new();
        for _ in 0..budget / STRIDE {
            if self.contig.claims.is_empty() && !self.start(shared) {
                return;
            }
            let end = self.contig.letters.len().min(self.position + STRIDE + SEEDER.k() - 1);
            self.seeds.clear();
            SEEDER.extend(&self.contig.letters[self.position..end], self.position, &mut self.seeds);
            self.finder.look_up(shared, &self.seeds, &mut hits);
            for hits in &hits {
                let add = |contig: &mut Contig, claim, letters: &[u8], mismatches| {
                    contig.add(claim, letters, mismatches);
                    true
                };
                self.finder.find(shared, hits, &mut self.contig, |contig| &contig.letters, add);
            }
            self.position = (end + 1).saturating_sub(SEEDER.k());
            if end == self.contig.letters.len() || end > MAX_CONTIG_LENGTH {
                self.reach_end(shared);
            }
        }
    }

    fn start(&mut self, shared: Shared<'_>) -> bool {
        let Finder { taken, letters, .. } = &mut self.finder;
        let Some(read) = self.starts.find(|&read| !shared.used.contains(read) && taken.insert(read as u32))
        else {
            return false;
        };
        shared.reads.load(read, letters);
        let claim = Claim { read: read as u32, start: 0, length: letters.len() as u32, is_flipped: false };
        self.contig.add(claim, letters, 0);
        (self.position, self.is_turned) = (0, false);
        true
    }

    fn reach_end(&mut self, shared: Shared<'_>) {
        self.contig.turn();
        if !std::mem::replace(&mut self.is_turned, true) {
            // Reads that were passed over for hanging off this end lie within one read's length of it.
            let first_length = self.contig.claims[0].length as usize;
            self.position = self.contig.letters.len().saturating_sub(2 * first_length.min(MAX_READ_LENGTH));
            return;
        }
        let Contig { letters, claims, .. } = &self.contig;
        if claims.len() < shared.rules.fewest_reads {
            self.released.extend(claims.iter().map(|claim| claim.read));
        } else {
            self.finished.letters.extend(letters);
            self.finished.claims.extend(claims);
            self.finished.ends.push((self.finished.letters.len(), self.finished.claims.len()));
        }
        self.contig.clear();
    }
}
