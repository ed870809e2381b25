//! Static rANS over bytes, as FQXV stores it: 32 interleaved states, 12-bit frequencies, 16-bit refills.
//!
//! ```
//! use seqcask_entropy::rans;
//!
//! let mut coded = Vec::new();
//! rans::encode(b"abracadabra", &mut coded);
//! assert_eq!(rans::decode(&coded, 100)?, b"abracadabra");
//! # Ok::<(), seqcask_io::Error>(())
//! ```

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
mod decode;
mod encode;
mod lanes;
mod table;
#[cfg(test)]
mod tests;

pub use decode::decode;
pub use encode::{Order, encode, encode_with_order};
pub(crate) use lanes::{Interval, LaneEncoder, STATE_FLOOR};
use lanes::{LANES, LaneDecoder, Slot};
pub use table::histogram;
pub(crate) use table::normalise;

/// Frequencies of a byte stream sum to `1 << PRECISION`.
const PRECISION: u32 = 12;

/// The bytes that an order-0 stream takes beside its refill words.
pub const ORDER0_OVERHEAD: usize = 9 + TABLE_BYTES + 4 * LANES;

const TABLE_BYTES: usize = 512;

/// Which of the 256 contexts of an order-1 stream have a table, one bit each.
const CONTEXT_MAP_BYTES: usize = 32;
