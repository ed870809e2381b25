//! Quality modes 3 to 6: each bit of a symbol is predicted by mixing three models of the nearby qualities and bases.

mod banks;
mod context;
mod decode;
mod encode;
mod model;
mod segments;
#[cfg(test)]
mod tests;

pub use decode::Stream;
pub(crate) use encode::{Settings, encode};

/// Each later segment adapts its own copy of the model that the first leaves.
const ADAPTING: u8 = 1;
/// Later segments use that model as it is.
const FROZEN: u8 = 2;

const MAX_SEGMENTS: u64 = 4096;

#[derive(Clone, Copy)]
struct Mode {
    has_table: bool,
    has_segments: bool,
}

impl Mode {
    fn from_byte(mode: u8) -> Option<Self> {
        (3..=6).contains(&mode).then_some(Self { has_table: mode.is_multiple_of(2), has_segments: mode >= 5 })
    }

    fn byte(self) -> u8 {
        3 + u8::from(self.has_table) + 2 * u8::from(self.has_segments)
    }
}
