#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod connect;
mod open;
#[cfg(feature = "calls")]
mod read_calls;
#[cfg(feature = "shards")]
mod shards;

pub use connect::connect;
#[cfg(feature = "signal")]
pub use open::open_dataset;
pub use open::{Opened, open};
#[cfg(feature = "calls")]
pub use read_calls::read_calls;
#[cfg(feature = "calls")]
pub use seqcask_calls as calls;
#[cfg(feature = "export")]
pub use seqcask_export as export;
#[cfg(feature = "fast5")]
pub use seqcask_fast5 as fast5;
#[cfg(feature = "fqxv")]
pub use seqcask_fastq as fastq;
#[cfg(feature = "fqxv")]
pub use seqcask_fqxv as fqxv;
pub use seqcask_io as io;
pub use seqcask_io::{Error, ErrorKind, Format, Result};
#[cfg(feature = "pod5")]
pub use seqcask_pod5 as pod5;
#[cfg(feature = "preview")]
pub use seqcask_preview as preview;
#[cfg(feature = "remote")]
pub use seqcask_remote as remote;
#[cfg(feature = "remote")]
pub use seqcask_remote::public_name;
#[cfg(feature = "signal")]
pub use seqcask_signal as signal;
#[cfg(feature = "shards")]
pub use shards::{Cut, Piece, plan_shards};
