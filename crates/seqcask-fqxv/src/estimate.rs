use seqcask_fastq::{Batch, Input};
use seqcask_io::Result;

use crate::block::CodedBlock;
use crate::cutter::Cutter;
use crate::{Options, Streams};

const SAMPLE_TEXT: u64 = 64_000_000;

/// A forecast of an archive in the plain layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// How many reads were coded to make the forecast.
    pub sampled_reads: u64,
    /// The number of reads in all.
    pub reads: u64,
    /// The size of the input, after inflating.
    pub text_size: u64,
    /// The size of each coded stream.
    pub stream_sizes: Streams<u64>,
}

impl Estimate {
    /// The size of the archive, without its few hundred bytes of framing.
    pub fn archive_size(&self) -> u64 {
        self.stream_sizes.into_array().iter().sum()
    }
}

/// Codes the first reads and scales their size to the whole input. Only a pipe is read to its end.
pub fn estimate(inputs: Vec<Input<'_>>, options: &Options) -> Result<Estimate> {
    let mut cutter = Cutter::new(inputs, options)?;
    let (mut batch, mut block) = (Batch::default(), CodedBlock::default());
    if cutter.fill_up_to(&mut batch, SAMPLE_TEXT)? {
        options.binning.apply(&mut batch.qualities);
        block.encode(&batch, options)?;
    }
    let (sampled_reads, sampled_text) = (batch.len() as u64, cutter.reader.text_read());
    while cutter.reader.text_expected().is_none() && cutter.reader.read_more(&mut batch, usize::MAX)? {
        batch.clear();
    }
    let text_size = cutter.reader.text_expected().unwrap_or(sampled_text);
    let scale =
        |part: u64| (u128::from(part) * u128::from(text_size) / u128::from(sampled_text.max(1))) as u64;
    let stream_sizes = block.streams.map(|stream| scale(stream.len() as u64));
    Ok(Estimate { sampled_reads, reads: scale(sampled_reads), text_size, stream_sizes })
}
