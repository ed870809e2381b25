use std::sync::Arc;

use seqcask::Result;
use seqcask::io::Source;
use seqcask::signal::{Comparison, Dataset, File, SignalFile, Verdict};

use super::Checked;

pub(super) fn check(source: Arc<dyn Source>) -> Result<Checked> {
    let file = File::new(source)?;
    let Verdict { reads, samples, protected_samples, faults, notices } = file.verify();
    let remedy = if file.pod5().is_ok() { "repack" } else { "convert" };
    let protection = match protected_samples {
        _ if protected_samples == samples => "all signal is under checksums, the metadata is not".into(),
        0 => format!("no checksums, so damage that still decodes goes unseen (`{remedy}` adds them)"),
        _ => format!("only {protected_samples} samples are under checksums (`{remedy}` adds them)"),
    };
    let summary = match faults.is_empty() {
        true => format!("{reads} reads, {samples} samples decoded; {protection}"),
        false => format!("{reads} of {} reads are sound", file.read_count()),
    };
    Ok(Checked { format: Some(file.format()), reads: Some(reads), summary, faults, notices })
}

/// One verdict on all the files of a copy, under one name.
pub(super) fn check_against(copy: &Dataset, sources: &Dataset) -> (String, Checked) {
    let name = match copy.paths() {
        [only] => seqcask::public_name(only),
        paths => format!("{} files", paths.len()),
    };
    let mut checked = Checked { format: copy.file(0).ok().map(|file| file.format()), ..Checked::default() };
    match Comparison::of(copy, sources) {
        Err(error) => checked.faults.push(error),
        Ok(found) => {
            checked.faults.extend(found.faults().cloned());
            checked.notices.extend(found.verdicts.iter().flat_map(|verdict| verdict.notices.clone()));
            let (equal, files) = (found.equal, sources.paths().len());
            checked.reads = Some(equal);
            checked.summary = match checked.faults.is_empty() {
                true => format!(
                    "all {equal} reads of {files} sources are there, with equal samples, calibration and metadata"
                ),
                false => format!(
                    "keep the sources: {equal} reads are equal, {} missing, {} different; {} source reads or files are unreadable or have no place in POD5",
                    found.missing.len(),
                    found.different.len(),
                    found.beyond_reach.len(),
                ),
            };
            checked.summary.extend(found.notices.iter().map(|notice| format!("; {notice}")));
            checked
                .notices
                .extend((found.extra > 0).then(|| format!("{} more reads come from elsewhere", found.extra)));
        }
    }
    (name, checked)
}
