//! The carry-less range coder.
//!
//! Each step codes an interval `start..start + width` of a `total` below 2^16. The coders are small values whose
//! rare paths take no reference to them, so that a caller's loop keeps them in registers.

use std::hint::select_unpredictable;

/// A range that falls below this is cut short, so that no carry can reach bytes already written.
const BOTTOM: u32 = 1 << 16;

/// How many leading bits, in whole bytes, all of `low..=low + range` has in common.
#[inline(always)]
fn settled_bits(low: u32, range: u32) -> u32 {
    (low ^ low.wrapping_add(range)).leading_zeros() & 24
}

#[inline(always)]
fn must_shift(low: u32, range: u32) -> bool {
    low ^ low.wrapping_add(range) < 1 << 24 || range < BOTTOM
}

/// The range that is left when one below [`BOTTOM`] is cut, or `None` if its top byte is settled anyway.
#[inline(always)]
fn cut(low: u32, range: u32) -> Option<u32> {
    (low ^ low.wrapping_add(range) >= 1 << 24).then_some(low.wrapping_neg() % BOTTOM)
}

/// Writes intervals as bytes.
#[derive(Debug)]
pub struct RangeEncoder {
    low: u32,
    range: u32,
    /// The output is `bytes[..len]`. The rest is room for stores of a whole word.
    bytes: Vec<u8>,
    len: usize,
}

impl RangeEncoder {
    /// An encoder whose output follows what `bytes` already holds.
    #[inline]
    pub fn appending_to(bytes: Vec<u8>) -> Self {
        Self { low: 0, range: u32::MAX, len: bytes.len(), bytes }
    }

    /// Codes the interval `start..start + width` of `total`. A constant power of two costs no division.
    #[inline(always)]
    pub fn encode(&mut self, start: u32, width: u32, total: u32) {
        self.narrow(self.range / total, start, width);
    }

    /// Codes one of two intervals of a total of `1 << PRECISION`: the one below `split`, or the one from it on.
    ///
    /// Few such steps settle a byte, so this tests for one where [`Self::encode`] shifts every time.
    #[inline(always)]
    pub fn encode_bit<const PRECISION: u32>(&mut self, split: u32, is_upper: bool) {
        let unit = self.range >> PRECISION;
        let bound = unit * split;
        self.low = self.low.wrapping_add(select_unpredictable(is_upper, bound, 0));
        self.range = select_unpredictable(is_upper, (unit << PRECISION) - bound, bound);
        if must_shift(self.low, self.range) {
            self.narrow(self.range, 0, 1);
        }
    }

    /// The number of bytes so far, with those that the encoder was given.
    #[inline]
    pub fn position(&self) -> usize {
        self.len
    }

    /// Ends the stream and returns the bytes.
    #[inline]
    pub fn finish(mut self) -> Vec<u8> {
        self.bytes.truncate(self.len);
        self.bytes.extend(self.low.to_be_bytes());
        self.bytes
    }

    #[inline(always)]
    fn narrow(&mut self, unit: u32, start: u32, width: u32) {
        self.low = self.low.wrapping_add(start.wrapping_mul(unit));
        self.range = unit.wrapping_mul(width);
        self.shift(settled_bits(self.low, self.range));
        while self.range < BOTTOM {
            self.range = cut(self.low, self.range).unwrap_or(self.range);
            self.shift(8);
            self.shift(settled_bits(self.low, self.range));
        }
    }

    #[inline(always)]
    fn shift(&mut self, bits: u32) {
        loop {
            // The mask changes nothing, but spares a check for overflow.
            let at = self.len & isize::MAX as usize;
            if let Some(word) = self.bytes.get_mut(at..at + 4) {
                word.copy_from_slice(&self.low.to_be_bytes());
                break;
            }
            self.bytes = with_room(std::mem::take(&mut self.bytes));
        }
        self.len += bits as usize / 8;
        self.low <<= bits;
        self.range <<= bits;
    }
}

#[cold]
#[inline(never)]
fn with_room(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.resize(bytes.len() + bytes.len().clamp(64, 1 << 16), 0);
    bytes
}

/// What a decoder reads past its input, since a writer may drop a stream's last zeros. There is an end to them so that
/// a false count of symbols is soon found out.
static PADDING: [u8; 256] = [0; 256];

/// Reads intervals back. Input past the end reads as zeros, up to 256 of them.
///
/// Damaged input never stops a step: ask [`Self::is_valid`] before trusting the symbols.
#[derive(Clone, Copy, Debug)]
pub struct RangeDecoder<'a> {
    low: u32,
    range: u32,
    /// The code's distance above `low`.
    offset: u32,
    /// What one count of the current total is worth.
    unit: u32,
    rest: &'a [u8],
    valid: bool,
}

