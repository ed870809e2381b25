//! Chooses a block's quality mode, and fits the mixer's quantiser to it.

use rayon::prelude::*;
use seqcask_entropy::cost::classify;
use seqcask_entropy::rans::histogram;
use seqcask_io::Result;
use seqcask_overlap::Accuracy;

use super::{Block, Effort};
use crate::mixer::{self, Settings};
use crate::quality::{self, Binning, Header};

/// Into how many classes the last three qualities are sorted, the latest first.
type Classes = [u64; 3];

/// The mixer learns slowly, so it does best with few contexts until a block is large. In each list, the classes that
/// suit accurate reads come first.
const SMALL_BLOCK_CLASSES: [Classes; 3] = [[4, 2, 2], [8, 2, 2], [64, 1, 1]];
const LARGE_BLOCK_CLASSES: [Classes; 3] = [[8, 2, 2], [16, 4, 2], [64, 2, 1]];

/// Quantisers are compared on at most about this many bases, and a block with more counts as large.
const TRIAL_BASES: usize = 1 << 23;

/// A block of this many bases is cut into [`SEGMENTS`], so that several threads can share it.
const SEGMENTED_BASES: usize = 1 << 24;

/// The first is coded alone, and eight more divide well among threads.
const SEGMENTS: usize = 9;

impl Block<'_> {
    /// Appends the quality stream. `binning` is only recorded. More than 94 different characters are refused.
    pub fn encode_quality(&self, effort: Effort, binning: Binning, out: &mut Vec<u8>) -> Result<()> {
        // On noisy reads, count models come within a few percent of the mixer at a quarter of its time.
        let wants_mixer = match effort {
            Effort::Quick => false,
            Effort::Balanced => Accuracy::from_qualities(self.qualities) == Accuracy::High,
            Effort::Max => true,
        };
        if !wants_mixer
            || self
                .qualities
                .chunks(4096)
                .all(|chunk| chunk.iter().all(|&quality| quality == self.qualities[0]))
        {
            return quality::encode(self.qualities, self.lengths, Some(self.bases), binning, out);
        }
        let header = Header::describing(self.qualities, binning, 0)?;
        let counts = histogram(self.qualities);
        let counts: Vec<_> =
            header.alphabet.iter().map(|&quality| u64::from(counts[usize::from(quality)])).collect();
        let total = self.bases.len();
        let candidates = if total < TRIAL_BASES { SMALL_BLOCK_CLASSES } else { LARGE_BLOCK_CLASSES };
        let coded = |block: &Block<'_>, classes: Classes, segments: usize| {
            let mut out = Vec::new();
            mixer::encode(
                block,
                &header,
                &Settings { table: Some(table(&counts, classes)), segments },
                &mut out,
            );
            out
        };
        out.extend(if effort == Effort::Max {
            let head = self.head(TRIAL_BASES);
            let trials: Vec<_> =
                candidates.par_iter().map(|&classes| (coded(&head, classes, 1), classes)).collect();
            let (best, classes) = trials.into_iter().min_by_key(|(trial, _)| trial.len()).unwrap_or_default();
            if head.lengths.len() == self.lengths.len() { best } else { coded(self, classes, 1) }
        } else {
            coded(self, candidates[0], if total >= SEGMENTED_BASES { SEGMENTS } else { 1 })
        });
        Ok(())
    }

    /// The fewest first reads that hold `bases`, or all.
    fn head(&self, bases: usize) -> Self {
        let mut total = 0;
        let count = self
            .lengths
            .iter()
            .take_while(|&&length| total < bases && (total += length as usize, true).1)
            .count();
        Self {
            bases: &self.bases[..total],
            qualities: &self.qualities[..total],
            lengths: &self.lengths[..count],
        }
    }
}

fn table(counts: &[u64], classes: Classes) -> Vec<u8> {
    let [first, second, third] = classes.map(|classes| classify(counts, classes));
    (0..counts.len()).flat_map(|symbol| [first[symbol], second[symbol] << 3 | third[symbol]]).collect()
}
