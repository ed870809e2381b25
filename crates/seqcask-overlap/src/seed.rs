//! Seeds: the k-mers whose hash is small. Whether a k-mer is one depends on nothing around it, so an error
//! nearby does not lose it, and both strands give the same seeds.

use seqcask_cpu::Level;

use crate::nucleotide::code_of_base;

/// A sampled k-mer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seed {
    /// The k-mer's hash, the same for both strands, in the top 31 bits; the strand in the lowest.
    pub(crate) tag: u32,
    pub(crate) start: u32,
}

impl Seed {
    /// A hash of 31 even bits, which the k-mer shares with its reverse complement.
    #[inline]
    pub fn hash(self) -> u32 {
        self.tag >> 1
    }

    /// Tells the two strands of a k-mer apart: seeds that differ here match as reverse complements.
    #[inline]
    pub fn is_reverse(self) -> bool {
        self.tag & 1 == 1
    }

    /// Where the k-mer starts.
    #[inline]
    pub fn start(self) -> usize {
        self.start as usize
    }
}

/// Which k-mers are seeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seeder {
    k: usize,
    spacing: usize,
}

impl Seeder {
    /// Samples k-mers about `spacing` bases apart; 1 takes them all.
    ///
    /// # Panics
    ///
    /// Unless `k` is from 1 to 31 and `spacing` is at least 1.
    pub const fn new(k: usize, spacing: usize) -> Self {
        assert!(k >= 1 && k <= 31 && spacing >= 1);
        Self { k, spacing }
    }

    /// The length of a seed.
    pub fn k(self) -> usize {
        self.k
    }

    /// The mean distance from one seed to the next.
    pub fn spacing(self) -> usize {
        self.spacing
    }

    /// Appends the seeds of `bases` in order, with their starts counted from `offset`, which must leave them
    /// below 2^32. A byte that is no base counts as some base.
    pub fn extend(self, bases: &[u8], offset: usize, seeds: &mut Vec<Seed>) {
        const BATCH: usize = 256;
        let (mask, top) = ((1u64 << (2 * self.k)) - 1, 2 * self.k - 2);
        let limit = u64::MAX / self.spacing as u64;
        let Some((lead, rest)) = bases.split_at_checked(self.k - 1) else { return };
        Level::current().specialize(
            #[inline(always)]
            |_| {
                let (mut forward, mut reverse) = (0u64, 0u64);
                let mut roll = |base| {
                    let code = u64::from(code_of_base(base));
                    forward = (4 * forward + code) & mask;
                    reverse = reverse >> 2 | (3 ^ code) << top;
                    (forward, reverse)
                };
                lead.iter().for_each(|&base| _ = roll(base));
                let mut found = [(0, 0, 0); BATCH];
                for (batch, first) in rest.chunks(BATCH).zip((offset..).step_by(BATCH)) {
                    let mut count = 0;
                    for (index, &base) in batch.iter().enumerate() {
                        let (forward, reverse) = roll(base);
                        found[count % BATCH] = (forward, reverse, index);
                        // The added constant keeps a run of one base, whose k-mer may be 0, from always passing.
                        let rank =
                            forward.min(reverse).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1 << 63);
                        count += usize::from(rank <= limit);
                    }
                    seeds.extend(found[..count].iter().map(|&(forward, reverse, index)| {
                        let kmer = forward.min(reverse);
                        let hash = (kmer ^ kmer >> 19).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 33;
                        Seed {
                            tag: (hash as u32) << 1 | u32::from(reverse < forward),
                            start: (first + index) as u32,
                        }
                    }));
                }
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nucleotide::{letter, reverse_complement};

    #[test]
    fn both_strands_give_the_same_seeds_at_the_spacing_asked_for() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut bases: Vec<u8> = (0..50_000).map(|_| letter(rng.u8(..4))).collect();
        let (seeder, mut forward, mut reverse) = (Seeder::new(15, 10), Vec::new(), Vec::new());
        seeder.extend(&bases, 0, &mut forward);
        reverse_complement(&mut bases);
        seeder.extend(&bases, 0, &mut reverse);
        assert!((4700..5300).contains(&forward.len()) && forward.len() == reverse.len());
        for (a, b) in forward.iter().zip(reverse.iter().rev()) {
            assert_eq!(
                (a.hash(), a.is_reverse(), a.start()),
                (b.hash(), !b.is_reverse(), 50_000 - 15 - b.start())
            );
        }
    }
}
