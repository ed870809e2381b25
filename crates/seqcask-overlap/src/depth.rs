//! How deeply reads cover what they were read from.

use rayon::prelude::*;

use crate::chain::Chains;
use crate::index::Scope;
use crate::{Accuracy, Index, Sequences};

/// A probe is cut to this length, so that one huge read does not become the whole sample.
const MAX_PROBE: usize = 12_000;

const PROBES: usize = 64;

/// Counts how often reads overlap a few probes. Its index is small, so reads pass through quickly.
#[derive(Debug)]
pub struct DepthGauge {
    probes: Index<'static>,
    /// For each probe, the summed lengths of its overlaps.
    overlapped: Vec<usize>,
}

impl DepthGauge {
    /// A gauge whose probes are drawn evenly from `reads`. It has counted none of them yet.
    pub fn new(reads: &Sequences<'_>, accuracy: Accuracy) -> Self {
        let mut probes = Sequences::default();
        for read in reads.sample(PROBES).into_iter().map(|read| reads.get(read)) {
            probes.push(&read[..read.len().min(MAX_PROBE)]);
        }
        Self { overlapped: vec![0; probes.len()], probes: Index::new(probes, accuracy) }
    }

    /// Counts the overlaps of `reads`, on the current rayon pool.
    pub fn add(&mut self, reads: &Sequences<'_>) {
        let overlaps = |chains: &mut Chains, read: usize| {
            chains.search(&self.probes, reads.get(read), &Scope::Outside { span: 0..0, limit: 4 });
            let length = |chain| {
                chains.anchors(chain).last().map_or(0, |last| last.target - chains.anchors(chain)[0].target)
            };
            chains.found.iter().map(|chain| (chain.target, length(chain) as usize)).collect::<Vec<_>>()
        };
        let found: Vec<_> = (0..reads.len()).into_par_iter().map_init(Chains::default, overlaps).collect();
        found.into_iter().flatten().for_each(|(probe, length)| self.overlapped[probe] += length);
    }

    /// The median depth over the probes so far, in hundredths.
    pub fn percent(&self) -> usize {
        let lengths = self.probes.sequences.iter().map(<[u8]>::len);
        let mut depths: Vec<_> =
            self.overlapped.iter().zip(lengths).map(|(bases, length)| 100 * bases / length).collect();
        depths.sort_unstable();
        depths.get(depths.len() / 2).copied().unwrap_or(0)
    }
}
