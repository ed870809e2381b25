//! Reading the body: all sequences beside the first block, and names and qualities block by block.

use std::io::Read;
use std::sync::OnceLock;

use seqcask_fastq::Batch;
use seqcask_io::{Context, Cursor, Error, Result, Source, pipeline};
use seqcask_streams::{names, quality};

use super::placed::{CodedSequences, Placed};
use super::template::Template;
use super::{add_to_digest, finish_digest};
use crate::block::Digest;
use crate::frame::{cut_short, read_array, read_frame};
use crate::{Columns, Header, Layout, Selection, Streams, blocks_in_flight};

/// The most reads in an archive of this layout, whose sequences are all held in memory.
const MAX_READS: u64 = 1 << 30;

/// What decoding any block needs.
struct Shared {
    placed: OnceLock<Placed>,
    template: Option<Template>,
    keeps_order: bool,
}

#[derive(Default)]
struct Job {
    /// Only the first job has them.
    sequences: Option<CodedSequences>,
    /// Whether the batch still lacks what needs the sequences.
    awaits_sequences: bool,
    names: Vec<u8>,
    quality: Vec<u8>,
    number: u32,
    name_count: usize,
    /// The reads whose qualities the job holds. Its names may be those of others.
    reads: std::ops::Range<usize>,
    batch: Batch,
}

struct Frames<R> {
    input: R,
    sequences: Option<CodedSequences>,
    reads: usize,
    blocks: u32,
    next_block: u32,
    names_read: usize,
    qualities_read: usize,
    has_names: bool,
}

/// Joins names and qualities, whose blocks may be cut at different reads.
#[derive(Default)]
struct Joiner {
    waiting: Batch,
    digest: Digest,
}

pub(crate) struct Body<R> {
    shared: Shared,
    frames: Frames<R>,
    joiner: Joiner,
    is_finished: bool,
}

impl<R: Read> Body<R> {
    /// Reads everything before the first names.
    pub(crate) fn open(mut input: R, header: &Header) -> Result<Self> {
        let reads = u64::from_le_bytes(read_array(&mut input)?);
        let frame = |input: &mut R, what: &str| {
            let mut content = Vec::new();
            read_frame(input, &mut content).at(what).map(|()| content)
        };
        let (flips, permutation) = (frame(&mut input, "flips")?, frame(&mut input, "permutation")?);
        let template = frame(&mut input, "name template")?;
        let reference = header.has_reference.then(|| frame(&mut input, "reference")).transpose()?;
        let blocks = u32::from_le_bytes(read_array(&mut input)?);
        let frames = (0..blocks).map(|number| frame(&mut input, &format!("sequence block {number}")));
        let frames = frames.collect::<Result<Vec<_>>>()?;
        let keeps_order = matches!(header.layout, Layout::Reordered { keeps_order: true, .. });
        if reads > MAX_READS {
            return Err(Error::over_limit(format_args!("{reads} reordered reads; the limit is {MAX_READS}")));
        }
        let are_spots =
            header.group_size == 1 || keeps_order && reads.is_multiple_of(header.group_size.into());
        if !are_spots || keeps_order && !template.is_empty() {
            return Err(Error::corrupt("the header's flags and group size do not suit the body"));
        }
        let template =
            (!template.is_empty()).then(|| Template::parse(&template)).transpose().at("name template")?;
        let (reads, has_names, permutation) =
            (reads as usize, template.is_none(), keeps_order.then_some(permutation));
        let sequences = Some(CodedSequences::new(reads, reference, frames, flips, permutation)?);
        let frames = Frames {
            input,
            sequences,
            reads,
            blocks,
            next_block: 0,
            names_read: 0,
            qualities_read: 0,
            has_names,
        };
        Ok(Self {
            shared: Shared { placed: OnceLock::new(), template, keeps_order },
            frames,
            joiner: Joiner::default(),
            is_finished: false,
        })
    }

    pub(crate) fn read_batch(&mut self, selection: &Selection, batch: &mut Batch) -> Result<bool> {
        let mut job = Job::default();
        while self.frames.fill(selection, &mut job)? {
            self.shared.decode(&mut job, selection)?;
            if self.joiner.join(&mut job.batch, selection) {
                *batch = job.batch;
                return Ok(true);
            }
        }
        self.finish(selection).map(|()| false)
    }

