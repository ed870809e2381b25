//! Reads and runs as dictionaries, under the names of POD5's columns.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use seqcask::signal::{Calibration, Read, RunInfo, RunValue, Time};

use crate::error::Raise;

macro_rules! read_fields {
    ($($key:literal => $($part:ident).+),*) => {
        pub(super) fn describe_read<'py>(py: Python<'py>, read: &Read) -> PyResult<Bound<'py, PyDict>> {
            let fields = PyDict::new(py);
            $(fields.set_item(pyo3::intern!(py, $key), read.$($part).+)?;)*
            fields.set_item(pyo3::intern!(py, "pore_type"), &*read.pore_type)?;
            fields.set_item(pyo3::intern!(py, "end_reason"), read.end_reason.name())?;
            Ok(fields)
        }

        pub(super) fn build_read(id: &str, run: Arc<RunInfo>, fields: &Bound<PyAny>) -> PyResult<Read> {
            let py = fields.py();
            let mut read = Read::new(id.into(), run, Calibration { offset: 0.0, scale: 0.0 });
            $(read.$($part).+ = fields.get_item(pyo3::intern!(py, $key))?.extract()?;)*
            read.pore_type = fields.get_item("pore_type")?.extract::<&str>()?.into();
            read.end_reason = fields.get_item("end_reason")?.extract::<&str>()?.into();
            Ok(read)
        }
    };
}

read_fields!(
    "read_number" => read_number,
    "start" => start,
    "num_samples" => num_samples,
    "channel" => channel,
    "well" => well,
    "calibration_offset" => calibration.offset,
    "calibration_scale" => calibration.scale,
    "end_reason_forced" => end_reason_forced,
    "median_before" => median_before,
    "open_pore_level" => open_pore_level,
    "expected_open_pore_level" => expected_open_pore_level,
    "selected_read_level" => selected_read_level,
    "num_minknow_events" => num_minknow_events,
    "tracked_scaling_shift" => tracked_scaling.shift,
    "tracked_scaling_scale" => tracked_scaling.scale,
    "predicted_scaling_shift" => predicted_scaling.shift,
    "predicted_scaling_scale" => predicted_scaling.scale,
    "num_reads_since_mux_change" => num_reads_since_mux_change,
    "time_since_mux_change" => time_since_mux_change
);

/// Times are milliseconds since 1970, and tags are lists of pairs.
pub(super) fn describe_run<'py>(py: Python<'py>, run: &RunInfo) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    for (name, value) in run.fields() {
        match value {
            RunValue::Text(text) => fields.set_item(name, text),
            RunValue::Time(Time(milliseconds)) => fields.set_item(name, milliseconds),
            RunValue::Signed(number) => fields.set_item(name, number),
            RunValue::Unsigned(number) => fields.set_item(name, number),
            RunValue::Tags(tags) => fields.set_item(name, tags),
        }?;
    }
    Ok(fields)
}

pub(super) fn build_run(fields: &Bound<PyAny>) -> PyResult<RunInfo> {
    let mut run = RunInfo::default();
    for (name, kind) in run.fields() {
        let given = fields.get_item(name)?;
        let value = match kind {
            RunValue::Text(_) => RunValue::Text(given.extract()?),
            RunValue::Time(_) => RunValue::Time(Time(given.extract()?)),
            RunValue::Signed(_) => RunValue::Signed(given.extract()?),
            RunValue::Unsigned(_) => RunValue::Unsigned(given.extract()?),
            RunValue::Tags(_) => RunValue::Tags(given.extract()?),
        };
        run.set(name, value).raise()?;
    }
    Ok(run)
}
