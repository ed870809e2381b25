//! Runs the target that `SEQCASK_FUZZ_TARGET` names under libFuzzer. Without one, it lists them.
#![no_main]
#![allow(unsafe_code, missing_docs)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::LazyLock;
use std::{env, fs, process};

use seqcask_fuzz::{TARGETS, Target};

/// Inputs are far smaller, so a larger request is made on a file's say-so, and has to survive a refusal.
const MAX_ALLOCATION: usize = 400 << 20;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = env::var("SEQCASK_FUZZ_TARGET").unwrap_or_default();
    TARGETS.iter().find(|target| target.name == name).unwrap_or_else(|| {
        TARGETS.iter().for_each(|target| println!("{}", target.name));
        process::exit(0)
    })
});

struct Capped;

#[global_allocator]
static ALLOCATOR: Capped = Capped;

// SAFETY: every request is passed on unchanged, or refused with null.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        if layout.size() > MAX_ALLOCATION { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() > MAX_ALLOCATION {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promises are passed on.
        if size > MAX_ALLOCATION {
            std::ptr::null_mut()
        } else {
            unsafe { System.realloc(old, layout, size) }
        }
    }

    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(old, layout) }
    }
}

fn prepare() {
    // The runtime's hook would abort at a panic of the HDF5 library that the FAST5 reader catches.
    drop(std::panic::take_hook());
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    let seeds = TARGET.seeds;
    if let Ok(folder) = env::var("SEQCASK_FUZZ_SEED_INTO") {
        for (number, seed) in seeds().iter().enumerate() {
            fs::write(format!("{folder}/seed-{number}"), seed).unwrap();
        }
    }
}

libfuzzer_sys::fuzz_target!(init: prepare(), |input: &[u8]| (TARGET.run)(input));
