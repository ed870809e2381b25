#![allow(unsafe_code)]

use memmap2::Mmap;

use crate::{BytesSource, Context, FileSource, Result, Source};

/// A memory-mapped file, from [`FileSource::into_mapped`].
pub type MappedSource = BytesSource<Mmap>;

impl FileSource {
    /// Maps the file, which saves one copy on a local disk.
    ///
    /// Use it only for files that nothing changes meanwhile: if the file shrinks, the kernel kills the process.
    pub fn into_mapped(self) -> Result<MappedSource> {
        // SAFETY: the map is read-only, and the caller is told to map only files that stay unchanged.
        let map = unsafe { Mmap::map(&self.file) }.in_file(self.name())?;
        Ok(BytesSource::new(self.name(), map))
    }
}
