//! The first pass over a file of long reads, which assembles the reference that its blocks share.

use std::path::PathBuf;

use seqcask_fastq::{Batch, Input, Reader};
use seqcask_io::Result;
use seqcask_streams::long::{Effort, ReferenceSampler, SharedContigs};

use crate::Options;
use crate::codec::{long_block, long_effort};

/// How much is read while the last lot is sampled.
const TEXT_PER_STEP: usize = 9 << 20;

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
    let mut reader = Reader::new(vec![Input::open(path)?]);
    let (mut batch, mut next) = (Batch::default(), Batch::default());
    loop {
        let read_next = || {
            next.clear();
            while next.text_size() < TEXT_PER_STEP && reader.read_more(&mut next, usize::MAX)? {}
            Ok(!next.is_empty())
        };
        let (has_more, wants_more): (Result<_>, _) =
            rayon::join(read_next, || sampler.push(&long_block(&batch)));
        if !has_more? || !wants_more {
            break;
        }
        std::mem::swap(&mut batch, &mut next);
    }
    Ok(sampler.finish())
}
