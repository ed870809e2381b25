use std::ops::Range;

/// Consecutive reads, column by column. A column that was not asked for is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// The number of the first read in its file, from 0. Mates count as separate reads.
    pub first_read: u64,
    /// The header lines without their `@`, end to end.
    pub names: Vec<u8>,
    /// The length of each name.
    pub name_lengths: Vec<u32>,
    /// The sequences, end to end.
    pub bases: Vec<u8>,
    /// The quality characters, end to end.
    pub qualities: Vec<u8>,
    /// The length of each sequence, and of its qualities.
    pub lengths: Vec<u32>,
}

/// One read of a [`Batch`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record<'a> {
    /// The header line without its `@`.
    pub name: &'a [u8],
    /// The sequence.
    pub bases: &'a [u8],
    /// The quality characters.
    pub qualities: &'a [u8],
}

impl Batch {
    /// The number of reads.
    pub fn len(&self) -> usize {
        self.name_lengths.len().max(self.lengths.len())
    }

    /// Whether there are no reads.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The size of these reads as plain four-line FASTQ.
    pub fn text_size(&self) -> usize {
        self.names.len() + self.bases.len() + self.qualities.len() + 6 * self.len()
    }

    /// Removes all reads and keeps the memory.
    pub fn clear(&mut self) {
        self.names.clear();
        self.name_lengths.clear();
        self.bases.clear();
        self.qualities.clear();
        self.lengths.clear();
    }

    /// Makes room for the batch to grow to `text_size` with reads like those it has.
    pub fn reserve_text(&mut self, text_size: usize) {
        let (wanted, present) = (text_size as u128 * 33 / 32, self.text_size().max(1) as u128);
        for column in [&mut self.names, &mut self.bases, &mut self.qualities] {
            let capacity = (column.len() as u128 * wanted / present) as usize;
            if capacity > column.capacity() {
                column.reserve_exact(capacity + capacity / 16 - column.len());
                seqcask_cpu::prefer_huge_pages(column);
            }
        }
    }

    /// Adds a read, whose sequence and qualities must be equally long.
    #[inline]
    pub fn push(&mut self, record: Record<'_>) {
        self.names.extend_from_slice(record.name);
        self.name_lengths.push(record.name.len() as u32);
        self.bases.extend_from_slice(record.bases);
        self.qualities.extend_from_slice(record.qualities);
        self.lengths.push(record.bases.len() as u32);
    }

    /// The reads in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Record<'_>> + Clone {
        let (mut names, mut bases, mut qualities) = (&self.names[..], &self.bases[..], &self.qualities[..]);
        (0..self.len()).map(move |read| {
            let length = |lengths: &[u32]| ..lengths.get(read).map_or(0, |&length| length as usize);
            Record {
                name: names.split_off(length(&self.name_lengths)).unwrap_or_default(),
                bases: bases.split_off(length(&self.lengths)).unwrap_or_default(),
                qualities: qualities.split_off(length(&self.lengths)).unwrap_or_default(),
            }
        })
    }

    /// Keeps only the reads whose numbers in the file lie in `reads`.
    pub fn keep(&mut self, reads: &Range<u64>) {
        let place = |read: u64| read.saturating_sub(self.first_read).min(self.len() as u64) as usize;
        let kept = place(reads.start)..place(reads.end.max(reads.start));
        if kept.len() == self.len() {
            return;
        }
        let span = |lengths: &[u32]| {
            let offset = |read: usize| lengths.iter().take(read).map(|&length| length as usize).sum();
            offset(kept.start)..offset(kept.end)
        };
        keep_range(&mut self.names, span(&self.name_lengths));
        keep_range(&mut self.bases, span(&self.lengths));
        keep_range(&mut self.qualities, span(&self.lengths));
        keep_range(&mut self.name_lengths, kept.clone());
        keep_range(&mut self.lengths, kept.clone());
        self.first_read += kept.start as u64;
    }
}

impl<'a> Extend<Record<'a>> for Batch {
    fn extend<I: IntoIterator<Item = Record<'a>>>(&mut self, records: I) {
        records.into_iter().for_each(|record| self.push(record));
    }
}

fn keep_range<T>(column: &mut Vec<T>, range: Range<usize>) {
    column.truncate(range.end);
    column.drain(..range.start.min(column.len()));
}
