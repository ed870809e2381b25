use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use numpy::ndarray::ArrayView1;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyCapsule, PyDict, PyList};
use seqcask::Error;
use seqcask::export::ReadsTable;
use seqcask::pod5::Compression;
use seqcask::signal::{Dataset, File, IdIndex, Position, ReadId, Scan, SignalFile};

use super::cursor::Cursor;
use crate::arrow_stream;
use crate::threads::{pool, run};

/// Rows of a file's index and a read's position in it. `None` stands for all reads.
type Positions<'py> = Option<PyReadonlyArray2<'py, u64>>;

/// Signal files, of which a few stay open.
#[pyclass(frozen)]
pub(crate) struct Files {
    dataset: Dataset,
    index: Arc<OnceLock<IdIndex>>,
}

#[pymethods]
impl Files {
    #[new]
    fn new(paths: Vec<PathBuf>) -> Self {
        Self { dataset: Dataset::with_sources(paths, seqcask::connect), index: Arc::default() }
    }

    fn read_counts(&self, py: Python) -> PyResult<Vec<u64>> {
        let dataset = self.dataset.clone();
        run(py, move || (0..dataset.paths().len()).map(|file| Ok(dataset.file(file)?.read_count())).collect())
    }

    fn describe<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyDict>> {
        let file = self.open(py, index)?;
        let facts = PyDict::new(py);
        let page_at = |position| (position < file.read_count()).then(|| file.page(position));
        let pages = std::iter::successors(page_at(0), |page| page_at(page.end));
        facts.set_item("batch_ends", Vec::from_iter(pages.map(|page| page.end)))?;
        facts.set_item("format", file.format().extension())?;
        if let Ok(reader) = file.pod5() {
            facts.set_item("identifier", &reader.info().identifier)?;
            facts.set_item("software", &reader.info().software)?;
            facts.set_item("version", &reader.info().version)?;
            facts.set_item("generation", reader.generation())?;
            facts.set_item("is_vbz", reader.compression() == Compression::Vbz)?;
        }
        Ok(facts)
    }

    fn signal_batch_sizes(&self, py: Python, index: usize) -> PyResult<Vec<u64>> {
        let file = self.open(py, index)?;
        run(py, move || Ok(file.pod5()?.signal_batch_sizes()?.collect()))
    }

    fn read_ids<'py>(&self, py: Python<'py>, index: usize) -> PyResult<Bound<'py, PyList>> {
        let file = self.open(py, index)?;
        super::ids::as_list(py, run(py, move || file.ids(0..file.read_count()))?.into_iter())
    }

    /// Builds the index that makes `locate` quick, and returns whether any id is there twice.
    fn build_index(&self, py: Python) -> PyResult<bool> {
        let (scan, slot) = (self.dataset.scan(), self.index.clone());
        run(py, move || {
            if slot.get().is_none() {
                let _ = slot.set(IdIndex::of(&scan, None)?);
            }
            Ok(slot.wait().has_repeats())
        })
    }

    /// Every read that has one of the ids, as flat rows of the id's index, the file and the position, sorted.
    fn locate<'py>(&self, py: Python<'py>, ids: Vec<PyBackedStr>) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let ids = Vec::from_iter(ids.iter().map(|id| ReadId::from(id.trim())));
        let partial;
        let index = match self.index.get() {
            Some(index) => index,
            None => {
                let (scan, wanted) = (self.dataset.scan(), ids.iter().cloned().collect());
                partial = run(py, move || IdIndex::of(&scan, Some(&wanted)))?;
                &partial
            }
        };
        let rows = (0..)
            .zip(&ids)
            .flat_map(|(number, id)| index.find(id).map(move |at| [number, at.file as u64, at.read]));
        Ok(PyArray1::from_vec(py, Vec::from_iter(rows).into_flattened()))
    }

    fn cursor(&self, positions: Positions) -> Cursor {
        Cursor::new(self.dataset.clone(), listed(positions))
    }

    fn table<'py>(&self, py: Python<'py>, positions: Positions) -> PyResult<Bound<'py, PyCapsule>> {
        let scan = listed(positions).into_iter().fold(self.dataset.scan(), Scan::at);
        let (mut table, pool) = (ReadsTable::new(&self.dataset, &scan), pool(py)?);
        arrow_stream::capsule(py, ReadsTable::schema(), move || pool.install(|| table.next()))
    }
}

impl Files {
    fn open(&self, py: Python, index: usize) -> PyResult<File> {
        let dataset = self.dataset.clone();
        run(py, move || match index < dataset.paths().len() {
            true => dataset.file(index),
            false => Err(Error::invalid(format_args!("there is no file {index}"))),
        })
    }
}

fn listed(positions: Positions) -> Option<Vec<Position>> {
    let position = |row: ArrayView1<u64>| Position { file: row[0] as usize, read: row[1] };
    Some(positions?.as_array().rows().into_iter().map(position).collect())
}
