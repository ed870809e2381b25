//! Numbers as text. Those in names are short and many, and a general routine would branch on their length.

/// The digits of the largest number.
pub(crate) const MAX_DIGITS: usize = 20;

/// Writes `value` at the start of `out` and returns its length. The bytes after it may change.
#[inline(always)]
pub(crate) fn write(value: u64, out: &mut [u8; MAX_DIGITS]) -> usize {
    if value >= 100_000_000 {
        let mut buffer = itoa::Buffer::new();
        let digits = buffer.format(value).as_bytes();
        out[..digits.len()].copy_from_slice(digits);
        return digits.len();
    }
    let digits = eight_digits(value);
    let padding = (digits | 1 << 56).trailing_zeros() as usize / 8;
    out[..8].copy_from_slice(&((digits | 0x3030_3030_3030_3030) >> (8 * padding)).to_le_bytes());
    8 - padding
}

/// The decimal digits of a value below 10^8, one a byte, the most significant in the lowest byte.
#[inline]
fn eight_digits(value: u64) -> u64 {
    let quads = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = ((quads * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let pairs = hundreds | (quads - 100 * hundreds) << 16;
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (pairs - 10 * tens) << 8
}
