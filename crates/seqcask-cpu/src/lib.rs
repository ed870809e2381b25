#![doc = include_str!("../README.md")]

mod memory;
mod specialize;

use std::fmt;
use std::sync::LazyLock;

pub use memory::{prefer_huge_pages, prefetch};

/// An instruction set that kernels are written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isa {
    /// Portable code: the reference for the others.
    Scalar,
    /// 64-bit Arm.
    Neon,
    /// AVX2 with BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
    /// All of [`Isa::Avx2`], and AVX-512 F, BW, VL, VBMI and VBMI2: Ice Lake, Zen 4 and later.
    Avx512,
}

impl Isa {
    const SLOWEST_FIRST: [Self; 4] = [Self::Scalar, Self::Neon, Self::Avx2, Self::Avx512];

    fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Neon => "neon",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }

    fn is_supported(self) -> bool {
        match self {
            Self::Scalar => true,
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon => std::arch::is_aarch64_feature_detected!("neon"),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => {
                is_x86_feature_detected!("avx2")
                    && is_x86_feature_detected!("bmi1")
                    && is_x86_feature_detected!("bmi2")
                    && is_x86_feature_detected!("lzcnt")
                    && is_x86_feature_detected!("popcnt")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => {
                Self::Avx2.is_supported()
                    && is_x86_feature_detected!("avx512f")
                    && is_x86_feature_detected!("avx512bw")
                    && is_x86_feature_detected!("avx512vl")
                    && is_x86_feature_detected!("avx512vbmi")
                    && is_x86_feature_detected!("avx512vbmi2")
            }
            _ => false,
        }
    }
}

impl fmt::Display for Isa {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Proof that this CPU runs an instruction set, which is what makes a call of its kernels sound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(Isa);

impl Level {
    /// The level that every CPU has.
    pub const SCALAR: Self = Self(Isa::Scalar);

    /// The level named by `SEQCASK_SIMD` if this CPU has it, else the fastest.
    pub fn current() -> Self {
        static CURRENT: LazyLock<Level> =
            LazyLock::new(|| Level::choose(&std::env::var("SEQCASK_SIMD").unwrap_or_default()));
        *CURRENT
    }

    /// Every level of this CPU, slowest first.
    pub fn all() -> impl Iterator<Item = Self> {
        Isa::SLOWEST_FIRST.into_iter().filter(|isa| isa.is_supported()).map(Self)
    }

    /// The instruction set that this level vouches for.
    #[inline]
    pub fn isa(self) -> Isa {
        self.0
    }

    /// Whether AVX2 kernels may run, as they may at the AVX-512 level too.
    #[inline]
    pub fn has_avx2(self) -> bool {
        matches!(self.0, Isa::Avx2 | Isa::Avx512)
    }

    fn choose(wanted: &str) -> Self {
        let named = Self::all().find(|level| level.0.name().eq_ignore_ascii_case(wanted));
        named.or_else(|| Self::all().last()).unwrap_or(Self::SCALAR)
    }
}

impl Default for Level {
    fn default() -> Self {
        Self::current()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_picks_its_level_and_any_other_text_the_fastest() {
        for level in Level::all() {
            assert_eq!(Level::choose(&level.isa().to_string().to_uppercase()), level);
        }
        assert_eq!(Some(Level::choose("")), Level::all().last());
    }
}
