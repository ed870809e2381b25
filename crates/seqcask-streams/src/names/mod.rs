//! Read names, cut into tokens and coded column by column against the name above.
//!
//! ```
//! use seqcask_streams::names;
//!
//! let mut coded = Vec::new();
//! names::encode(b"r7:0098r8:0400", &[7, 7], &mut coded);
//! let (mut text, mut lengths) = (Vec::new(), Vec::new());
//! names::decode(&coded, 2, &mut text, &mut lengths)?;
//! assert_eq!((&text[..], &lengths[..]), (&b"r7:0098r8:0400"[..], &[7, 7][..]));
//! # Ok::<(), seqcask_io::Error>(())
//! ```

mod cut;
pub(crate) mod decimal;
mod decode;
mod encode;
mod layout;
pub(crate) mod split;
#[cfg(test)]
mod tests;

pub use decode::decode;
pub use encode::encode;

const VERSION: u8 = 1;

/// Tokens from the last column on all share it.
const COLUMNS: usize = 64;

const COPY: u8 = 0;
const TEXT: u8 = 1;
const NUMBER: u8 = 2;
const STEP: u8 = 3;

/// No part of a stream of `size` bytes may decode to more than this.
fn expansion_limit(size: usize) -> usize {
    size.saturating_mul(1 << 16).max(1 << 20)
}
