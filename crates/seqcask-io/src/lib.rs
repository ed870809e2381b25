#![doc = include_str!("../README.md")]

mod buffer;
mod bulk;
mod cursor;
mod destination;
mod error;
mod format;
mod gather;
mod inputs;
mod mapped;
pub mod pipeline;
mod source;
mod staged;
mod text;

pub use buffer::grow_zeroed;
pub use bulk::{BulkFile, BulkGroup};
pub use cursor::{Cursor, little_endian};
pub use destination::Destination;
pub use error::{Context, Error, ErrorKind, Result};
pub use format::Format;
pub use gather::Gather;
pub use inputs::{collect_files, collect_inputs, first_shared_file};
pub use mapped::MappedSource;
pub use source::{BytesSource, FileSource, Source};
pub use staged::{StagedFile, discard_staged_files};
pub use text::Printable;
