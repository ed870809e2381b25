use std::io::Write;

use seqcask_io::{Error, Result, StagedFile};

/// With more outputs than this, each gives up its file descriptor between writes.
const MOST_OPEN: usize = 64;

/// A buffered file that can be patched, and that stays failed once a write has failed.
pub(super) struct Output {
    file: StagedFile,
    keeps_open: bool,
    buffer: Vec<u8>,
    /// Writes of this size, at multiples of it, are what the page cache takes fastest.
    write_size: usize,
    flushed: u64,
    failure: Option<Error>,
}

impl Output {
    pub(super) fn new(mut file: StagedFile, outputs: usize) -> Self {
        file.spare_page_cache();
        let keeps_open = outputs <= MOST_OPEN;
        if !keeps_open {
            file.park();
        }
        let write_size = ((32 << 20) / outputs.max(1)).next_power_of_two().clamp(1 << 12, 1 << 20);
        Self { file, keeps_open, buffer: Vec::new(), write_size, flushed: 0, failure: None }
    }

    pub(super) fn position(&self) -> u64 {
        self.flushed + self.buffer.len() as u64
    }

    pub(super) fn append(&mut self, mut bytes: &[u8]) -> Result<()> {
        while let Some(head) = bytes.split_off(..self.write_size - self.buffer.len()) {
            self.buffer.reserve_exact(head.len());
            self.buffer.extend_from_slice(head);
            self.flush()?;
        }
        if self.buffer.capacity() - self.buffer.len() < bytes.len() {
            self.buffer.reserve_exact(self.write_size - self.buffer.len());
        }
        self.buffer.extend_from_slice(bytes);
        Ok(())
    }

    /// Appends zeros up to a multiple of 8.
    pub(super) fn pad(&mut self) -> Result<()> {
        self.append(&[0; 8][..self.position().wrapping_neg() as usize % 8])
    }

    /// Overwrites bytes that have been appended.
    pub(super) fn patch(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let (in_file, in_buffer) =
            bytes.split_at(self.flushed.saturating_sub(offset).min(bytes.len() as u64) as usize);
        let start = offset.saturating_sub(self.flushed) as usize;
        self.buffer[start..start + in_buffer.len()].copy_from_slice(in_buffer);
        if in_file.is_empty() {
            return Ok(());
        }
        let written = self.file.write_at(offset, in_file);
        self.unless_failed(written)
    }

    pub(super) fn finish(mut self) -> Result<StagedFile> {
        self.flush().map(|()| self.file)
    }

    fn flush(&mut self) -> Result<()> {
        let written = self.file.write_all(&self.buffer);
        self.flushed += self.buffer.len() as u64;
        self.buffer.clear();
        self.unless_failed(written.map_err(Error::from))
    }

    /// The first failure so far, this one included.
    pub(super) fn unless_failed(&mut self, outcome: Result<()>) -> Result<()> {
        if !self.keeps_open {
            self.file.park();
        }
        self.failure = self.failure.take().or(outcome.err());
        self.failure.clone().map_or(Ok(()), Err)
    }
}
