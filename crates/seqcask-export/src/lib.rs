#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod facts;
mod format;
mod reads;
mod sequences;
mod table;
mod trace;

pub use format::Format;
pub use reads::{ReadsTable, write_reads};
pub use sequences::write_sequences;
pub use table::{Column, Table, Texts, Values};
pub use trace::write_trace;
