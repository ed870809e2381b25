#![doc = include_str!("../README.md")]

mod array;
mod column;
#[allow(unsafe_code, unreachable_pub, unused, clippy::all, clippy::undocumented_unsafe_blocks)]
#[rustfmt::skip]
mod generated;
mod layout;
mod message;
mod schema;
mod table;
mod write;

pub use array::{Array, Batch};
pub use column::Column;
pub use layout::Layout;
pub use schema::{DataType, Field, IntType, Metadata, Schema, TimeUnit};
pub use table::{Block, Table};
pub use write::{BatchShape, Framing, MessageSize, encode_batch, encode_dictionary};

/// The first eight bytes of an Arrow IPC file. The first six end it too.
pub const MAGIC: [u8; 8] = *b"ARROW1\0\0";
