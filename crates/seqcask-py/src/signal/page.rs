use std::ops::Range;
use std::sync::{Arc, Mutex};

use numpy::PyArray1;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use seqcask::pod5::{StoredRow, StoredSignal};
use seqcask::signal::{Dataset, Entry, File, Loss, SignalFile};
use seqcask::{Error, Result};

use super::fields::{COLUMNS, column, describe_run};
use super::ids;
use super::read_ahead::ReadAhead;
use crate::error::Raise;
use crate::threads::run;

/// Some reads of one file. They hold no file open, so any number of them may be kept.
pub(super) struct Reads {
    pub(super) dataset: Dataset,
    pub(super) file: usize,
    pub(super) entries: Vec<Entry>,
}

impl Reads {
    pub(super) fn open(&self) -> Result<File> {
        self.dataset.file(self.file)
    }

    /// The reads from `start` on that are best decoded together: their signal should stay in the CPU's cache.
    pub(super) fn chunk_from(&self, start: usize) -> Range<usize> {
        const CHUNK_SAMPLES: u64 = 1 << 19;
        let mut total = 0;
        let fitting = self.entries[start..].iter().take_while(|entry| {
            total += entry.num_samples;
            total <= CHUNK_SAMPLES
        });
        start..self.entries.len().min(start + fitting.count().max(1))
    }

    /// Lends a POD5 read's rows as the file stores them.
    fn with_rows<T>(&self, index: usize, action: impl FnOnce(&[StoredRow]) -> Result<T>) -> Result<T> {
        let mut stored = StoredSignal::default();
        self.open()?.pod5()?.load_stored(&self.entries[index..=index], &mut stored)?;
        stored
            .rows(0)
            .and_then(|rows| action(&Vec::from_iter(rows)))
            .map_err(|error| self.blame(index, error))
    }

    /// An error with the names of the read and its file.
    pub(super) fn blame(&self, index: usize, error: Error) -> Error {
        let name = seqcask::public_name(&self.dataset.paths()[self.file]);
        Loss::of_read(&name, &self.entries[index].id, error).into()
    }
}

/// What Python's records point into.
#[pyclass(frozen)]
pub(crate) struct Page {
    pub(super) reads: Arc<Reads>,
    ahead: Mutex<ReadAhead>,
}

impl Page {
    pub(super) fn new(reads: Arc<Reads>) -> Self {
        Self { reads, ahead: Mutex::default() }
    }

    pub(super) fn entry(&self, index: usize) -> PyResult<&Entry> {
        self.reads.entries.get(index).ok_or_else(|| PyIndexError::new_err("the page has no such read"))
    }

    pub(super) fn current(&self, py: Python, index: usize) -> PyResult<Vec<f32>> {
        let samples = self.samples(py, index)?;
        let mut current = vec![0.0; samples.len()];
        let applied = self.entry(index)?.calibration.apply(&samples, &mut current);
        applied.map(|()| current).map_err(|error| self.reads.blame(index, error)).raise()
    }

    pub(super) fn samples(&self, py: Python, index: usize) -> PyResult<Vec<i16>> {
        self.entry(index)?;
        // Another thread that is in this page just now reads ahead for itself.
        let early = self.ahead.try_lock().ok().map(|mut ahead| ahead.take(py, &self.reads, index));
        match early.transpose()?.flatten() {
            Some(samples) => Ok(samples),
            None => {
                let reads = self.reads.clone();
                let decode = move || reads.open()?.samples(&reads.entries[index]);
                // Handing over to a thread costs as much as a short read of local POD5. The rest needs it: for Ctrl-C,
                // and because opening FAST5 outside our pool would start rayon's global one.
                let is_pod5 = !self.reads.entries[index].signal_rows.is_empty();
                let is_remote =
                    seqcask::remote::as_url(&self.reads.dataset.paths()[self.reads.file]).is_some();
                let is_long = self.reads.entries[index].num_samples > 1 << 16;
                if is_pod5 && !is_remote && !is_long { py.detach(decode).raise() } else { run(py, decode) }
            }
        }
    }
}

#[pymethods]
impl Page {
    fn __len__(&self) -> usize {
        self.reads.entries.len()
    }

    #[getter]
    fn file(&self) -> usize {
        self.reads.file
    }

    fn longest(&self) -> u64 {
        self.reads.entries.iter().map(|entry| entry.num_samples).max().unwrap_or(0)
    }

    fn position(&self, index: usize) -> PyResult<u64> {
        Ok(self.entry(index)?.position)
    }

    fn read_id(&self, index: usize) -> PyResult<String> {
        Ok(self.entry(index)?.id.to_string())
    }

    fn read_ids<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        ids::as_list(py, self.reads.entries.iter().map(|entry| entry.id.clone()))
    }

    #[staticmethod]
    fn column_names() -> &'static [&'static str] {
        COLUMNS
    }

    fn column<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        column(py, &self.reads.entries, name)
    }

    /// The bytes that each read's signal takes in POD5, or `None` for a read that is bad.
    fn byte_counts(&self, py: Python) -> PyResult<Vec<Option<u64>>> {
        let reads = self.reads.clone();
        run(py, move || {
            Ok(reads.open()?.pod5()?.stored_sizes(&reads.entries)?.into_iter().map(Result::ok).collect())
        })
    }

    /// A number that two reads of this page share only if they share their run.
    fn run_key(&self, index: usize) -> PyResult<usize> {
        Ok(Arc::as_ptr(&self.entry(index)?.run).addr())
    }

    fn run<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyDict>> {
        describe_run(py, &self.entry(index)?.run)
    }

    fn run_index(&self, py: Python, index: usize) -> PyResult<Option<usize>> {
        let (reads, own) = (self.reads.clone(), self.entry(index)?.run.clone());
        run(py, move || Ok(reads.open()?.pod5()?.runs().iter().position(|run| *run == own)))
    }

    /// The number, the samples and the bytes of each of a read's rows in POD5's signal table.
    fn signal_rows(&self, py: Python, index: usize) -> PyResult<Vec<(u64, u32, usize)>> {
        let numbers = self.entry(index)?.signal_rows.clone();
        let describe = |(number, row): (u64, &StoredRow)| (number, row.samples, row.bytes.len());
        let reads = self.reads.clone();
        run(py, move || {
            reads.with_rows(index, |rows| Ok(numbers.into_iter().zip(rows).map(describe).collect()))
        })
    }

    fn signal_row<'py>(
        &self,
        py: Python<'py>,
        index: usize,
        row: usize,
    ) -> PyResult<Bound<'py, PyArray1<i16>>> {
        self.entry(index)?;
        let decode = move |rows: &[StoredRow]| {
            let row = rows.get(row).ok_or_else(|| Error::invalid("the read has no such row"))?;
            let mut samples = vec![0; row.samples as usize];
            row.decode(&mut samples).map(|()| samples)
        };
        let reads = self.reads.clone();
        Ok(PyArray1::from_vec(py, run(py, move || reads.with_rows(index, decode))?))
    }
}
