//! FAST5 against h5py with the VBZ plugin, and our conversions against `pod5 convert fast5`.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use seqcask::Format;
use seqcask::io::collect_inputs;
use seqcask::signal::{File, SignalFile};
use serde_json::Value;

use super::Tally;
use super::signal_oracle::{describe, reads_of, same_reads};
use crate::tools::{self, Venv, fresh_folder, output};

pub(super) fn check(corpus: &Path, tally: &mut Tally) -> Result<()> {
    let (venv, seqcask) = (Venv::peers()?, tools::seqcask()?);
    for path in collect_inputs(&[corpus.join("fast5")], false, &[Format::Fast5])? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        tally.check(format_args!("h5py reads {name}"), || {
            same_reads(&describe(&File::open(&path)?)?, &reads_of(venv.script("dump_fast5.py").arg(&path))?)
        });
        tally.check(format_args!("convert {name}"), || {
            let folder = fresh_folder("corpus/converted")?;
            let (ours, theirs) = (folder.join("ours.pod5"), folder.join("theirs.pod5"));
            let converted = Command::new(&seqcask).arg("convert").arg(&path).arg("-o").arg(&ours).output()?;
            // It takes only multi-read files, and of those only the ones with every attribute.
            let official = name.starts_with("multi")
                && output(
                    venv.command("pod5")
                        .args(["convert", "fast5", "--strict", "-t", "1"])
                        .arg(&path)
                        .arg("-o")
                        .arg(&theirs),
                )
                .is_ok()
                && theirs.exists();
            if !converted.status.success() {
                let reasons = ["no raw signal", "bulk", "no calibration", "not a UUID"];
                let message = String::from_utf8_lossy(&converted.stderr);
                ensure!(reasons.iter().any(|reason| message.contains(reason)) && !ours.exists(), "{message}");
                ensure!(
                    !official || File::open(&theirs)?.read_count() == 0,
                    "pod5 converts it, and we say {message}"
                );
                return Ok(());
            }
            output(Command::new(&seqcask).arg("verify").arg(&ours).arg("--against").arg(&path))?;
            let reads = reads_of(venv.script("dump_pod5.py").arg(&ours))?;
            same_reads(&describe(&File::open(&path)?)?, &reads)?;
            let mut expected = if official { describe(&File::open(&theirs)?)? } else { return Ok(()) };
            expected.iter_mut().for_each(drop_official_faults);
            same_reads(&reads, &expected)
        });
    }
    Ok(())
}

/// It goes by an end reason's number, not its name (h5py vouches for ours), loses start times given in seconds,
/// and names itself as the run's software.
fn drop_official_faults(read: &mut Value) {
    if let Some(fields) = read.as_object_mut() {
        fields.retain(|field, value| {
            !(field.starts_with("end_reason")
                || field == "software"
                || (field == "acquisition_start_time" && *value == 0))
        });
    }
}
