//! Global alignment by edit distance, in a band of 64 rows that follows the best path.
//!
//! A column of the band is a few operations on words (Myers, 1999). The matrix is filled from the ends of the two
//! strings, so that the path is traced from their starts: it can then take runs of equal bases eight at a time,
//! and it leaves gaps at the right end of a homopolymer, where an inserted base repeats the one before and so
//! costs least to store.

use crate::edit::{self, Edit, Operation};
use crate::nucleotide::common_prefix;

const ROWS: usize = 64;

/// The band moves once in this many columns.
const STRIDE: usize = 8;

/// One bit for each row of the band.
#[derive(Clone, Copy, Debug, Default)]
struct Column {
    /// The cell is one more than the cell above: an insertion leads here.
    from_above: u64,
    /// The cell is one more than the cell to its left: a skip leads here.
    from_left: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Band {
    columns: Vec<Column>,
    /// The number of rows above the band, for each stride.
    tops: Vec<usize>,
}

/// Bits 1 and 2 tell the four letters apart.
#[inline(always)]
fn class(base: u8) -> usize {
    usize::from(base >> 1 & 3)
}

/// The two class bits of the eight bases before `end`, the last base lowest.
#[inline(always)]
fn class_bits(read: &[u8], end: usize) -> [u64; 2] {
    let word = match read[..end].last_chunk() {
        Some(&bases) => u64::from_be_bytes(bases),
        None => read[..end].iter().fold(0, |word, &base| word << 8 | u64::from(base)),
    };
    [1, 2].map(|bit| (word >> bit & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56)
}

impl Band {
    /// Appends the edits that make all of `read` from all of `source`.
    #[inline(always)]
    pub(crate) fn align(&mut self, read: &[u8], source: &[u8], edits: &mut Vec<Edit>) {
        self.fill(read, source);
        self.trace(read, source, edits);
    }

    #[inline(always)]
    fn fill(&mut self, read: &[u8], source: &[u8]) {
        if self.columns.len() < source.len() + STRIDE {
            self.columns.resize(source.len() + STRIDE, Column::default());
        }
        self.tops.clear();
        let mut planes = [0; 2];
        for row in (0..ROWS.min(read.len())).step_by(8) {
            let bits = class_bits(read, read.len() - row);
            planes = [planes[0] | bits[0] << row, planes[1] | bits[1] << row];
        }
        let (mut rises, mut falls, mut top) = (u64::MAX, 0, 0);
        for (bases, columns) in source.rchunks(STRIDE).zip(self.columns.chunks_mut(STRIDE)) {
            self.tops.push(top);
            let [low, high] = planes;
            let matches = [!low & !high, low & !high, !low & high, low & high];
            for (&base, column) in bases.iter().rev().zip(columns) {
                let equal = matches[class(base)];
                let level = (((equal & rises).wrapping_add(rises)) ^ rises) | equal | falls;
                let from_left = falls | !(level | rises);
                let (up, down) = (from_left << 1 | 1, (rises & level) << 1);
                (rises, falls) = (down | !(level | up), up & level);
                *column = Column { from_above: rises, from_left };
            }

            // The best path lies in a valley of the column. Which rim is higher tells where.
            let tilt = falls.count_ones() as isize - rises.count_ones() as isize;
            let mut shift = (STRIDE as isize + tilt / 4).clamp(0, 16) as usize;
            shift = shift.min(read.len().saturating_sub(top + ROWS));
            while shift > 0 {
                let step = shift.min(8);
                let bits = class_bits(read, read.len() - top - ROWS);
                planes = [0, 1].map(|plane| planes[plane] >> step | bits[plane] << (ROWS - step));
                (rises, falls) = (!(!rises >> step), falls >> step);
                (top, shift) = (top + step, shift - step);
            }
        }
    }

    #[inline(always)]
    fn trace(&self, mut read: &[u8], mut source: &[u8], edits: &mut Vec<Edit>) {
        let mut last = Operation::Copy;
        while !read.is_empty() && !source.is_empty() {
            let column = &self.columns[source.len() - 1];
            let operation = match read.len().checked_sub(1 + self.tops[(source.len() - 1) / STRIDE]) {
                Some(row @ ..ROWS) => {
                    let [can_insert, can_skip] =
                        [column.from_above, column.from_left].map(|rows| rows >> row & 1 == 1);
                    // One long gap costs less to store than two short ones.
                    match last {
                        Operation::Insert if can_insert => Operation::Insert,
                        Operation::Skip if can_skip => Operation::Skip,
                        _ if read[0] == source[0] => Operation::Copy,
                        _ if can_insert => Operation::Insert,
                        _ if can_skip => Operation::Skip,
                        _ => Operation::Replace,
                    }
                }
                Some(_) => Operation::Insert,
                None => Operation::Skip,
            };
            let length = if operation == Operation::Copy { common_prefix(read, source) } else { 1 };
            edit::push(edits, operation, length);
            let step = Edit::new(operation, length);
            (read, source, last) = (&read[step.read_bases()..], &source[step.source_bases()..], operation);
        }
        edit::push(edits, Operation::Insert, read.len());
        edit::push(edits, Operation::Skip, source.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{check_edits, mutated, random_bases};

    fn edit_distance(a: &[u8], b: &[u8]) -> usize {
        let mut row: Vec<usize> = (0..=b.len()).collect();
        for (i, x) in a.iter().enumerate() {
            let mut diagonal = std::mem::replace(&mut row[0], i + 1);
            for (j, y) in b.iter().enumerate() {
                let cell = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
                diagonal = std::mem::replace(&mut row[j + 1], cell);
            }
        }
        row[b.len()]
    }

    #[test]
    fn the_band_finds_the_edit_distance_of_related_strings() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut band = Band::default();
        for round in 0..400 {
            let length = rng.usize(..[10, 70, 600][round % 3]);
            let source = random_bases(&mut rng, length);
            let (read, mut edits) = (mutated(&mut rng, &source, 150), Vec::new());
            band.align(&read, &source, &mut edits);
            check_edits(&edits, &read, &source);
            let changes = edits.iter().filter(|edit| edit.operation() != Operation::Copy);
            assert_eq!(changes.map(|edit| edit.length()).sum::<usize>(), edit_distance(&read, &source));
        }
    }
}
