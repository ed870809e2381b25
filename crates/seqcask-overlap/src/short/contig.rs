//! A contig that grows at its right end, and the votes on its last bases.

use super::ends::MAX_READ_LENGTH;
use crate::nucleotide::{code_of_base, reverse_complement};

/// Votes are kept for this many bases, in a ring. Reads join only near the end.
const WINDOW: usize = 4 * MAX_READ_LENGTH;

/// Where a read lies on a contig.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub(super) read: u32,
    pub(super) start: u32,
    pub(super) length: u32,
    pub(super) is_flipped: bool,
}

pub(super) struct Contig {
    pub(super) letters: Vec<u8>,
    pub(super) claims: Vec<Claim>,
    /// How many reads cover each base.
    depth: Box<[u16; WINDOW]>,
    /// How many of them show each of the other bases. Only mismatches touch this.
    dissent: Box<[[u16; 4]; WINDOW]>,
}

impl Default for Contig {
    fn default() -> Self {
        Self {
            letters: Vec::new(),
            claims: Vec::new(),
            depth: Box::new([0; WINDOW]),
            dissent: Box::new([[0; 4]; WINDOW]),
        }
    }
}

impl Contig {
    pub(super) fn clear(&mut self) {
        self.letters.clear();
        self.claims.clear();
    }

    /// Lets a read vote on the bases that it covers, and extends the contig by the rest of it.
    pub(super) fn add(&mut self, claim: Claim, letters: &[u8], mismatches: usize) {
        let (start, known) = (claim.start as usize, self.letters.len());
        self.claims.push(claim);
        let overlap = letters.len().min(known - start);
        self.letters.extend(&letters[overlap..]);
        self.reset_votes(known, 1);
        if start + WINDOW < self.letters.len() {
            return;
        }
        let (wrapped, straight) = self.depth.split_at_mut(start % WINDOW);
        let count = overlap.min(straight.len());
        for depths in [&mut straight[..count], &mut wrapped[..overlap - count]] {
            depths.iter_mut().for_each(|depth| *depth = depth.saturating_add(1));
        }
        let mut at = 0;
        for _ in 0..mismatches {
            at += crate::nucleotide::common_prefix(&letters[at..], &self.letters[start + at..]);
            self.dissent(start + at, letters[at]);
            at += 1;
        }
    }

    /// Turns the contig into its other strand, so that it can grow at its other end.
    pub(super) fn turn(&mut self) {
        reverse_complement(&mut self.letters);
        for claim in &mut self.claims {
            claim.start = self.letters.len() as u32 - claim.start - claim.length;
            claim.is_flipped ^= true;
        }
        self.reset_votes(
            self.letters.len().saturating_sub(WINDOW),
            if self.claims.len() > 3 { 2 } else { 1 },
        );
    }

    fn reset_votes(&mut self, from: usize, depth: u16) {
        for position in from..self.letters.len() {
            (self.depth[position % WINDOW], self.dissent[position % WINDOW]) = (depth, [0; 4]);
        }
    }

    fn dissent(&mut self, position: usize, letter: u8) {
        let (votes, code) = (&mut self.dissent[position % WINDOW], usize::from(code_of_base(letter)));
        votes[code] = votes[code].saturating_add(1);
        let support =
            votes.iter().fold(self.depth[position % WINDOW], |rest, &votes| rest.saturating_sub(votes));
        if votes[code] > support {
            votes[code] = 0;
            votes[usize::from(code_of_base(self.letters[position]))] = support;
            self.letters[position] = letter;
        }
    }
}
