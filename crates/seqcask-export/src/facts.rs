//! What the runs say of the experiment, as a file's metadata.

use seqcask_io::Result;
use seqcask_ipc::Metadata;
use seqcask_signal::{File, RunInfo, RunValue, Scan, Summary, Time};
use serde_json::{Map, Value};

use crate::Format;

type Fact = fn(&RunInfo) -> String;

const FACTS: [(&str, Fact); 10] = [
    ("model", |run| first_known([&run.system_type, &run.sequencer_position_type])),
    ("serial", |run| first_known([&run.system_name, &run.sequencer_position])),
    ("software", |run| run.software.clone()),
    ("kit", |run| run.sequencing_kit.clone()),
    ("flow_cell", |run| run.flow_cell_id.clone()),
    ("flow_cell_product", |run| run.flow_cell_product_code.clone()),
    ("sample", |run| run.sample_id.clone()),
    ("experiment", |run| run.experiment_name.clone()),
    ("start", |run| {
        if run.acquisition_start_time == Time(0) {
            String::new()
        } else {
            run.acquisition_start_time.to_string()
        }
    }),
    ("sample_rate", |run| if run.sample_rate == 0 { String::new() } else { run.sample_rate.to_string() }),
];

fn first_known(texts: [&String; 2]) -> String {
    texts.into_iter().find(|text| !text.is_empty()).cloned().unwrap_or_default()
}

/// Each fact with the different values that the selected reads' runs have, and `runs`: all their fields as JSON.
pub(crate) fn of(scan: &Scan<File>, format: Format) -> Result<Metadata> {
    // They cost a pass over the reads, and CSV has no place for them.
    if format == Format::Csv {
        return Ok(Metadata::new());
    }
    let runs = Summary::of(scan)?.runs;
    let mut metadata = vec![("vendor".to_owned(), "Oxford Nanopore Technologies".to_owned())];
    for (key, fact) in FACTS {
        let mut values =
            Vec::from_iter(runs.iter().map(|(run, _)| fact(run)).filter(|value| !value.is_empty()));
        values.sort();
        values.dedup();
        metadata.extend((!values.is_empty()).then(|| (key.to_owned(), values.join(", "))));
    }
    metadata.push(("runs".into(), Value::from_iter(runs.iter().map(|(run, _)| describe(run))).to_string()));
    Ok(metadata)
}

fn describe(run: &RunInfo) -> Map<String, Value> {
    let json = |value| match value {
        RunValue::Text(text) => Value::from(text),
        RunValue::Time(time) => time.to_string().into(),
        RunValue::Signed(number) => number.into(),
        RunValue::Unsigned(number) => number.into(),
        RunValue::Tags(tags) => Value::from_iter(tags),
    };
    run.fields().into_iter().map(|(name, value)| (name.to_owned(), json(value))).collect()
}
