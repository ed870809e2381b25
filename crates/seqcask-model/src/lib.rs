#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod batch;
mod end_reason;
mod file;
mod id;
mod read;
mod run;
mod scan;
mod selection;
mod verdict;

pub use batch::{Batch, Record, Unit};
pub use end_reason::EndReason;
pub use file::{Entry, Loss, MAX_READ_SAMPLES, SignalFile, check_read_length};
pub use id::{IdSet, ReadId};
pub use read::{Calibration, Read, Scaling};
pub use run::{RunInfo, RunValue, Tags, Time};
pub use scan::{IdIndex, Page, Pages, Position, RepeatFinder, Scan};
pub use selection::Selection;
pub use verdict::Verdict;