    pub(crate) fn scan(
        mut self,
        name: &str,
        selection: &Selection,
        mut visit: impl FnMut(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        pipeline::ordered_within(
            blocks_in_flight() + 1,
            |job: &mut Job| self.frames.fill(selection, job).in_file(name),
            |job, (): &mut ()| self.shared.decode(job, selection).in_file(name),
            |job| {
                self.shared.add_sequences(job, selection).in_file(name)?;
                if self.joiner.join(&mut job.batch, selection) { visit(&mut job.batch) } else { Ok(()) }
            },
        )?;
        self.finish(selection).in_file(name)
    }

    /// Checks the counts and, if all was decoded, the digest. Later calls do nothing.
    fn finish(&mut self, selection: &Selection) -> Result<()> {
        let Frames { input, reads, blocks, next_block, names_read, qualities_read, .. } = &mut self.frames;
        if next_block != blocks || std::mem::replace(&mut self.is_finished, true) {
            return Ok(());
        }
        if (*names_read, *qualities_read) != (*reads, *reads) {
            return Err(Error::corrupt("names or qualities are missing"));
        }
        let mut stored = Vec::new();
        read_frame(&mut *input, &mut stored).at("digest")?;
        if selection.columns == Columns::ALL
            && stored != finish_digest(&mut self.joiner.digest, *reads as u64)
        {
            return Err(Error::corrupt("the digest of the reads is wrong"));
        }
        if read_array(input).is_ok_and(|start: [u8; 4]| Header::recognises(&start)) {
            return Err(Error::corrupt("another archive follows; archives cannot be concatenated"));
        }
        Ok(())
    }
}

impl<R: Read> Frames<R> {
    fn fill(&mut self, selection: &Selection, job: &mut Job) -> Result<bool> {
        let delivered = self.names_read.min(self.qualities_read);
        if self.next_block >= self.blocks
            || (delivered < self.reads && delivered as u64 >= selection.reads.end)
        {
            return Ok(false);
        }
        (job.number, job.sequences) = (self.next_block, self.sequences.take());
        self.next_block += 1;
        self.read_pair(job).at(format_args!("block {}", self.next_block - 1)).map(|()| true)
    }

    fn read_pair(&mut self, job: &mut Job) -> Result<()> {
        read_frame(&mut self.input, &mut job.names).at("names")?;
        read_frame(&mut self.input, &mut job.quality).at("quality")?;
        let count = quality::Stream::parse(&job.quality).at("quality")?.lengths.len();
        job.reads = self.qualities_read..self.qualities_read + count;
        job.name_count = match self.has_names {
            true => Cursor::new(job.names.get(1..).unwrap_or_default()).varint()?.min(MAX_READS + 1) as usize,
            false => count,
        };
        (self.names_read, self.qualities_read) = (self.names_read + job.name_count, job.reads.end);
        if self.names_read.max(self.qualities_read) > self.reads {
            return Err(Error::corrupt("there are more names or qualities than reads"));
        }
        Ok(())
    }
}

impl Shared {
    fn decode(&self, job: &mut Job, selection: &Selection) -> Result<()> {
        job.awaits_sequences = selection.columns != Columns::NAMES;
        let sequences = job.sequences.take().filter(|_| job.awaits_sequences);
        let (placed, decoded) = rayon::join(
            || sequences.map(CodedSequences::decode).transpose(),
            || self.decode_pair(job, selection.columns).at(format_args!("block {}", job.number)),
        );
        if let Some(placed) = placed? {
            self.placed.get_or_init(|| placed);
        }
        decoded.and_then(|()| self.add_sequences(job, selection))
    }

