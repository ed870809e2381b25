use std::io;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

/// Makes Ctrl-C and SIGTERM delete unfinished outputs before they end the process.
pub(crate) fn discard_outputs_on_signal() -> io::Result<()> {
    // Catching SIGXFSZ turns a limit on file size into a failed write, which cleans up as any error does.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let watch = move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            seqcask::io::discard_staged_files();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(watch).map(drop)
}
