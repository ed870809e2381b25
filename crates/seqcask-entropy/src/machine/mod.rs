//! Static rANS steered by a state machine: the state picks a symbol's frequencies, and the symbol the next state.
//!
//! The machine is fitted to the data and stored with it. The data is cut into 64 runs that decode side by side,
//! and one table lookup yields a symbol, its interval and the next state, so contexts cost the decoder nothing.
//!
//! ```
//! use seqcask_entropy::machine::{self, Machine};
//!
//! let qualities = b"IIIIIIII5555####".repeat(500);
//! let mut coded = Vec::new();
//! Machine::fit(&qualities).encode(&qualities, &mut coded);
//! let mut decoded = vec![0; qualities.len()];
//! machine::decode(&coded, &mut decoded)?;
//! assert_eq!(decoded, qualities);
//! # Ok::<(), seqcask_io::Error>(())
//! ```

#[cfg(target_arch = "x86_64")]
mod avx2;
mod decode;
mod encode;
mod fit;
#[cfg(test)]
mod tests;

pub use decode::decode;
pub use fit::Machine;

const LANES: usize = 64;

/// A lane's length is a multiple of this. So many steps of all lanes are a tile.
const TILE_STEPS: usize = 32;

const PRECISION: u32 = 11;
const SLOTS: usize = 1 << PRECISION;

/// The most states of any machine.
const MAX_STATES: usize = 16;

/// The symbols of one lane. Those past the end of the data are filler.
fn lane_length(symbols: usize) -> usize {
    symbols.div_ceil(LANES).next_multiple_of(TILE_STEPS)
}

/// The most states for an alphabet: a state and a symbol share ten bits of a decoder's slot.
fn max_states(alphabet: usize) -> usize {
    (1024 / alphabet.next_power_of_two()).min(MAX_STATES)
}
