//! Assembly of short reads into a reference that each of them lies on whole, with substitutions only.
//!
//! Several walkers grow contigs at once, in rounds. Within a round each sees only what was used before it, and a
//! read that two of them take goes to the first. So the result does not depend on the number of threads.

mod contig;
mod ends;
mod packed;
#[cfg(test)]
mod tests;
mod walker;

pub use packed::{Packed, Reads};
use rayon::iter::{IntoParallelIterator, IntoParallelRefMutIterator, ParallelIterator};

use self::contig::Claim;
use self::ends::{Ends, MAX_READ_LENGTH, SEEDER};
use self::walker::{Finder, Finished, Rules, Shared, Walker};

/// The most reads that can be assembled.
pub const MAX_READS: usize = 1 << 28;

/// Keeps the copies of a repeat apart, where there are reads enough to tell them.
const STRICT: Rules = Rules { bases_per_mismatch: 24, fewest_reads: 8 };
/// A mismatch costs about as much as five bases of reference.
const LOOSE: Rules = Rules { bases_per_mismatch: 7, fewest_reads: 0 };
const ONE_PASS: Rules = Rules { bases_per_mismatch: 8, fewest_reads: 0 };

/// Where a read lies on the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place(u64);

impl Place {
    const NONE: Self = Self(u64::MAX);

    fn new(start: usize, is_flipped: bool) -> Self {
        Self((start as u64) << 1 | u64::from(is_flipped))
    }

    /// The first base that the read covers.
    pub fn start(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether it is the read's reverse complement that lies there.
    pub fn is_flipped(self) -> bool {
        self.0 & 1 == 1
    }
}

/// Contigs, end to end, and the place of every read.
#[derive(Debug, Default)]
pub struct Assembly {
    /// The contigs. A read that overlaps no other is one, and is not flipped.
    pub reference: Packed,
    /// Where each contig ends. No read lies across such a point.
    pub contig_ends: Vec<usize>,
    /// The place of each read.
    pub places: Vec<Place>,
}

/// Assembles up to [`MAX_READS`] reads. `thorough` spends a second pass on keeping repeats apart.
pub fn assemble(reads: &Reads, thorough: bool) -> Assembly {
    assert!(reads.len() <= MAX_READS);
    let (ends, mut used) = (Ends::new(reads), Used(vec![0; reads.len().div_ceil(64)]));
    let mut assembly = Assembly { places: vec![Place::NONE; reads.len()], ..Assembly::default() };
    if thorough {
        assembly.add(walk(reads, &ends, &mut used, STRICT));
        assembly.mark_placed(&mut used);
        assembly.rescue(Shared { reads, ends: &ends, used: &used, rules: LOOSE });
        assembly.mark_placed(&mut used);
    }
    let finished = walk(reads, &ends, &mut used, if thorough { LOOSE } else { ONE_PASS });
    drop(ends);
    assembly.add(finished);
    assembly
}

/// One bit for each read.
struct Used(Vec<u64>);

impl Used {
    fn contains(&self, read: usize) -> bool {
        self.0[read / 64] >> (read % 64) & 1 == 1
    }

