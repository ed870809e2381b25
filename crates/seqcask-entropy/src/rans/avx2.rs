//! The lane coders for AVX2: eight states make a vector.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use seqcask_cpu::Level;

use super::{Interval, LANES, Slot};

/// For each set of lanes, the shuffle that moves their words to the top of a vector of eight.
static GATHER_WORDS: [[u8; 16]; 256] = {
    let mut table = [[0x80; 16]; 256];
    let mut set = 0;
    while set < 256 {
        let (mut lane, mut to) = (0, 8 - (set as u8).count_ones() as usize);
        while lane < 8 {
            if set >> lane & 1 == 1 {
                (table[set][2 * to], table[set][2 * to + 1]) = (2 * lane, 2 * lane + 1);
                to += 1;
            }
            lane += 1;
        }
        set += 1;
    }
    table
};

/// For each set of lanes, the shuffle that deals the next words to them and zero to the others.
static DEAL_WORDS: [[u8; 32]; 256] = {
    let mut table = [[0x80; 32]; 256];
    let mut set = 0;
    while set < 256 {
        let (mut lane, mut from) = (0, 0);
        while lane < 8 {
            if set >> lane & 1 == 1 {
                (table[set][4 * lane], table[set][4 * lane + 1]) = (from, from + 1);
                from += 2;
            }
            lane += 1;
        }
        set += 1;
    }
    table
};

/// Proof that the kernels of this module may run.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

impl Avx2 {
    pub(super) fn new(level: Level) -> Option<Self> {
        level.has_avx2().then_some(Self(()))
    }

    /// Codes `rows` last to first, fills `words` from the back, and returns how many of them are still free.
    pub(super) fn encode_rows<const LANES: usize, const PRECISION: u32>(
        self,
        states: &mut [u32; LANES],
        rows: &[[Interval; LANES]],
        words: &mut [[u8; 2]],
    ) -> usize {
        // SAFETY: `self` exists only where the CPU has these features.
        unsafe { encode_rows::<LANES, PRECISION>(states, rows, words) }
    }

    /// Decodes rows while a full row of words is left. Returns the numbers of rows and of words taken.
    pub(super) fn decode_rows(
        self,
        states: &mut [u32; LANES],
        table: &[Slot; 4096],
        words: &[[u8; 2]],
        rows: &mut [[u8; LANES]],
    ) -> (usize, usize) {
        // SAFETY: `self` exists only where the CPU has these features.
        unsafe { decode_rows(states, table, words, rows) }
    }
}

fn vectors(states: &[u32; LANES]) -> [__m256i; 4] {
    // SAFETY: both types are 128 bytes of plain integers.
    unsafe { transmute(*states) }
}

fn integers(states: [__m256i; 4]) -> [u32; LANES] {
    // SAFETY: both types are 128 bytes of plain integers.
    unsafe { transmute(states) }
}

#[target_feature(enable = "avx2")]
fn lane_set(mask: __m256i) -> usize {
    usize::from(_mm256_movemask_ps(_mm256_castsi256_ps(mask)) as u8)
}

