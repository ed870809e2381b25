//! A block's payload: three digests, a read count and three coded streams.

use std::io::Write;

use seqcask_fastq::Batch;
use seqcask_io::{Context, Cursor, Error, Result};
use seqcask_streams::lengths::{MAX_BASES, MAX_READS};
use seqcask_streams::long::{Reference, SharedContigs};
use xxhash_rust::xxh3::Xxh3Default;

use crate::codec;
use crate::frame::{BLOCK_HEAD_SIZE, BLOCK_MARKER, MAX_FRAME_SIZE, check_crc, checked_payload, read_frame};
use crate::{BlockEntry, Columns, Header, Options, StreamEntry, Streams};

/// The digests and the read count.
pub(crate) const PAYLOAD_HEAD_SIZE: usize = 28;

/// Gathers small pieces before hashing them, which is several times as fast as hashing each.
#[derive(Default)]
pub(crate) struct Digest {
    hasher: Xxh3Default,
    pending: Vec<u8>,
}

impl Digest {
    const GATHERED: usize = 16 << 10;

    #[inline]
    pub(crate) fn add(&mut self, bytes: &[u8]) {
        if self.pending.len() + bytes.len() > Self::GATHERED {
            self.hasher.update(&self.pending);
            self.pending.clear();
            self.hasher.update(bytes);
        } else {
            self.pending.extend_from_slice(bytes);
        }
    }

    pub(crate) fn finish(&mut self) -> u64 {
        self.hasher.update(&std::mem::take(&mut self.pending));
        self.hasher.digest()
    }
}

fn names_digest(mut names: &[u8], lengths: &[u32]) -> u64 {
    let mut digest = Digest::default();
    digest.add(&(lengths.len() as u64).to_le_bytes());
    for &length in lengths {
        digest.add(&length.to_le_bytes());
        digest.add(names.split_off(..length as usize).unwrap_or_default());
    }
    digest.finish()
}

fn column_digest(column: &[u8], lengths: &[u32]) -> u64 {
    let mut digest = Digest::default();
    digest.add(&(lengths.len() as u64).to_le_bytes());
    lengths.iter().for_each(|length| digest.add(&length.to_le_bytes()));
    digest.add(column);
    digest.finish()
}

/// A block that is ready to be written.
#[derive(Debug, Default)]
pub(crate) struct CodedBlock {
    reads: u32,
    digests: Streams<u64>,
    pub(crate) streams: Streams<Vec<u8>>,
}

impl CodedBlock {
    /// Codes `batch`, whose qualities have been binned.
    pub(crate) fn encode(&mut self, batch: &Batch, options: &Options) -> Result<()> {
        self.encode_against(batch, None, options)
    }

    /// As [`Self::encode`], for an archive whose reference frame holds `shared`.
    pub(crate) fn encode_against(
        &mut self,
        batch: &Batch,
        shared: Option<&SharedContigs>,
        options: &Options,
    ) -> Result<()> {
        if batch.len() > MAX_READS || batch.bases.len().max(batch.names.len()) > MAX_BASES {
            return Err(Error::over_limit(format_args!(
                "a block holds {MAX_READS} reads, and {MAX_BASES} bytes of names and of bases"
            )));
        }
        self.streams = Streams::default();
        let Streams { names, sequence, quality } = &mut self.streams;
        let (coded, digests) = rayon::join(
            || codec::encode(batch, options, shared, sequence, quality),
            || {
                codec::encode_names(batch, options, names);
                Streams {
                    names: names_digest(&batch.names, &batch.name_lengths),
                    sequence: column_digest(&batch.bases, &batch.lengths),
                    quality: column_digest(&batch.qualities, &batch.lengths),
                }
            },
        );
        (self.reads, self.digests) = (batch.len() as u32, digests);
        coded
    }

