#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod accuracy;
mod align;
mod band;
mod chain;
mod depth;
mod edit;
mod index;
mod layout;
pub mod nucleotide;
mod place;
mod polish;
mod seed;
mod sequences;
pub mod short;
#[cfg(test)]
mod tests;
mod tile;

pub use accuracy::Accuracy;
pub use depth::DepthGauge;
pub use edit::{Edit, Operation};
pub use index::{Index, Workspace};
pub use place::Placement;
pub use seed::{Seed, Seeder};
pub use sequences::Sequences;
pub use tile::Tile;
