//! Writing an archive again, in another profile or at another level, with no FASTQ in between.

use std::io::Write;

use rayon::prelude::*;
use seqcask_fastq::Batch;
use seqcask_io::{Error, Result};
use seqcask_streams::long::SharedContigs;

use crate::block::CodedBlock;
use crate::cutter::MAX_BLOCK_TEXT;
use crate::{Archive, Binning, Options, Selection, Writer, codec, long_reads};

/// Each thread gets at least this much text at a time, however small the blocks are.
const TEXT_PER_THREAD: usize = 16_000_000;

impl Archive {
    /// Writes the same reads, in the plain layout, as `options` ask. Returns the size of the new archive.
    ///
    /// The labels, line styles and group size are kept, so both archives give the same text. Of the options, the
    /// profile, the level and the block size apply; binning is refused, since a copy must lose nothing.
    pub fn repack(&self, output: impl Write, options: &Options) -> Result<u64> {
        if options.binning != Binning::Lossless {
            return Err(Error::invalid("repacking does not bin qualities"));
        }
        let header = self.header();
        // Blocks record the binning that their qualities have had. Only `Writer::write` would apply it.
        let options = &Options { binning: header.binning.unwrap_or_default(), ..options.clone() };
        let shared = long_reads::assemble_from_archive(self, options)?;
        let reference = shared.as_ref().map(SharedContigs::frame_content);
        let mut writer = Writer::with_reference(output, header, reference.as_deref(), options)?;
        let mut write = |batches: &mut Vec<Batch>| {
            let encode = |batch: Batch| {
                let mut block = CodedBlock::default();
                block.encode_against(&batch, shared.as_ref(), options).map(|()| block)
            };
            let blocks: Vec<_> = batches.par_drain(..).map(encode).collect();
            blocks.into_iter().try_for_each(|block| writer.write_coded(&block?))
        };

        let (group_size, threads) = (usize::from(header.group_size), rayon::current_num_threads());
        let most_reads = options.most_block_reads(group_size);
        let (mut full, mut full_text, mut open) = (Vec::new(), 0, Batch::default());
        self.scan(&Selection::default(), |batch| {
            for record in batch.iter() {
                open.push(record);
                let most_text = match options.block_reads {
                    Some(_) => MAX_BLOCK_TEXT,
                    None => codec::block_text_size(&open, header.platform, options),
                };
                if open.len() < most_reads
                    && ((open.text_size() as u64) < most_text || !open.len().is_multiple_of(group_size))
                {
                    continue;
                }
                full_text += open.text_size();
                full.push(std::mem::take(&mut open));
                if full.len() >= threads && full_text >= threads * TEXT_PER_THREAD {
                    write(&mut full)?;
                    full_text = 0;
                }
            }
            Ok(())
        })?;
        if !open.len().is_multiple_of(group_size) {
            return Err(Error::corrupt("the reads are not whole spots").in_file(self.name()));
        }
        full.extend(Some(open).filter(|open| !open.is_empty()));
        write(&mut full)?;
        Ok(writer.finish_counted()?.1)
    }
}
