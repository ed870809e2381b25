//! Finding a point among a count model's running sums.
#![allow(unsafe_code)]

use seqcask_cpu::Level;

/// How many of `sums` are `point` or less. All values are below 2^15.
#[inline(always)]
pub(crate) fn rank<const LANES: usize>(level: Level, sums: &[u16; LANES], point: u16) -> usize {
    #[cfg(target_arch = "x86_64")]
    if level.has_avx2() && (LANES == 8 || LANES.is_multiple_of(16)) {
        // SAFETY: the level vouches for AVX2 and POPCNT.
        return unsafe { rank_avx2(sums, point) };
    }
    let _ = level;
    sums.iter().map(|&sum| u16::from(sum <= point)).sum::<u16>().into()
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,popcnt")]
#[inline]
fn rank_avx2<const LANES: usize>(sums: &[u16; LANES], point: u16) -> usize {
    use std::arch::x86_64::{
        _mm_cmpgt_epi16, _mm_loadu_si128, _mm_movemask_epi8, _mm_set1_epi16, _mm256_cmpgt_epi16,
        _mm256_loadu_si256, _mm256_movemask_epi8, _mm256_set1_epi16,
    };

    if LANES == 8 {
        // SAFETY: eight lanes are 16 bytes.
        let sums = unsafe { _mm_loadu_si128(sums.as_ptr().cast()) };
        let above = _mm_movemask_epi8(_mm_cmpgt_epi16(sums, _mm_set1_epi16(point as i16)));
        return LANES - above.count_ones() as usize / 2;
    }
    let point = _mm256_set1_epi16(point as i16);
    let mut above = 0;
    for vector in sums.as_chunks::<16>().0 {
        // SAFETY: sixteen lanes are 32 bytes.
        let vector = unsafe { _mm256_loadu_si256(vector.as_ptr().cast()) };
        above += _mm256_movemask_epi8(_mm256_cmpgt_epi16(vector, point)).count_ones();
    }
    LANES - above as usize / 2
}
