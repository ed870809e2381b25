//! BGZF: gzip in members of up to 64 KiB that give their own size, and so inflate and deflate in parallel.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::{GzDecoder, MultiGzDecoder};
use flate2::{Compress, Compression, Crc, FlushCompress};
use rayon::iter::{IntoParallelRefMutIterator, ParallelIterator};
use rayon::slice::ParallelSlice;

pub(crate) const HEADER_SIZE: usize = 18;
const HEADER_START: [u8; 16] = [0x1F, 0x8B, 8, 4, 0, 0, 0, 0, 0, 0xFF, 6, 0, b'B', b'C', 2, 0];
/// What follows the header's start in the empty block that ends a file.
const END_MARK: [u8; 12] = [0x1B, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0];
const MAX_BLOCK_SIZE: usize = 1 << 16;
/// Little enough to fit a block even if it does not shrink.
const TEXT_PER_BLOCK: usize = 0xFF00;
const BLOCKS_AT_ONCE: usize = 64;
const DEFLATE_LEVEL: u32 = 2;

/// The size of the block that starts with `header`, if it is one.
pub(crate) fn block_size(header: &[u8]) -> Option<usize> {
    let header: &[u8; HEADER_SIZE] = header.first_chunk()?;
    let size = usize::from(u16::from_le_bytes([header[16], header[17]])) + 1;
    (header[..4] == HEADER_START[..4] && header[10..16] == HEADER_START[10..] && size > HEADER_SIZE)
        .then_some(size)
}

#[derive(Default)]
struct Block {
    coded: Vec<u8>,
    text: io::Cursor<Vec<u8>>,
}

type Rest<R> = io::Chain<io::Cursor<Vec<u8>>, BufReader<R>>;

pub(crate) struct BgzfReader<R> {
    input: Option<BufReader<R>>,
    /// Takes over at a member that is ordinary gzip, as when files of both kinds were joined.
    serial: Option<MultiGzDecoder<Rest<R>>>,
    blocks: Vec<Block>,
    current: usize,
    consumed: Arc<AtomicU64>,
    ends_in_mark: bool,
}

impl<R: Read> BgzfReader<R> {
    pub(crate) fn new(input: R, consumed: Arc<AtomicU64>) -> Self {
        let input = Some(BufReader::with_capacity(MAX_BLOCK_SIZE, input));
        Self { input, serial: None, blocks: Vec::new(), current: 0, consumed, ends_in_mark: false }
    }

    fn inflate_more(&mut self, mut input: BufReader<R>) -> io::Result<()> {
        self.blocks.resize_with(BLOCKS_AT_ONCE, Block::default);
        self.current = 0;
        let mut filled = 0;
        let other_member = loop {
            let Some(Block { coded, .. }) = self.blocks.get_mut(filled) else { break None };
            coded.clear();
            input.by_ref().take(HEADER_SIZE as u64).read_to_end(coded)?;
            let Some(size) = block_size(coded) else { break Some(std::mem::take(coded)) };
            coded.resize(size, 0);
            input.read_exact(&mut coded[HEADER_SIZE..])?;
            (filled, self.ends_in_mark) = (filled + 1, coded.ends_with(&[0; 4]));
        };
        match other_member {
            None => self.input = Some(input),
            // A file cut between blocks is valid gzip. Only the missing mark gives it away.
            Some(start) if start.is_empty() && !self.ends_in_mark => {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            Some(start) if start.is_empty() => {}
            Some(start) => self.serial = Some(MultiGzDecoder::new(io::Cursor::new(start).chain(input))),
        }
        self.blocks.truncate(filled);
        self.blocks.par_iter_mut().try_for_each(|Block { coded, text }| {
            text.set_position(0);
            text.get_mut().clear();
            let mut decoder = GzDecoder::new(&coded[..]).take(MAX_BLOCK_SIZE as u64 + 1);
            let size = decoder.read_to_end(text.get_mut())?;
            let fits = size <= MAX_BLOCK_SIZE && decoder.get_ref().get_ref().is_empty();
            fits.then_some(()).ok_or_else(|| io::Error::other("a block is not the size that it claims"))
        })
    }
}

impl<R: Read> Read for BgzfReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(block) = self.blocks.get_mut(self.current) {
                if !block.text.fill_buf()?.is_empty() {
                    return block.text.read(buffer);
                }
                self.consumed.fetch_add(block.coded.len() as u64, Ordering::Relaxed);
                self.current += 1;
            } else if let Some(input) = self.input.take() {
                self.inflate_more(input)?;
            } else {
                return self.serial.as_mut().map_or(Ok(0), |serial| serial.read(buffer));
            }
        }
    }
}

/// Writes BGZF, deflating on the current rayon pool. The file is whole only after [`BgzfWriter::finish`].
#[derive(Debug)]
pub struct BgzfWriter<W> {
    output: W,
    text: Vec<u8>,
}

impl<W: Write> BgzfWriter<W> {
    /// A writer that has written nothing yet.
    pub fn new(output: W) -> Self {
        Self { output, text: Vec::new() }
    }

    /// Writes the last blocks and the end mark, and returns the output.
    pub fn finish(mut self) -> io::Result<W> {
        self.deflate()?;
        self.output.write_all(&[&HEADER_START[..], &END_MARK].concat())?;
        Ok(self.output)
    }

    fn deflate(&mut self) -> io::Result<()> {
        let new_deflater = || Compress::new(Compression::new(DEFLATE_LEVEL), false);
        let blocks = self.text.par_chunks(TEXT_PER_BLOCK).map_init(new_deflater, deflate_block);
        for block in blocks.collect::<io::Result<Vec<_>>>()? {
            self.output.write_all(&block)?;
        }
        self.text.clear();
        Ok(())
    }
}

fn deflate_block(deflater: &mut Compress, text: &[u8]) -> io::Result<Vec<u8>> {
    let mut block = Vec::with_capacity(2 * MAX_BLOCK_SIZE);
    block.extend(HEADER_START.iter().chain(&[0; 2]));
    deflater.reset();
    deflater.compress_vec(text, &mut block, FlushCompress::Finish)?;
    let mut crc = Crc::new();
    crc.update(text);
    block.extend([crc.sum(), crc.amount()].map(u32::to_le_bytes).as_flattened());
    let size = u16::try_from(block.len() - 1).map_err(io::Error::other)?;
    block[HEADER_START.len()..HEADER_SIZE].copy_from_slice(&size.to_le_bytes());
    Ok(block)
}

impl<W: Write> Write for BgzfWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const CAPACITY: usize = BLOCKS_AT_ONCE * TEXT_PER_BLOCK;
        if self.text.len() == CAPACITY {
            self.deflate()?;
        }
        let taken = bytes.len().min(CAPACITY - self.text.len());
        self.text.extend(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.deflate()?;
        self.output.flush()
    }
}
