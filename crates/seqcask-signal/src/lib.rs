#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod compare;
mod convert;
mod dataset;
mod file;
mod lists;
mod missing;
mod recover;
mod remarks;
mod samples;
mod summary;
mod text;
mod transfer;

pub use compare::Comparison;
pub use dataset::Dataset;
pub use file::File;
pub use lists::{IdList, Routes, RoutesBuilder, TableColumns, escape_for_path};
pub use missing::Missing;
pub use recover::{Recovered, Recovery};
pub use remarks::Remarks;
pub use samples::{SampleFormat, write_samples};
pub use seqcask_io::{Error, ErrorKind, Result};
pub use seqcask_model::{
    Batch, Calibration, EndReason, Entry, IdIndex, IdSet, Loss, Page, Pages, Position, Read, ReadId, Record,
    RunInfo, RunValue, Scaling, Scan, Selection, SignalFile, Tags, Time, Unit, Verdict,
};
pub use summary::{Durations, Summary};
pub use text::inspect;
pub use text::view::{View, ViewField};
pub use transfer::{Account, Grouping, Observer, Repeats, RunClash, RunEdit, Split, Transfer, append_reads};
