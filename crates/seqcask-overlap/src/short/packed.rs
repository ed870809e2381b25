use std::ops::Range;

use seqcask_cpu::{prefer_huge_pages, prefetch};

use crate::nucleotide::{code_of_base, is_base};

/// A string of bases at two bits each.
#[derive(Clone, Debug, Default)]
pub struct Packed {
    bytes: Vec<u8>,
    len: usize,
}

impl Packed {
    /// The number of bases.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no bases.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Four bases a byte, the first in the lowest bits, with `A`, `C`, `G` and `T` as 0 to 3.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Appends letters. A byte that is no base becomes some base.
    pub fn extend(&mut self, letters: &[u8]) {
        let (lead, rest) = letters.split_at((self.len.wrapping_neg() % 4).min(letters.len()));
        let pack =
            |letters: &[u8]| letters.iter().rev().fold(0, |byte, &letter| byte << 2 | code_of_base(letter));
        if let Some(last) = self.bytes.last_mut() {
            *last |= pack(lead) << (self.len % 4 * 2);
        }
        let (quads, tail) = rest.as_chunks::<4>();
        self.bytes.extend(quads.iter().map(|quad| pack(quad)).chain((!tail.is_empty()).then(|| pack(tail))));
        self.len += letters.len();
    }

    /// Appends the letters in `range` to `out`.
    pub fn unpack(&self, range: Range<usize>, out: &mut Vec<u8>) {
        static QUADS: [[u8; 4]; 256] = {
            let (mut quads, mut place) = ([[0; 4]; 256], 0);
            while place < 1024 {
                quads[place / 4][place % 4] = b"ACGT"[(place / 4) >> (place % 4 * 2) & 3];
                place += 1;
            }
            quads
        };
        let (start, bytes) = (out.len(), &self.bytes[range.start / 4..range.end.div_ceil(4)]);
        if let [first, rest @ ..] = bytes {
            out.extend(&QUADS[usize::from(*first)][range.start % 4..]);
            out.extend(rest.iter().flat_map(|&byte| QUADS[usize::from(byte)]));
        }
        out.truncate(start + range.len());
    }
}

/// Many reads at two bits a base, with whatever is no base listed apart.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    bases: Packed,
    ends: Vec<usize>,
    /// Each byte that is no base, under its position times 256.
    others: Vec<u64>,
}

impl Reads {
    /// Appends the reads that `lengths` cuts from `letters`.
    pub fn extend(&mut self, letters: &[u8], lengths: &[u32]) {
        const CHUNK: usize = 64;
        let mut end = self.bases.len();
        for (first, chunk) in (end as u64..).step_by(CHUNK).zip(letters.chunks(CHUNK)) {
            if !chunk.iter().fold(true, |all, &byte| all & is_base(byte)) {
                let others = (first..).zip(chunk).filter(|(_, byte)| !is_base(**byte));
                self.others.extend(others.map(|(position, &byte)| position << 8 | u64::from(byte)));
            }
        }
        self.bases.extend(letters);
        self.ends.extend(lengths.iter().map(|&length| {
            end += length as usize;
            end
        }));
        prefer_huge_pages(&self.bases.bytes);
        prefer_huge_pages(&self.ends);
    }

    /// The number of reads.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no reads.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of bases in all reads.
    pub fn total_bases(&self) -> usize {
        self.bases.len()
    }

    /// The length of a read.
    pub fn length(&self, read: usize) -> usize {
        self.span(read).len()
    }

    /// The most bytes that these reads and their assembly can take.
    pub fn memory_to_assemble(&self) -> usize {
        // If no reads overlap, the contigs are a second copy of the bases.
        2 * self.bases.bytes.len() + 72 * self.len() + 8 * self.others.len()
    }

    /// Appends a read to `out`, byte for byte.
    pub fn unpack(&self, read: usize, out: &mut Vec<u8>) {
        let (span, start) = (self.span(read), out.len());
        self.bases.unpack(span.clone(), out);
        let first = self.others.partition_point(|other| other >> 8 < span.start as u64);
        for &other in self.others[first..].iter().take_while(|other| *other >> 8 < span.end as u64) {
            out[start + (other >> 8) as usize - span.start] = other as u8;
        }
    }

    /// Starts to fetch these reads, so that their waits for memory overlap.
    pub fn prefetch(&self, reads: &[u32]) {
        reads.iter().for_each(|&read| prefetch(&self.ends, read as usize));
        for span in reads.iter().map(|&read| self.span(read as usize)) {
            prefetch(&self.bases.bytes, span.start / 4);
            prefetch(&self.bases.bytes, span.end / 4);
        }
    }

    /// Replaces `out` by a read, with some base for each byte that is none.
    pub(super) fn load(&self, read: usize, out: &mut Vec<u8>) {
        out.clear();
        self.bases.unpack(self.span(read), out);
    }

    fn span(&self, read: usize) -> Range<usize> {
        read.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[read]
    }
}
