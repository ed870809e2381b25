//! Finding a point among a count model's running sums.
#![allow(unsafe_code)]

use seqcask_cpu::Level;

/// How many of `sums` are no more than `fraction` 65536ths of `total`. Sums and total are below 2^15.
#[inline(always)]
pub(crate) fn rank<const LANES: usize>(
    level: Level,
    sums: &[u16; LANES],
    fraction: u16,
    total: u16,
) -> usize {
    #[cfg(target_arch = "x86_64")]
    if level.has_avx2() && (LANES == 8 || LANES.is_multiple_of(16)) {
        // SAFETY: the level vouches for AVX2 and POPCNT.
        return unsafe { rank_avx2(sums, fraction, total) };
    }
    let _ = level;
    let point = ((u32::from(fraction) * u32::from(total)) >> 16) as u16;
    sums.iter().map(|&sum| u16::from(sum <= point)).sum::<u16>().into()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
#[inline]
fn rank_avx2<const LANES: usize>(sums: &[u16; LANES], fraction: u16, total: u16) -> usize {
    use std::arch::x86_64::{
        _mm_cmpgt_epi16, _mm_loadu_si128, _mm_movemask_epi8, _mm256_castsi256_si128, _mm256_cmpgt_epi16,
        _mm256_loadu_si256, _mm256_movemask_epi8, _mm256_mulhi_epu16, _mm256_packs_epi16, _mm256_set1_epi16,
        _mm256_setzero_si256,
    };

    let point = _mm256_mulhi_epu16(_mm256_set1_epi16(fraction as i16), _mm256_set1_epi16(total as i16));
    if LANES == 8 {
        // SAFETY: eight lanes are 16 bytes.
        let sums = unsafe { _mm_loadu_si128(sums.as_ptr().cast()) };
        let above = _mm_movemask_epi8(_mm_cmpgt_epi16(sums, _mm256_castsi256_si128(point)));
        return LANES - above.count_ones() as usize / 2;
    }
    let mut rank = LANES;
    for pair in sums.as_chunks::<16>().0.chunks(2) {
        let mut above = [_mm256_setzero_si256(); 2];
        for (above, vector) in above.iter_mut().zip(pair) {
            // SAFETY: sixteen lanes are 32 bytes.
            *above = _mm256_cmpgt_epi16(unsafe { _mm256_loadu_si256(vector.as_ptr().cast()) }, point);
        }
        rank -= _mm256_movemask_epi8(_mm256_packs_epi16(above[0], above[1])).count_ones() as usize;
    }
    rank
}
