#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod client;
mod download;
mod failure;
mod reply;
mod source;
#[cfg(feature = "test-server")]
pub mod test_server;
mod url;

pub use client::Options;
pub use download::Download;
pub use source::HttpSource;
pub use url::{as_url, public_name};
