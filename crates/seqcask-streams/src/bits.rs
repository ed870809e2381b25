//! One interface over both directions of the range coder, so that a model of binary choices is written once.

use std::hint::black_box;

use seqcask_entropy::{RangeDecoder, RangeEncoder};

pub(crate) trait BitCoder {
    /// Codes one bit of a tree whose children of `node` are `2 * node` and `2 * node + 1`, and returns the child.
    ///
    /// The bit `UPPER` has the interval from `split` on. An encoder is told the `bit`; a decoder ignores that.
    fn descend<const PRECISION: u32, const UPPER: bool>(
        &mut self,
        node: usize,
        split: u32,
        bit: bool,
    ) -> usize;

    /// Codes a bit that is too even to guess: whether it has the interval from `split` on.
    fn even_bit<const PRECISION: u32>(&mut self, split: u32, is_upper: bool) -> bool;
}

impl BitCoder for RangeEncoder {
    #[inline(always)]
    fn descend<const PRECISION: u32, const UPPER: bool>(
        &mut self,
        node: usize,
        split: u32,
        bit: bool,
    ) -> usize {
        self.encode_bit::<PRECISION>(split, bit == UPPER);
        2 * node + usize::from(bit)
    }

    #[inline(always)]
    fn even_bit<const PRECISION: u32>(&mut self, split: u32, is_upper: bool) -> bool {
        self.encode_bit::<PRECISION>(split, is_upper);
        is_upper
    }
}

impl BitCoder for RangeDecoder<'_> {
    #[inline(always)]
    fn descend<const PRECISION: u32, const UPPER: bool>(
        &mut self,
        node: usize,
        split: u32,
        _: bool,
    ) -> usize {
        // As arithmetic on the bit, the child would wait for it. Behind a branch, the processor guesses and runs on.
        if self.decode_bit::<PRECISION>(split) == UPPER { black_box(2 * node + 1) } else { 2 * node }
    }

    #[inline(always)]
    fn even_bit<const PRECISION: u32>(&mut self, split: u32, _: bool) -> bool {
        self.decode_even_bit::<PRECISION>(split)
    }
}
