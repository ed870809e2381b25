use numpy::PyArray1;
use pyo3::prelude::*;
use seqcask::signal::Entry;

use super::page::Page;

/// What loops ask of every record, and a Python property would make slow. `ReadRecord` adds the rest.
#[pyclass(frozen, subclass)]
pub(crate) struct ReadBase {
    /// Python's page around `native`.
    #[pyo3(get, name = "_page")]
    page: Py<PyAny>,
    native: Py<Page>,
    #[pyo3(get, name = "_index")]
    index: usize,
}

impl ReadBase {
    fn entry(&self) -> &Entry {
        &self.native.get().reads.entries[self.index]
    }
}

macro_rules! methods {
    ($($name:ident: $type:ty = $field:ident,)*) => {
        #[pymethods]
        impl ReadBase {
            #[new]
            fn new(page: Py<PyAny>, native: Py<Page>, index: usize) -> PyResult<Self> {
                native.get().entry(index)?;
                Ok(Self { page, native, index })
            }

            /// The raw samples, in a new array.
            #[getter]
            fn signal<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i16>>> {
                Ok(PyArray1::from_vec(py, self.native.get().samples(py, self.index)?))
            }

            /// The current in picoamperes, in a new array.
            #[getter]
            fn signal_pa<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
                Ok(PyArray1::from_vec(py, self.native.get().current(py, self.index)?))
            }

            $(#[getter]
            fn $name(&self) -> $type {
                self.entry().$field
            })*
        }
    };
}

methods! {
    num_samples: u64 = num_samples,
    sample_count: u64 = num_samples,
    read_number: u32 = read_number,
    start_sample: u64 = start,
    median_before: f32 = median_before,
    num_minknow_events: u64 = num_minknow_events,
    num_reads_since_mux_change: u32 = num_reads_since_mux_change,
    time_since_mux_change: f32 = time_since_mux_change,
    open_pore_level: f32 = open_pore_level,
    expected_open_pore_level: f32 = expected_open_pore_level,
    selected_read_level: f32 = selected_read_level,
}
