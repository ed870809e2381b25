use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use seqcask_fastq::Batch;
use seqcask_io::{Context, Error, FileSource, Result, Source, pipeline};

use crate::block::{Payload, has_spare_threads};
use crate::frame::{BLOCK_START_SIZE, Tally, checked_payload};
use crate::{
    BlockDecoder, BlockEntry, Columns, Header, Index, Layout, Reader, Selection, Streams, Suffix,
    blocks_in_flight,
};

/// The first guess at the size of a header or an index.
const END_SIZE: usize = 4096;
const SEQUENTIAL_BUFFER_SIZE: usize = 1 << 20;

/// An archive that can be read at any offset. Opening it reads only its header and index.
pub struct Archive {
    pub(crate) source: Arc<dyn Source>,
    header: Header,
    pub(crate) header_size: u64,
    index: Result<Index>,
    decoder: OnceLock<Result<BlockDecoder>>,
}

impl Archive {
    /// Opens the archive in a file.
    pub fn open_path(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(FileSource::open(path)?)
    }

    /// Opens the archive in `source`. A damaged index is no error yet, so that [`Archive::recover`] can be used.
    pub fn open(source: impl Source + 'static) -> Result<Self> {
        Self::open_shared(Arc::new(source))
    }

    /// As [`Archive::open`], for a source that is shared or whose type is not known.
    pub fn open_shared(source: Arc<dyn Source>) -> Result<Self> {
        let mut start = Tally::new(sequential(&source, 0, END_SIZE));
        let header = Header::read(&mut start).in_file(source.name())?;
        let index = match header.layout {
            Layout::Plain => read_index(&*source, &header, start.position),
            Layout::Reordered { .. } => Err(Error::unsupported("the reordered layout has no index")),
        };
        let index = index.in_file(source.name());
        Ok(Self { source, header, header_size: start.position, index, decoder: OnceLock::new() })
    }

    /// What messages call this archive.
    pub fn name(&self) -> &str {
        self.source.name()
    }

    /// The size of the file.
    pub fn size(&self) -> u64 {
        self.source.size()
    }

    /// The archive's header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The list of blocks. It is an error if that is damaged, or the layout has none.
    pub fn index(&self) -> Result<&Index> {
        self.index.as_ref().map_err(Clone::clone)
    }

    /// The number of reads, with mates counted separately.
    pub fn reads(&self) -> Result<u64> {
        self.summarise().map(|(reads, _)| reads)
    }

    /// The coded size of the names, the sequences and the qualities.
    pub fn stream_sizes(&self) -> Result<Streams<u64>> {
        self.summarise().map(|(_, sizes)| sizes)
    }

    /// A reader from the first read on, which works for either layout.
    pub fn reader(&self) -> Result<Reader<impl Read + Send + Sync + use<>>> {
        Reader::new(self.name(), sequential(&self.source, 0, SEQUENTIAL_BUFFER_SIZE))
    }

    /// Replaces `batch` by one block of the [`Archive::index`], fetching only the streams that `columns` need.
    pub fn read_block(&self, number: usize, columns: Columns, batch: &mut Batch) -> Result<()> {
        self.decode_block(number, columns, true, batch)
    }

    /// Decodes the selected reads in parallel, and hands them to `visit` in order.
    ///
    /// Only their blocks are fetched, except in the reordered layout, which is read from its start.
    pub fn scan(&self, selection: &Selection, mut visit: impl FnMut(&mut Batch) -> Result<()>) -> Result<()> {
        if self.header.layout != Layout::Plain {
            return self.reader()?.scan(selection, visit);
        }
        let blocks = self.index()?.select(selection);
        let mut numbers = blocks.clone();
        pipeline::ordered_within(
            // One more, or a thread finds nothing queued while the caller is busy with a block of its own.
            blocks_in_flight() + 1,
            |(number, _): &mut (usize, Batch)| Ok(numbers.next().map(|next| *number = next).is_some()),
            |(number, batch), (): &mut ()| {
                let has_spare_threads = has_spare_threads(*number - blocks.start, blocks.len());
                self.decode_block(*number, selection.columns, has_spare_threads, batch)?;
                batch.keep(&selection.reads);
                Ok(())
            },
            |(_, batch)| visit(batch),
        )
    }

    fn summarise(&self) -> Result<(u64, Streams<u64>)> {
        match self.header.layout {
            Layout::Plain => self.index().map(|index| (index.reads(), index.stream_sizes())),
            _ => crate::reordered::summarise(&*self.source, &self.header, self.header_size)
                .in_file(self.name()),
        }
    }

