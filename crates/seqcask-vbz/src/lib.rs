#![doc = include_str!("../README.md")]

mod decoder;
mod encoder;
mod filter;
mod kernel;
#[cfg(target_arch = "x86_64")]
mod literals;
mod stream_vbyte;

pub use decoder::{Decoder, has_checksum, is_protected_copy};
pub use encoder::Encoder;
pub use filter::Filter;
pub use kernel::to_picoamperes;
pub use seqcask_cpu::Level;
pub use seqcask_io::{Error, Result};

const _: () = assert!(cfg!(target_endian = "little"), "samples are viewed as little-endian bytes");
