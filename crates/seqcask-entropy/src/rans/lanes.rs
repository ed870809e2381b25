//! The interleaved coder states and their shared queue of words, apart from any table layout.

use seqcask_cpu::Level;
use seqcask_io::{Cursor, Error, Result};

use super::PRECISION;

/// The number of interleaved states. Symbol `i` belongs to state `i % LANES`.
pub(super) const LANES: usize = 32;

/// States stay at or above this.
pub(crate) const STATE_FLOOR: u32 = 1 << 16;

/// A symbol's share of a table's slots, as the encoder needs it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Interval(u32);

impl Interval {
    /// The interval of each symbol in turn, given their frequencies.
    pub(crate) fn all(frequencies: &[u16]) -> impl Iterator<Item = Self> {
        frequencies.iter().scan(0, |start, &frequency| {
            let interval = Self(*start << 16 | u32::from(frequency));
            *start += u32::from(frequency);
            Some(interval)
        })
    }

    pub(super) fn start(self) -> u32 {
        self.0 >> 16
    }

    pub(super) fn frequency(self) -> u32 {
        self.0 & 0xffff
    }
}

/// One of a table's slots, as the decoder needs it: its symbol, that symbol's frequency, and its rank there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct Slot(u32);

impl Slot {
    /// Appends the `frequency` slots of `symbol` to `table`.
    pub(crate) fn extend(table: &mut Vec<Self>, symbol: u8, frequency: u16) {
        let frequency = u32::from(frequency);
        table.extend((0..frequency).map(|rank| Self(rank << 20 | (frequency - 1) << 8 | u32::from(symbol))));
    }
}

/// Codes symbols last to first, into bytes that are read first to last. `PRECISION` is 11 or 12.
#[derive(Debug)]
pub(crate) struct LaneEncoder<const LANES: usize, const PRECISION: u32> {
    level: Level,
    states: [u32; LANES],
    /// Filled from the back; the words so far are those from `free` on.
    words: Vec<[u8; 2]>,
    free: usize,
}

impl<const LANES: usize, const PRECISION: u32> LaneEncoder<LANES, PRECISION> {
    /// An encoder for at most `symbols` symbols.
    pub(crate) fn new(level: Level, symbols: usize) -> Self {
        // A symbol costs at most 12 bits, and a vector store may spill a row before the last word.
        let free = symbols - symbols / 5 + 2 * LANES;
        Self { level, states: [STATE_FLOOR; LANES], words: vec![[0; 2]; free], free }
    }

    /// Codes `intervals` ahead of all that was put before. Only the first call may end in a partial row.
    pub(crate) fn put_in_front(&mut self, intervals: &[Interval]) {
        let (rows, partial_row) = intervals.as_chunks::<LANES>();
        self.put_row(partial_row);
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = super::avx2::Avx2::new(self.level) {
            self.free =
                avx2.encode_rows::<LANES, PRECISION>(&mut self.states, rows, &mut self.words[..self.free]);
            return;
        }
        rows.iter().rev().for_each(|row| self.put_row(row));
    }

    #[inline]
    fn put_row(&mut self, row: &[Interval]) {
        for (state, interval) in self.states.iter_mut().zip(row).rev() {
            let frequency = interval.frequency();
            let full = *state >> (32 - PRECISION) >= frequency;
            self.words[self.free - 1] = (*state as u16).to_le_bytes();
            self.free -= usize::from(full);
            let kept = *state >> (16 * u32::from(full));
            *state = ((kept / frequency) << PRECISION) + kept % frequency + interval.start();
        }
    }

    /// Appends the states, then the words.
    pub(crate) fn finish(self, out: &mut Vec<u8>) {
        out.extend(self.states.iter().flat_map(|state| state.to_le_bytes()));
        out.extend_from_slice(self.words[self.free..].as_flattened());
    }
}

/// Reads what a [`LaneEncoder`] wrote.
#[derive(Debug)]
pub(super) struct LaneDecoder<'a> {
    level: Level,
    pub(super) states: [u32; LANES],
    words: &'a [[u8; 2]],
    /// Passes the end when the stream is cut short; the missing words read as zeros until `check`.
    taken: usize,
}

impl<'a> LaneDecoder<'a> {
    /// Takes the states from the start of `src`, and the rest as words.
    pub(crate) fn new(level: Level, src: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(src);
        let mut states = [0; LANES];
        for state in &mut states {
            *state = cursor.u32()?;
        }
        Ok(Self { level, states, words: src[4 * LANES..].as_chunks().0, taken: 0 })
    }

    /// Fills `out` with symbols of one table. Only the last call may end in a partial row.
    pub(crate) fn take(&mut self, table: &[Slot; 1 << PRECISION], out: &mut [u8]) {
        let mut done = 0;
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = super::avx2::Avx2::new(self.level) {
            let words = self.words.get(self.taken..).unwrap_or_default();
            let (rows, taken) = avx2.decode_rows(&mut self.states, table, words, out.as_chunks_mut().0);
            done = rows * LANES;
            self.taken += taken;
        }
        for (i, symbol) in out.iter_mut().enumerate().skip(done) {
            let Slot(slot) = table[self.states[i % LANES] as usize % table.len()];
            *symbol = slot as u8;
            self.advance(i % LANES, (slot >> 8 & 0xfff) + 1, slot >> 20);
        }
    }

    /// Removes from a lane the symbol of the given frequency, at whose slot `rank` the state stands.
    #[inline]
    pub(super) fn advance(&mut self, lane: usize, frequency: u32, rank: u32) {
        let state = frequency * (self.states[lane] >> PRECISION) + rank;
        let word = self.words.get(self.taken).map_or(0, |&word| u16::from_le_bytes(word));
        let low = state < STATE_FLOOR;
        self.states[lane] = std::hint::select_unpredictable(low, state << 16 | u32::from(word), state);
        self.taken += usize::from(low);
    }

    /// Fails if the symbols taken so far needed more words than there are.
    pub(crate) fn check(&self) -> Result<()> {
        if self.taken > self.words.len() {
            return Err(Error::corrupt("a rANS stream ends early"));
        }
        Ok(())
    }
}
