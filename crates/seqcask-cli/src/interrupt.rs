//! Signals that end the process delete its unfinished outputs first.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::time::Duration;
use std::{io, mem, ptr, thread};

use signal_hook::consts::{SIGABRT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level;

/// Running out of memory aborts, and a limit on CPU time or a lost terminal ends long jobs.
const FATAL: [c_int; 6] = [SIGABRT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU];

pub(crate) fn discard_outputs_on_signal() -> io::Result<()> {
    // Catching SIGXFSZ turns a limit on file size into a failed write, which cleans up as any error does.
    let mut signals = Signals::new(FATAL.into_iter().filter(|&signal| !is_ignored(signal)).chain([SIGXFSZ]))?;
    // `abort` kills once its handlers return, so the last of them waits for the thread below.
    // SAFETY: sleeping is async-signal-safe.
    unsafe { low_level::register(SIGABRT, || thread::sleep(Duration::from_secs(5))) }?;
    let watch = move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            seqcask::io::discard_staged_files();
            let _ = low_level::emulate_default_handler(signal);
        }
    };
    thread::Builder::new().stack_size(64 << 10).spawn(watch).map(drop)
}

/// Whether we were started with orders to outlive this signal, as `nohup` gives them.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and a call without a new action only fills in the present one.
    unsafe {
        let mut present = mem::zeroed::<libc::sigaction>();
        libc::sigaction(signal, ptr::null(), &mut present) == 0 && present.sa_sigaction == libc::SIG_IGN
    }
}
