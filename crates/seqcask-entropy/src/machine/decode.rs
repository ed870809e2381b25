//! Reads the machine, then runs the lanes a tile at a time.

use std::cell::RefCell;

use seqcask_cpu::Level;
use seqcask_io::{Cursor, Error, Result};

use super::{LANES, MAX_STATES, PRECISION, SLOTS, TILE_STEPS, lane_length, max_states};
use crate::rans::STATE_FLOOR;

/// From the top bit down, a slot holds its rank within its symbol (11 bits), the symbol and the next state (10 bits
/// together), and the symbol's frequency less one (11 bits). The state thus sits where the next index needs it.
pub(super) type Table = [u32; SLOTS * MAX_STATES];

pub(super) const RANK_SHIFT: u32 = 21;

thread_local! {
    static TABLE: RefCell<Box<Table>> = RefCell::new(vec![0; SLOTS * MAX_STATES].try_into().expect("it has this length"));
}

/// What the lanes carry from tile to tile.
pub(super) struct Lanes<'a> {
    pub(super) table: &'a Table,
    /// Where the symbol starts in a slot. The next state lies below it.
    pub(super) symbol_shift: u32,
    pub(super) lowest: u8,
    pub(super) coders: [u32; LANES],
    /// The slot that each lane took last.
    pub(super) slots: [u32; LANES],
    pub(super) words: &'a [[u8; 2]],
    pub(super) taken: usize,
}

/// The bytes of one tile, lane by lane.
pub(super) type Tile = [[u8; TILE_STEPS]; LANES];

/// Fills `out` from a stream that holds as many bytes.
pub fn decode(src: &[u8], out: &mut [u8]) -> Result<()> {
    decode_at(Level::current(), src, out)
}

pub(super) fn decode_at(level: Level, src: &[u8], out: &mut [u8]) -> Result<()> {
    TABLE.with_borrow_mut(|table| {
        let mut lanes = Lanes::read(src, table)?;
        let length = lane_length(out.len());
        let mut tile = [[0; TILE_STEPS]; LANES];
        for step in (0..length).step_by(TILE_STEPS) {
            lanes.decode_tile(level, &mut tile);
            if lanes.taken > lanes.words.len() {
                return Err(Error::corrupt("a machine-coded stream ends early"));
            }
            for (bytes, start) in tile.iter().zip((step..out.len()).step_by(length)) {
                seqcask_cpu::prefetch(out, start + 64);
                match out[start..].first_chunk_mut() {
                    Some(whole) => *whole = *bytes,
                    None => out[start..].iter_mut().zip(bytes).for_each(|(to, from)| *to = *from),
                }
            }
        }
        // The encoder started every lane at the floor, so a whole stream leads back there.
        if lanes.taken < lanes.words.len() || lanes.coders != [STATE_FLOOR; LANES] {
            return Err(Error::corrupt("a machine-coded stream is damaged"));
        }
        Ok(())
    })
}

impl<'a> Lanes<'a> {
    fn read(src: &'a [u8], table: &'a mut Table) -> Result<Self> {
        let bad_table = || Error::corrupt("the table of a machine-coded stream is wrong");
        let mut cursor = Cursor::new(src);
        let [lowest, last, states] = cursor.array()?;
        let (alphabet, states) = (usize::from(last) + 1, usize::from(states));
        if lowest.checked_add(last).is_none() || !(1..=max_states(alphabet)).contains(&states) {
            return Err(bad_table());
        }
        let symbol_shift = PRECISION + max_states(alphabet).ilog2();
        for mut slots in table.chunks_mut(SLOTS).take(states) {
            let present = cursor.take(alphabet.div_ceil(8))?;
            for symbol in (0..alphabet).filter(|symbol| present[symbol / 8] >> (symbol % 8) & 1 == 1) {
                let entry = match cursor.u8()? {
                    small @ ..0x80 => usize::from(small),
                    high => usize::from(high & 0x7f) << 8 | usize::from(cursor.u8()?),
                };
                let (frequency, next) = (entry / 16 + 1, entry % 16);
                let own = slots.split_off_mut(..frequency).filter(|_| next < states).ok_or_else(bad_table)?;
                let first = (symbol << symbol_shift | next << PRECISION | (frequency - 1)) as u32;
                own.iter_mut().zip(0..).for_each(|(slot, rank)| *slot = rank << RANK_SHIFT | first);
            }
            if !slots.is_empty() {
                return Err(bad_table());
            }
        }
        let mut coders = [0; LANES];
        for coder in &mut coders {
            *coder = cursor.u32()?;
        }
        let (words, []) = cursor.rest().as_chunks() else { return Err(bad_table()) };
        Ok(Self { table, symbol_shift, lowest, coders, slots: [0; LANES], words, taken: 0 })
    }

    /// The bits of a slot that give the start of the next state's table.
    pub(super) fn state_mask(&self) -> u32 {
        (1 << self.symbol_shift) - SLOTS as u32
    }

    /// The bits of a symbol, once it is shifted down.
    pub(super) fn symbol_mask(&self) -> u8 {
        u8::MAX >> (self.symbol_shift + 8 - RANK_SHIFT)
    }

    fn decode_tile(&mut self, level: Level, tile: &mut Tile) {
        #[cfg(target_arch = "x86_64")]
        if super::avx2::decode_tile(level, self, tile) {
            return;
        }
        let _ = level;
        let (state_mask, symbol_mask) = (self.state_mask(), self.symbol_mask());
        for step in 0..TILE_STEPS {
            for ((coder, slot), bytes) in self.coders.iter_mut().zip(&mut self.slots).zip(&mut *tile) {
                *slot =
                    self.table[((*slot & state_mask) as usize + *coder as usize % SLOTS) % self.table.len()];
                bytes[step] = (*slot >> self.symbol_shift) as u8 & symbol_mask;
                bytes[step] += self.lowest;
                let rest = (*slot % SLOTS as u32 + 1) * (*coder >> PRECISION) + (*slot >> RANK_SHIFT);
                let word = self.words.get(self.taken).map_or(0, |&word| u16::from_le_bytes(word));
                *coder =
                    std::hint::select_unpredictable(rest < STATE_FLOOR, rest << 16 | u32::from(word), rest);
                self.taken += usize::from(rest < STATE_FLOOR);
            }
        }
    }
}