    fn decode_pair(&self, job: &mut Job, columns: Columns) -> Result<()> {
        let Job { names, quality, name_count, reads, batch, .. } = job;
        let mut qualities = std::mem::take(&mut batch.qualities);
        batch.clear();
        qualities.clear();
        let stream = quality::Stream::parse(quality)?;
        let (of_qualities, of_names) = rayon::join(
            || if columns.qualities { stream.decode(None, &mut qualities).at("quality") } else { Ok(()) },
            || match &self.template {
                _ if !columns.names => Ok(()),
                Some(template) => template.write(reads.clone(), batch),
                None => {
                    names::decode(names, *name_count, &mut batch.names, &mut batch.name_lengths).at("names")
                }
            },
        );
        batch.qualities = qualities;
        if columns != Columns::NAMES {
            batch.lengths = stream.lengths;
        }
        of_qualities.and(of_names)
    }

    /// Completes a job, unless it is complete or the first job is still busy with the sequences.
    fn add_sequences(&self, job: &mut Job, selection: &Selection) -> Result<()> {
        let Some(placed) = self.placed.get().filter(|_| job.awaits_sequences) else { return Ok(()) };
        let Job { awaits_sequences, number, reads, batch, .. } = job;
        *awaits_sequences = false;
        if !placed.fits(reads.clone(), batch) {
            let error = Error::corrupt("sequences and qualities differ in length");
            return Err(error.at(format_args!("block {number}")));
        }
        if selection.columns.qualities && !self.keeps_order {
            placed.turn_qualities(reads.clone(), &mut batch.qualities);
        }
        if selection.columns.bases { placed.write(reads.clone(), &mut batch.bases) } else { Ok(()) }
    }
}

impl Joiner {
    /// Leaves in `batch` the selected reads that are whole by now, and returns whether there are any.
    fn join(&mut self, batch: &mut Batch, selection: &Selection) -> bool {
        let waiting = &mut self.waiting;
        let has_both = selection.columns.names && selection.columns != Columns::NAMES;
        batch.first_read = waiting.first_read;
        if has_both && (!waiting.is_empty() || batch.name_lengths.len() != batch.lengths.len()) {
            waiting.names.append(&mut batch.names);
            waiting.name_lengths.append(&mut batch.name_lengths);
            waiting.bases.append(&mut batch.bases);
            waiting.qualities.append(&mut batch.qualities);
            waiting.lengths.append(&mut batch.lengths);
            let whole = waiting.name_lengths.len().min(waiting.lengths.len());
            batch.extend(waiting.iter().take(whole));
            if !selection.columns.bases {
                batch.lengths = waiting.lengths[..whole].to_vec();
            }
            waiting.keep(&(waiting.first_read + whole as u64..u64::MAX));
        }
        waiting.first_read = batch.first_read + batch.len() as u64;
        if selection.columns == Columns::ALL {
            add_to_digest(&mut self.digest, batch);
        }
        batch.keep(&selection.reads);
        !batch.is_empty()
    }
}

/// The number of reads, and the sizes of the frames that serve each column, found by hopping over them.
pub(crate) fn summarise(
    source: &dyn Source,
    header: &Header,
    mut position: u64,
) -> Result<(u64, Streams<u64>)> {
    let take = |position: &mut u64, size: u64| {
        let start = std::mem::replace(position, *position + size);
        let mut bytes = [0; 8];
        if *position > source.size() {
            return Err(cut_short());
        }
        source.read_at(start, &mut bytes[..size as usize]).map(|()| u64::from_le_bytes(bytes))
    };
    let skip_frame = |position: &mut u64| take(position, 4).inspect(|size| *position += 4 + size);
    let reads = take(&mut position, 8)?;
    let mut sizes =
        Streams { sequence: skip_frame(&mut position)? + skip_frame(&mut position)?, names: 0, quality: 0 };
    sizes.names += skip_frame(&mut position)?;
    sizes.sequence += if header.has_reference { skip_frame(&mut position)? } else { 0 };
    let blocks = take(&mut position, 4)?;
    for _ in 0..blocks {
        sizes.sequence += skip_frame(&mut position)?;
    }
    for _ in 0..blocks {
        sizes.names += skip_frame(&mut position)?;
        sizes.quality += skip_frame(&mut position)?;
    }
    // The digest's frame is two fields of eight bytes.
    take(&mut position, 8).and_then(|_| take(&mut position, 8)).map(|_| (reads, sizes))
}
