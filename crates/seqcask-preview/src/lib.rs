#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod durations;
mod panel;
mod picture;
mod preview;
mod terminal;

pub use preview::Preview;
