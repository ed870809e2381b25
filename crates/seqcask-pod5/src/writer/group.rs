use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use seqcask_io::BulkGroup;

/// Writers that are at work together. They share a budget of memory and file descriptors, and so do clones.
#[derive(Clone, Debug)]
pub struct WriterGroup {
    pub(super) writers: usize,
    pub(super) files: BulkGroup,
    /// Where the reads tables wait until the end: a nameless file beside the first output that needs it.
    spool: Arc<Mutex<Option<File>>>,
}

impl Default for WriterGroup {
    fn default() -> Self {
        Self::new(1)
    }
}

impl WriterGroup {
    /// A group of about so many writers.
    pub fn new(writers: usize) -> Self {
        Self { writers: writers.max(1), files: BulkGroup::new(writers), spool: Arc::default() }
    }

    /// Adds bytes to the spool, and returns their offset.
    pub(super) fn store(&self, folder: &Path, bytes: &[u8]) -> io::Result<u64> {
        let mut slot = self.spool.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *slot {
            Some(file) => file,
            empty => empty.insert(tempfile::tempfile_in(folder)?),
        };
        let offset = file.stream_position()?;
        file.write_all(bytes).map(|()| offset)
    }

    pub(super) fn load(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let slot = self.spool.lock().unwrap_or_else(PoisonError::into_inner);
        slot.as_ref().ok_or(io::ErrorKind::NotFound)?.read_exact_at(bytes, offset)
    }
}
