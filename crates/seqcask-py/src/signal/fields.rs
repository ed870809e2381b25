//! Reads and runs as Python values, under the names of POD5's columns.

use std::sync::Arc;

use numpy::PyArray1;
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyString};
use seqcask::signal::{Calibration, Entry, Read, RunInfo, RunValue, Time};

use crate::error::Raise;

macro_rules! read_fields {
    ($($key:literal => $($part:ident).+),*) => {
        /// The names of the columns.
        pub(super) const COLUMNS: &[&str] = &[$($key,)* "pore_type", "end_reason", "run_info"];

        /// An array of numbers, or a list of text.
        pub(super) fn column<'py>(py: Python<'py>, reads: &[Entry], name: &str) -> PyResult<Bound<'py, PyAny>> {
            match name {
                $($key => Ok(PyArray1::from_iter(py, reads.iter().map(|read| read.$($part).+)).into_any()),)*
                "pore_type" => texts(py, reads.iter().map(|read| &*read.pore_type)),
                "end_reason" => texts(py, reads.iter().map(|read| read.end_reason.name())),
                "run_info" => texts(py, reads.iter().map(|read| &*read.run.acquisition_id)),
                _ => Err(PyKeyError::new_err(name.to_owned())),
            }
        }

        pub(super) fn build_read(id: &str, run: Arc<RunInfo>, fields: &Bound<PyAny>) -> PyResult<Read> {
            let py = fields.py();
            let mut read = Read::new(id.into(), run, Calibration { offset: 0.0, scale: 0.0 });
            $(read.$($part).+ = fields.get_item(pyo3::intern!(py, $key))?.extract()?;)*
            read.pore_type = fields.get_item(pyo3::intern!(py, "pore_type"))?.extract::<&str>()?.into();
            read.end_reason = fields.get_item(pyo3::intern!(py, "end_reason"))?.extract::<&str>()?.into();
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

/// Equal neighbours share one string.
fn texts<'py, 'a>(
    py: Python<'py>,
    values: impl ExactSizeIterator<Item = &'a str>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut last = ("", PyString::new(py, ""));
    let shared = values.map(|value| {
        if value != last.0 {
            last = (value, PyString::new(py, value));
        }
        last.1.clone()
    });
    Ok(PyList::new(py, shared)?.into_any())
}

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
