use std::arch::aarch64::*;

use bytemuck::cast;

use super::Done;
use super::shuffles::{SPREAD, SQUEEZE};

#[target_feature(enable = "neon")]
pub(super) fn unpack(control: &[u8], data: &[u8], samples: &mut [i16]) -> Done {
    let zero = vdupq_n_u16(0);
    let mut carry = zero;
    let mut done = Done::default();
    for (&control, out) in control.iter().zip(samples.as_chunks_mut::<8>().0) {
        let Some(packed) = data.get(done.bytes..).and_then(<[u8]>::first_chunk::<16>) else { break };
        let zigzag = vreinterpretq_u16_u8(vqtbl1q_u8(cast(*packed), cast(SPREAD.0[usize::from(control)])));
        let sums = veorq_u16(vshrq_n_u16::<1>(zigzag), vtstq_u16(zigzag, vdupq_n_u16(1)));
        let sums = vaddq_u16(sums, vextq_u16::<7>(zero, sums));
        let sums = vaddq_u16(sums, vextq_u16::<6>(zero, sums));
        let sums = vaddq_u16(sums, vextq_u16::<4>(zero, sums));
        *out = cast(vaddq_u16(sums, carry));
        carry = vaddq_u16(carry, vdupq_laneq_u16::<7>(sums));
        done.bytes += 8 + control.count_ones() as usize;
        done.samples += 8;
    }
    done
}

#[target_feature(enable = "neon")]
pub(super) fn pack(samples: &[i16], control: &mut [u8], data: &mut [u8]) -> Done {
    let bit_of_lane: uint16x8_t = cast([1u16, 2, 4, 8, 16, 32, 64, 128]);
    let mut before = vdupq_n_s16(0);
    let mut done = Done::default();
    for (step, control) in samples.as_chunks::<8>().0.iter().zip(control) {
        let current: int16x8_t = cast(*step);
        let difference = vsubq_s16(current, vextq_s16::<7>(before, current));
        before = current;
        let zigzag =
            vreinterpretq_u16_s16(veorq_s16(vshlq_n_s16::<1>(difference), vshrq_n_s16::<15>(difference)));
        *control = vaddvq_u16(vandq_u16(vcgtq_u16(zigzag, vdupq_n_u16(0xFF)), bit_of_lane)) as u8;
        let packed: [u8; 16] = cast(vqtbl1q_u8(cast(zigzag), cast(SQUEEZE.0[usize::from(*control)])));
        data[done.bytes..][..16].copy_from_slice(&packed);
        done.bytes += 8 + control.count_ones() as usize;
        done.samples += 8;
    }
    done
}
