//! The context model of method 0: tables of rising order, of which the highest that has seen enough predicts.

use seqcask_entropy::CountModel;

use super::encode::symbol_of;
use super::tier::{Absent, Direct, Hashed, Storage, Tier};

/// The symbol of everything but A, C, G and T.
pub(super) const OTHER: usize = 4;
/// A model predicts once its total reaches this, which takes four symbols.
const MATURE: u32 = 69;
/// Up to this order a table of whole count models stays in the cache.
pub(super) const MAX_SMALL_ORDER: u8 = 7;

pub(super) type Counts = CountModel<8>;

/// The intervals of one context, small enough to be chosen without a branch.
#[derive(Clone, Copy)]
pub(super) struct Odds {
    /// Where the intervals of A, C, G and T end, 16 bits each.
    pub(super) ends: u64,
    pub(super) total: u32,
}

impl Odds {
    #[inline(always)]
    pub(super) fn of(counts: &Counts) -> Self {
        Self { ends: counts.first_ends(), total: counts.total() }
    }

    #[inline(always)]
    pub(super) fn end(self, symbol: usize) -> u32 {
        u32::from((self.ends >> (16 * symbol)) as u16)
    }

    /// The start and width of a symbol's interval.
    #[inline(always)]
    pub(super) fn interval(self, symbol: usize) -> (u32, u32) {
        if symbol == OTHER {
            return (self.end(3), self.total - self.end(3));
        }
        let start = u32::from((self.ends << 16 >> (16 * symbol)) as u16);
        (start, self.end(symbol) - start)
    }

    #[inline(always)]
    pub(super) fn is_mature(self) -> bool {
        self.total >= MATURE
    }

    #[inline(always)]
    pub(super) fn if_mature_else(self, fallback: Self) -> Self {
        Self {
            ends: std::hint::select_unpredictable(self.is_mature(), self.ends, fallback.ends),
            total: std::hint::select_unpredictable(self.is_mature(), self.total, fallback.total),
        }
    }
}

/// The orders that a stream's header gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orders {
    /// The order of the main table, 1 to 11.
    pub main: u8,
    /// The order of the hashed table, which is used only if this is above `main`.
    pub hashed: u8,
    /// The hashed table has two to this power slots.
    pub slot_bits: u8,
}

impl Orders {
    /// A main table alone.
    pub fn plain(main: u8) -> Self {
        Self { main, hashed: 0, slot_bits: 0 }
    }

    pub(super) fn is_hashed(self) -> bool {
        self.hashed > self.main && self.slot_bits > 0
    }

    /// Whether every context has a slot of its own, so that the hashed table acts as a plain one.
    ///
    /// Multiples of the golden ratio spread so evenly that twice as many slots as contexts are enough.
    pub(super) fn never_collides(self) -> bool {
        matches!((self.hashed, self.slot_bits), (11, 23..) | (12, 25..))
    }

    /// Runs `user` with the fastest model for these orders.
    pub(super) fn with_model<U: ModelUser>(self, user: U) -> U::Output {
        let is_small = self.main <= MAX_SMALL_ORDER;
        let mut small = SmallTables::new(self.main, is_small);
        let (hashed, bits) = (self.hashed, self.slot_bits);
        let direct = |order| Direct::storage(order);
        match (is_small, self.is_hashed()) {
            (true, false) => user.run(small.model(Absent, Absent)),
            (false, false) => user.run(small.model(Direct::new(direct(self.main).aligned()), Absent)),
            (true, true) if self.never_collides() => {
                user.run(small.model(U::largest(&mut direct(hashed)), Absent))
            }
            (true, true) => user.run(small.model(Absent, Hashed::storage(bits).hashed(hashed))),
            (false, true) => user.run(
                small.model(Direct::new(direct(self.main).aligned()), Hashed::storage(bits).hashed(hashed)),
            ),
        }
    }
}

