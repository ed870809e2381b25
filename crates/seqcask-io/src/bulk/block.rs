use std::fmt;

/// A buffer that lies as direct writes need it.
pub(super) struct Block {
    memory: Vec<u8>,
    start: usize,
    size: usize,
    len: usize,
}

impl Block {
    /// `size` is a power of two.
    pub(super) fn new(size: usize) -> Self {
        let alignment = if size >= super::LEAST_DIRECT { size } else { 1 };
        let memory = vec![0; size + alignment];
        Self { start: memory.as_ptr().addr().wrapping_neg() % alignment, memory, size, len: 0 }
    }

    /// A huge page is one piece of work for the disk, but costs too much for a block that may stay nearly empty.
    pub(super) fn in_huge_pages(self) -> Self {
        seqcask_cpu::prefer_huge_pages(&self.memory);
        self
    }

    pub(super) fn size(&self) -> usize {
        self.size
    }

    pub(super) fn filled(&self) -> &[u8] {
        &self.memory[self.start..][..self.len]
    }

    pub(super) fn filled_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.start..][..self.len]
    }

    /// Returns the bytes for which there was no room.
    pub(super) fn extend<'a>(&mut self, bytes: &'a [u8]) -> &'a [u8] {
        let (taken, rest) = bytes.split_at(bytes.len().min(self.size - self.len));
        self.memory[self.start + self.len..][..taken.len()].copy_from_slice(taken);
        self.len += taken.len();
        rest
    }

    pub(super) fn clear(&mut self) {
        self.len = 0;
    }
}

impl fmt::Debug for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} bytes", self.len, self.size)
    }
}
