use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

/// A nameless temporary file, made on first use beside the first output that needs it. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Spool(Arc<Mutex<Option<File>>>);

impl Spool {
    /// Returns the offset of the bytes.
    pub(super) fn store(&self, folder: &Path, bytes: &[u8]) -> io::Result<u64> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let file = match &mut *slot {
            Some(file) => file,
            empty => empty.insert(tempfile::tempfile_in(folder)?),
        };
        let offset = file.stream_position()?;
        file.write_all(bytes).map(|()| offset)
    }

    pub(super) fn load(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slot.as_ref().ok_or(io::ErrorKind::NotFound)?.read_exact_at(bytes, offset)
    }
}
