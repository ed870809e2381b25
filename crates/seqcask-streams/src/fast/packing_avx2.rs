//! Unpacking for AVX2: codes are spread to a byte each, and one shuffle turns 32 of them into letters.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use seqcask_cpu::Level;

/// Fills whole vectors at the start of `out` if this level has the kernel, and returns how many bytes that is.
pub(super) fn unpack<const PER_BYTE: usize>(
    level: Level,
    packed: &[u8],
    letters: &[u8; 16],
    out: &mut [u8],
) -> usize {
    // SAFETY: the level vouches for the feature.
    if level.has_avx2() { unsafe { run::<PER_BYTE>(packed, letters, out) } } else { 0 }
}

#[target_feature(enable = "avx2")]
fn run<const PER_BYTE: usize>(packed: &[u8], letters: &[u8; 16], out: &mut [u8]) -> usize {
    let vector = |bytes: [u8; 16]| {
        // SAFETY: both types are 16 bytes of plain integers.
        unsafe { transmute::<[u8; 16], __m128i>(bytes) }
    };
    let letters = _mm256_broadcastsi128_si256(vector(*letters));
    let spell = |codes, mask| {
        // SAFETY: both types are 32 bytes of plain integers.
        unsafe {
            transmute::<__m256i, [u8; 32]>(_mm256_shuffle_epi8(
                letters,
                _mm256_and_si256(codes, _mm256_set1_epi8(mask)),
            ))
        }
    };
    let vectors = out.as_chunks_mut::<32>().0;
    if PER_BYTE == 2 {
        for (to, &from) in vectors.iter_mut().zip(packed.as_chunks().0) {
            let bytes = _mm256_cvtepu8_epi16(vector(from));
            *to = spell(_mm256_or_si256(bytes, _mm256_slli_epi16::<4>(bytes)), 15);
        }
    } else {
        for (to, &from) in vectors.iter_mut().zip(packed.as_chunks().0) {
            let bytes = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(from)));
            let nibbles = _mm256_or_si256(bytes, _mm256_slli_epi32::<12>(bytes));
            let nibbles = _mm256_and_si256(nibbles, _mm256_set1_epi16(15));
            *to = spell(_mm256_or_si256(nibbles, _mm256_slli_epi16::<6>(nibbles)), 3);
        }
    }
    32 * vectors.len()
}
