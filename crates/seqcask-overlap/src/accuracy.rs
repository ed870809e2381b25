//! The settings that follow from how often reads are wrong.

use crate::Seeder;

/// How accurate a set of reads is. A wrong guess costs time or overlaps, never correctness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// Over 4% of bases wrong: Nanopore R9, PacBio CLR.
    Low,
    /// From 0.7% to 4%: Nanopore R10.
    Medium,
    /// Under 0.7%: PacBio HiFi, Nanopore duplex.
    High,
}

impl Accuracy {
    /// What a sample of Phred+33 quality characters claims.
    pub fn from_qualities(qualities: &[u8]) -> Self {
        const ERRORS_PER_MILLION: [u64; 10] =
            [1_000_000, 794_328, 630_957, 501_187, 398_107, 316_228, 251_189, 199_526, 158_489, 125_893];
        let sample = qualities.iter().step_by(qualities.len() / 20_000 + 1);
        let count = sample.len().max(1) as u64;
        let phred = sample.map(|quality| quality.saturating_sub(b'!').min(70));
        let errors = phred.map(|q| ERRORS_PER_MILLION[usize::from(q % 10)] / 10u64.pow((q / 10).into()));
        match errors.sum::<u64>() / count {
            ..7_000 => Self::High,
            7_000..40_000 => Self::Medium,
            _ => Self::Low,
        }
    }

    pub(crate) fn seeder(self) -> Seeder {
        match self {
            Self::Low => Seeder::new(15, 6),
            Self::Medium => Seeder::new(17, 16),
            Self::High => Seeder::new(21, 40),
        }
    }

    /// Half bits that it takes to store a copy. Lengths cost more where they are long and varied.
    pub(crate) fn copy_cost(self) -> i32 {
        match self {
            Self::Low => 7,
            Self::Medium => 11,
            Self::High => 15,
        }
    }

    /// How many reads over a base it takes to vote it right.
    pub fn useful_depth(self) -> usize {
        match self {
            Self::Low => 20,
            Self::Medium => 10,
            Self::High => 7,
        }
    }

    /// Rounds of voting. Each aligns to the result of the last, and so votes more cleanly.
    pub(crate) fn polishing_rounds(self) -> usize {
        if self == Self::Low { 2 } else { 1 }
    }
}
