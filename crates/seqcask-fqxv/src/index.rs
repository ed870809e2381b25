//! The footer and trailer of the plain layout.

use std::ops::Range;

use seqcask_io::{Cursor, Error, Result};

use crate::block::PAYLOAD_HEAD_SIZE;
use crate::frame::{BLOCK_HEAD_SIZE, check_crc};
use crate::{Columns, Selection};

const TRAILER_MAGIC: &[u8; 4] = b"FQXF";
pub(crate) const TRAILER_SIZE: u64 = 12;
const EMPTY_FOOTER_SIZE: u64 = 20;
const ENTRY_SIZE: u64 = 60;
const SMALLEST_HEADER: u64 = 25;

/// One value for each of a block's three streams.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Streams<T> {
    /// For the names.
    pub names: T,
    /// For the bases.
    pub sequence: T,
    /// For the quality scores.
    pub quality: T,
}

impl Streams<&'static str> {
    /// What the streams are called.
    pub const NAMES: Self = Self { names: "names", sequence: "sequence", quality: "quality" };
}

impl<T> Streams<T> {
    /// The values in the order of the file.
    pub fn into_array(self) -> [T; 3] {
        [self.names, self.sequence, self.quality]
    }

    /// Applies `change` to each value, in the order of the file.
    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Streams<U> {
        Streams { names: change(self.names), sequence: change(self.sequence), quality: change(self.quality) }
    }

    /// Borrows each value.
    pub fn each_ref(&self) -> Streams<&T> {
        Streams { names: &self.names, sequence: &self.sequence, quality: &self.quality }
    }
}

/// Where one stream of one block lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StreamEntry {
    /// Its bytes in the file.
    pub range: Range<u64>,
    /// Their CRC-32C.
    pub crc: u32,
}

/// Where one block (a row group) lies, and which reads it holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockEntry {
    /// Where its frame starts.
    pub offset: u64,
    /// The numbers of its reads.
    pub reads: Range<u64>,
    /// Its streams.
    pub streams: Streams<StreamEntry>,
}

impl BlockEntry {
    /// The bytes of the whole block.
    pub fn frame(&self) -> Range<u64> {
        self.offset..self.streams.quality.range.end
    }

    /// The bytes of the digests and the read count.
    pub fn head(&self) -> Range<u64> {
        self.offset + BLOCK_HEAD_SIZE as u64..self.offset + (BLOCK_HEAD_SIZE + PAYLOAD_HEAD_SIZE) as u64
    }

    /// The bytes of the streams that hold `columns`.
    ///
    /// Qualities may need the sequence too: ask [`crate::BlockDecoder::quality_needs_sequence`].
    pub fn ranges(&self, columns: Columns) -> Streams<Option<Range<u64>>> {
        let Streams { names, sequence, quality } = self.streams.each_ref().map(|stream| stream.range.clone());
        Streams {
            names: columns.names.then_some(names),
            sequence: columns.bases.then_some(sequence),
            quality: columns.qualities.then_some(quality),
        }
    }
}

/// What the last bytes of an archive gave.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Suffix {
    /// The whole index.
    Index(Index),
    /// Too little: the last this many bytes of the file are needed.
    Needs(u64),
}

/// The list of an archive's blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Index {
    pub(crate) blocks: Vec<BlockEntry>,
    /// Where the footer starts.
    pub(crate) offset: u64,
    /// The checksum of all the bytes before its own field.
    pub(crate) file_crc: u32,
}

impl Index {
    /// Reads the index from the last bytes of a file of `file_size` bytes, or says how many it takes.
    pub fn parse(suffix: &[u8], file_size: u64) -> Result<Suffix> {
        let missing =
            || Error::corrupt("the index at the end is missing; the archive is cut short or damaged");
        if file_size < SMALLEST_HEADER + TRAILER_SIZE {
            return Err(missing());
        }
        let Some((before, trailer)) = suffix.split_last_chunk::<{ TRAILER_SIZE as usize }>() else {
            return Ok(Suffix::Needs(TRAILER_SIZE));
        };
        let offset = Cursor::new(trailer).u64()?;
        let size = (file_size - TRAILER_SIZE).checked_sub(offset).ok_or_else(missing)?;
        let is_whole = size >= EMPTY_FOOTER_SIZE && (size - EMPTY_FOOTER_SIZE).is_multiple_of(ENTRY_SIZE);
        if !trailer.ends_with(TRAILER_MAGIC) || offset < SMALLEST_HEADER || !is_whole {
            return Err(missing());
        }
        let Some(start) = (before.len() as u64).checked_sub(size) else {
            return Ok(Suffix::Needs(size + TRAILER_SIZE));
        };
        Self::parse_footer(&before[start as usize..], offset)
            .map(Suffix::Index)
            .map_err(|error| error.at("index"))
    }

