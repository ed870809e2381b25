#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod open;

#[cfg(feature = "signal")]
pub use open::open_dataset;
pub use open::{Opened, connect, open};
#[cfg(feature = "fqxv")]
pub use seqcask_fastq as fastq;
#[cfg(feature = "fqxv")]
pub use seqcask_fqxv as fqxv;
pub use seqcask_io as io;
pub use seqcask_io::{Error, ErrorKind, Format, Result};
#[cfg(feature = "pod5")]
pub use seqcask_pod5 as pod5;
#[cfg(feature = "signal")]
pub use seqcask_signal as signal;
