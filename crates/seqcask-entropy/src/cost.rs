//! Sizes in bits, worked out in integers so that an encoder makes the same choices on every CPU.

/// Units of a cost in one bit.
pub const BIT: u64 = 1 << 16;

/// Units of a cost in one byte.
pub const BYTE: u64 = 8 * BIT;

/// `log2(1 + i / 256)` in units of [`BIT`], found by repeated squaring.
const MANTISSA_LOG: [u32; 257] = {
    let mut table = [BIT as u32; 257];
    let mut i = 0;
    while i < 256 {
        let (mut x, mut log, mut round) = ((256 + i as u64) << 22, 0, 0);
        while round < 16 {
            x = (x * x) >> 30;
            let carry = x >> 31;
            log = 2 * log + carry as u32;
            x >>= carry;
            round += 1;
        }
        table[i] = log;
        i += 1;
    }
    table
};

/// The base-2 logarithm of `x` in units of [`BIT`]; 0 for 0.
#[inline]
pub fn log2(x: u64) -> u64 {
    let Some(whole) = x.checked_ilog2() else { return 0 };
    let fraction = x << (63 - whole) << 1;
    let (index, between) = ((fraction >> 56) as usize, (fraction >> 40) & 0xffff);
    let (below, above) = (u64::from(MANTISSA_LOG[index]), u64::from(MANTISSA_LOG[index + 1]));
    u64::from(whole) * BIT + below + (((above - below) * between) >> 16)
}

/// What an ideal static coder spends on symbols that occur `counts` times, in units of [`BIT`].
pub fn entropy(counts: &[u32]) -> u64 {
    let (mut total, mut known) = (0, 0);
    for count in counts.iter().filter(|&&count| count > 0).map(|&count| u64::from(count)) {
        total += count;
        known += count * log2(count);
    }
    (total * log2(total)).saturating_sub(known)
}

/// The class of each symbol, such that neighbours share one and each class is about as common as the others.
pub fn classify(counts: &[u64], classes: u64) -> Vec<u8> {
    let (mut class, mut filled, mut left) = (0, 0, counts.iter().sum::<u64>());
    let mut classified = vec![0; counts.len()];
    // From the top, where one symbol may be most of the block and must not set the share of the others.
    for (slot, &count) in classified.iter_mut().zip(counts).rev() {
        if filled > 0 && class + 1 < classes && (2 * filled + count) * (classes - class) > 2 * left {
            (class, left, filled) = (class + 1, left - filled, 0);
        }
        (*slot, filled) = (class as u8, filled + count);
    }
    classified
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logarithms_are_close_to_the_real_ones() {
        for x in (1..5000).chain([1 << 40, 123_456_789_012, u64::MAX]) {
            assert!((log2(x) as f64 / BIT as f64 - (x as f64).log2()).abs() < 1e-4, "{x}");
        }
        assert_eq!(entropy(&[4, 0, 2, 2]), 12 * BIT);
    }
}
