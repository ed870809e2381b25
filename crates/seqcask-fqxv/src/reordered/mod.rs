//! The reordered layout: reads are stored by their place on a reference that was assembled from them.

mod decode;
mod encode;
mod held;
mod placed;
mod reader;
mod reference;
mod template;
mod writer;

pub(crate) use reader::{Body, summarise};
use seqcask_fastq::Batch;
use seqcask_overlap::nucleotide::complement;
pub(crate) use writer::write;

use crate::block::Digest;

/// What a read of a sequence block is.
const REPEAT: u8 = 0;
const PLACE: u8 = 1;
const SEED: u8 = 2;

/// The format's limits on one sequence block.
const MAX_BLOCK_READS: usize = 1 << 26;
const MAX_BLOCK_BASES: usize = 1 << 28;
const MAX_PLACED_LENGTH: usize = 1 << 24;

/// Turns a read into its other strand. Letters other than `ACGT` in either case keep their value.
fn flip(bases: &mut [u8]) {
    bases.reverse();
    bases.iter_mut().for_each(|base| *base = complement(*base & !0x20) | *base & 0x20);
}

/// Adds records to the digest of the whole output.
fn add_to_digest(digest: &mut Digest, batch: &Batch) {
    for record in batch.iter() {
        digest.add(&(record.name.len() as u32).to_le_bytes());
        digest.add(record.name);
        digest.add(&(record.bases.len() as u32).to_le_bytes());
        digest.add(record.bases);
        digest.add(record.qualities);
    }
}

fn finish_digest(digest: &mut Digest, reads: u64) -> [u8; 8] {
    digest.add(&reads.to_le_bytes());
    digest.finish().to_le_bytes()
}
