//! The large tables of method 0, with four bytes for a context in place of a whole count model.

use seqcask_cpu::{prefer_huge_pages, prefetch};

use super::model::{Counts, OTHER, Odds};

const CACHE_LINE: usize = 64;
pub(super) const CELLS_PER_LINE: usize = CACHE_LINE / size_of::<u32>();

/// A table that overrules those of lower order wherever it is mature.
pub(super) trait Tier {
    /// The odds to use, and the place to give to [`Tier::learn`].
    fn look_up(&mut self, history: u64, fallback: Odds) -> (Odds, usize);
    fn learn(&mut self, place: usize, symbol: usize);

    /// Whether the table is not empty, which the compiler wants to know before a loop.
    #[inline(always)]
    fn has_room(&self) -> bool {
        true
    }

    /// Gets ready to encode `bases`, which follow `history`, and returns how many of them it is ready for.
    #[inline(always)]
    fn prepare(&mut self, bases: &[u8], _history: u64) -> usize {
        bases.len()
    }

    /// Fetches the cell of a context that an encoder will soon reach.
    #[inline(always)]
    fn prefetch(&self, _history: u64) {}

    /// Fetches the cells that a decoder at `position` may soon need, whatever the next bases are.
    #[inline(always)]
    fn prefetch_candidates(&self, _history: u64, _position: usize) {}
}

/// A cell says how often its context has seen A, up to G, up to C and up to T, a byte each. In that order one
/// shift spreads the bytes into [`Odds`]. From this value up, the rest is the index of a whole count model.
const SPILLED: u32 = 0xFC00_0000;
/// From this value up, a cell has no room for another base.
const FULL: u32 = SPILLED - 0x0100_0000;
const INCREMENTS: [u32; 4] = [0x0101_0101, 0x0101_0100, 0x0100_0100, 0x0100_0000];

/// The odds of a cell that has not spilled.
#[inline(always)]
pub(super) fn cell_odds(cell: u32) -> Odds {
    let seen = (u64::from(cell) | u64::from(cell) << 24) & 0x00FF_00FF_00FF_00FF;
    Odds { ends: (seen << 4) + 0x0004_0003_0002_0001, total: (cell >> 24 << 4) + 5 }
}

/// The contexts that outgrew their cells, or saw something other than a base.
#[derive(Default)]
pub(super) struct Spill {
    models: Vec<Counts>,
    free: Vec<u32>,
}

impl Spill {
    #[inline(always)]
    pub(super) fn odds(&self, cell: u32) -> Odds {
        if cell < SPILLED { cell_odds(cell) } else { Odds::of(&self.models[(cell - SPILLED) as usize]) }
    }

    #[inline(always)]
    pub(super) fn learn(&mut self, cell: &mut u32, symbol: usize) {
        let before = self.count(cell, symbol);
        self.learn_if_spilled(before, symbol);
    }

    /// Counts `symbol` if the cell has room for it, and spills the cell if not. Returns a cell of the odds before.
    #[inline(always)]
    pub(super) fn count(&mut self, cell: &mut u32, symbol: usize) -> u32 {
        if *cell < FULL && symbol < OTHER {
            return std::mem::replace(cell, *cell + INCREMENTS[symbol]);
        }
        if *cell < SPILLED {
            *cell = self.adopt(*cell);
        }
        *cell
    }

    #[inline(always)]
    pub(super) fn learn_if_spilled(&mut self, cell: u32, symbol: usize) {
        if cell >= SPILLED {
            self.models[(cell - SPILLED) as usize].learn(symbol);
        }
    }

    #[cold]
    fn adopt(&mut self, cell: u32) -> u32 {
        let [a, to_g, to_c, to_t] = cell.to_le_bytes().map(u16::from);
        let counts = Counts::having_seen(&[a, to_c - a, to_g - to_c, to_t - to_g, 0]);
        if let Some(freed) = self.free.pop() {
            self.models[(freed - SPILLED) as usize] = counts;
            return freed;
        }
        self.models.push(counts);
        SPILLED + (self.models.len() - 1) as u32
    }
}

/// The memory of a tier, apart from it so that the tier itself fits in registers.
pub(super) struct Storage {
    words: Vec<u32>,
    spill: Spill,
}

impl Storage {
    fn new(words: usize) -> Self {
        let words = vec![0; words + CELLS_PER_LINE];
        prefer_huge_pages(&words);
        Self { words, spill: Spill::default() }
    }

