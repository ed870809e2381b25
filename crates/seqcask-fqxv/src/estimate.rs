use seqcask_fastq::{Batch, Input};
use seqcask_io::Result;
use seqcask_streams::sequence::forecast_size;

use crate::block::CodedBlock;
use crate::cutter::Cutter;
use crate::{Options, Streams, codec};

const SAMPLE_TEXT: u64 = 64_000_000;
/// This much text shows what names and qualities cost.
const THINNED_TEXT: usize = 6_000_000;

/// A forecast of an archive in the plain layout.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// How many reads the forecast rests on.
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

/// Scales the coded size of the first reads to the whole input. Only a pipe is read to its end.
pub fn estimate(inputs: Vec<Input<'_>>, options: &Options) -> Result<Estimate> {
    let mut cutter = Cutter::new(inputs, options)?;
    let (mut batch, mut sizes) = (Batch::default(), Streams::default());
    if cutter.fill_up_to(&mut batch, SAMPLE_TEXT)? {
        options.binning.apply(&mut batch.qualities);
        sizes = coded_sizes(&batch, cutter.group_size.into(), options)?;
    }
    let (sampled_reads, sampled_text) = (batch.len() as u64, cutter.reader.text_read());
    while cutter.reader.text_expected().is_none() && cutter.reader.read_more(&mut batch, usize::MAX)? {
        batch.clear();
    }
    let text_size = cutter.reader.text_expected().unwrap_or(sampled_text);
    let scale =
        |part: u64| (u128::from(part) * u128::from(text_size) / u128::from(sampled_text.max(1))) as u64;
    Ok(Estimate { sampled_reads, reads: scale(sampled_reads), text_size, stream_sizes: sizes.map(scale) })
}

/// The sizes of the streams of `batch`. Of many short reads, only evenly spread runs are coded.
fn coded_sizes(batch: &Batch, group_size: usize, options: &Options) -> Result<Streams<u64>> {
    let code = |batch: &Batch| {
        let mut block = CodedBlock::default();
        block.encode(batch, options).map(|()| block.streams.map(|stream| stream.len() as u64))
    };
    let step = batch.text_size() / THINNED_TEXT;
    if step < 2 || options.fast || codec::long_block(batch).has_long_reads() {
        return code(batch);
    }
    let mut part = Batch::default();
    let is_kept = |read: usize| (read / (256 * group_size)).is_multiple_of(step);
    part.extend(batch.iter().enumerate().filter(|&(read, _)| is_kept(read)).map(|(_, record)| record));
    let scale = |size: u64| size * batch.text_size() as u64 / part.text_size() as u64;
    let mut sizes = code(&part)?.map(scale);
    // Bases get cheaper with depth, which the part lacks.
    let forecast = |batch: &Batch| forecast_size(&batch.bases, codec::short_effort(options)) as u64;
    sizes.sequence = sizes.sequence.saturating_sub(scale(forecast(&part))) + forecast(batch);
    Ok(sizes)
}
