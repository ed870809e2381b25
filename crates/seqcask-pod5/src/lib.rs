#![doc = include_str!("../README.md")]

mod container;
#[allow(unsafe_code, unreachable_pub, unused, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod reader;
mod stored;
mod tables;
mod verify;

pub use container::FileInfo;
pub use reader::Reader;
pub use seqcask_io::{Error, ErrorKind, Result};
pub use seqcask_model::{
    Batch, Calibration, EndReason, Entry, Read, ReadId, Record, RunInfo, Scan, Selection, SignalFile, Unit,
};
pub use stored::{Compression, StoredRow, StoredSignal};
