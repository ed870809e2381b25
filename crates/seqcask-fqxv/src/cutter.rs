//! Cutting FASTQ input into blocks, and describing it for the header.

use std::path::PathBuf;

use seqcask_fastq::{Batch, Input, Style};
use seqcask_io::{Error, Result};

use crate::platform::SAMPLE_READS;
use crate::{Header, Options, Platform, codec, groups};

/// From this much text up, an input is cut into an even number of blocks, so that two threads finish together.
const SHARED_FROM: u64 = 32_000_000;
/// This holds whatever the options say. It keeps a block well within what readers accept.
pub(crate) const MAX_BLOCK_TEXT: u64 = 600_000_000;
/// This much text shows the proportions of a block's columns.
const SAMPLE_TEXT: u64 = 1 << 19;

pub(crate) struct Cutter<'a> {
    pub(crate) reader: seqcask_fastq::Reader<'a>,
    pub(crate) group_size: u8,
    /// The only input, if it is a file that can be read a second time.
    pub(crate) path: Option<PathBuf>,
    options: &'a Options,
    /// Reads that were looked at, and belong to the next block.
    sample: Batch,
    platform: Platform,
    blocks: u64,
    /// How much text the blocks so far took.
    text_cut: u64,
}

impl<'a> Cutter<'a> {
    pub(crate) fn new(inputs: Vec<Input<'a>>, options: &'a Options) -> Result<Self> {
        options.check()?;
        let members = u8::try_from(inputs.len()).ok().filter(|&members| members > 0);
        let members = members.ok_or_else(|| Error::invalid("an archive takes from 1 to 255 inputs"))?;
        if members > 1 && options.interleaved.is_some_and(|size| size != members) {
            return Err(Error::invalid("only a single input can be interleaved"));
        }
        let path = inputs[0].path().filter(|_| members == 1).map(PathBuf::from);
        let reader = seqcask_fastq::Reader::new(inputs);
        let (mut reader, mut sample) =
            (if options.fingerprint { reader.hashing() } else { reader }, Batch::default());
        while let wanted @ 1.. = SAMPLE_READS.saturating_sub(sample.len())
            && reader.text_read() < MAX_BLOCK_TEXT / 8
            && reader.read_more(&mut sample, wanted)?
        {}
        let group_size = match members {
            1 => options.interleaved.unwrap_or_else(|| groups::detect_group_size(&sample)),
            _ => members,
        };
        let platform = options.platform.unwrap_or_else(|| Platform::detect(&sample));
        Ok(Self { reader, group_size, path, options, sample, platform, blocks: 0, text_cut: 0 })
    }

    /// Replaces `batch` by the next block's reads, and returns whether there are any.
    pub(crate) fn fill(&mut self, batch: &mut Batch) -> Result<bool> {
        self.fill_up_to(batch, MAX_BLOCK_TEXT)
    }

    /// As [`Self::fill`], with no more than about `most_text` bytes of text.
    pub(crate) fn fill_up_to(&mut self, batch: &mut Batch, most_text: u64) -> Result<bool> {
        let group_size = usize::from(self.group_size);
        let most_reads = self.options.most_block_reads(group_size);
        batch.clear();
        batch.first_read = self.sample.first_read;
        batch.extend(self.sample.iter().take(most_reads));
        self.sample.keep(&(batch.first_read + batch.len() as u64..u64::MAX));
        let mut is_reserved = false;
        loop {
            let text = self.reader.text_read() - self.text_cut;
            let target = self.text_target(batch).min(most_text);
            if !is_reserved && text >= SAMPLE_TEXT {
                let by_reads = text.saturating_mul(most_reads as u64) / batch.len().max(1) as u64;
                let left = self.reader.text_expected().map_or(u64::MAX, |all| (all - self.text_cut) * 9 / 8);
                batch.reserve_text(target.min(by_reads).min(left) as usize);
                is_reserved = true;
            }
            let to_whole_spots = batch.len().next_multiple_of(group_size).max(group_size) - batch.len();
            let wanted = if text < target { most_reads - batch.len() } else { to_whole_spots };
            if wanted == 0 || !self.reader.read_more(batch, wanted)? {
                break;
            }
        }
        (self.blocks, self.text_cut) = (self.blocks + 1, self.reader.text_read());
        Ok(!batch.is_empty())
    }

    /// Whether the first reads are long ones. Ask before the first block.
    pub(crate) fn has_long_reads(&self) -> bool {
        codec::long_block(&self.sample).has_long_reads()
    }

    /// Whether every read has been handed out.
    pub(crate) fn is_finished(&self) -> bool {
        self.sample.is_empty() && self.reader.is_finished()
    }

    /// What the input has shown of itself so far.
    pub(crate) fn describe(&self) -> Header {
        let mut styles: Vec<_> = self.reader.styles().into_iter().map(Option::unwrap_or_default).collect();
        if let [style] = styles[..] {
            // Only the last member of an interleaved input can lack its line end.
            styles = vec![Style { unterminated: false, ..style }; usize::from(self.group_size) - 1];
            styles.push(style);
        }
        let labels = groups::labels_of(self.reader.names());
        Header { group_size: self.group_size, platform: self.platform, labels, styles, ..Header::default() }
    }

    /// How much text this block should take, so that those that are left come out equal.
    fn text_target(&self, batch: &Batch) -> u64 {
        if self.options.block_reads.is_some() {
            return MAX_BLOCK_TEXT;
        }
        let most = codec::block_text_size(batch, self.platform, self.options);
        let Some(all) = self.reader.text_expected() else { return most };
        let left = all.saturating_sub(self.text_cut);
        // The slack keeps a forecast that drifts from adding a block at the end.
        let most = if self.blocks == 0 { most } else { most + most / 16 };
        let mut blocks_left = left.div_ceil(most).max(1);
        let stays_whole = all <= most && codec::wants_whole_block(batch, self.options);
        if all >= SHARED_FROM && self.options.level <= 6 && !stays_whole {
            blocks_left += (self.blocks + blocks_left) % 2;
        }
        if blocks_left == 1 { most } else { left / blocks_left }
    }
}
