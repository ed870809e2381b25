//! Compiling one body of code once per instruction set.
#![allow(unsafe_code)]

use crate::Level;

impl Level {
    /// Runs `body` compiled for this level's instructions, which it receives as a constant.
    ///
    /// Only code that is inlined is specialised, so mark the closure and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn specialize<R>(self, body: impl FnOnce(Level) -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
            fn with_avx2<R>(body: impl FnOnce(Level) -> R) -> R {
                body(Level(crate::Isa::Avx2))
            }
            // SAFETY: the level vouches for these features.
            return unsafe { with_avx2(body) };
        }
        body(if cfg!(target_arch = "x86_64") { Level::SCALAR } else { self })
    }
}
