//! The adaptive count model that drives the range coder.

use seqcask_cpu::Level;

use crate::rank::rank;
use crate::{RangeDecoder, RangeEncoder};

/// What learning a symbol adds to its count.
const STEP: u16 = 16;
/// Counts are halved when their total passes this.
const MAX_TOTAL: u16 = 8192;
const MAX_LANES: usize = 128;

/// Zeros, then steps: a window into it is the addend of any symbol.
static STEPS: [u16; 2 * MAX_LANES] = {
    let mut steps = [0; 2 * MAX_LANES];
    let mut lane = MAX_LANES;
    while lane < steps.len() {
        steps[lane] = STEP;
        lane += 1;
    }
    steps
};

/// Counts of fewer than `LANES` symbols, kept as running sums so that one vector addition learns a symbol.
///
/// `LANES` is at most 128; 8 and the multiples of 16 fill whole vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(16))]
pub struct CountModel<const LANES: usize> {
    /// Where each symbol's interval starts. Lanes past the last symbol hold the total.
    starts: [u16; LANES],
}

impl<const LANES: usize> CountModel<LANES> {
    /// A model that has learned nothing.
    ///
    /// # Panics
    /// Unless `symbols` is at least 1 and below `LANES`.
    pub fn new(symbols: usize) -> Self {
        assert!((1..LANES).contains(&symbols) && LANES <= MAX_LANES);
        Self { starts: std::array::from_fn(|lane| lane.min(symbols) as u16) }
    }

    /// A model that has learned symbol `y` `seen[y]` times, fewer than 500 in all.
    pub fn having_seen(seen: &[u16]) -> Self {
        let mut model = Self::new(seen.len());
        for (symbol, times) in seen.iter().enumerate() {
            model.starts[symbol + 1..].iter_mut().for_each(|start| *start += STEP * times);
        }
        model
    }

    /// The sum of all counts.
    #[inline(always)]
    pub fn total(&self) -> u32 {
        self.starts[LANES - 1].into()
    }

    /// The sum of the counts of the symbols below `symbol`.
    #[inline(always)]
    pub fn start(&self, symbol: usize) -> u32 {
        self.starts[symbol].into()
    }

    /// Where the intervals of the first four symbols end, 16 bits each from the lowest up.
    #[inline(always)]
    pub fn first_ends(&self) -> u64 {
        let mut bytes = [0; 8];
        for lane in 0..4 {
            bytes[2 * lane..][..2].copy_from_slice(&self.starts[lane + 1].to_le_bytes());
        }
        u64::from_le_bytes(bytes)
    }

    /// The start and width of a symbol's interval.
    #[inline(always)]
    pub fn interval(&self, symbol: usize) -> (u32, u32) {
        (self.start(symbol), self.start(symbol + 1) - self.start(symbol))
    }

    /// Counts one more `symbol`.
    #[inline(always)]
    pub fn learn(&mut self, symbol: usize) {
        let is_full = self.total() > u32::from(MAX_TOTAL - STEP);
        let steps = &STEPS[MAX_LANES - 1 - symbol % MAX_LANES..][..LANES];
        let mut starts = self.starts;
        for lane in 0..LANES {
            starts[lane] = starts[lane].wrapping_add(steps[lane]);
        }
        self.starts = starts;
        if is_full {
            self.halve();
        }
    }

    /// Codes `symbol` and learns it.
    #[inline(always)]
    pub fn encode(&mut self, encoder: &mut RangeEncoder, symbol: usize) {
        let (start, width) = self.interval(symbol);
        encoder.encode(start, width, self.total());
        self.learn(symbol);
    }

