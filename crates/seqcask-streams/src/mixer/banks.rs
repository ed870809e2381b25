//! The three banks of adaptive bits. Few of their 1.4 million rows are ever reached, so each is made on first use.

use seqcask_cpu::{prefer_huge_pages, prefetch};

const KEYS: usize = 1 << 22;

/// Where the lists of the directory start. The third bank has two: its rows by hash, which keys may share, and
/// the same rows by key, where those that differ only in the last quality lie together and can be fetched ahead.
const BANK_0: usize = 0;
const BANK_1: usize = BANK_0 + (1 << 16);
const BANK_2_BY_HASH: usize = BANK_1 + (1 << 18);
const BANK_2_BY_KEY: usize = BANK_2_BY_HASH + (1 << 20);
const ENTRIES: usize = BANK_2_BY_KEY + KEYS;

const CELLS_PER_LINE: usize = 32;

/// The three rows of a context, each as the place of its first cell.
pub(super) type Rows = [u32; 3];

pub(super) struct Banks<const CELLS: usize> {
    /// 0 stands for no row yet.
    directory: Box<[u32; ENTRIES]>,
    cells: Vec<i16>,
    capacity: usize,
}

fn directory() -> Box<[u32; ENTRIES]> {
    let directory = vec![0; ENTRIES];
    prefer_huge_pages(&directory);
    directory.try_into().expect("it has this length")
}

#[inline(always)]
fn entries(key: u32) -> [usize; 3] {
    let key = key as usize;
    [BANK_0 + key % (1 << 16), BANK_1 + key % (1 << 18), BANK_2_BY_KEY + key % KEYS]
}

impl<const CELLS: usize> Banks<CELLS> {
    /// Banks for at most `symbols` symbols.
    pub(super) fn new(symbols: usize) -> Self {
        // Address space for all that could be needed, so that rows never move off the cache lines they start on.
        let capacity = symbols.saturating_mul(3).min(BANK_2_BY_KEY) * CELLS + 4 * CELLS_PER_LINE;
        let mut cells = Vec::<i16>::with_capacity(capacity);
        prefer_huge_pages(&cells);
        cells.resize(2 * CELLS_PER_LINE + cells.as_ptr().align_offset(128) % (2 * CELLS_PER_LINE), 0);
        Self { directory: directory(), cells, capacity }
    }

    #[inline(always)]
    pub(super) fn cells(&self, row: u32) -> &[i16; CELLS] {
        self.cells[row as usize..].first_chunk().expect("rows come from the directory")
    }

    #[inline(always)]
    pub(super) fn cells_mut(&mut self, row: u32) -> &mut [i16; CELLS] {
        self.cells[row as usize..].first_chunk_mut().expect("rows come from the directory")
    }

    #[inline(always)]
    pub(super) fn find(&mut self, key: u32) -> Rows {
        let [a, b, c] = entries(key);
        if self.directory[c] == 0 {
            self.add(key);
        }
        [self.directory[a], self.directory[b], self.directory[c]]
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, key: u32) {
        let [a, b, c] = entries(key);
        let hashed = BANK_2_BY_HASH + (key.wrapping_mul(2_654_435_761) >> 12) as usize;
        for entry in [a, b, hashed] {
            if self.directory[entry] == 0 {
                self.directory[entry] = self.cells.len() as u32;
                self.cells.extend([2048; CELLS]);
            }
        }
        self.directory[c] = self.directory[hashed];
    }

    /// Fetches what [`Self::find`] will read.
    #[inline(always)]
    pub(super) fn prefetch_key(&self, key: u32) {
        entries(key).into_iter().for_each(|entry| prefetch(&self.directory[..], entry));
    }

    /// Fetches the entries of the largest bank for all keys that differ from `key` in the last quality alone.
    #[inline(always)]
    pub(super) fn prefetch_key_group(&self, key: u32) {
        (0..CELLS / 2).step_by(16).for_each(|last| prefetch(&self.directory[..], entries(key)[2] + last));
    }

    /// Fetches the largest bank's row for `key`, up to the sixth level.
    #[inline(always)]
    pub(super) fn prefetch_likely_row(&self, key: u32) {
        let row = self.directory[entries(key)[2]];
        (0..CELLS.min(64)).step_by(CELLS_PER_LINE).for_each(|cell| self.prefetch_cell(row, cell));
    }

    #[inline(always)]
    pub(super) fn prefetch_cell(&self, row: u32, cell: usize) {
        prefetch(&self.cells, row as usize + cell);
    }
}

impl<const CELLS: usize> Clone for Banks<CELLS> {
    fn clone(&self) -> Self {
        let (mut directory, mut cells) = (directory(), Vec::with_capacity(self.capacity));
        directory.copy_from_slice(&self.directory[..]);
        prefer_huge_pages(&cells);
        cells.extend(&self.cells);
        Self { directory, cells, capacity: self.capacity }
    }
}
