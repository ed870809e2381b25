use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use seqcask_io::Result;
use seqcask_model::{EndReason, Read, RunInfo, Scan, SignalFile};

/// Totals over some reads, from their metadata alone.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The number of reads.
    pub reads: u64,
    /// The number of samples.
    pub samples: u64,
    /// The channels that gave reads.
    pub channels: BTreeSet<u32>,
    /// The number of reads for each end reason.
    pub end_reasons: BTreeMap<EndReason, u64>,
    /// The runs in order of appearance, each with its number of reads.
    pub runs: Vec<(Arc<RunInfo>, u64)>,
    run_indices: HashMap<Arc<RunInfo>, usize>,
    /// The number of reads for each length and sample rate, which bounds memory however many reads there are.
    lengths: HashMap<(u64, u16), u64>,
}

/// Statistics of the reads' durations, in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Durations {
    /// The sum.
    pub total: f64,
    /// The middle value, or the mean of the middle two.
    pub median: f64,
    /// The largest.
    pub longest: f64,
    /// Reads of at least this duration hold half of the total.
    pub n50: f64,
}

impl Summary {
    /// The summary of all that a scan selects.
    pub fn of<F: SignalFile>(scan: &Scan<F>) -> Result<Self> {
        let mut summary = Self::default();
        for page in scan.clone().page_samples(u64::MAX).pages() {
            for reads in page?.entries.chunk_by(|a, b| Arc::ptr_eq(&a.run, &b.run)) {
                summary.add_run(&reads[0].run, reads.len() as u64);
                reads.iter().for_each(|read| summary.add_read(read));
            }
        }
        Ok(summary)
    }

    /// Adds the reads of another summary.
    pub fn absorb(&mut self, other: &Self) {
        self.reads += other.reads;
        self.samples += other.samples;
        self.channels.extend(&other.channels);
        other.runs.iter().for_each(|(run, reads)| self.add_run(run, *reads));
        for (reason, reads) in &other.end_reasons {
            *self.end_reasons.entry(reason.clone()).or_default() += reads;
        }
        for (&length, reads) in &other.lengths {
            *self.lengths.entry(length).or_default() += reads;
        }
    }

    /// Lists a run, which may have no reads.
    pub fn add_run(&mut self, run: &Arc<RunInfo>, reads: u64) {
        let recent = self.runs.iter().take(16).position(|(known, _)| Arc::ptr_eq(known, run));
        let index = recent.unwrap_or_else(|| *self.run_indices.entry(run.clone()).or_insert(self.runs.len()));
        if index == self.runs.len() {
            self.runs.push((run.clone(), 0));
        }
        self.runs[index].1 += reads;
    }

    fn add_read(&mut self, read: &Read) {
        self.reads += 1;
        self.samples += read.num_samples;
        self.channels.insert(read.channel);
        *self.end_reasons.entry(read.end_reason.clone()).or_default() += 1;
        *self.lengths.entry((read.num_samples, read.run.sample_rate)).or_default() += 1;
    }

    /// The durations of the reads whose sample rate is known, if there are any.
    pub fn durations(&self) -> Option<Durations> {
        let timed = self.lengths.iter().filter(|((_, rate), _)| *rate > 0);
        let mut counts = Vec::from_iter(
            timed.map(|(&(samples, rate), &reads)| (samples as f64 / f64::from(rate), reads as f64)),
        );
        counts.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)));
        let sum = |weight: fn(&(f64, f64)) -> f64| counts.iter().map(weight).sum::<f64>();
        // The duration at which the running weight, longest reads first, reaches the goal.
        let reaching = |goal: f64, weight: fn(&(f64, f64)) -> f64| {
            let mut running = counts.iter().scan(0.0, |sum, count| {
                *sum += weight(count);
                Some((*sum, count.0))
            });
            running.find(|&(sum, _)| sum >= goal).map(|(_, seconds)| seconds)
        };
        let (reads, total) = (sum(|count| count.1), sum(|count| count.0 * count.1));
        let [upper, lower] = [reads / 2.0, (reads + 1.0) / 2.0].map(|rank| reaching(rank, |count| count.1));
        let n50 = reaching(total / 2.0, |count| count.0 * count.1)?;
        Some(Durations { total, median: (upper? + lower?) / 2.0, longest: counts.first()?.0, n50 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn durations(lengths: &[((u64, u16), u64)]) -> Option<Durations> {
        Summary { lengths: lengths.iter().copied().collect(), ..Summary::default() }.durations()
    }

    #[test]
    fn durations_mix_sample_rates() {
        let even = [((4000, 4000), 2), ((15_000, 5000), 1), ((16_000, 4000), 1), ((7, 0), 9)];
        assert_eq!(durations(&even), Some(Durations { total: 9.0, median: 2.0, longest: 4.0, n50: 3.0 }));
        assert_eq!(
            durations(&even[..2]),
            Some(Durations { total: 5.0, median: 1.0, longest: 3.0, n50: 3.0 })
        );
        assert_eq!(durations(&[]), None);
    }
}