    /// Decodes a symbol and learns it. This is fastest inside [`Level::specialize`].
    #[inline(always)]
    pub fn decode(&mut self, level: Level, decoder: &mut RangeDecoder<'_>) -> usize {
        // The fraction does not wait for this model to load, and nearly always gives the exact symbol.
        let mut symbol = rank(level, &self.starts, decoder.fraction(), self.starts[LANES - 1]) - 1;
        let (unit, offset) = decoder.begin_scaled(self.total());
        let (mut below, mut above) = (self.start(symbol) * unit, self.start(symbol + 1) * unit);
        if offset >= above {
            symbol = self.symbol_at(decoder.target(self.total()));
            (below, above) = (self.start(symbol) * unit, self.start(symbol + 1) * unit);
        }
        decoder.consume_scaled(below, above - below);
        self.learn(symbol);
        symbol
    }

    /// Decodes and learns `symbol` if it is the next one, and returns whether it is.
    ///
    /// Where it mostly is, this is faster than [`Self::decode`]: behind a branch, the processor runs on with the guess.
    #[inline(always)]
    pub fn decode_if(&mut self, symbol: usize, decoder: &mut RangeDecoder<'_>) -> bool {
        let ((unit, offset), (start, width)) = (decoder.begin_scaled(self.total()), self.interval(symbol));
        let is_next = offset.wrapping_sub(start * unit) < width * unit;
        if is_next {
            decoder.consume_wide(start * unit, width * unit);
            self.learn(symbol);
        }
        is_next
    }

    #[cold]
    #[inline(never)]
    fn symbol_at(&self, point: u32) -> usize {
        self.starts.partition_point(|&start| u32::from(start) <= point) - 1
    }

    #[cold]
    #[inline(never)]
    fn halve(&mut self) {
        let (mut old, mut new) = (0, 0);
        for start in &mut self.starts {
            new += (*start - old + 1) >> 1;
            old = std::mem::replace(start, new);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip<const LANES: usize>(alphabet: usize, symbols: &[usize]) -> (Vec<u8>, Vec<u32>) {
        let mut model = CountModel::<LANES>::new(alphabet);
        let mut encoder = RangeEncoder::appending_to(Vec::new());
        symbols.iter().for_each(|&symbol| model.encode(&mut encoder, symbol));
        let bytes = encoder.finish();
        for level in Level::all() {
            let (mut model, mut decoder) = (CountModel::<LANES>::new(alphabet), RangeDecoder::new(&bytes));
            let (mut twin, mut guessing) = (model, decoder);
            assert!(symbols.iter().all(|&symbol| model.decode(level, &mut decoder) == symbol));
            for &symbol in symbols {
                assert_eq!(twin.decode_if(0, &mut guessing), symbol == 0);
                assert!(symbol == 0 || twin.decode(level, &mut guessing) == symbol);
            }
            assert!(decoder.is_valid());
        }
        (bytes, (0..alphabet).map(|symbol| model.interval(symbol).1).collect())
    }

    #[test]
    fn the_examples_of_the_format() {
        let (bytes, counts) = round_trip::<8>(4, &[2, 2, 0, 3, 2, 2, 1, 2]);
        assert_eq!((bytes, counts), (vec![0x87, 0xe4, 0xe9, 0x80, 0x65, 0xae], vec![17, 17, 81, 17]));
        let (bytes, counts) = round_trip::<16>(3, &[vec![0; 520], vec![2, 1]].concat());
        assert_eq!((bytes, counts), (vec![0x25, 0x11, 0x95, 0xa8, 0xac, 0, 0], vec![4225, 17, 17]));
    }

    #[test]
    fn the_number_of_lanes_changes_no_byte() {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut draw = |alphabet: usize| (0..5000).map(|_| rng.usize(..alphabet)).collect::<Vec<_>>();
        let (one, few, many, most) = (draw(1), draw(7), draw(47), draw(94));
        assert_eq!(round_trip::<8>(1, &one), round_trip::<16>(1, &one));
        assert_eq!(round_trip::<8>(7, &few), round_trip::<32>(7, &few));
        assert_eq!(round_trip::<48>(47, &many), round_trip::<64>(47, &many));
        assert_eq!(round_trip::<96>(94, &most), round_trip::<128>(94, &most));
    }
}
