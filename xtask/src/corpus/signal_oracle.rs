//! Every read's metadata and samples, and our text output, against the `pod5` package.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail, ensure};
use seqcask::Format;
use seqcask::io::collect_inputs;
use seqcask::signal::{File, Record, RunValue, SignalFile, Unit};
use serde_json::{Map, Value, json};

use super::Tally;
use super::signal::sha256;
use crate::tools::{self, Venv, output};

/// The official reader does not open these.
const REFUSED: [&str; 2] = ["v1_0.0.28_trust_columns.pod5", "v3_0.0.36_unaligned.pod5"];
/// The official command fails on a file with no reads or a read with no samples, and cuts channels to 16 bits.
const TEXT_FAULTS: [&str; 2] = ["v7_empty.pod5", "v7_edge_values.pod5"];
/// The official command takes this file's samples for its bytes.
const UNCOMPRESSED: &str = "v7_uncompressed.pod5";

pub(super) fn check(corpus: &Path, tally: &mut Tally) -> Result<()> {
    let (venv, seqcask) = (Venv::peers()?, tools::seqcask()?);
    for path in collect_inputs(&[corpus.join("pod5")], false, &[Format::Pod5])? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if REFUSED.contains(&&*name) {
            continue;
        }
        tally.check(format_args!("pod5 reads {name}"), || {
            same_reads(&describe(&File::open(&path)?)?, &reads_of(venv.script("dump_pod5.py").arg(&path))?)
        });
        for verb in
            [&["view"][..], &["inspect", "reads"]].into_iter().filter(|_| !TEXT_FAULTS.contains(&&*name))
        {
            tally.check(format_args!("pod5 {} {name}", verb.join(" ")), || {
                let ours = output(Command::new(&seqcask).args(verb).arg(&path))?;
                let mut theirs = String::from_utf8(output(venv.command("pod5").args(verb).arg(&path))?)?;
                if name == UNCOMPRESSED && verb[0] == "inspect" {
                    theirs = theirs.split_inclusive('\n').map(with_two_bytes_a_sample).collect();
                }
                ensure!(ours == theirs.as_bytes(), "the output differs");
                Ok(())
            });
        }
    }
    Ok(())
}

/// Mends `byte_count` and the ratio in a line of `pod5 inspect reads`.
fn with_two_bytes_a_sample(line: &str) -> String {
    let mut cells = Vec::from_iter(line.split(',').map(String::from));
    if let Some(Ok(count)) = cells.get(9).map(|cell| cell.parse::<u64>()) {
        cells.splice(9..11, [(2 * count).to_string(), "1.000".into()]);
    }
    cells.join(",")
}

/// The reads that a script prints, one JSON object a line.
pub(super) fn reads_of(script: &mut Command) -> Result<Vec<Value>> {
    Ok(serde_json::Deserializer::from_slice(&output(script)?).into_iter().collect::<Result<_, _>>()?)
}

/// Fails at the first field that `theirs` has and `ours` does not match.
pub(super) fn same_reads(ours: &[Value], theirs: &[Value]) -> Result<()> {
    ensure!(ours.len() == theirs.len(), "{} reads against the reference's {}", ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(theirs) {
        if let Some((field, value)) =
            theirs.as_object().into_iter().flatten().find(|(field, value)| ours[field] != **value)
        {
            bail!("read {}: {field} is {}, and the reference has {value}", ours["id"], ours[field]);
        }
    }
    Ok(())
}

pub(super) fn describe(file: &File) -> Result<Vec<Value>> {
    let mut reads = Vec::new();
    let is_calibrated = file.read_count() > 0 && file.read(0)?.calibration.is_known();
    file.scan().for_each_batch(if is_calibrated { Unit::Picoamperes } else { Unit::Raw }, |batch| {
        reads.extend(batch.records().map(describe_read));
        Ok(())
    })?;
    Ok(reads)
}

/// Floats go by their bits, and NaN is null.
pub(super) fn describe_read(Record { read, samples, picoamperes }: Record) -> Value {
    let bits = |value: f32| (!value.is_nan()).then(|| value.to_bits());
    let mut described = json!({
        "id": read.id.to_string(),
        "samples": sha256(samples),
        "picoamperes": sha256(picoamperes),
        "num_samples": read.num_samples,
        "calibration": [bits(read.calibration.offset), bits(read.calibration.scale)],
        "read_number": read.read_number,
        "start": read.start,
        "channel": read.channel,
        "well": read.well,
        "pore_type": &*read.pore_type,
        "end_reason": read.end_reason.name(),
        "end_reason_forced": read.end_reason_forced,
        "median_before": bits(read.median_before),
        "open_pore_level": bits(read.open_pore_level),
        "expected_open_pore_level": bits(read.expected_open_pore_level),
        "selected_read_level": bits(read.selected_read_level),
        "num_minknow_events": read.num_minknow_events,
        "tracked_scaling": [bits(read.tracked_scaling.shift), bits(read.tracked_scaling.scale)],
        "predicted_scaling": [bits(read.predicted_scaling.shift), bits(read.predicted_scaling.scale)],
        "num_reads_since_mux_change": read.num_reads_since_mux_change,
        "time_since_mux_change": bits(read.time_since_mux_change),
    });
    for (name, value) in read.run.fields() {
        described[name] = match value {
            RunValue::Text(text) => text.into(),
            RunValue::Time(time) => time.0.into(),
            RunValue::Signed(number) => number.into(),
            RunValue::Unsigned(number) => number.into(),
            RunValue::Tags(tags) => {
                Map::from_iter(tags.into_iter().map(|(key, value)| (key, value.into()))).into()
            }
        };
    }
    described
}
