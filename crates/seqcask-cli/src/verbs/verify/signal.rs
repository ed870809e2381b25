use std::sync::Arc;

use seqcask::Result;
use seqcask::io::Source;
use seqcask::signal::{File, SignalFile, Verdict};

use super::Checked;

pub(super) fn check(source: Arc<dyn Source>) -> Result<Checked> {
    let file = File::new(source)?;
    let Verdict { reads, samples, protected_samples, faults, notices } = file.verify();
    let protection = match protected_samples {
        _ if protected_samples == samples => "all signal is under checksums, the metadata is not".into(),
        0 => "no checksums, so damage that still decodes goes unseen (`repack` adds them)".into(),
        _ => format!("only {protected_samples} samples are under checksums (`repack` adds them)"),
    };
    let summary = match faults.is_empty() {
        true => format!("{reads} reads, {samples} samples decoded; {protection}"),
        false => format!("{reads} of {} reads are sound", file.read_count()),
    };
    Ok(Checked { format: Some(file.format()), reads: Some(reads), summary, faults, notices })
}
