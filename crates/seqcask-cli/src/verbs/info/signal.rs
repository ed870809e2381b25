use std::sync::Arc;

use seqcask::Result;
use seqcask::io::Source;
use seqcask::signal::{File, RunInfo, SignalFile, Summary, Time};
use serde_json::{Map, Value, json};

pub(super) fn describe(source: Arc<dyn Source>) -> Result<(Value, Summary)> {
    let bytes = source.size();
    let file = File::new(source)?;
    let mut summary = Summary::of(&file.scan())?;
    let particulars = match &file {
        File::Pod5(reader) => {
            reader.runs().iter().for_each(|run| summary.add_run(run, 0));
            json!({
                "version": reader.info().version,
                "generation": reader.generation(),
                "written_by": reader.info().software,
                "identifier": reader.info().identifier,
                "signal_compression": reader.compression().to_string(),
            })
        }
        File::Fast5(reader) => json!({
            "version": reader.version(),
            "layout": reader.layout().to_string(),
            "signal_compression": Vec::from_iter(reader.compressions()).join(", "),
            "reads_without_raw_signal": reader.reads_without_signal().len(),
            "base_called_reads": reader.analyses().base_calls,
        }),
    };
    let runs = Vec::from_iter(summary.runs.iter().map(|(run, reads)| describe_run(run, *reads)));
    let heading = json!({ "file": file.name(), "format": file.format().extension(), "bytes": bytes });
    Ok((join([heading, particulars, json!({ "runs": runs }), statistics(&summary)]), summary))
}

pub(super) fn describe_total(files: usize, total: &Summary) -> Value {
    join([
        json!({ "title": "all signal files", "files": files, "runs": total.runs.len() }),
        statistics(total),
    ])
}

fn describe_run(run: &RunInfo, reads: u64) -> Value {
    json!({
        "acquisition_id": run.acquisition_id,
        "flow_cell": run.flow_cell_id,
        "product": run.flow_cell_product_code,
        "kit": run.sequencing_kit,
        "sample": run.sample_id,
        "experiment": run.experiment_name,
        "protocol": run.protocol_name,
        "protocol_run_id": run.protocol_run_id,
        "software": run.software,
        "position": run.sequencer_position,
        "position_type": run.sequencer_position_type,
        "system_type": run.system_type,
        "system_serial": run.system_name,
        "start_time": (run.acquisition_start_time != Time(0)).then(|| run.acquisition_start_time.to_string()),
        "sample_rate": (run.sample_rate > 0).then_some(run.sample_rate),
        "reads": reads,
    })
}

fn statistics(summary: &Summary) -> Value {
    let durations = summary.durations();
    let rounded = |seconds: f64| (seconds * 1e6).round() / 1e6;
    let end_reasons = summary.end_reasons.iter().map(|(reason, &reads)| (reason.to_string(), reads.into()));
    json!({
        "reads": summary.reads,
        "samples": summary.samples,
        "signal_seconds": durations.map(|durations| rounded(durations.total)),
        "median_seconds": durations.map(|durations| rounded(durations.median)),
        "longest_seconds": durations.map(|durations| rounded(durations.longest)),
        "n50_seconds": durations.map(|durations| rounded(durations.n50)),
        "channels": summary.channels.len(),
        "end_reasons": Map::from_iter(end_reasons),
    })
}

fn join(objects: impl IntoIterator<Item = Value>) -> Value {
    objects
        .into_iter()
        .filter_map(|mut object| object.as_object_mut().map(std::mem::take))
        .flatten()
        .collect()
}
