use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use seqcask_io::{Error, FileSource, Format, Result, Source, collect_inputs};
use seqcask_model::{Position, Scan, SignalFile};

use crate::File;

type Connect = dyn Fn(&Path) -> Result<Arc<dyn Source>> + Send + Sync;

/// An open file with its index.
type Slot = Mutex<Option<(usize, File)>>;

/// How many files stay open between passes.
const KEPT_OPEN: usize = 16;

fn slots(count: usize) -> Arc<[Slot]> {
    (0..count).map(|_| Slot::default()).collect()
}

/// Signal files in a fixed order. They are opened as they are needed, and only a few stay open.
#[derive(Clone)]
pub struct Dataset {
    paths: Arc<[PathBuf]>,
    connect: Arc<Connect>,
    samples_only: bool,
    recent: Arc<[Slot]>,
}

impl Dataset {
    /// The signal files that these files and folders stand for: see [`collect_inputs`].
    pub fn open(paths: &[impl AsRef<Path>], recursive: bool) -> Result<Self> {
        Ok(Self::new(collect_inputs(paths, recursive, &Format::SIGNAL)?))
    }

    /// Exactly these files.
    pub fn new(paths: impl Into<Arc<[PathBuf]>>) -> Self {
        Self::with_sources(paths, |path| Ok(Arc::new(FileSource::open(path)?)))
    }

    /// The sources that `connect` gives for these names, which may be URLs or anything else that it knows.
    pub fn with_sources(
        paths: impl Into<Arc<[PathBuf]>>,
        connect: impl Fn(&Path) -> Result<Arc<dyn Source>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            paths: paths.into(),
            connect: Arc::new(connect),
            samples_only: false,
            recent: slots(KEPT_OPEN),
        }
    }

    /// Some of the files, by index.
    #[must_use]
    pub fn part(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let paths = indices.into_iter().map(|index| self.paths[index].clone()).collect();
        Self { paths, recent: slots(KEPT_OPEN), ..self.clone() }
    }

    /// The same files, for work that needs only ids and raw samples. FAST5 then opens in half the time, and leaves
    /// its reads' other fields unknown.
    #[must_use]
    pub fn samples_only(&self) -> Self {
        Self { samples_only: true, recent: slots(KEPT_OPEN), ..self.clone() }
    }

    /// The same files, of which so many stay open.
    pub(crate) fn keeping_open(&self, count: usize) -> Self {
        Self { recent: slots(count), ..self.clone() }
    }

    /// The files.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Opens file `index`.
    ///
    /// # Panics
    /// If there is no such file.
    pub fn file(&self, index: usize) -> Result<File> {
        let slot = || self.recent[index % self.recent.len()].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, file)) = slot().as_ref().filter(|(kept, _)| *kept == index) {
            return Ok(file.clone());
        }
        let file = File::load((self.connect)(&self.paths[index])?, self.samples_only)?;
        *slot() = Some((index, file.clone()));
        Ok(file)
    }

    /// What messages call file `index`. Its path may be a URL with a secret in it, and its source's name has none.
    pub(crate) fn name(&self, index: usize) -> String {
        match (self.connect)(&self.paths[index]) {
            Ok(source) => source.name().into(),
            Err(error) => error.file().unwrap_or_default().into(),
        }
    }

    /// A parallel pass over the reads of all the files.
    pub fn scan(&self) -> Scan<File> {
        let this = self.clone();
        Scan::new(self.paths.len(), move |index| this.file(index))
    }

    /// Where read `number` is, counting from 0 through all the files.
    pub fn position(&self, number: u64) -> Result<Position> {
        let mut before = 0;
        for file in 0..self.paths.len() {
            let count = self.file(file)?.read_count();
            if number < before + count {
                return Ok(Position { file, read: number - before });
            }
            before += count;
        }
        Err(Error::invalid(format_args!(
            "there is no read {number}: the input has {before}, numbered from 0"
        )))
    }
}
