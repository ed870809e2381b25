use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyType;
use seqcask::fqxv::{self, Batch, Selection};

use super::origin::Given;
use super::record::{Record, Streams, columns};
use crate::task::Task;

/// The reads of an archive in order, decoded ahead on other threads.
#[pyclass(subclass, module = "seqcask._native")]
pub(crate) struct Reader {
    source: Py<PyAny>,
    streams: Streams,
    threads: usize,
    /// The reads that are still to come, from which a copy or a forked child starts again.
    selection: Selection,
    task: Option<Task<Batch>>,
    has_started: bool,
    batch: Batch,
    /// The next read of the batch, and where its name and its bases start.
    place: (usize, usize, usize),
}

type Arguments = (Py<PyAny>, Streams, usize, u64, Option<u64>);
type Column<'py> = Bound<'py, PyArray1<u8>>;
type Offsets<'py> = Bound<'py, PyArray1<i64>>;

impl Reader {
    fn start(&mut self, py: Python, given: &Given) -> PyResult<()> {
        if matches!(given, Given::File(_)) && self.has_started {
            return Err(PyValueError::new_err("a file object cannot be read on after a fork or an error"));
        }
        let (origin, selection) = (given.origin(py), self.selection.clone());
        self.has_started = true;
        self.task = Some(Task::start(self.threads, move |link| {
            let opened = origin.open(link, &selection)?;
            link.send(Batch::default())?;
            opened.scan(&selection, |batch| link.send(std::mem::take(batch)))
        })?);
        Ok(())
    }

    /// Waits for the next batch, and returns whether there was one. The first is empty, and says that the archive opened.
    fn receive(&mut self, py: Python) -> PyResult<bool> {
        let given = self.source.extract::<Given>(py)?;
        if !self.task.as_ref().is_some_and(Task::is_here) {
            self.start(py, &given)?;
        }
        // A task that fails or is interrupted is dropped, and the next call starts another where it stopped.
        let Some(mut task) = self.task.take() else { return Ok(false) };
        let Some(batch) = task.next(py, |_| given.supply(py))? else {
            self.close();
            return Ok(false);
        };
        (self.task, self.batch, self.place) = (Some(task), batch, Default::default());
        Ok(true)
    }

    fn next(&mut self, py: Python) -> PyResult<Option<fqxv::Record<'_>>> {
        while self.place.0 == self.batch.len() {
            if self.selection.reads.is_empty() || !self.receive(py)? {
                return Ok(None);
            }
        }
        let (Batch { names, name_lengths, bases, qualities, lengths, .. }, (read, name, base)) =
            (&self.batch, self.place);
        let length = |lengths: &[u32]| lengths.get(read).map_or(0, |&length| length as usize);
        self.place = (read + 1, name + length(name_lengths), base + length(lengths));
        self.selection.reads.start += 1;
        Ok(Some(fqxv::Record {
            name: &names[name..self.place.1],
            bases: bases.get(base..self.place.2).unwrap_or_default(),
            qualities: qualities.get(base..self.place.2).unwrap_or_default(),
        }))
    }
}

#[pymethods]
impl Reader {
    #[new]
    fn new(
        py: Python,
        source: Py<PyAny>,
        streams: Streams,
        threads: usize,
        start: u64,
        stop: Option<u64>,
    ) -> PyResult<Self> {
        let selection = Selection { columns: columns(streams), reads: start..stop.unwrap_or(u64::MAX) };
        let (task, has_started, batch, place) = Default::default();
        let mut reader = Self { source, streams, threads, selection, task, has_started, batch, place };
        reader.receive(py).map(|_| reader)
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self, py: Python) -> PyResult<Option<Record>> {
        Ok(self.next(py)?.map(|record| Record::of(py, record)))
    }

    /// The first read's number, the names with their offsets, and the bases and qualities with theirs.
    fn _read_arrays<'py>(
        &mut self,
        py: Python<'py>,
        count: usize,
    ) -> PyResult<(u64, Column<'py>, Offsets<'py>, Column<'py>, Column<'py>, Offsets<'py>)> {
        let (first, mut taken) = (self.selection.reads.start, Batch::default());
        let (mut name_offsets, mut offsets) = (vec![0], vec![0]);
        while offsets.len() <= count
            && let Some(record) = self.next(py)?
        {
            taken.push(record);
            name_offsets.push(taken.names.len() as i64);
            offsets.push(taken.bases.len().max(taken.qualities.len()) as i64);
        }
        let [names, bases, qualities] =
            [taken.names, taken.bases, taken.qualities].map(|bytes| PyArray1::from_vec(py, bytes));
        Ok((
            first,
            names,
            PyArray1::from_vec(py, name_offsets),
            bases,
            qualities,
            PyArray1::from_vec(py, offsets),
        ))
    }

    /// Stops decoding and frees the memory. No more reads come.
    fn close(&mut self) {
        (self.task, self.batch, self.place) = Default::default();
        self.selection.reads.end = self.selection.reads.start;
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyType>, Arguments)> {
        let (py, reader) = (this.py(), this.try_borrow()?);
        if matches!(reader.source.extract(py)?, Given::File(_)) {
            return Err(PyTypeError::new_err("a reader of a file object cannot be pickled"));
        }
        let std::ops::Range { start, end } = reader.selection.reads;
        Ok((this.get_type(), (reader.source.clone_ref(py), reader.streams, reader.threads, start, Some(end))))
    }
}
