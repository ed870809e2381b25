//! Reads or contigs, end to end.

use std::borrow::Cow;
use std::ops::Range;

/// About how many bases make one task for a thread.
const BATCH_BASES: usize = 1 << 18;

/// A list of sequences. Searching one needs it to hold fewer than [`Sequences::MAX_BASES`].
#[derive(Clone, Debug, Default)]
pub struct Sequences<'a> {
    bases: Cow<'a, [u8]>,
    ends: Vec<usize>,
}

impl<'a> Sequences<'a> {
    /// Positions are packed into 30 bits.
    pub const MAX_BASES: usize = 1 << 30;

    /// Cuts `bases` by `lengths`.
    ///
    /// # Panics
    ///
    /// If the lengths sum to more than `bases` holds.
    pub fn new(bases: impl Into<Cow<'a, [u8]>>, lengths: &[u32]) -> Self {
        let (bases, mut end) = (bases.into(), 0);
        let ends = lengths.iter().map(|&length| (end += length as usize, end).1).collect();
        assert!(end <= bases.len(), "the lengths exceed the bases");
        Self { bases, ends }
    }

    /// An empty list with room for `bases`.
    pub fn with_capacity(bases: usize) -> Self {
        let bases = Vec::with_capacity(bases);
        seqcask_cpu::prefer_huge_pages(&bases);
        Self { bases: Cow::Owned(bases), ends: Vec::new() }
    }

    /// Adds a sequence at the end.
    pub fn push(&mut self, bases: &[u8]) {
        self.bases.to_mut().extend_from_slice(bases);
        self.ends.push(self.bases.len());
    }

    /// The number of sequences.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there is no sequence.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// All bases, end to end.
    pub fn bases(&self) -> &[u8] {
        &self.bases
    }

    /// Where a sequence lies in [`Self::bases`].
    #[inline]
    pub fn span(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]
    }

    /// One sequence.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bases[self.span(index)]
    }

    /// Each sequence in turn.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The sequence that holds a position of [`Self::bases`].
    pub fn locate(&self, position: usize) -> usize {
        self.ends.partition_point(|&end| end <= position)
    }

    /// The sequences under `count` evenly spaced bases, so that long ones are drawn more often. None comes twice.
    pub fn sample(&self, count: usize) -> Vec<usize> {
        let total = self.ends.last().copied().unwrap_or(0);
        let step = total.div_ceil(count.max(1)).max(1);
        let mut sample: Vec<_> =
            (step / 2..total).step_by(step).map(|position| self.locate(position)).collect();
        sample.dedup();
        sample
    }

    /// Runs of sequences, each a fair task for a thread.
    pub(crate) fn batches(&self) -> Vec<Range<usize>> {
        let mut batches = Vec::new();
        let mut start = 0;
        while start < self.len() {
            let end = (self.locate(self.span(start).start + BATCH_BASES) + 1).min(self.len());
            batches.push(std::mem::replace(&mut start, end)..end);
        }
        batches
    }
}
