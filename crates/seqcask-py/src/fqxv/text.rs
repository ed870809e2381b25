//! From FASTQ text to archives, and back.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict};
use seqcask::fastq::{Format, Input, TextFile};
use seqcask::fqxv::{self, Binning, Options, Order, Platform, Report, Selection};
use seqcask::io::{Destination, StagedFile};
use seqcask::{Error, Result};

use super::origin::{Given, Origin};
use crate::error::Raise;
use crate::task::{Link, Message, Task};
use crate::threads::run;

/// An output that a job writes. If Python stops waiting, the partial file goes at once, wherever the job is.
struct Partial {
    hidden: Option<PathBuf>,
    process: u32,
}

impl Partial {
    fn create(path: &Path, overwrite: bool, sources: &[Given]) -> PyResult<(Self, StagedFile)> {
        let inputs = sources
            .iter()
            .filter_map(|source| if let Given::Path(path, _) = source { Some(path) } else { None });
        // An empty file, as `tempfile` leaves one, holds nothing to lose.
        let overwrite = overwrite || path.metadata().is_ok_and(|file| file.len() == 0);
        let file = Destination::new(overwrite).protect(inputs).create(path).raise()?;
        Ok((Self { hidden: file.staged_path().map(Path::to_owned), process: process::id() }, file))
    }

    fn commit(self, py: Python, mut file: StagedFile) -> PyResult<()> {
        run(py, move || file.sync().map(|()| file))?.commit().raise()
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        self.hidden
            .iter()
            .filter(|_| self.process == process::id())
            .for_each(|path| _ = std::fs::remove_file(path));
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Settings {
    level: Option<u8>,
    fast: bool,
    max: bool,
    order: String,
    memory: Option<u64>,
    quality_binning: String,
    block_reads: Option<usize>,
    platform: Option<String>,
    interleaved: Option<u8>,
    verify: bool,
}

fn named<T: Copy>(what: &str, given: &str, all: &[T], name: fn(T) -> &'static str) -> Result<T> {
    all.iter().copied().find(|&choice| name(choice).eq_ignore_ascii_case(given)).ok_or_else(|| {
        let names = Vec::from_iter(all.iter().map(|&choice| name(choice))).join(", ");
        Error::invalid(format_args!("there is no {what} '{given}'; the choices are {names}"))
    })
}

impl Settings {
    fn options(&self) -> Result<Options> {
        let platform =
            self.platform.as_ref().map(|given| named("platform", given, &Platform::ALL, Platform::name));
        let order = named("order", &self.order, &Order::ALL, Order::name)?;
        if [self.level.is_some(), self.fast, self.max].iter().filter(|&&given| given).count() > 1 {
            return Err(Error::invalid("give only one of level, fast and max"));
        }
        let base = if self.max { Options::max() } else { Options::default() };
        Ok(Options {
            level: self.level.unwrap_or(base.level),
            fast: self.fast,
            reorder: base.reorder || order != Order::Preserve,
            order,
            memory: self.memory,
            binning: named("quality_binning", &self.quality_binning, &Binning::ALL, Binning::name)?,
            block_reads: self.block_reads,
            platform: platform.transpose()?,
            interleaved: self.interleaved,
            fingerprint: self.verify,
            ..base
        })
    }
}

fn open_fastq<'a, T: Send + 'static>(origins: &'a [Origin], link: &'a Link<T>) -> Result<Vec<Input<'a>>> {
    let open = |(number, origin): (usize, &'a Origin)| match origin {
        // Opened by its path, a file also tells its size and its mate's label.
        Origin::Path(path, _) if seqcask::remote::as_url(path).is_none() => Input::open(path),
        _ => Input::new(origin.name(), origin.stream(link, number)?),
    };
    origins.iter().enumerate().map(open).collect()
}

/// An archive that is being written.
#[pyclass]
pub(crate) struct Compression {
    sources: Vec<Given>,
    running: Option<(Task<(Report, StagedFile)>, Partial)>,
}

#[pymethods]
impl Compression {
    #[new]
    fn new(
        py: Python,
        sources: Vec<Given>,
        path: PathBuf,
        overwrite: bool,
        threads: usize,
        settings: Settings,
    ) -> PyResult<Self> {
        let (options, origins) =
            (settings.options().raise()?, Vec::from_iter(sources.iter().map(|source| source.origin(py))));
        let (partial, mut file) = Partial::create(&path, overwrite, &sources)?;
        let task = Task::start(threads, move |link| {
            let mut report = fqxv::compress(open_fastq(&origins, link)?, Watched(link, &mut file), &options)?;
            if let Some((source, staged)) = report.fingerprint.as_ref().zip(file.staged_path()) {
                report.fidelity = fqxv::Archive::open_path(staged)?.compare_with(source)?;
            }
            link.send((report, file))
        })?;
        Ok(Self { sources, running: Some((task, partial)) })
    }

