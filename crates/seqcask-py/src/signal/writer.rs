use std::path::PathBuf;
use std::process;
use std::sync::{Arc, Mutex, PoisonError};

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use seqcask::io::Destination;
use seqcask::pod5::{self, Compression, EncodedSignal, StoredRow, WriterOptions};
use seqcask::signal::{Read, RunInfo, append_reads};
use seqcask::{Error, Result};

use super::fields::{build_read, build_run};
use super::page::Page;
use crate::error::Raise;
use crate::threads::pool;

#[pyclass]
pub(crate) struct Writer {
    /// In a mutex only to be `Sync`, as Python objects must be.
    writer: Mutex<Option<pod5::Writer>>,
    runs: Vec<Arc<RunInfo>>,
    process: u32,
}

#[pymethods]
impl Writer {
    #[new]
    fn new(path: PathBuf, software: String, is_vbz: bool, overwrite: bool) -> PyResult<Self> {
        let compression = if is_vbz { Compression::Vbz } else { Compression::None };
        let options = WriterOptions { compression, software, ..WriterOptions::default() };
        let writer = Destination::new(overwrite)
            .create(path)
            .and_then(|file| pod5::Writer::new(file, options))
            .raise()?;
        Ok(Self { writer: Mutex::new(Some(writer)), runs: Vec::new(), process: process::id() })
    }

    /// Returns the number by which reads name the run.
    fn add_run(&mut self, fields: &Bound<PyAny>) -> PyResult<usize> {
        self.runs.push(Arc::new(build_run(fields)?));
        Ok(self.runs.len() - 1)
    }

    fn push(
        &mut self,
        id: &str,
        run: usize,
        fields: &Bound<PyAny>,
        samples: PyReadonlyArray1<i16>,
    ) -> PyResult<()> {
        let (read, samples) = (self.read(id, run, fields)?, samples.as_slice()?);
        // Going over to the pool costs as much as compressing a short read.
        let (writer, threads) = (self.open()?, pool(fields.py())?.current_num_threads());
        if writer.queue(&read, samples).raise()? >= writer.group_samples(threads.max(2)) {
            self.write(fields.py(), pod5::Writer::flush)?;
        }
        Ok(())
    }

    fn push_compressed(
        &mut self,
        id: &str,
        run: usize,
        fields: &Bound<PyAny>,
        chunks: Vec<(PyReadonlyArray1<u8>, u32)>,
    ) -> PyResult<()> {
        let (read, mut rows) = (self.read(id, run, fields)?, Vec::new());
        for (cell, samples) in &chunks {
            rows.push(StoredRow {
                samples: *samples,
                compression: Compression::Vbz,
                bytes: cell.as_slice()?,
            });
        }
        self.write(fields.py(), |writer| {
            // Rows are checked before they are copied, so that damage is not sealed under a checksum.
            let mut encoded = EncodedSignal::default();
            let indices = encoded.push_stored(rows)?;
            writer.push_stored(&read, encoded.rows(indices))
        })
    }

    /// Copies some reads of a page, as they are stored if that is possible.
    fn push_records(&mut self, py: Python, page: PyRef<Page>, indices: Vec<usize>) -> PyResult<()> {
        let entries =
            indices.into_iter().map(|index| page.entry(index).cloned()).collect::<PyResult<Vec<_>>>()?;
        let reads = &page.reads;
        self.write(py, |writer| append_reads(writer, &reads.open()?, entries))
    }

    fn finish(&mut self, py: Python) -> PyResult<()> {
        let (writer, pool) = (self.take(), pool(py)?);
        py.detach(|| pool.install(|| writer.map_or(Ok(()), pod5::Writer::finish))).raise()
    }

    fn discard(&mut self) {
        self.take();
    }
}

impl Writer {
    fn read(&self, id: &str, run: usize, fields: &Bound<PyAny>) -> PyResult<Read> {
        let run = self.runs.get(run).ok_or_else(|| Error::invalid("the run was not added")).raise()?;
        build_read(id, run.clone(), fields)
    }

    /// The writer, unless it is finished. A parent's is left alone: dropping it would delete the parent's file.
    fn slot(&mut self) -> &mut Option<pod5::Writer> {
        let slot = self.writer.get_mut().unwrap_or_else(PoisonError::into_inner);
        std::mem::forget(slot.take_if(|_| self.process != process::id()));
        slot
    }

    fn open(&mut self) -> PyResult<&mut pod5::Writer> {
        let closed = || Error::invalid("the writer is closed, or belongs to a parent process");
        self.slot().as_mut().ok_or_else(closed).raise()
    }

    fn take(&mut self) -> Option<pod5::Writer> {
        self.slot().take()
    }

    fn write(
        &mut self,
        py: Python,
        action: impl FnOnce(&mut pod5::Writer) -> Result<()> + Send,
    ) -> PyResult<()> {
        let (writer, pool) = (self.open()?, pool(py)?);
        py.detach(|| pool.install(|| action(writer))).raise()
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.take();
    }
}