#[target_feature(enable = "avx2,popcnt")]
fn encode_rows<const LANES: usize, const PRECISION: u32>(
    states: &mut [u32; LANES],
    rows: &[[Interval; LANES]],
    words: &mut [[u8; 2]],
) -> usize {
    let low_half = _mm256_set1_epi32(0xffff);
    let (precision, headroom) =
        (_mm_cvtsi32_si128(PRECISION as i32), _mm_cvtsi32_si128(32 - PRECISION as i32));
    let mut all = *states;
    let mut free = words.len();
    for row in rows.iter().rev() {
        assert!(free >= LANES, "more symbols than the encoder was made for");
        for (lanes, intervals) in all.as_chunks_mut::<8>().0.iter_mut().zip(row.as_chunks::<8>().0).rev() {
            // SAFETY: an interval is a `u32`, and there are eight.
            let (state, intervals) = unsafe {
                (transmute::<[u32; 8], __m256i>(*lanes), transmute::<[Interval; 8], __m256i>(*intervals))
            };
            let frequency = _mm256_and_si256(intervals, low_half);
            let below = _mm256_sub_epi32(frequency, _mm256_set1_epi32(1));
            let full = _mm256_cmpgt_epi32(_mm256_srl_epi32(state, headroom), below);
            let set = lane_set(full);
            let low = _mm256_and_si256(state, low_half);
            let low = _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256::<1>(low));
            // SAFETY: a row takes at most a word a lane, 8 at a time, so 8 are free before `free`.
            unsafe {
                let shuffle = transmute::<[u8; 16], __m128i>(GATHER_WORDS[set]);
                _mm_storeu_si128(words.as_mut_ptr().add(free - 8).cast(), _mm_shuffle_epi8(low, shuffle));
            }
            free -= set.count_ones() as usize;
            let kept = _mm256_srlv_epi32(state, _mm256_and_si256(full, _mm256_set1_epi32(16)));

            // The quotient is below 2^21, so in floating point it is off by at most one. The remainder shows
            // which way, and the result is exact.
            let scale = _mm256_div_ps(_mm256_set1_ps(2.0), _mm256_cvtepi32_ps(frequency));
            let half = _mm256_cvtepi32_ps(_mm256_srli_epi32::<1>(kept));
            let quotient = _mm256_cvttps_epi32(_mm256_mul_ps(half, scale));
            let remainder = _mm256_sub_epi32(kept, _mm256_mullo_epi32(quotient, frequency));
            let others = _mm256_sub_epi32(_mm256_set1_epi32(1 << PRECISION), frequency);
            let correction = _mm256_sub_epi32(
                _mm256_and_si256(_mm256_cmpgt_epi32(remainder, below), others),
                _mm256_and_si256(_mm256_srai_epi32::<31>(remainder), others),
            );
            let base =
                _mm256_add_epi32(_mm256_sll_epi32(quotient, precision), _mm256_srli_epi32::<16>(intervals));
            let state = _mm256_add_epi32(_mm256_add_epi32(base, remainder), correction);
            // SAFETY: both types are 32 bytes of plain integers.
            *lanes = unsafe { transmute::<__m256i, [u32; 8]>(state) };
        }
    }
    *states = all;
    free
}

#[target_feature(enable = "avx2,popcnt")]
fn decode_rows(
    states: &mut [u32; LANES],
    table: &[Slot; 4096],
    words: &[[u8; 2]],
    rows: &mut [[u8; LANES]],
) -> (usize, usize) {
    let twelve_bits = _mm256_set1_epi32(0xfff);
    let mut all = vectors(states);
    let (mut done, mut taken) = (0, 0);
    while done < rows.len() && taken + LANES <= words.len() {
        let mut slots = all;
        for slot in &mut slots {
            // SAFETY: the indices are below 4096, and a slot is a `u32`.
            *slot = unsafe {
                _mm256_i32gather_epi32::<4>(table.as_ptr().cast(), _mm256_and_si256(*slot, twelve_bits))
            };
        }
        for (state, slot) in all.iter_mut().zip(slots) {
            let high = _mm256_srli_epi32::<12>(*state);
            let product =
                _mm256_mullo_epi32(high, _mm256_and_si256(_mm256_srli_epi32::<8>(slot), twelve_bits));
            let next = _mm256_add_epi32(product, _mm256_add_epi32(high, _mm256_srli_epi32::<20>(slot)));
            // SAFETY: a row takes at most 32 words, 8 at a time, and 32 were left at its start.
            *state = unsafe { refill(next, words, &mut taken) };
        }
        rows[done] = low_bytes(slots);
        done += 1;
    }
    *states = integers(all);
    (done, taken)
}

/// Gives a word to each state below 2^16.
///
/// # Safety
///
/// Eight words must be left after `taken`.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
pub(crate) unsafe fn refill(states: __m256i, words: &[[u8; 2]], taken: &mut usize) -> __m256i {
    let low = _mm256_cmpeq_epi32(_mm256_srli_epi32::<16>(states), _mm256_setzero_si256());
    let set = lane_set(low);
    // SAFETY: the caller vouches for the 16 bytes.
    let dealt = unsafe {
        let next = _mm256_broadcastsi128_si256(_mm_loadu_si128(words.as_ptr().add(*taken).cast()));
        _mm256_shuffle_epi8(next, transmute::<[u8; 32], __m256i>(DEAL_WORDS[set]))
    };
    *taken += set.count_ones() as usize;
    _mm256_or_si256(_mm256_sllv_epi32(states, _mm256_and_si256(low, _mm256_set1_epi32(16))), dealt)
}

#[inline]
#[target_feature(enable = "avx2")]
fn low_bytes(lanes: [__m256i; 4]) -> [u8; LANES] {
    let low = |vector: usize| _mm256_and_si256(lanes[vector], _mm256_set1_epi32(0xff));
    let (a, b, c, d) = (low(0), low(1), low(2), low(3));
    let bytes = _mm256_packus_epi16(_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d));
    // SAFETY: both types are 32 bytes of plain integers.
    unsafe { transmute(_mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7))) }
}
