//! How modes 5 and 6 cut a block, so that all segments but the first can be coded at once.

use std::ops::Range;

use seqcask_io::{Error, Result};

/// The reads of one segment, and their place among the block's bases.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Segment {
    pub(super) reads: Range<usize>,
    pub(super) bases: Range<usize>,
}

/// `count` segments, of which the first has the fewest reads, but at least one, that hold `head` bases or more.
pub(super) fn cut(lengths: &[u32], count: usize, head: usize) -> Vec<Segment> {
    let total: usize = lengths.iter().map(|&length| length as usize).sum();
    let mut segments = Vec::<Segment>::with_capacity(count);
    let (mut read, mut base) = (0, 0);
    for index in 0..count {
        let (first_read, first_base) = (read, base);
        let goal = segments.first().map_or(head, |first| {
            first.bases.end + ((total - first.bases.end) as u64 * index as u64 / (count as u64 - 1)) as usize
        });
        while read < lengths.len() && (base < goal || read == 0 || index + 1 == count) {
            (read, base) = (read + 1, base + lengths[read] as usize);
        }
        segments.push(Segment { reads: first_read..read, bases: first_base..base });
    }
    segments
}

/// As [`cut`], for a `head` from a file, which must end on a read.
pub(super) fn cut_exactly(lengths: &[u32], count: usize, head: u64) -> Result<Vec<Segment>> {
    let segments = cut(lengths, count, usize::try_from(head).unwrap_or(usize::MAX));
    if segments[0].bases.end as u64 != head {
        return Err(Error::corrupt("the first quality segment does not end with a read"));
    }
    Ok(segments)
}
