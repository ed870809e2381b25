use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};
use seqcask::Result;
use seqcask::fqxv::{self, Batch, Columns, Depth, Layout};
use seqcask::io::{Source, pipeline};

use super::index::{Index, values};
use super::origin::Given;
use super::record::{Record, columns};
use crate::error::Raise;
use crate::task::Task;
use crate::threads::run;

/// Checksums of less than this are not worth threads of their own.
const QUICK_SIZE: u64 = 16 << 20;

/// An archive with random access.
#[pyclass(frozen)]
pub(crate) struct Archive {
    archive: Arc<fqxv::Archive>,
    source: Arc<Counted>,
}

struct Counted {
    inner: Arc<dyn Source>,
    bytes: AtomicU64,
}

impl Source for Counted {
    fn name(&self) -> &str {
        self.inner.name()
    }

    fn size(&self) -> u64 {
        self.inner.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.bytes.fetch_add(buffer.len() as u64, Ordering::Relaxed);
        self.inner.read_at(offset, buffer)
    }
}

#[pymethods]
impl Archive {
    #[new]
    fn new(py: Python, source: Given) -> PyResult<Self> {
        let origin = source.origin(py);
        let is_at_hand = origin.is_at_hand();
        let open = move || {
            let source = Arc::new(Counted { inner: origin.connect()?, bytes: AtomicU64::new(0) });
            Ok(Self { archive: Arc::new(fqxv::Archive::open_shared(source.clone())?), source })
        };
        // Two small reads take less time than waking another thread.
        if is_at_hand { py.detach(open).raise() } else { run(py, open) }
    }

    #[getter]
    fn size(&self) -> u64 {
        self.archive.size()
    }

    #[getter]
    fn bytes_read(&self) -> u64 {
        self.source.bytes.load(Ordering::Relaxed)
    }

    fn index(&self) -> PyResult<Index> {
        self.archive.index().cloned().map(Index).raise()
    }

    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let archive = self.archive.clone();
        let summarise = move || Ok((archive.reads()?, archive.stream_sizes()?));
        let (reads, sizes) =
            if self.archive.index().is_ok() { summarise().raise() } else { run(py, summarise) }?;
        let (header, index, facts) = (self.archive.header(), self.archive.index().ok(), PyDict::new(py));
        facts.set_item("reads", reads)?;
        facts.set_item("blocks", index.map(|index| index.blocks().len()))?;
        facts.set_item("whole_file_crc", index.map(fqxv::Index::file_crc))?;
        facts.set_item("names_bytes", sizes.names)?;
        facts.set_item("sequence_bytes", sizes.sequence)?;
        facts.set_item("quality_bytes", sizes.quality)?;
        facts.set_item("format_version", 256 + u16::from(header.minor_version))?;
        facts.set_item("required_features", header.features)?;
        facts.set_item("platform", header.platform.name())?;
        facts.set_item("group_size", header.group_size)?;
        facts.set_item("member_labels", &header.labels)?;
        facts.set_item("seq_order", header.sequence_order)?;
        facts.set_item("quality_binning", header.binning.map(|binning| binning as u8))?;
        facts.set_item("reordered", header.layout != Layout::Plain)?;
        facts
            .set_item("keep_order", !matches!(header.layout, Layout::Reordered { keeps_order: false, .. }))?;
        facts.set_item(
            "regenerated_names",
            matches!(header.layout, Layout::Reordered { renumbered: true, .. }),
        )?;
        Ok(facts)
    }

    fn verify(&self, py: Python, full: bool, threads: usize) -> PyResult<()> {
        let (archive, depth) = (self.archive.clone(), if full { Depth::Full } else { Depth::File });
        let verify = move || match archive.verify(depth)?.into_iter().next() {
            Some(damage) => Err(damage.cause.in_file(archive.name())),
            None => Ok(()),
        };
        if !full && self.archive.index().is_ok() && self.archive.size() < QUICK_SIZE {
            return run(py, verify);
        }
        Task::start(threads, move |link| link.send(verify()?))?.result(py, |_| Ok(Vec::new()))
    }

    /// The values of stream 0, 1 or 2 in some row groups, or else their whole records.
    fn read<'py>(
        &self,
        py: Python<'py>,
        groups: Option<Vec<usize>>,
        stream: Option<usize>,
    ) -> PyResult<Bound<'py, PyList>> {
        let wanted = stream.map_or(Columns::ALL, |stream| columns((stream == 0, stream == 1, stream >= 2)));
        let archive = self.archive.clone();
        let mut task = Task::start(0, move |link| {
            let send = |batch: &mut Batch| link.send(std::mem::take(batch));
            let Some(mut groups) = groups.map(Vec::into_iter) else {
                return archive.scan(&wanted.into(), send);
            };
            pipeline::ordered_within(
                rayon::current_num_threads(),
                |(group, _): &mut (usize, Batch)| Ok(groups.next().map(|next| *group = next).is_some()),
                |(group, batch), (): &mut ()| archive.read_block(*group, wanted, batch),
                |(_, batch)| send(batch),
            )
        })?;
        let list = PyList::empty(py);
        while let Some(batch) = task.next(py, |_| Ok(Vec::new()))? {
            match stream {
                Some(stream) => {
                    values(py, &batch, stream).into_iter().try_for_each(|value| list.append(value))?
                }
                None => batch.iter().try_for_each(|record| list.append(Record::of(py, record)))?,
            }
            py.check_signals()?;
        }
        Ok(list)
    }
}
