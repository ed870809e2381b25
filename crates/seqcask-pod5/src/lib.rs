#![doc = include_str!("../README.md")]

mod container;
mod encoded;
#[allow(unsafe_code, unreachable_pub, unused, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod reader;
mod salvage;
mod stored;
mod tables;
mod verify;
mod writer;

pub use container::FileInfo;
pub use encoded::EncodedSignal;
pub use reader::Reader;
pub use salvage::{Salvage, Salvaged};
pub use seqcask_io::{BytesSource, Destination, Error, ErrorKind, Result, Source};
pub use seqcask_model::{
    Batch, Calibration, EndReason, Entry, Read, ReadId, Record, RunInfo, Scan, Selection, SignalFile, Unit,
};
pub use stored::{Compression, StoredRow, StoredSignal};
pub use writer::{Writer, WriterGroup, WriterOptions};
