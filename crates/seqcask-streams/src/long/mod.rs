//! Long reads: which codecs a block gets, and the reference that all blocks of an archive can share.
//!
//! ```
//! use seqcask_streams::long::{self, Block, Effort};
//!
//! let (bases, qualities) = (b"GATTACA".repeat(400), b"I".repeat(2800));
//! let block = Block { bases: &bases, qualities: &qualities, lengths: &[2100, 700] };
//! let mut coded = Vec::new();
//! block.encode_sequence(Effort::Balanced, None, &mut coded);
//!
//! let (mut decoded, mut lengths) = (Vec::new(), Vec::new());
//! long::decode_sequence(&coded, 2, None, &mut decoded, &mut lengths)?;
//! assert_eq!(decoded, bases);
//! # Ok::<(), seqcask_io::Error>(())
//! ```

mod quality;
mod sampler;
mod sequence;
#[cfg(test)]
mod tests;

pub use self::sampler::{ReferenceSampler, SharedContigs};
pub use self::sequence::{decode_sequence, stored_count};
pub use crate::aligned::Reference;

/// Reads count as long from this mean length on.
const LONG_READ: usize = 500;

/// The bases and qualities of a block's reads, each end to end.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// Any bytes, though only upper-case `A`, `C`, `G` and `T` are cheap.
    pub bases: &'a [u8],
    /// One character for each base.
    pub qualities: &'a [u8],
    /// The length of each read. They sum to the number of bases, which is below 2^30.
    pub lengths: &'a [u32],
}

impl Block<'_> {
    /// Whether the reads are long enough for the codecs of this module to suit them.
    pub fn has_long_reads(&self) -> bool {
        self.bases.len() > LONG_READ * self.lengths.len()
    }
}

/// How much time a smaller block is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// No search for overlaps, and the cheap quality model.
    Quick,
    /// Slower codecs only where they save more than a little.
    Balanced,
    /// The smallest block.
    Max,
}
