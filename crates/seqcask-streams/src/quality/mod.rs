//! Quality scores: binning, the header of all modes, and the count-model modes 0 and 1.
//!
//! ```
//! use seqcask_streams::quality::{Binning, Stream, encode};
//!
//! let (mut coded, mut decoded) = (Vec::new(), Vec::new());
//! encode(b"IIII5#II", &[6, 2], None, Binning::Lossless, &mut coded)?;
//! Stream::parse(&coded)?.decode(None, &mut decoded)?;
//! assert_eq!(decoded, b"IIII5#II");
//! # Ok::<(), seqcask_io::Error>(())
//! ```

mod binning;
mod context;
mod decode;
mod encode;
mod header;
#[cfg(test)]
mod tests;

pub use binning::Binning;
pub(crate) use decode::Companion;
pub use decode::Stream;
pub use encode::encode;
pub use header::Header;
pub(crate) use header::distinct_bytes;