    /// Gives the job these bytes in place of what it would read from its one file object.
    fn feed(&mut self, py: Python, bytes: PyBackedBytes) -> PyResult<()> {
        let (mut task, partial) = self.take()?;
        match task.receive(py)? {
            Message::Wants(_, sender) => _ = sender.send(bytes.to_vec()),
            Message::Done(result) => return result.raise(),
            Message::Item(_) => return Err(Error::invalid("the archive is complete")).raise(),
        }
        self.running = Some((task, partial));
        Ok(())
    }

    fn finish<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (task, partial) = self.take()?;
        let (report, file) = task.result(py, |number| self.sources[number].supply(py))?;
        partial.commit(py, file)?;
        let facts = PyDict::new(py);
        facts.set_item("reads", report.reads)?;
        facts.set_item("raw_bytes", report.text_size)?;
        facts.set_item("archive_bytes", report.archive_size)?;
        facts.set_item("fidelity", report.fidelity.to_string())?;
        facts.set_item("notices", report.notices)?;
        facts.set_item("warnings", report.warnings)?;
        Ok(facts)
    }

    fn discard(&mut self) {
        self.running = None;
    }
}

impl Compression {
    fn take(&mut self) -> PyResult<(Task<(Report, StagedFile)>, Partial)> {
        self.running.take().ok_or_else(|| Error::invalid("the writer is closed, or has failed")).raise()
    }
}

/// An output that fails once its task is abandoned.
struct Watched<'a, T>(&'a Link<T>, &'a mut StagedFile);

impl<T: Send> Write for Watched<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.check()?;
        self.1.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.1.flush()
    }
}

impl<T: Send> fqxv::Output for Watched<'_, T> {
    fn rewrite_start(&mut self, bytes: &[u8]) -> std::io::Result<bool> {
        self.1.rewrite_start(bytes)
    }
}

/// The reads sampled and in all, the size of the text, and those of the three streams.
#[pyfunction]
pub(crate) fn estimate(
    py: Python,
    sources: Vec<Given>,
    threads: usize,
    settings: Settings,
) -> PyResult<(u64, u64, u64, [u64; 3])> {
    let (options, origins) =
        (settings.options().raise()?, Vec::from_iter(sources.iter().map(|source| source.origin(py))));
    let task =
        Task::start(threads, move |link| link.send(fqxv::estimate(open_fastq(&origins, link)?, &options)?))?;
    let found = task.result(py, |number| sources[number].supply(py))?;
    Ok((found.sampled_reads, found.reads, found.text_size, found.stream_sizes.into_array()))
}

fn write_text<W: Write, T: Send>(
    origin: &Origin,
    link: &Link<T>,
    format: Format,
    out: W,
) -> Result<(u64, W)> {
    let selection = Selection::from(fqxv::Columns::from(format));
    let opened = origin.open(link, &selection)?;
    let (mut writer, mut reads) = (opened.header().text_writer(vec![out], format), 0);
    opened.scan(&selection, |batch| {
        reads += batch.len() as u64;
        link.check().and_then(|()| writer.write(batch))
    })?;
    Ok((reads, writer.finish(true)?.remove(0)))
}

/// Writes the text to a path and returns the number of reads or, with no path, returns the text.
#[pyfunction]
pub(crate) fn decompress(
    py: Python<'_>,
    source: Given,
    path: Option<PathBuf>,
    overwrite: bool,
    threads: usize,
    fasta: bool,
) -> PyResult<Bound<'_, PyAny>> {
    let (origin, format) = (source.origin(py), if fasta { Format::Fasta } else { Format::Fastq });
    let Some(path) = path else {
        let task =
            Task::start(threads, move |link| link.send(write_text(&origin, link, format, Vec::new())?.1))?;
        return Ok(PyBytes::new(py, &task.result(py, |_| source.supply(py))?).into_any());
    };
    let (partial, file) = Partial::create(&path, overwrite, std::slice::from_ref(&source))?;
    let task = Task::start(threads, move |link| {
        let (reads, writer) = write_text(&origin, link, format, TextFile::new(file, &path))?;
        link.send((reads, writer.finish()?))
    })?;
    let (reads, file) = task.result(py, |_| source.supply(py))?;
    partial.commit(py, file)?;
    Ok(reads.into_pyobject(py)?.into_any())
}