    /// The blocks, in file order.
    pub fn blocks(&self) -> &[BlockEntry] {
        &self.blocks
    }

    /// The number of reads, with mates counted separately.
    pub fn reads(&self) -> u64 {
        self.blocks.last().map_or(0, |block| block.reads.end)
    }

    /// The numbers of the blocks that hold the selected reads.
    pub fn select(&self, selection: &Selection) -> Range<usize> {
        let first = self.blocks.partition_point(|block| block.reads.end <= selection.reads.start);
        let end = self.blocks.partition_point(|block| block.reads.start < selection.reads.end);
        first..if selection.reads.is_empty() { first } else { end }
    }

    /// The coded size of each stream, summed over the blocks.
    pub fn stream_sizes(&self) -> Streams<u64> {
        let size = |stream: &StreamEntry| stream.range.end - stream.range.start;
        let total = |pick: fn(&Streams<StreamEntry>) -> &StreamEntry| {
            self.blocks.iter().map(|block| size(pick(&block.streams))).sum()
        };
        Streams {
            names: total(|s| &s.names),
            sequence: total(|s| &s.sequence),
            quality: total(|s| &s.quality),
        }
    }

    /// How many bytes of the file the file checksum covers.
    pub(crate) fn covered_size(&self) -> u64 {
        self.offset + EMPTY_FOOTER_SIZE - 8 + ENTRY_SIZE * self.blocks.len() as u64
    }

    /// The footer and trailer for these blocks at `offset`, after bytes whose checksum is `crc`.
    pub(crate) fn bytes_for(blocks: &[BlockEntry], offset: u64, crc: u32) -> Vec<u8> {
        let mut bytes = (blocks.len() as u32).to_le_bytes().to_vec();
        for block in blocks {
            bytes.extend(block.offset.to_le_bytes());
            bytes.extend(((block.reads.end - block.reads.start) as u32).to_le_bytes());
            for StreamEntry { range, crc } in block.streams.each_ref().into_array() {
                bytes.extend(range.start.to_le_bytes());
                bytes.extend([(range.end - range.start) as u32, *crc].map(u32::to_le_bytes).as_flattened());
            }
        }
        bytes.extend(blocks.last().map_or(0, |block| block.reads.end).to_le_bytes());
        bytes.extend(crc32c::crc32c_append(crc, &bytes).to_le_bytes());
        bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
        bytes.extend(offset.to_le_bytes().iter().chain(TRAILER_MAGIC));
        bytes
    }

    fn parse_footer(footer: &[u8], offset: u64) -> Result<Self> {
        let (covered, crc) = footer.split_at(footer.len() - 4);
        check_crc(covered, Cursor::new(crc).u32()?)?;
        let mut cursor = Cursor::new(covered);
        let count = cursor.u32()?;
        if footer.len() as u64 != EMPTY_FOOTER_SIZE + ENTRY_SIZE * u64::from(count) {
            return Err(Error::corrupt("its size does not suit its number of blocks"));
        }
        let (mut blocks, mut reads, mut end) = (Vec::new(), 0, SMALLEST_HEADER);
        for number in 0..count {
            let (start, first_read) = (cursor.u64()?, reads);
            reads += u64::from(cursor.u32()?);
            let mut advance = |from: u64, size: u64| {
                let to = from.checked_add(size).filter(|&to| from >= end && to <= offset);
                end = to.ok_or_else(|| Error::corrupt(format_args!("block {number} lies out of place")))?;
                Ok::<_, Error>(from..end)
            };
            advance(start, (BLOCK_HEAD_SIZE + PAYLOAD_HEAD_SIZE) as u64)?;
            let mut stream = || -> Result<_> {
                Ok(StreamEntry { range: advance(cursor.u64()?, cursor.u32()?.into())?, crc: cursor.u32()? })
            };
            let streams = Streams { names: stream()?, sequence: stream()?, quality: stream()? };
            blocks.push(BlockEntry { offset: start, reads: first_read..reads, streams });
        }
        if cursor.u64()? != reads {
            return Err(Error::corrupt("its total is not the sum of its blocks"));
        }
        Ok(Self { blocks, offset, file_crc: cursor.u32()? })
    }
}