/// Code that is compiled once for each shape of model.
pub(super) trait ModelUser {
    type Output;
    /// How this user goes through a hashed table that has a cell for every context.
    fn largest(storage: &mut Storage) -> impl Tier;
    fn run<Middle: Tier, Top: Tier>(self, model: Model<'_, Middle, Top>) -> Self::Output;
}

struct SmallTables {
    upper: Vec<Counts>,
    lower: Lower,
}

impl SmallTables {
    fn new(main: u8, holds_main: bool) -> Self {
        let table = |order: u8| vec![Counts::new(5); 1 << (2 * order)];
        let low = table((main / 2).max(1));
        let (upper, lower) = if holds_main { (table(main), low) } else { (low, Vec::new()) };
        Self { upper, lower: Lower { table: lower, learned: 0, history: 0 } }
    }

    fn model<Middle, Top>(&mut self, middle: Middle, top: Top) -> Model<'_, Middle, Top> {
        Model { upper: &mut self.upper, lower: &mut self.lower, middle, top, history: 0 }
    }
}

/// The table under a small main one. It is needed only early in a block, so it learns only when it is asked.
struct Lower {
    table: Vec<Counts>,
    learned: usize,
    history: u64,
}

impl Lower {
    /// The odds after the bases `past`, or `odds` if there is no such table.
    #[cold]
    #[inline(never)]
    fn odds_after(&mut self, past: &[u8], odds: Odds) -> Odds {
        if self.table.is_empty() {
            return odds;
        }
        for symbol in past[self.learned..].iter().map(|&base| symbol_of(base)) {
            context(&mut self.table, self.history).learn(symbol);
            self.history = after(self.history, symbol);
        }
        self.learned = past.len();
        Odds::of(context(&mut self.table, self.history))
    }
}

pub(super) struct Model<'a, Middle, Top> {
    upper: &'a mut [Counts],
    lower: &'a mut Lower,
    middle: Middle,
    top: Top,
    history: u64,
}

impl<Middle: Tier, Top: Tier> Model<'_, Middle, Top> {
    /// Tells the compiler, before a loop, what spares the loop its bounds checks.
    #[inline(always)]
    pub(super) fn checked(self) -> Self {
        assert!(!self.upper.is_empty() && self.middle.has_room() && self.top.has_room());
        self
    }

    /// Gives the odds of the base at `position` of `bases` to `code`, and learns the symbol that it returns.
    #[inline(always)]
    pub(super) fn step(&mut self, bases: &[u8], position: usize, code: impl FnOnce(Odds) -> usize) -> usize {
        let upper = context(self.upper, self.history);
        let mut odds = Odds::of(upper);
        if !odds.is_mature() {
            odds = self.lower.odds_after(&bases[..position], odds);
        }
        let (odds, in_middle) = self.middle.look_up(self.history, odds);
        let (odds, in_top) = self.top.look_up(self.history, odds);
        let symbol = code(odds);
        self.middle.learn(in_middle, symbol);
        self.top.learn(in_top, symbol);
        upper.learn(symbol);
        self.history = after(self.history, symbol);
        symbol
    }

    /// Gets ready to encode `bases`, and returns how many of them it is ready for.
    #[inline(always)]
    pub(super) fn prepare(&mut self, bases: &[u8]) -> usize {
        self.middle.prepare(bases, self.history)
    }

    /// Fetches the cells that the context `history` will need.
    #[inline(always)]
    pub(super) fn prefetch(&self, history: u64) {
        self.middle.prefetch(history);
        self.top.prefetch(history);
    }

    /// Fetches the cells that may be needed soon, whatever the next bases are.
    #[inline(always)]
    pub(super) fn prefetch_candidates(&self, position: usize) {
        self.middle.prefetch_candidates(self.history, position);
        self.top.prefetch_candidates(self.history, position);
    }
}

#[inline(always)]
pub(super) fn after(history: u64, symbol: usize) -> u64 {
    if symbol == OTHER { history } else { history << 2 | symbol as u64 }
}

#[inline(always)]
fn context(table: &mut [Counts], history: u64) -> &mut Counts {
    &mut table[history as usize & table.len().wrapping_sub(1)]
}
