//! Bases as letters and as codes. Only upper-case `A`, `C`, `G` and `T` are bases here.

/// The code of every byte that is no base.
pub const OTHER: u8 = 4;

/// 0 to 3 for `A`, `C`, `G` and `T`, and [`OTHER`] for any other byte.
#[inline(always)]
pub fn code(byte: u8) -> u8 {
    if is_base(byte) { code_of_base(byte) } else { OTHER }
}

/// As [`code`] for a base in either case. Any other byte gives some code below 4.
#[inline(always)]
pub fn code_of_base(base: u8) -> u8 {
    (base >> 1 ^ base >> 2) & 3
}

/// The base of a code, and `A` for any code above 3.
#[inline(always)]
pub fn letter(code: u8) -> u8 {
    // Sums rather than a table, so that loops over this become vector code.
    b'A' + 2 * u8::from(code == 1) + 6 * u8::from(code == 2) + 19 * u8::from(code == 3)
}

/// Whether `byte` is `A`, `C`, `G` or `T`.
#[inline(always)]
pub fn is_base(byte: u8) -> bool {
    (byte | 2 == b'C') | (byte == b'G') | (byte == b'T')
}

/// The base that pairs with `byte`; any other byte stays as it is.
#[inline(always)]
pub fn complement(byte: u8) -> u8 {
    let weak = u8::from((byte == b'A') | (byte == b'T')) * (b'A' ^ b'T');
    let strong = u8::from(byte | 4 == b'G') * (b'C' ^ b'G');
    byte ^ weak ^ strong
}

/// Turns `bases` into the other strand.
pub fn reverse_complement(bases: &mut [u8]) {
    bases.reverse();
    bases.iter_mut().for_each(|base| *base = complement(*base));
}

/// Appends `bases` to `out`, or their other strand if `is_reverse`.
pub fn extend_oriented(out: &mut Vec<u8>, bases: &[u8], is_reverse: bool) {
    let start = out.len();
    out.extend_from_slice(bases);
    if is_reverse {
        reverse_complement(&mut out[start..]);
    }
}

/// How many bytes `a` and `b` have in common from their starts.
#[inline]
pub fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    let mut length = 0;
    for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        match u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b) {
            0 => length += 8,
            difference => return length + difference.trailing_zeros() as usize / 8,
        }
    }
    length + a[length..].iter().zip(&b[length..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arithmetic_agrees_with_the_tables_for_every_byte() {
        for byte in 0..=255 {
            let index = b"ACGT".iter().position(|&base| base == byte);
            assert_eq!(code(byte), index.map_or(OTHER, |index| index as u8));
            assert_eq!(complement(byte), index.map_or(byte, |index| b"TGCA"[index]));
            assert_eq!(letter(byte), *b"ACGT".get(usize::from(byte)).unwrap_or(&b'A'));
        }
    }
}
