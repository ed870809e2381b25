use seqcask_io::{Error, Result};
use seqcask_streams::quality::Binning;

use crate::Platform;

/// How to write an archive. The default loses nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// From 1, the fastest, to 9, the smallest.
    pub level: u8,
    /// Whether to use the fast profile, which has no levels, and which only seqcask reads.
    pub fast: bool,
    /// The number of reads in a block, rounded down to whole spots. By default blocks are cut by size.
    pub block_reads: Option<usize>,
    /// The context order for the bases of short reads, up to 11. By default each block chooses its own.
    pub sequence_order: Option<u8>,
    /// A lossy mapping of quality scores.
    pub binning: Binning,
    /// The platform to record. By default it is told from the first reads.
    pub platform: Option<Platform>,
    /// The number of reads per spot in a single input. By default it is told from the first names.
    pub interleaved: Option<u8>,
    /// Whether to take a [`crate::Fingerprint`] of the input while reading it.
    pub fingerprint: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            level: 5,
            fast: false,
            block_reads: None,
            sequence_order: None,
            binning: Binning::Lossless,
            platform: None,
            interleaved: None,
            fingerprint: false,
        }
    }
}

impl Options {
    pub(crate) fn check(&self) -> Result<()> {
        if !(1..=9).contains(&self.level) {
            return Err(Error::invalid(format_args!("level {} is not from 1 to 9", self.level)));
        }
        if self.block_reads == Some(0) || self.interleaved == Some(0) {
            return Err(Error::invalid("a block and a spot must hold at least one read"));
        }
        Ok(())
    }
}
