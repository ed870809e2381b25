//! Large outputs, which go past the page cache while their next bytes are being made.

mod block;
mod scribe;

use std::io::Write;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use self::block::Block;
use self::scribe::Scribe;
use crate::{Error, Result, StagedFile};

/// With more outputs than this, each gives up its file descriptor between writes.
const MOST_OPEN: usize = 64;
/// Smaller writes are left to the page cache, which joins them.
const LEAST_DIRECT: usize = 256 << 10;

/// Outputs that are written at the same time. They share a budget of memory and file descriptors, and one thread
/// that waits for the disk.
#[derive(Clone, Debug)]
pub struct BulkGroup {
    outputs: usize,
    scribe: Arc<Scribe>,
}

impl BulkGroup {
    /// A group of about so many outputs.
    pub fn new(outputs: usize) -> Self {
        Self { outputs: outputs.max(1), scribe: Arc::default() }
    }

    /// Makes a file, to which nothing has been written, one of the group.
    pub fn add(&self, file: StagedFile) -> BulkFile {
        let size = ((32 << 20) / self.outputs).next_power_of_two().clamp(4 << 10, 2 << 20);
        let target = Target {
            file: Mutex::new(Some(file)),
            keeps_open: self.outputs <= MOST_OPEN,
            failure: OnceLock::new(),
        };
        target.apply(|_| Ok(()));
        BulkFile {
            target: Arc::new(target),
            scribe: self.scribe.clone(),
            block: Block::new(size),
            flushed: 0,
        }
    }
}

#[derive(Debug)]
struct Target {
    /// Locked for as long as the disk is waited for.
    file: Mutex<Option<StagedFile>>,
    keeps_open: bool,
    failure: OnceLock<Error>,
}

impl Target {
    fn apply(&self, write: impl FnOnce(&mut StagedFile) -> Result<()>) {
        let mut file = lock(&self.file);
        let Some(file) = file.as_mut().filter(|_| self.failure.get().is_none()) else { return };
        if let Err(error) = write(file) {
            self.failure.get_or_init(|| error);
        }
        if !self.keeps_open {
            file.park();
        }
    }
}

/// A buffered output that can be patched. A failed write is reported by a later call, and then by all.
///
/// ```
/// use seqcask_io::{BulkGroup, Destination};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("out");
/// let mut file = BulkGroup::new(1).add(Destination::new(false).create(&path)?);
/// file.append(b"? apples")?;
/// file.patch(0, b"3")?;
/// file.finish()?.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"3 apples");
/// # Ok::<(), seqcask_io::Error>(())
/// ```
#[derive(Debug)]
pub struct BulkFile {
    target: Arc<Target>,
    scribe: Arc<Scribe>,
    block: Block,
    flushed: u64,
}

impl BulkFile {
    /// The number of bytes appended.
    pub fn position(&self) -> u64 {
        self.flushed + self.block.filled().len() as u64
    }

    /// Adds bytes at the end.
    pub fn append(&mut self, mut bytes: &[u8]) -> Result<()> {
        loop {
            bytes = self.block.extend(bytes);
            if bytes.is_empty() {
                return self.status();
            }
            self.flush();
        }
    }

    /// Overwrites bytes that have been appended. A pipe cannot do that.
    ///
    /// # Panics
    /// If they reach past the end.
    pub fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let (in_file, in_block) =
            bytes.split_at(self.flushed.saturating_sub(offset).min(bytes.len() as u64) as usize);
        let start = offset.saturating_sub(self.flushed) as usize;
        self.block.filled_mut()[start..start + in_block.len()].copy_from_slice(in_block);
        if !in_file.is_empty() {
            let bytes = in_file.to_vec();
            self.submit(move |file| file.write_at(offset, &bytes));
        }
        self.status()
    }

    /// Waits for all writes, and gives the file back to be committed.
    pub fn finish(self) -> Result<StagedFile> {
        self.scribe.wait();

        let bytes = self.block.filled();
        let (whole, rest) = bytes.split_at(bytes.len() - bytes.len() % LEAST_DIRECT);
        self.target.apply(|file| Ok(file.write_direct(whole).and_then(|()| file.write_all(rest))?));
        self.status()?;
        lock(&self.target.file).take().ok_or_else(|| Error::invalid("the output is closed"))
    }

    fn is_direct(&self) -> bool {
        self.block.size() >= LEAST_DIRECT
    }

    fn flush(&mut self) {
        self.flushed = self.position();
        if !self.is_direct() {
            self.target.apply(|file| Ok(file.write_all(self.block.filled())?));
            return self.block.clear();
        }
        let next = self.scribe.spare(self.block.size());
        let (full, spares) = (std::mem::replace(&mut self.block, next), self.scribe.spares());
        self.submit(move |file| {
            file.write_direct(full.filled())?;
            lock(&spares).push(full);
            Ok(())
        });
    }

    fn submit(&self, write: impl FnOnce(&mut StagedFile) -> Result<()> + Send + 'static) {
        let target = self.target.clone();
        if self.is_direct() { self.scribe.run(move || target.apply(write)) } else { target.apply(write) }
    }

    fn status(&self) -> Result<()> {
        self.target.failure.get().cloned().map_or(Ok(()), Err)
    }
}

impl Drop for BulkFile {
    /// An unfinished file goes at once, though writes to it may still be queued.
    fn drop(&mut self) {
        lock(&self.target.file).take();
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Destination;

    #[test]
    fn patches_land_in_blocks_that_are_written_queued_or_under_way() {
        let folder = tempfile::tempdir().unwrap();
        for outputs in [1, 100, 5000] {
            let (group, path) = (BulkGroup::new(outputs), |name: usize| folder.path().join(name.to_string()));
            let mut files = [0, 1]
                .map(|name| (group.add(Destination::new(true).create(path(name)).unwrap()), Vec::new()));
            for round in 1..120usize {
                let (file, expected) = &mut files[round % 2];
                let bytes = vec![round as u8; round * 7919 % 250_000];
                file.append(&bytes).unwrap();
                expected.extend(bytes);
                let start = round * 1_299_709 % expected.len();
                let patch = start..expected.len().min(start + 300_000);
                expected[patch.clone()].fill(!(round as u8));
                file.patch(start as u64, &expected[patch]).unwrap();
                assert_eq!(file.position(), expected.len() as u64);
            }
            for (name, (file, expected)) in files.into_iter().enumerate() {
                file.finish().unwrap().commit().unwrap();
                assert!(std::fs::read(path(name)).unwrap() == expected, "{outputs} outputs");
            }
        }
    }

    #[test]
    fn a_dropped_file_is_gone_at_once() {
        let folder = tempfile::tempdir().unwrap();
        let mut file =
            BulkGroup::new(1).add(Destination::new(false).create(folder.path().join("out")).unwrap());
        file.append(&vec![1; 9 << 20]).unwrap();
        drop(file);
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_reported_whatever_the_size() {
        for (outputs, size) in [(1, 10), (1, 3 << 20), (5000, 1 << 20)] {
            let mut file = BulkGroup::new(outputs).add(Destination::new(true).create("/dev/full").unwrap());
            let _ = file.append(&vec![1; size]);
            assert_eq!(
                file.finish().unwrap_err().kind(),
                crate::ErrorKind::Io(std::io::ErrorKind::StorageFull)
            );
        }
    }
}
