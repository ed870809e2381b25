#![doc = include_str!("../README.md")]

mod count;
mod range;
mod rank;

pub use count::CountModel;
pub use range::{RangeDecoder, RangeEncoder};

pub mod cost;
pub mod machine;
pub mod rans;
