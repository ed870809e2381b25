use std::io::Read;

use seqcask_fastq::Batch;
use seqcask_io::{Context, Error, Result, pipeline};

use crate::block::{Payload, has_spare_threads};
use crate::frame::{BLOCK_START_SIZE, Tally, check_crc, cut_short, payload_size, read_array, read_up_to};
use crate::{BlockDecoder, BlockEntry, Header, Index, Layout, Selection, blocks_in_flight, reordered};

/// Reads an archive from front to back, and never seeks.
///
/// At the end it checks the index and the file's checksum, so that a cut between blocks is an error too.
pub struct Reader<R> {
    name: String,
    header: Header,
    body: Body<R>,
}

enum Body<R> {
    Plain(Box<BlockDecoder>, Frames<R>),
    Reordered(Box<reordered::Body<R>>),
}

impl<R: Read> Reader<R> {
    /// Reads the header of an archive that messages call `name` and, in the reordered layout, all its sequences.
    pub fn new(name: impl Into<String>, input: R) -> Result<Self> {
        let (name, mut input) = (name.into(), Tally::new(input));
        let header = Header::read(&mut input).in_file(&name)?;
        let body = if header.layout == Layout::Plain {
            let decoder = BlockDecoder::new(&header, &mut input).in_file(&name)?;
            let frames =
                Frames { input, blocks: Vec::new(), next: Next::Unread, group_size: header.group_size };
            Body::Plain(decoder.into(), frames)
        } else {
            Body::Reordered(reordered::Body::open(input.inner, &header).in_file(&name)?.into())
        };
        Ok(Self { name, header, body })
    }

    /// The archive's header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Replaces `batch` by the next selected reads, and returns whether there were any.
    ///
    /// Give the same selection each time.
    pub fn read_batch(&mut self, selection: &Selection, batch: &mut Batch) -> Result<bool> {
        let (decoder, frames) = match &mut self.body {
            Body::Plain(decoder, frames) => (decoder, frames),
            Body::Reordered(body) => return body.read_batch(selection, batch).in_file(&self.name),
        };
        let mut job = Job { batch: std::mem::take(batch), ..Job::default() };
        let found = frames.fill(selection, &mut job).in_file(&self.name)?;
        if found {
            job.has_spare_threads = true;
            job.decode(decoder, selection).in_file(&self.name)?;
        }
        *batch = job.batch;
        Ok(found)
    }

    /// Decodes the selected reads in parallel, and hands them to `visit` in order.
    pub fn scan(self, selection: &Selection, mut visit: impl FnMut(&mut Batch) -> Result<()>) -> Result<()> {
        match self.body {
            Body::Reordered(body) => body.scan(&self.name, selection, visit),
            Body::Plain(decoder, mut frames) => pipeline::ordered_within(
                blocks_in_flight(),
                |job: &mut Job| frames.fill(selection, job).in_file(&self.name),
                |job, (): &mut ()| job.decode(&decoder, selection).in_file(&self.name),
                |job| visit(&mut job.batch),
            ),
        }
    }
}

#[derive(Default)]
struct Job {
    payload: Vec<u8>,
    entry: Option<BlockEntry>,
    number: usize,
    has_spare_threads: bool,
    batch: Batch,
}

impl Job {
    fn decode(&mut self, decoder: &BlockDecoder, selection: &Selection) -> Result<()> {
        let Some(entry) = &self.entry else { return Ok(()) };
        let payload = Payload::parse(&self.payload)?;
        let decoded =
            decoder.decode_entry(entry, &payload, selection.columns, self.has_spare_threads, &mut self.batch);
        decoded.at(format_args!("block {}", self.number))?;
        self.batch.keep(&selection.reads);
        Ok(())
    }
}

/// What follows the frames read so far.
enum Next {
    Unread,
    /// The start of a frame, or why there is none. It is read early, to learn which block is the last.
    Start(Result<usize>),
    Nothing,
}

struct Frames<R> {
    input: Tally<R>,
    blocks: Vec<BlockEntry>,
    next: Next,
    group_size: u8,
}

impl<R: Read> Frames<R> {
    /// Reads up to the next block that holds selected reads.
    fn fill(&mut self, selection: &Selection, job: &mut Job) -> Result<bool> {
        loop {
            let (number, first_read) =
                (self.blocks.len(), self.blocks.last().map_or(0, |block| block.reads.end));
            let size = match std::mem::replace(&mut self.next, Next::Unread) {
                _ if first_read >= selection.reads.end => None,
                Next::Unread => Some(self.read_start()),
                Next::Start(size) => Some(size),
                Next::Nothing => None,
            };
            let size = size.transpose().at(format_args!("block {number}"))?;
            let Some(size @ 1..) = size else {
                self.next = Next::Nothing;
                return size.map_or(Ok(()), |_| self.check_end()).map(|()| false);
            };
            let entry =
                self.read_block(size, first_read, &mut job.payload).at(format_args!("block {number}"))?;
            let next_size = self.read_start();
            job.has_spare_threads = matches!(next_size, Ok(0)) && has_spare_threads(number, number + 1);
            self.next = Next::Start(next_size);
            self.blocks.push(entry.clone());
            if selection.overlaps(&entry.reads) {
                (job.entry, job.number) = (Some(entry), number);
                return Ok(true);
            }
        }
    }

    fn read_start(&mut self) -> Result<usize> {
        let mut start = Vec::new();
        if !read_up_to(&mut self.input, BLOCK_START_SIZE, &mut start)? {
            return Err(Error::corrupt("the terminator is missing; the archive is cut short"));
        }
        payload_size(&start)
    }

    fn read_block(&mut self, size: usize, first_read: u64, payload: &mut Vec<u8>) -> Result<BlockEntry> {
        let offset = self.input.position - BLOCK_START_SIZE as u64;
        let crc = u32::from_le_bytes(read_array(&mut self.input)?);
        payload.clear();
        if !read_up_to(&mut self.input, size, payload)? {
            return Err(cut_short());
        }
        check_crc(payload, crc)?;
        let Payload { reads, streams, .. } = Payload::parse(payload)?;
        let entry = BlockEntry::describing(offset, first_read..first_read + u64::from(reads), streams);
        entry.check_spots(self.group_size).map(|()| entry)
    }

    /// The index holds nothing that the blocks do not, so it must be the one that they imply.
    fn check_end(&mut self) -> Result<()> {
        let expected = Index::bytes_for(&self.blocks, self.input.position, self.input.crc);
        let mut found = Vec::new();
        read_up_to(&mut self.input, expected.len() + 1, &mut found)?;
        match found.strip_prefix(&expected[..]) {
            Some([]) => Ok(()),
            Some(_) => Err(Error::corrupt("bytes follow the archive's end; archives cannot be concatenated")),
            None if expected.starts_with(&found) => Err(cut_short().at("index")),
            None => Err(Error::corrupt("the index does not match the blocks")),
        }
    }
}

impl BlockEntry {
    pub(crate) fn check_spots(&self, group_size: u8) -> Result<()> {
        if !(self.reads.end - self.reads.start).is_multiple_of(group_size.into()) {
            return Err(Error::corrupt(format_args!("its reads are not whole spots of {group_size}")));
        }
        Ok(())
    }
}
