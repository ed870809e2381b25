//! The encoder's way through a large table: region by region, instead of base by base.
//!
//! Reading tens of megabytes at random costs a walk of the page tables for each base, which no prefetch hides. An
//! encoder knows all contexts in advance, so it sorts a chunk of them by region and replays each region in the cache.

use seqcask_cpu::{prefer_huge_pages, prefetch};

use super::encode::symbol_of;
use super::model::{Odds, after};
use super::tier::{CELLS_PER_LINE, Spill, Tier};

/// A region of 2^16 cells fits the second-level cache.
const REGION_BITS: u32 = 16;
const MAX_REGIONS: usize = 256;
/// Enough bases to use each cache line of the largest table a few times.
const CHUNK: usize = 1 << 22;

pub(super) struct Sorted<'a> {
    cells: &'a mut [u32],
    spill: &'a mut Spill,
    /// By region and then in order: first each base's place and symbol, then the cell that it found there.
    visits: Vec<u32>,
    /// The next visit of each region.
    next: [u32; MAX_REGIONS],
}

impl<'a> Sorted<'a> {
    pub(super) fn new((cells, spill): (&'a mut [u32], &'a mut Spill)) -> Self {
        assert!(cells.len() <= MAX_REGIONS << REGION_BITS);
        let visits = vec![0; CHUNK];
        prefer_huge_pages(&visits);
        Self { cells, spill, visits, next: [0; MAX_REGIONS] }
    }

    #[inline(always)]
    fn for_each_visit(&self, bases: &[u8], mut history: u64, mut visit: impl FnMut(usize, u32)) {
        let mask = self.cells.len() - 1;
        for symbol in bases.iter().map(|&base| symbol_of(base)) {
            let place = history as usize & mask;
            visit(
                (place >> REGION_BITS) % MAX_REGIONS,
                u32::from(place as u16) | (symbol as u32) << REGION_BITS,
            );
            history = after(history, symbol);
        }
    }
}

impl Tier for Sorted<'_> {
    #[inline(never)]
    fn prepare(&mut self, bases: &[u8], history: u64) -> usize {
        let bases = &bases[..bases.len().min(CHUNK)];
        let (mut ends, mut visits) = ([0u32; MAX_REGIONS], std::mem::take(&mut self.visits));
        self.for_each_visit(bases, history, |region, _| ends[region] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        self.next = ends;
        self.for_each_visit(bases, history, |region, visit| {
            let at = ends[region] as usize;
            prefetch(&visits, at + 2 * CELLS_PER_LINE);
            visits[at] = visit;
            ends[region] += 1;
        });
        for (region, cells) in self.cells.chunks_mut(1 << REGION_BITS).enumerate() {
            let visits = &mut visits[self.next[region] as usize..ends[region] as usize];
            if visits.len() > cells.len() / CELLS_PER_LINE / 4 {
                // Read in order, the region streams into the cache.
                std::hint::black_box(cells.iter().step_by(CELLS_PER_LINE).fold(0, |sum, cell| sum ^ cell));
            }
            for visit in visits {
                *visit = self
                    .spill
                    .count(&mut cells[usize::from(*visit as u16)], (*visit >> REGION_BITS) as usize);
            }
        }
        self.visits = visits;
        bases.len()
    }

    #[inline(always)]
    fn look_up(&mut self, history: u64, fallback: Odds) -> (Odds, usize) {
        let region = (history as usize & self.cells.len().wrapping_sub(1)) >> REGION_BITS;
        let next = &mut self.next[region % MAX_REGIONS];
        prefetch(&self.visits, *next as usize + 2 * CELLS_PER_LINE);
        let cell = self.visits[*next as usize];
        *next += 1;
        (self.spill.odds(cell).if_mature_else(fallback), cell as usize)
    }

    #[inline(always)]
    fn learn(&mut self, cell: usize, symbol: usize) {
        self.spill.learn_if_spilled(cell as u32, symbol);
    }
}