    fn set(&mut self, read: usize, is_used: bool) {
        let word = &mut self.0[read / 64];
        *word = *word & !(1 << (read % 64)) | u64::from(is_used) << (read % 64);
    }
}

fn walk(reads: &Reads, ends: &Ends, used: &mut Used, rules: Rules) -> Vec<Finished> {
    // Where two walkers meet, up to a round's bases are assembled twice, so small inputs get few and short ones.
    let count = (reads.len() >> 17).next_power_of_two().clamp(2, 128);
    let budget = (reads.len() >> 8).clamp(512, 8192);
    let mut walkers = Vec::from_iter((0..count).map(|_| Walker::default()));
    for (number, walker) in walkers.iter_mut().enumerate() {
        walker.starts = reads.len() * number / count..reads.len() * (number + 1) / count;
    }
    while !walkers.iter().all(Walker::is_done) {
        let shared = Shared { reads, ends, used, rules };
        walkers.par_iter_mut().for_each(|walker| walker.walk(shared, budget));
        for walker in &mut walkers {
            walker.finder.taken.drain().for_each(|read| used.set(read as usize, true));
            walker.released.drain(..).for_each(|read| used.set(read as usize, false));
        }
    }
    walkers.into_iter().map(|walker| walker.finished).collect()
}

impl Assembly {
    /// Appends contigs, each cut down to the reads that no earlier one holds.
    fn add(&mut self, finished: Vec<Finished>) {
        let mut letters = Vec::new();
        for finished in finished {
            let mut starts = (0, 0);
            for &ends in &finished.ends {
                let (first_letter, first_claim) = std::mem::replace(&mut starts, ends);
                let mut claims = finished.claims[first_claim..ends.1].to_vec();
                claims.retain(|claim| self.places[claim.read as usize] == Place::NONE);
                let Some(from) = claims.iter().map(|claim| claim.start as usize).min() else { continue };
                let to =
                    claims.iter().map(|claim| (claim.start + claim.length) as usize).max().unwrap_or(from);
                for Claim { read, start, is_flipped, .. } in claims {
                    self.places[read as usize] =
                        Place::new(self.reference.len() + start as usize - from, is_flipped);
                }
                letters.clear();
                finished.letters.unpack(first_letter + from..first_letter + to, &mut letters);
                self.reference.extend(&letters);
                self.contig_ends.push(self.reference.len());
            }
        }
    }

    fn mark_placed(&self, used: &mut Used) {
        self.places.iter().enumerate().for_each(|(read, &place)| used.set(read, place != Place::NONE));
    }

    /// Places the unused reads that fit within the contigs as they are.
    fn rescue(&mut self, shared: Shared<'_>) {
        const PIECE: usize = 1 << 16;
        /// Pieces see no read that another has taken, so a repeat's reads are found again in each copy.
        const PIECES_AT_ONCE: usize = 64;
        let pieces = self.reference.len().div_ceil(PIECE);
        for first in (0..pieces).step_by(PIECES_AT_ONCE) {
            let search = |piece: usize| {
                let from = (piece * PIECE).saturating_sub(MAX_READ_LENGTH);
                let (mut letters, mut seeds, mut found) = (Vec::new(), Vec::new(), Vec::new());
                self.reference.unpack(from..self.reference.len().min((piece + 1) * PIECE), &mut letters);
                SEEDER.extend(&letters, 0, &mut seeds);
                let (mut finder, mut hits) = (Finder::default(), Vec::new());
                let mut take = |letters: &mut Vec<u8>, claim: Claim, _: &[u8], mismatches: usize| {
                    let (start, end) =
                        (from + claim.start as usize, from + (claim.start + claim.length) as usize);
                    let contig_end = self.contig_ends[self.contig_ends.partition_point(|&end| end <= start)];
                    let fits = end <= contig_end.min(from + letters.len());
                    found.extend(fits.then_some((
                        mismatches,
                        claim.read,
                        Place::new(start, claim.is_flipped),
                    )));
                    fits
                };
                for seeds in seeds.chunks(16) {
                    finder.look_up(shared, seeds, &mut hits);
                    hits.iter().for_each(|hits| {
                        finder.find(shared, hits, &mut letters, |letters| letters, &mut take)
                    });
                }
                found
            };
            let found = (first..pieces.min(first + PIECES_AT_ONCE)).into_par_iter().flat_map_iter(search);
            let mut found: Vec<_> = found.collect();
            found.sort_by_key(|&(mismatches, ..)| mismatches);
            for (_, read, place) in found {
                if self.places[read as usize] == Place::NONE {
                    self.places[read as usize] = place;
                }
            }
        }
    }
}
