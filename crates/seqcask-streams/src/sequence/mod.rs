//! Sequence method 0: each base is predicted from those before it.
//!
//! ```
//! use seqcask_streams::sequence::{Effort, Stream, choose_orders, encode};
//!
//! let (bases, lengths) = (b"GATTACANNacgt", [7, 6]);
//! let (mut coded, mut decoded) = (Vec::new(), Vec::new());
//! encode(bases, &lengths, choose_orders(bases, Effort::Large), &mut coded);
//! let stream = Stream::parse(&coded)?;
//! stream.decode(&mut decoded)?;
//! assert_eq!((&decoded[..], &stream.lengths[..]), (&bases[..], &lengths[..]));
//! # Ok::<(), seqcask_io::Error>(())
//! ```

mod choose;
mod decode;
mod encode;
mod model;
mod sorted;
#[cfg(test)]
mod tests;
mod tier;

pub use choose::{Effort, choose_orders, fixed_order, forecast_size};
pub use decode::Stream;
pub use encode::encode;
pub use model::Orders;

const VERSION: u8 = 1;
const LETTERS: [u8; 5] = *b"ACGTN";