    /// Writes the frame at `offset` of the archive, and returns its entry for the index.
    pub(crate) fn write(&self, mut output: impl Write, offset: u64, first_read: u64) -> Result<BlockEntry> {
        let digests = self.digests.into_array().map(u64::to_le_bytes);
        let head = [digests.as_flattened(), &self.reads.to_le_bytes()].concat();
        let streams = self.streams.each_ref().into_array();
        let sizes = streams.map(|stream| (stream.len() as u32).to_le_bytes());
        let parts = [&head[..], &sizes[0], streams[0], &sizes[1], streams[1], &sizes[2], streams[2]];
        let size = parts.iter().map(|part| part.len() as u64).sum::<u64>();
        if size > MAX_FRAME_SIZE {
            return Err(Error::over_limit("a coded block is larger than 2 GiB"));
        }
        let crc = parts.iter().fold(0, |crc, part| crc32c::crc32c_append(crc, part));
        output.write_all(&[&BLOCK_MARKER[..], &size.to_le_bytes(), &crc.to_le_bytes()].concat())?;
        parts.iter().try_for_each(|part| output.write_all(part))?;
        let streams = self.streams.each_ref().map(|stream| &stream[..]);
        Ok(BlockEntry::describing(offset, first_read..first_read + u64::from(self.reads), streams))
    }
}

/// A block's payload, or the streams of it that were fetched.
pub(crate) struct Payload<'a> {
    pub(crate) reads: u32,
    digests: Streams<u64>,
    pub(crate) streams: Streams<&'a [u8]>,
}

impl<'a> Payload<'a> {
    pub(crate) fn parse(payload: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(payload);
        let head = Self::parse_head(&mut cursor)?;
        let mut stream = || cursor.u32().and_then(|size| cursor.take(size));
        let streams = Streams { names: stream()?, sequence: stream()?, quality: stream()? };
        if !cursor.is_empty() || streams.sequence.is_empty() {
            return Err(Error::corrupt("the payload is not three streams"));
        }
        Ok(Self { streams, ..head })
    }

    fn parse_head(cursor: &mut Cursor<'_>) -> Result<Self> {
        let digests = Streams { names: cursor.u64()?, sequence: cursor.u64()?, quality: cursor.u64()? };
        Ok(Self { digests, reads: cursor.u32()?, streams: Streams::default() })
    }
}

impl BlockEntry {
    /// The entry of a frame at `offset` that holds these streams.
    pub(crate) fn describing(offset: u64, reads: std::ops::Range<u64>, streams: Streams<&[u8]>) -> Self {
        let mut end = offset + (BLOCK_HEAD_SIZE + PAYLOAD_HEAD_SIZE) as u64;
        let streams = streams.map(|stream| {
            let start = end + 4;
            end = start + stream.len() as u64;
            StreamEntry { range: start..end, crc: crc32c::crc32c(stream) }
        });
        Self { offset, reads, streams }
    }
}

/// Checks and decodes the blocks of one archive from bytes that the caller has fetched.
#[derive(Debug, Default)]
pub struct BlockDecoder {
    reference: Option<Reference>,
}

impl BlockDecoder {
    /// A decoder for the archive with this header. `after_header` is read only if it has a reference.
    pub fn new(header: &Header, after_header: impl std::io::Read) -> Result<Self> {
        let mut content = Vec::new();
        let read = || read_frame(after_header, &mut content).and_then(|()| Reference::decode(&content));
        Ok(Self { reference: header.has_reference.then(read).transpose().at("reference")? })
    }

    /// Whether a quality stream needs the block's sequence stream too. Its first three bytes tell.
    pub fn quality_needs_sequence(quality: &[u8]) -> bool {
        codec::needs_bases(quality)
    }

    /// Replaces `batch` by the block whose [`BlockEntry::frame`] is `frame`.
    pub fn decode_frame(
        &self,
        entry: &BlockEntry,
        frame: &[u8],
        columns: Columns,
        batch: &mut Batch,
    ) -> Result<()> {
        self.decode_entry(entry, &Payload::parse(checked_payload(frame)?)?, columns, true, batch)
    }

    /// Replaces `batch` by some columns of a block, from its [`BlockEntry::head`] and the streams that they need.
    ///
    /// A stream that is not needed may be left empty.
    pub fn decode_streams(
        &self,
        entry: &BlockEntry,
        head: &[u8],
        streams: Streams<&[u8]>,
        columns: Columns,
        batch: &mut Batch,
    ) -> Result<()> {
        let entries = entry.streams.each_ref().into_array();
        for ((stream, entry), name) in
            streams.into_array().into_iter().zip(entries).zip(Streams::NAMES.into_array())
        {
            if !stream.is_empty() {
                check_crc(stream, entry.crc).at(name)?;
            }
        }
        let payload = Payload { streams, ..Payload::parse_head(&mut Cursor::new(head))? };
        self.decode_entry(entry, &payload, columns, true, batch)
    }

