//! From counts to frequencies.

/// How often each byte occurs in `bytes`, of which there are fewer than 2^32.
pub fn histogram(bytes: &[u8]) -> [u32; 256] {
    // Several tables, so that a run of one byte does not wait on one counter.
    let mut parts = [[0u32; 256]; 4];
    let (quads, tail) = bytes.as_chunks::<4>();
    for quad in quads {
        for (part, &byte) in parts.iter_mut().zip(quad) {
            part[usize::from(byte)] += 1;
        }
    }
    for &byte in tail {
        parts[0][usize::from(byte)] += 1;
    }
    std::array::from_fn(|byte| parts.iter().map(|part| part[byte]).sum())
}

/// Scales `counts` to `frequencies` that sum to `1 << precision` and are zero only where the count is.
///
/// With no counts at all, the first symbol takes the whole range.
///
/// # Panics
///
/// If more than `1 << precision` symbols occur.
pub(crate) fn normalise(counts: &[u32], precision: u32, frequencies: &mut [u16]) {
    let total = counts.iter().map(|&count| u64::from(count)).sum::<u64>().max(1);
    let mut missing = 1i32 << precision;
    for (frequency, &count) in frequencies.iter_mut().zip(counts) {
        *frequency = match u64::from(count) {
            0 => 0,
            count => (((count << precision) + total / 2) / total).max(1) as u16,
        };
        missing -= i32::from(*frequency);
    }
    while missing != 0 {
        let largest = frequencies.iter_mut().rev().max().expect("an alphabet has a symbol");
        // Small steps spread the correction over the symbols that feel it least.
        let step = if missing > 0 { missing } else { missing.max(-(i32::from(*largest) / 8).max(1)) };
        assert!(i32::from(*largest) + step > 0, "more symbols than the precision can tell apart");
        *largest = (i32::from(*largest) + step) as u16;
        missing -= step;
    }
}
