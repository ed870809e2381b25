use std::arch::x86_64::*;

use bytemuck::cast;

use super::{Done, scalar};

/// For each 16-bit lane, the last lane of the block of `width` lanes before its own.
const fn ends_of_previous_blocks(width: usize) -> [u16; 32] {
    let mut lanes = [0; 32];
    let mut lane = width;
    while lane < 32 {
        lanes[lane] = (lane / width * width - 1) as u16;
        lane += 1;
    }
    lanes
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi2,popcnt")]
pub(super) fn unpack(control: &[u8], data: &[u8], samples: &mut [i16]) -> Done {
    // Every second block of 4, 8 and then 16 lanes takes in the total of its neighbour. The constants are hidden
    // from the compiler, which would make two instructions of each step.
    let fourth_to_upper_half = in_register(cast([[-1i64, 0x0706_0706_0706_0706]; 4]));
    let merges: [(u32, __m512i); 2] = std::hint::black_box([
        (0xFF00_FF00, cast(const { ends_of_previous_blocks(8) })),
        (0xFFFF_0000, cast(const { ends_of_previous_blocks(16) })),
    ]);
    let zero = _mm512_setzero_si512();
    let mut carry = zero;
    let mut done = Done::default();
    for (control, out) in control.as_chunks::<4>().0.iter().zip(samples.as_chunks_mut::<32>().0) {
        let Some(packed) = data.get(done.bytes..).and_then(<[u8]>::first_chunk::<64>) else { break };
        let wide = u32::from_le_bytes(*control);
        // The expand's memory form is far slower on AMD.
        let zigzag = _mm512_maskz_expand_epi8(bytes_of(wide), in_register(cast(*packed)));
        let sign = _mm512_srai_epi16::<15>(_mm512_slli_epi16::<15>(zigzag));
        let mut sums = _mm512_xor_si512(_mm512_srli_epi16::<1>(zigzag), sign);
        sums = _mm512_add_epi16(sums, _mm512_slli_epi64::<16>(sums));
        sums = _mm512_add_epi16(sums, _mm512_slli_epi64::<32>(sums));
        sums = _mm512_add_epi16(sums, _mm512_shuffle_epi8(sums, fourth_to_upper_half));
        for (lanes, sources) in merges {
            sums = _mm512_add_epi16(sums, _mm512_maskz_permutexvar_epi16(lanes, sources, sums));
        }
        *out = cast(_mm512_add_epi16(sums, carry));
        carry = _mm512_add_epi16(carry, _mm512_permutexvar_epi16(_mm512_set1_epi16(31), sums));
        done.bytes += 32 + wide.count_ones() as usize;
        done.samples += 32;
    }
    done
}

#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,bmi2,popcnt")]
pub(super) fn pack(samples: &[i16], control: &mut [u8], data: &mut [u8]) -> Done {
    let previous_lanes: __m512i = cast(std::array::from_fn::<u16, 32, _>(|lane| 31 + lane as u16));
    let mut before = _mm512_setzero_si512();
    let mut done = Done::default();
    for (step, control) in samples.as_chunks::<32>().0.iter().zip(control.as_chunks_mut::<4>().0) {
        let current: __m512i = cast(*step);
        let difference =
            _mm512_sub_epi16(current, _mm512_permutex2var_epi16(before, previous_lanes, current));
        before = current;
        let zigzag =
            _mm512_xor_si512(_mm512_slli_epi16::<1>(difference), _mm512_srai_epi16::<15>(difference));
        let wide = _mm512_cmpgt_epu16_mask(zigzag, _mm512_set1_epi16(0xFF));
        *control = wide.to_le_bytes();
        let packed: [u8; 64] = cast(_mm512_maskz_compress_epi8(bytes_of(wide), zigzag));
        data[done.bytes..][..64].copy_from_slice(&packed);
        done.bytes += 32 + wide.count_ones() as usize;
        done.samples += 32;
    }
    done
}

/// Which bytes of 32 values are stored: every low one, and the high one of those that are `wide`.
#[inline]
#[target_feature(enable = "bmi2")]
fn bytes_of(wide: u32) -> u64 {
    const LOW_BYTES: u64 = 0x5555_5555_5555_5555;
    LOW_BYTES | _pdep_u64(wide.into(), !LOW_BYTES)
}

/// Hides where a value came from, so that the compiler cannot fold it into the instruction that uses it.
#[inline]
#[target_feature(enable = "avx512f")]
pub(crate) fn in_register(mut vector: __m512i) -> __m512i {
    // SAFETY: the assembly is a comment.
    unsafe {
        std::arch::asm!("/* {0} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags))
    };
    vector
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(super) fn calibrate(samples: &[i16], offset: f32, scale: f32, current: &mut [f32]) {
    scalar::calibrate(samples, offset, scale, current);
}
