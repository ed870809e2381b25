//! Read ids as text and as rows of 16 bytes.

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use seqcask::Error;
use seqcask::signal::ReadId;

use crate::error::exception;

pub(super) fn as_list(
    py: Python<'_>,
    ids: impl ExactSizeIterator<Item = ReadId>,
) -> PyResult<Bound<'_, PyList>> {
    PyList::new(py, ids.map(|id| PyString::new(py, id.text(&mut [0; 36]))))
}

/// The bytes of the ids end to end. With `invalid_ok`, what is no UUID is left out.
#[pyfunction]
pub(crate) fn pack_ids<'py>(ids: &Bound<'py, PyAny>, invalid_ok: bool) -> PyResult<Bound<'py, PyArray1<u8>>> {
    let mut packed = Vec::new();
    for id in ids.try_iter()? {
        let text = id?.str()?;
        match ReadId::parse_uuid(text.to_str()?).and_then(|id| id.uuid()) {
            Some(bytes) => packed.push(bytes),
            None if invalid_ok => {}
            None => {
                return Err(exception(Error::invalid(format_args!("the read id '{text}' is not a UUID"))));
            }
        }
    }
    Ok(PyArray1::from_vec(ids.py(), packed.into_flattened()))
}

/// The text of each 16 bytes.
#[pyfunction]
pub(crate) fn format_ids<'py>(packed: PyReadonlyArray1<'py, u8>) -> PyResult<Bound<'py, PyList>> {
    as_list(packed.py(), packed.as_slice()?.as_chunks().0.iter().map(|&id| ReadId::Uuid(id)))
}
