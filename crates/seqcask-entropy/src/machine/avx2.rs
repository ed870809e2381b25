//! A tile for AVX2: eight vectors of eight lanes.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use seqcask_cpu::Level;

use super::decode::{Lanes, RANK_SHIFT, Tile};
use super::{LANES, PRECISION, SLOTS, TILE_STEPS};
use crate::rans::avx2::refill;

const VECTORS: usize = LANES / 8;

/// The most words that a tile can take.
const TILE_WORDS: usize = LANES * TILE_STEPS;

/// Decodes a tile, if this level has the kernel.
pub(super) fn decode_tile(level: Level, lanes: &mut Lanes<'_>, tile: &mut Tile) -> bool {
    if !level.has_avx2() {
        return false;
    }
    let rest = lanes.words.get(lanes.taken..).unwrap_or_default();
    let mut padded;
    let words = match rest.first_chunk() {
        Some(words) => words,
        None => {
            padded = [[0; 2]; TILE_WORDS];
            padded[..rest.len()].copy_from_slice(rest);
            &padded
        }
    };
    // SAFETY: the level vouches for the features.
    unsafe { run(lanes, words, tile) };
    true
}

#[target_feature(enable = "avx2,popcnt")]
fn run(lanes: &mut Lanes<'_>, words: &[[u8; 2]; TILE_WORDS], tile: &mut Tile) {
    let (slot_mask, state_mask) =
        (_mm256_set1_epi32(SLOTS as i32 - 1), _mm256_set1_epi32(lanes.state_mask() as i32));
    assert!((lanes.state_mask() as usize) < lanes.table.len());
    // SAFETY: both types are 512 bytes of plain integers.
    let [mut coders, last] =
        unsafe { transmute::<[[u32; LANES]; 2], [[__m256i; VECTORS]; 2]>([lanes.coders, lanes.slots]) };
    let index_of = |slots, coders| {
        _mm256_or_si256(_mm256_and_si256(slots, state_mask), _mm256_and_si256(coders, slot_mask))
    };
    let mut indices = last;
    for (index, &coders) in indices.iter_mut().zip(&coders) {
        *index = index_of(*index, coders);
    }
    let mut taken = 0;
    let mut steps = [std::mem::MaybeUninit::<[__m256i; VECTORS]>::uninit(); TILE_STEPS];
    let table = lanes.table.as_ptr();
    for step in &mut steps {
        let step = step.as_mut_ptr().cast::<__m256i>();
        for vector in 0..VECTORS {
            // SAFETY: an index is a state's start, which is inside the table, and a slot of that state.
            let slots = unsafe { gather(table, &indices[vector]) };
            let high = _mm256_srli_epi32::<{ PRECISION as i32 }>(coders[vector]);
            let product = _mm256_mullo_epi32(high, _mm256_and_si256(slots, slot_mask));
            let rest = _mm256_add_epi32(
                product,
                _mm256_add_epi32(high, _mm256_srli_epi32::<{ RANK_SHIFT as i32 }>(slots)),
            );
            // SAFETY: each vector of each step takes at most eight words, and there are as many.
            coders[vector] = unsafe { refill(rest, words, &mut taken) };
            indices[vector] = index_of(slots, coders[vector]);
            // SAFETY: the step has room for every vector.
            unsafe { step.add(vector).write(slots) };
        }
    }
    // SAFETY: every step was written, and all of these are plain integers of equal size.
    let steps = unsafe { &*steps.as_ptr().cast::<[[__m256i; VECTORS]; TILE_STEPS]>() };
    // SAFETY: these are all 256 bytes of plain integers.
    unsafe {
        lanes.coders = transmute::<[__m256i; VECTORS], [u32; LANES]>(coders);
        lanes.slots = transmute::<[__m256i; VECTORS], [u32; LANES]>(steps[TILE_STEPS - 1]);
    }
    lanes.taken += taken;

    let shift = _mm256_set1_epi32(lanes.symbol_shift as i32);
    let (symbol_mask, lowest) =
        (_mm256_set1_epi32(lanes.symbol_mask().into()), _mm256_set1_epi8(lanes.lowest as i8));
    // After packing, each half holds four steps of four lanes, step by step. This orders it lane by lane.
    let by_lane =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15));
    for (vector, out) in tile.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let mut quads = [lowest; 8];
        for (quad, steps) in quads.iter_mut().zip(steps.as_chunks::<4>().0) {
            let symbols =
                |step: usize| _mm256_and_si256(_mm256_srlv_epi32(steps[step][vector], shift), symbol_mask);
            let packed = _mm256_packus_epi16(
                _mm256_packus_epi32(symbols(0), symbols(1)),
                _mm256_packus_epi32(symbols(2), symbols(3)),
            );
            *quad = _mm256_add_epi8(_mm256_shuffle_epi8(packed, by_lane), lowest);
        }
        // SAFETY: both are 256 bytes of plain integers.
        *out = unsafe { transmute::<[__m256i; 8], [[u8; TILE_STEPS]; 8]>(transposed(quads)) };
    }
}

/// # Safety
///
/// Each of the eight indices must lie within `table`.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn gather(table: *const u32, indices: &__m256i) -> __m256i {
    // Loads and blends beat the gather instruction on AMD, and on Intel parts whose microcode slows it.
    // Reading the indices as volatile keeps the compiler from extracting them from a register, which is slower.
    let indices = std::ptr::from_ref(indices).cast::<u64>();
    let pair = |pair: usize| {
        // SAFETY: the vector holds four pairs, and the caller vouches for each index.
        unsafe {
            let pair = indices.add(pair).read_volatile();
            let (low, high) =
                (table.add(pair as u32 as usize).read(), table.add((pair >> 32) as usize).read());
            _mm256_blend_epi32::<0xaa>(_mm256_set1_epi32(low as i32), _mm256_set1_epi32(high as i32))
        }
    };
    let (ab, cd, ef, gh) = (pair(0), pair(1), pair(2), pair(3));
    _mm256_blend_epi32::<0xf0>(_mm256_blend_epi32::<0x0c>(ab, cd), _mm256_blend_epi32::<0xc0>(ef, gh))
}

/// An 8 by 8 matrix of 32-bit items, transposed.
#[inline]
#[target_feature(enable = "avx2")]
fn transposed(rows: [__m256i; 8]) -> [__m256i; 8] {
    let four = |a, b, c, d| {
        let (ab, cd) = (
            [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
            [_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d)],
        );
        [
            _mm256_unpacklo_epi64(ab[0], cd[0]),
            _mm256_unpackhi_epi64(ab[0], cd[0]),
            _mm256_unpacklo_epi64(ab[1], cd[1]),
            _mm256_unpackhi_epi64(ab[1], cd[1]),
        ]
    };
    let (top, bottom) = (four(rows[0], rows[1], rows[2], rows[3]), four(rows[4], rows[5], rows[6], rows[7]));
    let mut columns = rows;
    for column in 0..4 {
        columns[column] = _mm256_permute2x128_si256::<0x20>(top[column], bottom[column]);
        columns[column + 4] = _mm256_permute2x128_si256::<0x31>(top[column], bottom[column]);
    }
    columns
}
