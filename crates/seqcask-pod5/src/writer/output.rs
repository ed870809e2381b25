use std::io::Write;
use std::ops::Range;

use seqcask_io::{Error, Result, StagedFile};

use super::WriterOptions;

/// With more outputs than this, each gives up its file descriptor between writes.
const MOST_OPEN: usize = 64;

/// A buffered file that can be patched, and that stays failed once a write has failed.
pub(super) struct Output {
    file: StagedFile,
    keeps_open: bool,
    is_direct: bool,
    memory: Vec<u8>,
    /// The part of `memory` that is the buffer. Writes of its size, at multiples of it, are the cheapest.
    buffer: Range<usize>,
    filled: usize,
    flushed: u64,
    failure: Option<Error>,
}

impl Output {
    pub(super) fn new(mut file: StagedFile, options: &WriterOptions) -> Self {
        const PAGE: usize = 1 << 12;
        file.spare_page_cache();
        let keeps_open = options.outputs <= MOST_OPEN;
        if !keeps_open {
            file.park();
        }
        let share = ((32 << 20) / options.outputs.max(1)).next_power_of_two();
        let is_direct = options.direct && share >= 1 << 20;
        let size = share.clamp(PAGE, if is_direct { 8 << 20 } else { 1 << 20 });
        let memory = vec![0; size + if is_direct { PAGE } else { 0 }];
        let mut start = 0;
        if is_direct {
            seqcask_cpu::prefer_huge_pages(&memory);
            start = memory.as_ptr().addr().wrapping_neg() % PAGE;
        }
        Self {
            file,
            keeps_open,
            is_direct,
            memory,
            buffer: start..start + size,
            filled: 0,
            flushed: 0,
            failure: None,
        }
    }

    pub(super) fn position(&self) -> u64 {
        self.flushed + self.filled as u64
    }

    pub(super) fn append(&mut self, mut bytes: &[u8]) -> Result<()> {
        while !bytes.is_empty() {
            let room = &mut self.memory[self.buffer.start + self.filled..self.buffer.end];
            let count = room.len().min(bytes.len());
            room[..count].copy_from_slice(&bytes[..count]);
            (self.filled, bytes) = (self.filled + count, &bytes[count..]);
            if self.filled == self.buffer.len() {
                self.flush()?;
            }
        }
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
        let start = self.buffer.start + offset.saturating_sub(self.flushed) as usize;
        self.memory[start..start + in_buffer.len()].copy_from_slice(in_buffer);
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
        let bytes = &self.memory[self.buffer.clone()][..self.filled];
        let is_direct = self.is_direct && self.filled == self.buffer.len();
        let written = if is_direct { self.file.write_direct(bytes) } else { self.file.write_all(bytes) };
        self.flushed += std::mem::take(&mut self.filled) as u64;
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
