use seqcask_io::{Error, Result};
use seqcask_streams::quality::Binning;

use crate::Platform;

/// What may become of the order of the reads. Mates always keep theirs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// The reads come back in their order, with their names.
    #[default]
    Preserve,
    /// They may come back in any order, if that makes the archive smaller.
    Any,
    /// They may also lose their names for the numbers 1, 2, 3 and so on.
    Shuffle,
}

impl Order {
    /// Every choice.
    pub const ALL: [Self; 3] = [Self::Preserve, Self::Any, Self::Shuffle];

    /// Its name in options.
    pub fn name(self) -> &'static str {
        ["preserve", "any", "shuffle"][self as usize]
    }
}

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
    /// Whether to assemble short reads and use the reordered layout, wherever that makes the archive smaller.
    pub reorder: bool,
    /// What `reorder` may do to the order of the reads.
    pub order: Order,
    /// Whether `reorder` spends a second pass on keeping the copies of a repeat apart.
    pub rescue: bool,
    /// The bytes of memory that `reorder` may use. By default, half of what the process may have.
    pub memory: Option<u64>,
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
            reorder: false,
            order: Order::Preserve,
            rescue: true,
            memory: None,
            fingerprint: false,
        }
    }
}

impl Options {
    /// The smallest archive that loses nothing.
    pub fn max() -> Self {
        Self { level: 9, reorder: true, ..Self::default() }
    }

    pub(crate) fn memory_budget(&self) -> u64 {
        self.memory.unwrap_or_else(crate::memory::default_budget)
    }

    /// The most reads in a block: whole spots, and well within what readers accept.
    pub(crate) fn most_block_reads(&self, group_size: usize) -> usize {
        (self.block_reads.unwrap_or(usize::MAX).min(1 << 24) / group_size).max(1) * group_size
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(1..=9).contains(&self.level) {
            return Err(Error::invalid(format_args!("level {} is not from 1 to 9", self.level)));
        }
        if self.fast && self.reorder {
            return Err(Error::invalid("the fast profile does not assemble reads"));
        }
        if self.block_reads == Some(0) || self.interleaved == Some(0) {
            return Err(Error::invalid("a block and a spot must hold at least one read"));
        }
        Ok(())
    }
}
