use std::ops::RangeInclusive;

use seqcask_fastq::Batch;
use seqcask_io::Result;

use crate::{Archive, Columns};

/// Counts over the bases and qualities of all reads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statistics {
    /// The shortest and the longest read, if there is any.
    pub lengths: Option<RangeInclusive<u32>>,
    /// How often each byte occurs in the sequences.
    pub bases: [u64; 256],
    /// How often each quality character occurs.
    pub qualities: [u64; 256],
}

impl Statistics {
    /// The number of bases.
    pub fn total_bases(&self) -> u64 {
        self.bases.iter().sum()
    }

    /// How many bases are one of these upper-case letters, in either case.
    pub fn count(&self, letters: &[u8]) -> u64 {
        let cases = letters.iter().flat_map(|letter| [*letter, letter.to_ascii_lowercase()]);
        cases.map(|letter| self.bases[usize::from(letter)]).sum()
    }

    /// The share of G and C among A, C, G, T and U.
    pub fn gc_fraction(&self) -> Option<f64> {
        let known = self.count(b"ACGTU");
        (known > 0).then(|| self.count(b"GC") as f64 / known as f64)
    }

    /// The mean of the scores, taken as Phred+33.
    pub fn mean_quality(&self) -> Option<f64> {
        let sum: f64 =
            (0..).zip(&self.qualities[33..]).map(|(score, &count)| f64::from(score) * count as f64).sum();
        self.per_base(sum)
    }

    /// The share of bases with this Phred+33 score or a higher one.
    pub fn fraction_from(&self, score: u8) -> Option<f64> {
        self.per_base(self.qualities.iter().skip(33 + usize::from(score)).sum::<u64>() as f64)
    }

    fn per_base(&self, amount: f64) -> Option<f64> {
        (self.total_bases() > 0).then(|| amount / self.total_bases() as f64)
    }

    fn add(&mut self, batch: &Batch) {
        let known = self.lengths.iter().flat_map(|lengths| [*lengths.start(), *lengths.end()]);
        let lengths = batch.lengths.iter().copied().chain(known);
        self.lengths = lengths.clone().min().zip(lengths.max()).map(|(shortest, longest)| shortest..=longest);
        for (totals, column) in [(&mut self.bases, &batch.bases), (&mut self.qualities, &batch.qualities)] {
            let counts = seqcask_entropy::rans::histogram(column);
            totals.iter_mut().zip(counts).for_each(|(total, count)| *total += u64::from(count));
        }
    }
}

impl Archive {
    /// Decodes all bases and qualities, and counts them.
    pub fn statistics(&self) -> Result<Statistics> {
        let mut statistics = Statistics { lengths: None, bases: [0; 256], qualities: [0; 256] };
        self.scan(&(Columns::BASES | Columns::QUALITIES).into(), |batch| {
            statistics.add(batch);
            Ok(())
        })?;
        Ok(statistics)
    }
}