    pub(super) fn aligned(&mut self) -> (&mut [u32], &mut Spill) {
        let skip = self.words.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<u32>();
        let len = self.words.len() - CELLS_PER_LINE;
        (&mut self.words[skip..][..len], &mut self.spill)
    }

    pub(super) fn hashed(&mut self, order: u8) -> Hashed<'_> {
        let (words, spill) = self.aligned();
        let slots = words.as_chunks_mut().0;
        Hashed { shift: 64 - slots.len().ilog2(), key_mask: (1 << (2 * order)) - 1, slots, spill }
    }
}

/// No table.
pub(super) struct Absent;

impl Tier for Absent {
    #[inline(always)]
    fn look_up(&mut self, _: u64, fallback: Odds) -> (Odds, usize) {
        (fallback, 0)
    }
    #[inline(always)]
    fn learn(&mut self, _: usize, _: usize) {}
}

/// A cell for every context.
pub(super) struct Direct<'a> {
    cells: &'a mut [u32],
    spill: &'a mut Spill,
}

impl<'a> Direct<'a> {
    pub(super) fn new((cells, spill): (&'a mut [u32], &'a mut Spill)) -> Self {
        Self { cells, spill }
    }

    pub(super) fn storage(order: u8) -> Storage {
        Storage::new(1 << (2 * order))
    }

    #[inline(always)]
    fn place(&self, history: u64) -> usize {
        history as usize & self.cells.len().wrapping_sub(1)
    }
}

impl Tier for Direct<'_> {
    #[inline(always)]
    fn look_up(&mut self, history: u64, fallback: Odds) -> (Odds, usize) {
        let place = self.place(history);
        (self.spill.odds(self.cells[place]).if_mature_else(fallback), place)
    }

    #[inline(always)]
    fn learn(&mut self, place: usize, symbol: usize) {
        self.spill.learn(&mut self.cells[place], symbol);
    }

    #[inline(always)]
    fn has_room(&self) -> bool {
        !self.cells.is_empty()
    }

    #[inline(always)]
    fn prefetch(&self, history: u64) {
        prefetch(self.cells, self.place(history));
    }

    /// The 64 contexts that can stand three bases on are neighbours, in four cache lines.
    #[inline(always)]
    fn prefetch_candidates(&self, history: u64, position: usize) {
        // Pages are known five bases ahead. Asking for three at once overlaps their TLB misses.
        if position.is_multiple_of(3) {
            prefetch(self.cells, self.place(history << 10));
            prefetch(self.cells, self.place(history << 8));
        }
        let first = self.place(history << 6);
        for line in 0..4 {
            prefetch(self.cells, first + line * CELLS_PER_LINE);
        }
    }
}

/// Slots of a tag and a cell, each held by the context that came last.
pub(super) struct Hashed<'a> {
    slots: &'a mut [[u32; 2]],
    spill: &'a mut Spill,
    key_mask: u64,
    shift: u32,
}

impl Hashed<'_> {
    pub(super) fn storage(slot_bits: u8) -> Storage {
        Storage::new(2 << slot_bits)
    }

    #[inline(always)]
    fn place(&self, history: u64) -> usize {
        ((history & self.key_mask).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> self.shift) as usize
    }
}

impl Tier for Hashed<'_> {
    #[inline(always)]
    fn look_up(&mut self, history: u64, fallback: Odds) -> (Odds, usize) {
        let place = self.place(history);
        let wanted = ((history & self.key_mask) as u32).wrapping_mul(0x6659_FD93) | 1;
        let [tag, cell] = self.slots[place];
        if cell >= SPILLED && tag != wanted {
            self.spill.free.push(cell);
        }
        let cell = std::hint::select_unpredictable(tag == wanted, cell, 0);
        self.slots[place] = [wanted, cell];
        (self.spill.odds(cell).if_mature_else(fallback), place)
    }

    #[inline(always)]
    fn learn(&mut self, place: usize, symbol: usize) {
        self.spill.learn(&mut self.slots[place][1], symbol);
    }

    #[inline(always)]
    fn prefetch(&self, history: u64) {
        prefetch(self.slots, self.place(history));
    }

    #[inline(always)]
    fn prefetch_candidates(&self, history: u64, _: usize) {
        for base in 0..4 {
            self.prefetch(history << 2 | base);
        }
    }
}
