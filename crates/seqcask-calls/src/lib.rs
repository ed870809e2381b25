#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod bam;
mod calls;
mod collect;
mod query;
mod text;

pub use calls::Calls;
pub use collect::Counts;
pub use query::{Alignments, Query, Region, Tag};