    pub(crate) fn decode_entry(
        &self,
        entry: &BlockEntry,
        payload: &Payload<'_>,
        columns: Columns,
        has_spare_threads: bool,
        batch: &mut Batch,
    ) -> Result<()> {
        if u64::from(payload.reads) != entry.reads.end - entry.reads.start {
            return Err(Error::corrupt("the number of reads is not the one in the index"));
        }
        batch.first_read = entry.reads.start;
        self.decode(payload, columns, has_spare_threads && rayon::current_num_threads() > 1, batch)
    }

    /// With `apart`, sequence and quality take a thread each. Without, they share a loop, which is less work.
    pub(crate) fn decode(
        &self,
        payload: &Payload<'_>,
        columns: Columns,
        apart: bool,
        batch: &mut Batch,
    ) -> Result<()> {
        let Batch { names, name_lengths, bases, qualities, lengths, .. } = batch;
        let (reads, digests) = (payload.reads as usize, payload.digests);
        let check =
            |is_right: bool| if is_right { Ok(()) } else { Err(Error::corrupt("the digest is wrong")) };
        let decode_names = || {
            names.clear();
            name_lengths.clear();
            if !columns.names {
                return Ok(());
            }
            codec::decode_names(payload.streams.names, reads, names, name_lengths)?;
            check(names_digest(names, name_lengths) == digests.names)
        };
        let decode_rest = || {
            *lengths = self.decode_letters(payload, columns, apart, bases, qualities)?;
            if (columns.bases || columns.qualities) && lengths.len() != reads {
                return Err(Error::corrupt(format_args!("{} lengths for {reads} reads", lengths.len())));
            }
            bases.truncate(if columns.bases { usize::MAX } else { 0 });
            qualities.truncate(if columns.qualities { usize::MAX } else { 0 });
            check(!columns.bases || column_digest(bases, lengths) == digests.sequence).at("sequence")?;
            check(!columns.qualities || column_digest(qualities, lengths) == digests.quality).at("quality")
        };
        let (rest, names) = rayon::join(decode_rest, decode_names);
        names.at("names").and(rest)
    }

    fn decode_letters(
        &self,
        payload: &Payload<'_>,
        columns: Columns,
        apart: bool,
        bases: &mut Vec<u8>,
        qualities: &mut Vec<u8>,
    ) -> Result<Vec<u32>> {
        let (Streams { sequence, quality, .. }, reads) = (payload.streams, payload.reads as usize);
        let decode_bases =
            |bases| codec::decode_sequence(sequence, reads, self.reference.as_ref(), bases).at("sequence");
        let decode_qualities =
            |bases, qualities| codec::decode_quality(quality, reads, bases, qualities).at("quality");
        if !columns.qualities {
            return if columns.bases { decode_bases(bases) } else { Ok(Vec::new()) };
        }
        let (of_bases, of_qualities) = if codec::needs_bases(quality) {
            let lengths =
                codec::decode_sequence(sequence, reads, self.reference.as_ref(), bases).at("sequence")?;
            (lengths, decode_qualities(Some(bases), qualities)?)
        } else if !columns.bases {
            return decode_qualities(None, qualities);
        } else if !apart && let Some(lengths) = codec::decode_together(sequence, quality, bases, qualities)? {
            return Ok(lengths);
        } else {
            let (first, second) = rayon::join(|| decode_bases(bases), || decode_qualities(None, qualities));
            (first?, second?)
        };
        if of_bases != of_qualities {
            return Err(Error::corrupt("the sequence and quality streams give different read lengths"));
        }
        Ok(of_bases)
    }
}

/// Whether block `number` of `count` falls in a last round that leaves half of the threads idle.
pub(crate) fn has_spare_threads(number: usize, count: usize) -> bool {
    let threads = rayon::current_num_threads();
    let in_last_round = count % threads;
    number >= count - in_last_round && 2 * in_last_round <= threads
}
