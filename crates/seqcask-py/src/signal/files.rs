use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use numpy::ndarray::ArrayView1;
use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyCapsule, PyDict, PyList};
use seqcask::export::ReadsTable;
use seqcask::pod5::Compression;
use seqcask::signal::{Dataset, File, Position, ReadId, Scan, SignalFile};
use seqcask::{Error, Result};

use super::cursor::Cursor;
use crate::arrow_stream;
use crate::threads::{pool, run};

/// Rows of a file's index and a read's position in it. `None` stands for all reads.
type Positions<'py> = Option<PyReadonlyArray2<'py, u64>>;

/// Every read by its id. Reads with one id stand in file order.
type Index = Vec<(ReadId, Position)>;

/// Signal files, of which a few stay open.
#[pyclass(frozen)]
pub(crate) struct Files {
    dataset: Dataset,
    index: Arc<OnceLock<Index>>,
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
                let mut index = Index::new();
                for_each_id(&scan, |position, id| index.push((id, position)))?;
                index.sort_unstable();
                let _ = slot.set(index);
            }
            Ok(slot.wait().windows(2).any(|pair| pair[0].0 == pair[1].0))
        })
    }

    /// Every read that has one of the ids, as flat rows of the id's index, the file and the position, sorted.
    fn locate<'py>(&self, py: Python<'py>, ids: Vec<PyBackedStr>) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let mut wanted = Vec::from_iter(ids.iter().map(|id| ReadId::from(id.trim())).zip(0u64..));
        let row = |number, position: Position| [number, position.file as u64, position.read];
        let rows = match self.index.get() {
            Some(index) => {
                wanted.iter().flat_map(|(id, number)| find(index, id).map(|at| row(*number, at))).collect()
            }
            None => {
                let scan = self.dataset.scan();
                run(py, move || {
                    wanted.sort_unstable();
                    let (is_wanted, mut rows) =
                        (foldhash::HashSet::from_iter(wanted.iter().map(|pair| &pair.0)), Vec::new());
                    for_each_id(&scan, |position, id| {
                        if is_wanted.contains(&id) {
                            rows.extend(find(&wanted, &id).map(|number| row(number, position)));
                        }
                    })?;
                    rows.sort_unstable();
                    Ok(rows)
                })?
            }
        };
        Ok(PyArray1::from_vec(py, rows.into_flattened()))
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

fn for_each_id(scan: &Scan<File>, mut visit: impl FnMut(Position, ReadId)) -> Result<()> {
    let visit = |position, id| {
        visit(position, id);
        ControlFlow::Continue(())
    };
    scan.for_each_id(visit, |loss| Err(loss.into()))
}

/// The values under an id, among pairs that are sorted.
fn find<'a, T: Copy>(pairs: &'a [(ReadId, T)], id: &'a ReadId) -> impl Iterator<Item = T> + 'a {
    let first = pairs.partition_point(|pair| pair.0 < *id);
    pairs[first..].iter().take_while(move |pair| pair.0 == *id).map(|pair| pair.1)
}
