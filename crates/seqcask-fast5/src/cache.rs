//! Metadata lies in many small pieces close together, so each thread keeps the last blocks that it read.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use seqcask_io::{Error, Result, Source};

const BLOCKS: usize = 64;

#[derive(Default)]
struct Block {
    /// The number of its file, and its index there.
    key: Option<(u64, u64)>,
    bytes: Vec<u8>,
}

thread_local!(static CACHE: RefCell<Vec<Block>> = RefCell::new((0..BLOCKS).map(|_| Block::default()).collect()));

pub(crate) struct Cached {
    source: Arc<dyn Source>,
    number: u64,
    block_size: u64,
}

impl Cached {
    pub(crate) fn new(source: Arc<dyn Source>) -> Self {
        static FILES: AtomicU64 = AtomicU64::new(0);
        let block_size = (source.request_cost() / 2).next_power_of_two().clamp(1 << 12, 1 << 16);
        Self { source, number: FILES.fetch_add(1, Ordering::Relaxed), block_size }
    }

    pub(crate) fn size(&self) -> u64 {
        self.source.size()
    }

    /// The bytes must lie within the source.
    pub(crate) fn read_at(&self, mut offset: u64, mut bytes: &mut [u8]) -> Result<()> {
        if bytes.len() as u64 > 2 * self.block_size || self.source.as_bytes().is_some() {
            return self.source.read_at(offset, bytes);
        }
        while !bytes.is_empty() {
            let (index, within) =
                (offset >> self.block_size.trailing_zeros(), (offset & (self.block_size - 1)) as usize);
            let (start, key) = (offset - within as u64, Some((self.number, index)));
            let piece =
                bytes.split_off_mut(..bytes.len().min(self.block_size as usize - within)).unwrap_or_default();
            offset += piece.len() as u64;
            CACHE.with_borrow_mut(|cache| {
                let block = &mut cache[index as usize % BLOCKS];
                if block.key != key {
                    block.key = None;
                    block.bytes.resize(self.block_size.min(self.source.size() - start) as usize, 0);
                    self.source.read_at(start, &mut block.bytes)?;
                    block.key = key;
                }
                piece.copy_from_slice(&block.bytes[within..][..piece.len()]);
                Ok::<_, Error>(())
            })?;
        }
        Ok(())
    }
}