    pub(crate) fn decoder(&self) -> Result<&BlockDecoder> {
        let after_header = || sequential(&self.source, self.header_size, END_SIZE);
        if self.decoder.get().is_none() {
            // Not `get_or_init`: decoding may run other jobs on this thread, which would then wait for it.
            let _ = self.decoder.set(BlockDecoder::new(&self.header, after_header()).in_file(self.name()));
        }
        self.decoder.wait().as_ref().map_err(Clone::clone)
    }

    pub(crate) fn decode_block(
        &self,
        number: usize,
        columns: Columns,
        has_spare_threads: bool,
        batch: &mut Batch,
    ) -> Result<()> {
        // Names need no reference, which may be most of the file.
        let for_names = BlockDecoder::default();
        let decoder = if columns == Columns::NAMES { &for_names } else { self.decoder()? };
        let blocks = self.index()?.blocks();
        let decoded = match blocks.get(number) {
            None => Err(Error::invalid(format_args!("there are only {} blocks", blocks.len()))),
            Some(entry) if columns == Columns::ALL => self.read_vec(entry.frame()).and_then(|frame| {
                let payload = Payload::parse(checked_payload(&frame)?)?;
                decoder.decode_entry(entry, &payload, columns, has_spare_threads, batch)
            }),
            Some(entry) => self.decode_columns(decoder, entry, columns, batch),
        };
        decoded.at(format_args!("block {number}")).in_file(self.name())
    }

    fn decode_columns(
        &self,
        decoder: &BlockDecoder,
        entry: &BlockEntry,
        columns: Columns,
        batch: &mut Batch,
    ) -> Result<()> {
        let fetch = |range: Option<Range<u64>>| range.map_or(Ok(Vec::new()), |range| self.read_vec(range));
        let quality = fetch(entry.ranges(columns).quality)?;
        let needs_sequence = columns.qualities && BlockDecoder::quality_needs_sequence(&quality);
        let ranges = entry.ranges(if needs_sequence { columns | Columns::BASES } else { columns });
        // The names follow the head, so one request gets both.
        let front = self.read_vec(entry.head().start..ranges.names.clone().unwrap_or(entry.head()).end)?;
        let names =
            ranges.names.map_or(&[][..], |names| &front[(names.start - entry.head().start) as usize..]);
        let streams = Streams { names, sequence: &fetch(ranges.sequence)?[..], quality: &quality[..] };
        decoder.decode_streams(entry, &front, streams, columns, batch)
    }

    pub(crate) fn read_vec(&self, range: Range<u64>) -> Result<Vec<u8>> {
        self.source.read_vec(range)
    }
}

fn read_index(source: &dyn Source, header: &Header, header_size: u64) -> Result<Index> {
    let (size, mut wanted) = (source.size(), END_SIZE as u64);
    let index = loop {
        match Index::parse(&source.read_vec(size.saturating_sub(wanted)..size)?, size)? {
            Suffix::Index(index) => break index,
            Suffix::Needs(more) => wanted = more,
        }
    };
    // Blocks that the index skipped would be lost without a word.
    let mut end = if header.has_reference { None } else { Some(header_size) };
    let starts = index.blocks().iter().map(|block| (block.offset, block.frame().end));
    for (start, next_end) in starts.chain([(index.offset - BLOCK_START_SIZE as u64, 0)]) {
        if end.replace(next_end).is_some_and(|end| end != start) {
            return Err(Error::corrupt(
                "the index does not cover the file, as when archives are concatenated",
            ));
        }
    }
    for (number, block) in index.blocks().iter().enumerate() {
        block.check_spots(header.group_size).at(format_args!("block {number}"))?;
    }
    Ok(index)
}

/// The bytes of `source` from `position` on.
pub(crate) fn sequential(
    source: &Arc<dyn Source>,
    position: u64,
    buffer_size: usize,
) -> impl Read + Send + Sync + use<> {
    struct Sequential(Arc<dyn Source>, u64);

    impl Read for Sequential {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let Self(source, position) = self;
            let count = source.size().saturating_sub(*position).min(buffer.len() as u64);
            if count > 0 {
                source.read_at(*position, &mut buffer[..count as usize])?;
            }
            *position += count;
            Ok(count as usize)
        }
    }
    BufReader::with_capacity(buffer_size, Sequential(source.clone(), position))
}
