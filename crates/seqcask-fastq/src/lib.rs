#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod batch;
mod bgzf;
mod input;
mod parse;
mod reader;
mod splitter;
mod style;
mod text_file;
mod writer;

pub use batch::{Batch, Record};
pub use bgzf::BgzfWriter;
pub use input::Input;
pub use reader::Reader;
pub use seqcask_io::{Error, ErrorKind, Result};
pub use style::Style;
pub use text_file::TextFile;
pub use writer::{Format, Writer};