impl<'a> RangeDecoder<'a> {
    /// A decoder at the start of `bytes`.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        let rest = bytes.get(4..).unwrap_or_default();
        Self { low: 0, range: u32::MAX, offset: padded_word(bytes), unit: 1, rest, valid: true }
    }

    /// Begins a step: the point below `total` that the coded interval contains.
    #[inline(always)]
    pub fn target(&mut self, total: u32) -> u32 {
        self.begin(total);
        self.offset / self.unit
    }

    /// Begins a step without finding the point, for callers that ask [`Self::reaches`] instead.
    #[inline(always)]
    pub fn begin(&mut self, total: u32) {
        self.unit = self.range / total;
        if self.offset >= self.unit.wrapping_mul(total) {
            damaged();
            (self.valid, self.offset) = (false, 0);
        }
    }

    /// Where the next point lies in its total, in 65536ths. It is never too high, and a little low.
    #[inline(always)]
    pub(crate) fn fraction(&self) -> u16 {
        ((u64::from(self.offset) << 16) / u64::from(self.range)) as u16
    }

    /// Whether the point of the step that was begun is `start` or more.
    #[inline(always)]
    pub fn reaches(&self, start: u32) -> bool {
        self.offset >= start.wrapping_mul(self.unit)
    }

    /// Ends a step by taking the interval `start..start + width`, which must contain the point.
    #[inline(always)]
    pub fn consume(&mut self, start: u32, width: u32) {
        self.consume_scaled(start.wrapping_mul(self.unit), width.wrapping_mul(self.unit));
    }

    /// Begins a step for a caller that scales intervals itself: what one count is worth, and the scaled point.
    ///
    /// Nothing is checked. If the point lies in none of the caller's intervals, call [`Self::begin`] instead.
    #[inline(always)]
    pub fn begin_scaled(&self, total: u32) -> (u32, u32) {
        (self.range / total, self.offset)
    }

    /// Ends a step by taking the scaled interval `below..below + width`, which must contain the point.
    #[inline(always)]
    pub fn consume_scaled(&mut self, below: u32, width: u32) {
        self.low = self.low.wrapping_add(below);
        self.offset = self.offset.wrapping_sub(below);
        self.range = width;
        self.shift(settled_bits(self.low, self.range));
        while self.range < BOTTOM {
            self.range = cut(self.low, self.range).unwrap_or(self.range);
            self.shift(8);
            self.shift(settled_bits(self.low, self.range));
        }
    }

    /// As [`Self::consume_scaled`], for a wide interval: few of them settle a byte, so this tests for one.
    #[inline(always)]
    pub(crate) fn consume_wide(&mut self, below: u32, width: u32) {
        self.low = self.low.wrapping_add(below);
        self.offset = self.offset.wrapping_sub(below);
        self.range = width;
        if must_shift(self.low, self.range) {
            // A point past the total stays past the range until it is shifted.
            self.begin(1);
            self.consume(0, 1);
        }
    }

    /// As [`Self::decode_bit`], without a branch, for a bit that cannot be guessed.
    #[inline(always)]
    pub fn decode_even_bit<const PRECISION: u32>(&mut self, split: u32) -> bool {
        let unit = self.range >> PRECISION;
        let bound = unit * split;
        let is_upper = self.offset >= bound;
        self.consume_wide(
            select_unpredictable(is_upper, bound, 0),
            select_unpredictable(is_upper, (unit << PRECISION) - bound, bound),
        );
        is_upper
    }

    /// A whole step that undoes [`RangeEncoder::encode_bit`]: whether the interval is the upper one.
    #[inline(always)]
    pub fn decode_bit<const PRECISION: u32>(&mut self, split: u32) -> bool {
        let unit = self.range >> PRECISION;
        let bound = unit * split;
        let is_upper = self.offset >= bound;
        // A real branch lets the processor guess the bit and start on the model's next one.
        if is_upper {
            self.low = self.low.wrapping_add(bound);
            self.offset -= bound;
            self.range = (unit << PRECISION) - bound;
            std::hint::black_box(());
        } else {
            self.range = bound;
        }
        self.consume_wide(0, self.range);
        is_upper
    }

    /// Whether an encoder could have written every step so far.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.valid
    }

    #[inline(always)]
    fn shift(&mut self, bits: u32) {
        let count = bits as usize / 8 % 4;
        let (word, rest) = match self.rest.first_chunk() {
            Some(&word) => (u32::from_be_bytes(word), &self.rest[count..]),
            None => {
                let rest = after_last_bytes(self.rest, count);
                self.valid &= rest.is_some();
                (padded_word(self.rest), rest.unwrap_or(self.rest))
            }
        };
        self.offset = (((u64::from(self.offset) << 32 | u64::from(word)) << bits) >> 32) as u32;
        self.rest = rest;
        self.low <<= bits;
        self.range <<= bits;
    }
}

