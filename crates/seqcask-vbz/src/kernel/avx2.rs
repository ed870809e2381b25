use std::arch::x86_64::*;

use bytemuck::cast;

use super::shuffles::{SPREAD, SQUEEZE};
use super::{Done, scalar};

/// 32 samples a step, with a group of eight in each 128-bit lane.
#[target_feature(enable = "avx2,popcnt")]
pub(super) fn unpack(control: &[u8], data: &[u8], samples: &mut [i16]) -> Done {
    // Hidden from the compiler, which would make two shuffles of it.
    let last_of_lane = std::hint::black_box(_mm256_set1_epi16(0x0F0E));
    // For each lane, the sum of all before its last group, and the sum of that group.
    let (mut bases, mut totals) = (_mm256_setzero_si256(), _mm256_setzero_si256());
    let mut done = Done::default();
    let Some(last_start) = data.len().checked_sub(64) else { return done };
    for (control, out) in control.as_chunks::<4>().0.iter().zip(samples.as_chunks_mut::<32>().0) {
        if done.bytes > last_start {
            break;
        }
        for (control, out) in control.as_chunks::<2>().0.iter().zip(out.as_chunks_mut::<16>().0) {
            let mut group = |control: u8| {
                // SAFETY: 64 bytes remained before this step, and each of its four groups takes at most 16.
                let packed = unsafe { _mm_loadu_si128(data.as_ptr().add(done.bytes).cast()) };
                done.bytes += 8 + u32::from(control).count_ones() as usize;
                (packed, cast(SPREAD.0[usize::from(control)]))
            };
            let sums = sums_within_lanes(group(control[0]), group(control[1]));
            let earlier = std::mem::replace(&mut totals, _mm256_shuffle_epi8(sums, last_of_lane));
            let between = _mm256_permute2x128_si256::<0x21>(earlier, totals);
            bases = _mm256_add_epi16(_mm256_add_epi16(bases, earlier), between);
            *out = cast(_mm256_add_epi16(sums, bases));
        }
        done.samples += 32;
    }
    done
}

/// The running sums of two groups, each given as its bytes and its shuffle.
#[inline]
#[target_feature(enable = "avx2")]
fn sums_within_lanes(low: (__m128i, __m128i), high: (__m128i, __m128i)) -> __m256i {
    let zigzag = _mm256_shuffle_epi8(_mm256_set_m128i(high.0, low.0), _mm256_set_m128i(high.1, low.1));
    let sign = _mm256_sub_epi16(_mm256_setzero_si256(), _mm256_and_si256(zigzag, _mm256_set1_epi16(1)));
    let sums = _mm256_xor_si256(_mm256_srli_epi16::<1>(zigzag), sign);
    let sums = _mm256_add_epi16(sums, _mm256_slli_epi64::<16>(sums));
    let sums = _mm256_add_epi16(sums, _mm256_slli_epi64::<32>(sums));
    let fourth_to_upper_half = _mm256_set_epi64x(0x0706_0706_0706_0706, -1, 0x0706_0706_0706_0706, -1);
    _mm256_add_epi16(sums, _mm256_shuffle_epi8(sums, fourth_to_upper_half))
}

#[target_feature(enable = "avx2,popcnt")]
pub(super) fn pack(samples: &[i16], control: &mut [u8], data: &mut [u8]) -> Done {
    let mut before = _mm256_setzero_si256();
    let mut done = Done::default();
    for (step, control) in samples.as_chunks::<16>().0.iter().zip(control.as_chunks_mut::<2>().0) {
        let current: __m256i = cast(*step);
        let previous = _mm256_alignr_epi8::<14>(current, _mm256_permute2x128_si256::<0x21>(before, current));
        before = current;
        let difference = _mm256_sub_epi16(current, previous);
        let zigzag =
            _mm256_xor_si256(_mm256_slli_epi16::<1>(difference), _mm256_srai_epi16::<15>(difference));
        let wide = _mm256_cmpgt_epi16(_mm256_srli_epi16::<8>(zigzag), _mm256_setzero_si256());
        let [low, _, high, _] = _mm256_movemask_epi8(_mm256_packs_epi16(wide, wide)).to_le_bytes();
        *control = [low, high];
        for (group, control) in cast::<_, [__m128i; 2]>(zigzag).into_iter().zip([low, high]) {
            let packed: [u8; 16] = cast(_mm_shuffle_epi8(group, cast(SQUEEZE.0[usize::from(control)])));
            data[done.bytes..][..16].copy_from_slice(&packed);
            done.bytes += 8 + control.count_ones() as usize;
        }
        done.samples += 16;
    }
    done
}

#[target_feature(enable = "avx2")]
pub(super) fn calibrate(samples: &[i16], offset: f32, scale: f32, current: &mut [f32]) {
    scalar::calibrate(samples, offset, scale, current);
}
