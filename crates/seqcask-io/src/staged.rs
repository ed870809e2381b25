use std::collections::BTreeSet;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::{Context, Result};

fn create_new(path: &Path, mode: u32) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(mode).open(path)
}

/// An unbuffered output that appears at its path on [`StagedFile::commit`]. Dropping it leaves nothing.
#[derive(Debug)]
pub struct StagedFile {
    path: PathBuf,
    file: Option<File>,
    stage: Option<Stage>,
    written: u64,
}

#[derive(Debug)]
struct Stage {
    hidden: TempPath,
    target: PathBuf,
    folder: PathBuf,
    overwrite: bool,
    _listing: Listing,
}

impl StagedFile {
    pub(crate) fn create(path: &Path, overwrite: bool) -> io::Result<Self> {
        let existing = path.metadata().ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            let file = OpenOptions::new().write(true).open(path)?;
            return Ok(Self { path: path.into(), file: Some(file), stage: None, written: 0 });
        }
        // A link stays a link: what it points at is replaced.
        let target = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
        let folder = target.parent().unwrap_or(&target).to_owned();
        // A replaced file that was private stays private.
        let mode = existing.map_or(0o666, |metadata| metadata.permissions().mode() & 0o777 | 0o600);
        let mut builder = tempfile::Builder::new();
        builder.prefix(".seqcask-").suffix(".partial");
        let mut unfinished = unfinished();
        let (file, hidden) = builder.make_in(&folder, |hidden| create_new(hidden, mode))?.into_parts();
        unfinished.insert(hidden.to_path_buf());
        let listing = Listing(hidden.to_path_buf());
        let stage = Stage { hidden, target, folder, overwrite, _listing: listing };
        Ok(Self { path: path.into(), file: Some(file), stage: Some(stage), written: 0 })
    }

    /// Where the file will appear.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the bytes written so far can be read back, unless the output is a device or pipe.
    pub fn staged_path(&self) -> Option<&Path> {
        self.stage.as_ref().map(|stage| &*stage.hidden)
    }

    /// Gives up the file descriptor until the next write, so that thousands of outputs can be under way.
    pub(crate) fn park(&mut self) {
        if self.stage.is_some() {
            self.file = None;
        }
    }

    /// Writes straight to the disk and waits for it, which takes a third of the CPU time of the page cache.
    ///
    /// That needs Linux, a willing file system, and an address, length and file position that are multiples of
    /// 4,096. Otherwise it is an ordinary write.
    pub(crate) fn write_direct(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if self.stage.is_some() && !bytes.is_empty() {
            use rustix::fs::{OFlags, fcntl_setfl};
            let count = self.with_file(|file| {
                let written = fcntl_setfl(&*file, OFlags::DIRECT).ok().and_then(|()| file.write(bytes).ok());
                fcntl_setfl(&*file, OFlags::empty())?;
                // If the failure was real, the ordinary write meets it again.
                Ok(written.unwrap_or(0))
            })?;
            self.written += count as u64;
            bytes = &bytes[count..];
        }
        self.write_all(bytes)
    }

    /// Overwrites bytes that have been written. A pipe cannot do that.
    pub(crate) fn write_at(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        Ok(self.with_file(|file| file.write_all_at(bytes, offset))?)
    }

    /// Waits until the bytes are on the disk.
    pub fn sync(&mut self) -> Result<()> {
        if self.stage.is_some() {
            self.with_file(|file| file.sync_all())?;
        }
        Ok(())
    }

    /// Syncs the file, then moves it to its path.
    pub fn commit(self) -> Result<()> {
        Self::commit_all(vec![self])
    }

    /// Syncs all the files before it moves any, so that a full disk leaves none of them.
    pub fn commit_all(mut files: Vec<Self>) -> Result<()> {
        // Where files are many, the disk gets all their work at once, so that each wait is short.
        for file in files.iter_mut().filter(|file| file.file.is_none()) {
            let written = file.written;
            file.with_file(|file| {
                start_writeback(file, 0..written);
                Ok(())
            })?;
            file.park();
        }
        for file in &mut files {
            file.sync()?;
            file.park();
        }
        let mut folders = BTreeSet::new();
        for file in files {
            let Some(stage) = file.stage else { continue };
            let moved = match stage.overwrite {
                true => stage.hidden.persist(&stage.target),
                false => stage.hidden.persist_noclobber(&stage.target),
            };
            moved.map_err(|failure| failure.error).in_file(file.path.display())?;
            folders.insert(stage.folder);
        }
        for folder in folders {
            // Some network file systems cannot sync a folder; the files' own bytes are safe by now.
            let _ = File::open(folder).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }

    fn with_file<T>(&mut self, action: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let reopen = || {
            let path = self.stage.as_ref().map_or(&*self.path, |stage| &stage.hidden);
            let mut file = OpenOptions::new().write(true).open(path)?;
            file.seek(io::SeekFrom::End(0)).map(|_| file)
        };
        let result = self.file.take().map_or_else(reopen, Ok).and_then(|file| action(self.file.insert(file)));
        Ok(result.in_file(self.path.display())?)
    }
}

impl Write for StagedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const STRETCH: u64 = 4 << 20;
        let count = self.with_file(|file| file.write(bytes))?;
        let (before, after) = (self.written, self.written + count as u64);
        self.written = after;
        if let Some(file) = self.file.as_ref().filter(|_| before / STRETCH < after / STRETCH) {
            start_writeback(file, before - before % STRETCH..after - after % STRETCH);
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Sets the disk to work now, which leaves little for the final sync to wait for, and frees the pages that
/// are on it already. It is only a hint.
fn start_writeback(_file: &File, _range: std::ops::Range<u64>) {
    #[cfg(target_os = "linux")]
    let _ = rustix::fs::fadvise(
        _file,
        _range.start,
        (_range.end - _range.start).try_into().ok(),
        rustix::fs::Advice::DontNeed,
    );
}

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A staged file's entry among the unfinished ones.
#[derive(Debug)]
struct Listing(PathBuf);

impl Drop for Listing {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

/// Deletes every uncommitted output of this process, which must then exit: later staging blocks for ever.
pub fn discard_staged_files() {
    let unfinished = unfinished();
    for path in unfinished.iter() {
        let _ = fs::remove_file(path);
    }
    std::mem::forget(unfinished);
}