/// Marks a path as rare, so that it stays a branch and off the chain of dependent instructions.
#[cold]
#[inline(never)]
fn damaged() {
    std::hint::black_box(());
}

#[cold]
#[inline(never)]
fn after_last_bytes(rest: &[u8], count: usize) -> Option<&[u8]> {
    let is_padding = rest.as_ptr_range().end == PADDING.as_ptr_range().end;
    rest.get(count..).or((!is_padding).then_some(&PADDING))
}

#[cold]
#[inline(never)]
fn padded_word(bytes: &[u8]) -> u32 {
    u32::from_be_bytes(std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each step is a start, a width, a total and the point that the decoder sees.
    fn check(steps: &[[u32; 4]], bytes: &[u8]) {
        let mut encoder = RangeEncoder::appending_to(Vec::new());
        let mut decoder = RangeDecoder::new(bytes);
        for &[start, width, total, point] in steps {
            encoder.encode(start, width, total);
            assert_eq!(decoder.target(total), point);
            decoder.consume(start, width);
        }
        assert!(decoder.is_valid());
        assert_eq!(encoder.finish(), bytes);
    }

    #[test]
    fn the_examples_of_the_format() {
        let steps = [[1, 1, 3, 1], [0, 5, 8, 4], [4000, 1, 4096, 4000], [8191, 1, 8192, 8191], [2, 3, 7, 2]];
        check(&steps, &[0x89, 0x6d, 0xfa, 0xa1, 0xf4, 0x49, 0x24]);
        check(&[[1007, 1, 3000, 1007], [81, 1, 100, 81], [2, 3, 7, 2]], &[0x55, 0xff, 0xf3, 0xbc, 0xb6, 0]);
    }

    #[test]
    fn random_intervals_come_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        let steps: Vec<_> = (0..200_000)
            .map(|_| {
                let total = rng.u32(1..1 << 16);
                let start = rng.u32(..total);
                (start, rng.u32(1..=(total - start).min(40)), total)
            })
            .collect();
        let mut encoder = RangeEncoder::appending_to(vec![7]);
        steps.iter().for_each(|&(start, width, total)| encoder.encode(start, width, total));
        let bytes = encoder.finish();
        let mut decoder = RangeDecoder::new(&bytes[1..]);
        for &(start, width, total) in &steps {
            assert!((start..start + width).contains(&decoder.target(total)));
            decoder.consume(start, width);
        }
        assert!(decoder.is_valid());
    }

    #[test]
    fn bits_are_ordinary_intervals() {
        let mut rng = fastrand::Rng::with_seed(2);
        let bits: Vec<_> = (0..100_000).map(|_| (rng.u32(1..4096), rng.bool())).collect();
        let [mut by_bit, mut by_interval] = [(); 2].map(|()| RangeEncoder::appending_to(Vec::new()));
        for &(split, is_upper) in &bits {
            by_bit.encode_bit::<12>(split, is_upper);
            let (start, width) = if is_upper { (split, 4096 - split) } else { (0, split) };
            by_interval.encode(start, width, 4096);
        }
        let bytes = by_bit.finish();
        assert!(bytes == by_interval.finish());
        let mut decoder = RangeDecoder::new(&bytes);
        let mut evenly = decoder;
        assert!(bits.iter().all(|&(split, is_upper)| decoder.decode_bit::<12>(split) == is_upper));
        assert!(bits.iter().all(|&(split, is_upper)| evenly.decode_even_bit::<12>(split) == is_upper));
    }

    #[test]
    fn the_zeros_past_the_end_run_out() {
        let mut decoder = RangeDecoder::new(&[0; 9]);
        let mut take_byte = || {
            assert_eq!(decoder.target(256), 0);
            decoder.consume(0, 1);
            decoder.is_valid()
        };
        assert!((250..270).contains(&(0..1000).take_while(|_| take_byte()).count()));
    }

    #[test]
    fn a_point_past_the_total_is_noticed() {
        let mut decoder = RangeDecoder::new(&[0xff; 4]);
        assert!(decoder.target(1000) < 1000);
        assert!(!decoder.is_valid());
    }
}
