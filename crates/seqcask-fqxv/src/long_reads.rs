//! The first pass over a file of long reads, which assembles the reference that its blocks share.

use std::path::PathBuf;

use seqcask_fastq::{Batch, Input, Reader};
use seqcask_io::Result;
use seqcask_streams::long::{Effort, ReferenceSampler, SharedContigs};

use crate::Options;
use crate::codec::{long_block, long_effort};

/// Reads the start of the file at `path` once more, and returns contigs if they pay.
///
/// `first` is its first block, and `text_size` the size of all its text. Contigs are only a dictionary, so a file
/// that changes between the passes costs size and nothing else.
pub(crate) fn assemble(
    path: PathBuf,
    first: &Batch,
    text_size: u64,
    options: &Options,
) -> Result<Option<SharedContigs>> {
    if !long_block(first).has_long_reads() || long_effort(options) == Effort::Quick {
        return Ok(None);
    }
    let mut sampler = ReferenceSampler::new(text_size / 2);
    let (mut reader, mut batch) = (Reader::new(vec![Input::open(path)?]), Batch::default());
    while reader.read_more(&mut batch, usize::MAX)? && sampler.push(&long_block(&batch)) {
        batch.clear();
    }
    Ok(sampler.finish())
}
