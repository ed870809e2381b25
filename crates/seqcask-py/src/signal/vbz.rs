use std::cell::RefCell;

use numpy::{PyArray1, PyReadonlyArray1, PyReadwriteArray1};
use pyo3::prelude::*;
use seqcask_vbz::{Decoder, Encoder};

use crate::error::Raise;

#[pyfunction]
pub(crate) fn vbz_compress<'py>(
    py: Python<'py>,
    samples: PyReadonlyArray1<i16>,
) -> PyResult<Bound<'py, PyArray1<u8>>> {
    thread_local!(static ENCODER: RefCell<Encoder> = RefCell::default());
    let (samples, mut cell) = (samples.as_slice()?, Vec::new());
    py.detach(|| ENCODER.with_borrow_mut(|encoder| encoder.encode(samples, &mut cell))).raise()?;
    Ok(PyArray1::from_slice(py, &cell))
}

#[pyfunction]
pub(crate) fn vbz_decompress(
    py: Python,
    cell: PyReadonlyArray1<u8>,
    mut samples: PyReadwriteArray1<i16>,
) -> PyResult<()> {
    thread_local!(static DECODER: RefCell<Decoder> = RefCell::default());
    let (cell, samples) = (cell.as_slice()?, samples.as_slice_mut()?);
    py.detach(|| DECODER.with_borrow_mut(|decoder| decoder.decode(cell, samples))).raise()
}
