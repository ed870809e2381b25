#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod dataset;
mod file;
mod lists;
mod missing;
mod samples;
mod summary;
mod text;

pub use dataset::Dataset;
pub use file::File;
pub use lists::IdList;
pub use missing::Missing;
pub use samples::{SampleFormat, write_samples};
pub use seqcask_io::{Error, ErrorKind, Result};
pub use seqcask_model::{
    Batch, Calibration, EndReason, Entry, IdSet, Loss, Page, Pages, Position, Read, ReadId, Record, RunInfo,
    RunValue, Scaling, Scan, Selection, SignalFile, Tags, Time, Unit, Verdict,
};
pub use summary::{Durations, Summary};
pub use text::inspect;
pub use text::view::{View, ViewField};
