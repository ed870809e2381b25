//! The 16-bit packing: one control bit per sample, over zig-zag differences of one or two bytes.
//!
//! A vector kernel takes whole steps for as long as it has room, and the scalar reference does the rest.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
pub(crate) mod avx512;
#[cfg(target_arch = "aarch64")]
mod neon;
mod scalar;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod shuffles;

use seqcask_cpu::{Isa, Level};

/// Spare bytes after the data that let a kernel run to its end.
pub(crate) const SLACK: usize = 64;

/// How far a kernel got. `samples` is a multiple of 8.
#[derive(Clone, Copy, Default)]
struct Done {
    samples: usize,
    bytes: usize,
}

/// Fills `samples` and returns the number of data bytes used, or `None` if there are too few.
pub(crate) fn unpack(level: Level, control: &[u8], data: &[u8], samples: &mut [i16]) -> Option<usize> {
    let done = match level.isa() {
        // SAFETY: the level proves that the CPU has the kernel's features.
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512 => unsafe { avx512::unpack(control, data, samples) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2 => unsafe { avx2::unpack(control, data, samples) },
        // SAFETY: as above.
        #[cfg(target_arch = "aarch64")]
        Isa::Neon => unsafe { neon::unpack(control, data, samples) },
        _ => Done::default(),
    };
    scalar::unpack(control, data, samples, done)
}

/// The number of data bytes that `count` samples take, by their control bits.
pub(crate) fn data_len(level: Level, control: &[u8], count: usize) -> usize {
    let (words, _) = control[..count / 8].as_chunks();
    let ones = level.specialize(
        #[inline(always)]
        |_| words.iter().map(|&word| u64::from_le_bytes(word).count_ones() as usize).sum::<usize>(),
    );
    let last = seqcask_io::little_endian(&control[8 * words.len()..count.div_ceil(8)]);
    count + ones + (last & ((1 << (count % 64)) - 1)).count_ones() as usize
}

/// Fills `control` and returns the number of data bytes written. `data` needs two bytes per sample.
pub(crate) fn pack(level: Level, samples: &[i16], control: &mut [u8], data: &mut [u8]) -> usize {
    let done = match level.isa() {
        // SAFETY: the level proves that the CPU has the kernel's features.
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512 => unsafe { avx512::pack(samples, control, data) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2 => unsafe { avx2::pack(samples, control, data) },
        // SAFETY: as above.
        #[cfg(target_arch = "aarch64")]
        Isa::Neon => unsafe { neon::pack(samples, control, data) },
        _ => Done::default(),
    };
    scalar::pack(samples, control, data, done)
}

/// Sets each of `current` to `(sample + offset) * scale`, in `f32`, with the same bits at every level.
///
/// # Panics
/// If the slices differ in length.
pub fn to_picoamperes(level: Level, samples: &[i16], offset: f32, scale: f32, current: &mut [f32]) {
    assert_eq!(samples.len(), current.len());
    match level.isa() {
        // SAFETY: the level proves that the CPU has the kernel's features.
        #[cfg(target_arch = "x86_64")]
        Isa::Avx512 => unsafe { avx512::calibrate(samples, offset, scale, current) },
        // SAFETY: as above.
        #[cfg(target_arch = "x86_64")]
        Isa::Avx2 => unsafe { avx2::calibrate(samples, offset, scale, current) },
        // NEON is part of 64-bit Arm, so there the compiler vectorises the plain loop.
        _ => scalar::calibrate(samples, offset, scale, current),
    }
}
