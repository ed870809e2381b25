//! The three banks of adaptive bits. Few of their 1.4 million rows are ever reached, so each is made on first use.

use seqcask_cpu::{prefer_huge_pages, prefetch};

use super::context::Quantiser;

/// Where each bank's rows are listed by their number in the format, and where the last list ends.
const BANK_STARTS: [usize; 4] = [0, 1 << 16, (1 << 16) + (1 << 18), (1 << 16) + (1 << 18) + (1 << 20)];

pub(super) const CELLS_PER_LINE: usize = 32;

/// The three rows of a context, each as the place of its first cell; 0 for none yet.
pub(super) type Rows = [u32; 3];

pub(super) struct Banks<const CELLS: usize> {
    by_context: Vec<Rows>,
    /// Read only when a context is first met, to find the rows that it shares with others.
    by_number: Vec<u32>,
    cells: Vec<i16>,
    quantiser: Quantiser,
}

fn with_huge_pages<T>(items: Vec<T>) -> Vec<T> {
    prefer_huge_pages(&items);
    items
}

impl<const CELLS: usize> Banks<CELLS> {
    /// Banks for about `symbols` symbols.
    pub(super) fn new(quantiser: &Quantiser, symbols: usize) -> Self {
        // Address space for all that could be needed, so that rows never move off the cache lines they start on.
        let rows = (3 * symbols.min(quantiser.contexts())).min(BANK_STARTS[3]);
        let mut cells = with_huge_pages(Vec::<i16>::with_capacity(rows * CELLS + 4 * CELLS_PER_LINE));
        cells.resize(2 * CELLS_PER_LINE + cells.as_ptr().align_offset(128) % (2 * CELLS_PER_LINE), 0);
        Self {
            by_context: with_huge_pages(vec![[0; 3]; quantiser.contexts()]),
            by_number: with_huge_pages(vec![0; BANK_STARTS[3]]),
            cells,
            quantiser: quantiser.clone(),
        }
    }

    #[inline(always)]
    pub(super) fn cells(&self, row: u32) -> &[i16; CELLS] {
        self.cells[row as usize..].first_chunk().expect("rows come from `find`")
    }

    #[inline(always)]
    pub(super) fn cells_mut(&mut self, row: u32) -> &mut [i16; CELLS] {
        self.cells[row as usize..].first_chunk_mut().expect("rows come from `find`")
    }

    #[inline(always)]
    pub(super) fn find(&mut self, context: u32) -> Rows {
        if self.by_context[context as usize][2] == 0 {
            self.add(context);
        }
        self.by_context[context as usize]
    }

    #[cold]
    #[inline(never)]
    fn add(&mut self, context: u32) {
        let key = self.quantiser.key(context);
        let numbers = [key % (1 << 16), key % (1 << 18), key.wrapping_mul(2_654_435_761) >> 12];
        for (bank, number) in numbers.into_iter().enumerate() {
            let row = &mut self.by_number[BANK_STARTS[bank] + number as usize];
            if *row == 0 {
                *row = self.cells.len() as u32;
                self.cells.extend([2048; CELLS]);
            }
            self.by_context[context as usize][bank] = *row;
        }
    }

    /// Fetches what [`Self::find`] will read for `count` contexts from `first` on.
    #[inline(always)]
    pub(super) fn prefetch_contexts(&self, first: u32, count: usize) {
        for word in (0..3 * count).step_by(16) {
            prefetch(self.by_context.as_flattened(), 3 * first as usize + word);
        }
    }

    /// Fetches the rows of a context that may come next, in the two larger banks.
    #[inline(always)]
    pub(super) fn prefetch_candidate(&self, context: u32) {
        self.by_context[context as usize][1..].iter().for_each(|&row| self.prefetch_row(row));
    }

    /// Fetches a row up to its sixth level.
    #[inline(always)]
    pub(super) fn prefetch_row(&self, row: u32) {
        (0..CELLS.min(64)).step_by(CELLS_PER_LINE).for_each(|cell| self.prefetch_cell(row, cell));
    }

    #[inline(always)]
    pub(super) fn prefetch_cell(&self, row: u32, cell: usize) {
        prefetch(&self.cells, row as usize + cell);
    }
}

impl<const CELLS: usize> Clone for Banks<CELLS> {
    fn clone(&self) -> Self {
        let mut copy = Self::new(&self.quantiser, usize::MAX);
        copy.by_context.copy_from_slice(&self.by_context);
        copy.by_number.copy_from_slice(&self.by_number);
        copy.cells.clone_from(&self.cells);
        copy
    }
}
