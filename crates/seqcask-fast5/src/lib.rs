#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod analyses;
mod attributes;
mod cache;
mod filters;
mod guard;
mod layout;
mod metadata;
mod reader;
mod runs;
mod signal;

pub use analyses::Analyses;
pub use layout::Layout;
pub use reader::Reader;
pub use seqcask_io::{BytesSource, Error, ErrorKind, Result, Source};
pub use seqcask_model::{Batch, Entry, Read, ReadId, Record, RunInfo, Scan, Selection, SignalFile, Unit};
