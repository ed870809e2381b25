//! The first pass over a file of long reads, which assembles the reference that its blocks share.

use std::path::PathBuf;

use seqcask_fastq::{Batch, Input, Reader};
use seqcask_io::Result;
use seqcask_streams::long::{ReferenceSampler, SharedContigs};

use crate::codec::{block_text_size, long_block, searches_overlaps};
use crate::{Archive, Columns, Layout, Options};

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
    if !long_block(first).has_long_reads() || !searches_overlaps(options) {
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

/// As [`assemble`], for the reads of an archive that is being repacked.
pub(crate) fn assemble_from_archive(archive: &Archive, options: &Options) -> Result<Option<SharedContigs>> {
    if archive.header().layout != Layout::Plain || !searches_overlaps(options) {
        return Ok(None);
    }
    let (index, mut batch, mut sampler) = (archive.index()?, Batch::default(), None);
    for number in 0..index.blocks().len() {
        archive.read_block(number, Columns::BASES | Columns::QUALITIES, &mut batch)?;
        if number == 0 {
            let bases = (batch.bases.len() / batch.len().max(1)) as u64 * index.reads();
            let is_one_block = match options.block_reads {
                Some(reads) => index.reads() <= reads as u64,
                None => 2 * bases <= block_text_size(&batch, archive.header().platform, options),
            };
            sampler =
                (long_block(&batch).has_long_reads() && !is_one_block).then(|| ReferenceSampler::new(bases));
        }
        if !sampler.as_mut().is_some_and(|sampler| sampler.push(&long_block(&batch))) {
            break;
        }
    }
    drop(batch);
    Ok(sampler.and_then(ReferenceSampler::finish))
}
