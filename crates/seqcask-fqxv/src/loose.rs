//! Coded streams on their own. Without their block there is no digest, so check them with [`StreamEntry::verify`].

use seqcask_fastq::Batch;
use seqcask_io::{Context, Cursor, Error, Result};
use seqcask_streams::{fast, lengths, long};

use crate::frame::check_crc;
use crate::{Index, StreamEntry, codec};

impl StreamEntry {
    /// Fails unless these are the stream's bytes.
    pub fn verify(&self, coded: &[u8]) -> Result<()> {
        check_crc(coded, self.crc)
    }
}

impl Index {
    /// The CRC-32C of the file up to where this is stored.
    pub fn file_crc(&self) -> u32 {
        self.file_crc
    }
}

fn checked_count(count: u64) -> Result<usize> {
    let count = usize::try_from(count).ok().filter(|&count| count <= lengths::MAX_READS);
    count
        .ok_or_else(|| Error::over_limit(format_args!("a stream holds at most {} reads", lengths::MAX_READS)))
}

/// The number of reads in a stream of names, or in any stream of the fast profile.
fn count_after_first_byte(coded: &[u8]) -> Result<usize> {
    Cursor::new(coded.get(1..).unwrap_or_default()).varint().and_then(checked_count)
}

/// The names in a coded stream.
pub fn decode_names(coded: &[u8]) -> Result<Batch> {
    let mut batch = Batch::default();
    count_after_first_byte(coded)
        .and_then(|count| codec::decode_names(coded, count, &mut batch.names, &mut batch.name_lengths))
        .at("names")?;
    Ok(batch)
}

/// The sequences in a coded stream, unless it needs the archive's reference.
pub fn decode_sequences(coded: &[u8]) -> Result<Batch> {
    let mut bases = Vec::new();
    let count = match fast::is_fast(coded) {
        true => count_after_first_byte(coded),
        false => long::stored_count(coded).and_then(checked_count),
    };
    let lengths =
        count.and_then(|count| codec::decode_sequence(coded, count, None, &mut bases)).at("sequence")?;
    Ok(Batch { bases, lengths, ..Batch::default() })
}

/// The qualities in a coded stream. [`crate::BlockDecoder::quality_needs_sequence`] tells whether it needs `bases`.
pub fn decode_qualities(coded: &[u8], bases: Option<&[u8]>) -> Result<Batch> {
    // Only the fast codecs need to be told the number of reads.
    let count = if fast::is_fast(coded) { count_after_first_byte(coded).at("quality")? } else { 0 };
    if bases.is_none() && codec::needs_bases(coded) {
        return Err(Error::invalid("these qualities can be decoded only with their block's bases"));
    }
    let mut qualities = Vec::new();
    let lengths = codec::decode_quality(coded, count, bases, &mut qualities).at("quality")?;
    Ok(Batch { qualities, lengths, ..Batch::default() })
}
