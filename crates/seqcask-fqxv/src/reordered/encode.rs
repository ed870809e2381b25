//! The frames that say where each read lies: flips, the permutation, and sequence blocks of version 4.

use rayon::iter::ParallelIterator;
use rayon::slice::{ParallelSlice, ParallelSliceMut};
use seqcask_entropy::rans;
use seqcask_overlap::nucleotide::common_prefix;
use seqcask_overlap::short::{Assembly, Reads};
use seqcask_streams::varint::{put_blob, put_varint, zigzag};

use super::{MAX_BLOCK_BASES, PLACE, flip};

const VERSION: u8 = 4;
/// Each block carries about 6 kB of tables.
const BLOCK_READS: usize = 1 << 20;

pub(super) struct Placements<'a> {
    pub(super) reads: &'a Reads,
    pub(super) assembly: &'a Assembly,
    /// Where each contig of the reference frame starts, and then where the last ends.
    pub(super) bounds: &'a [usize],
}

impl Placements<'_> {
    /// The reads by their place. With `flipped_first`, all flipped ones come before the others.
    pub(super) fn by_place(&self, flipped_first: bool) -> Vec<u32> {
        const READ_BITS: u32 = seqcask_overlap::short::MAX_READS.ilog2();
        let key = |(read, place): (u64, &seqcask_overlap::short::Place)| {
            u64::from(flipped_first && !place.is_flipped()) << 63 | (place.start() as u64) << READ_BITS | read
        };
        let mut keys = Vec::from_iter((0..).zip(&self.assembly.places).map(key));
        keys.par_sort_unstable();
        keys.iter().map(|key| (key % (1 << READ_BITS)) as u32).collect()
    }

    /// The stored order that costs least when the input order must come back, and its permutation.
    ///
    /// By place, the permutation is dear and the shifts cheap. As input it is the other way round, but for the
    /// short shift from one mate to the other.
    pub(super) fn order_to_keep(&self) -> (Vec<u32>, Vec<u8>) {
        let cost = |order: Vec<u32>| {
            let mut planes = Vec::with_capacity(4 * order.len());
            for plane in 0..4 {
                planes.extend(order.iter().map(|read| read.to_le_bytes()[plane]));
            }
            let permutation = coded(&planes);
            let moves =
                |block: &[u32]| self.moves(block).iter().map(|column| coded(column).len()).sum::<usize>();
            (permutation.len() + order.par_chunks(BLOCK_READS).map(moves).sum::<usize>(), order, permutation)
        };
        let cheaper = |best: (usize, _, _), other: (usize, _, _)| if other.0 < best.0 { other } else { best };
        let count = self.reads.len() as u32;
        let best = cheaper(cost(self.by_place(false)), cost((0..count).collect()));
        let (_, order, permutation) = cheaper(best, cost(pairs_on_diagonals(count)));
        (order, permutation)
    }

    /// The flip bitmap, without the zeros at its end.
    pub(super) fn flips(&self, order: &[u32]) -> Vec<u8> {
        let flag = |&read: &u32| u8::from(self.assembly.places[read as usize].is_flipped());
        let mut flips = Vec::from_iter(
            order.chunks(8).map(|eight| eight.iter().rev().fold(0, |byte, read| byte << 1 | flag(read))),
        );
        flips.truncate(flips.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        flips
    }

    pub(super) fn blocks(&self, order: &[u32]) -> Vec<Vec<u8>> {
        let longest = (0..self.reads.len()).map(|read| self.reads.length(read)).max().unwrap_or(0);
        let count = order.len().div_ceil(BLOCK_READS.min(MAX_BLOCK_BASES / longest.max(1)));
        order.par_chunks(order.len().div_ceil(count.max(1)).max(1)).map(|block| self.block(block)).collect()
    }

    pub(super) fn block(&self, order: &[u32]) -> Vec<u8> {
        let [mut lengths, mut counts, mut gaps, mut values] = <[Vec<u8>; 4]>::default();
        let (mut letters, mut expected) = (Vec::new(), Vec::new());
        for &read in order {
            let place = self.assembly.places[read as usize];
            letters.clear();
            expected.clear();
            self.reads.unpack(read as usize, &mut letters);
            self.assembly.reference.unpack(place.start()..place.start() + letters.len(), &mut expected);
            if place.is_flipped() {
                flip(&mut letters);
            }
            let (before, mut previous, mut position) = (values.len(), 0, common_prefix(&letters, &expected));
            while position < letters.len() {
                put_varint(&mut gaps, (position - std::mem::replace(&mut previous, position)) as u64);
                values.push(letters[position]);
                position += 1 + common_prefix(&letters[position + 1..], &expected[position + 1..]);
            }
            put_varint(&mut lengths, letters.len() as u64);
            put_varint(&mut counts, (values.len() - before) as u64);
        }
        let ([which, shifts], mut content) = (self.moves(order), vec![VERSION]);
        put_varint(&mut content, order.len() as u64);
        for column in [vec![PLACE; order.len()], which, shifts, lengths, counts, gaps, values, Vec::new()] {
            put_blob(&mut content, &coded(&column));
        }
        content
    }

    /// The columns that lead from each read's place to the next: the change of contig, and of its cursor.
    fn moves(&self, order: &[u32]) -> [Vec<u8>; 2] {
        let starts = &self.bounds[..self.bounds.len() - 1];
        let (mut which, mut shifts, mut cursors, mut current) = (Vec::new(), Vec::new(), starts.to_vec(), 0);
        for start in order.iter().map(|&read| self.assembly.places[read as usize].start()) {
            let contig = starts.partition_point(|&bound| bound <= start) - 1;
            put_varint(&mut which, zigzag(contig as i64 - std::mem::replace(&mut current, contig) as i64));
            put_varint(
                &mut shifts,
                zigzag(start as i64 - std::mem::replace(&mut cursors[contig], start) as i64),
            );
        }
        [which, shifts]
    }
}

/// Pairs of neighbours, each 258 reads after the last. The permutation's planes share their tables, so it pays that
/// the second byte steps by one as the first does.
fn pairs_on_diagonals(count: u32) -> Vec<u32> {
    let skewed = |read: u32| read & !0xff00 | (read + ((read & 0xfe) << 7)) & 0xff00;
    (0..count.next_multiple_of(1 << 16)).map(skewed).filter(|&read| read < count).collect()
}

fn coded(column: &[u8]) -> Vec<u8> {
    let mut coded = Vec::new();
    rans::encode(column, &mut coded);
    coded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn diagonals_hold_each_read_once_and_mates_side_by_side() {
        for count in [0, 1, 700, 65_536, 140_001] {
            let mut order = pairs_on_diagonals(count);
            assert!(order.array_windows().all(|&[before, read]| read % 2 == 0 || read == before + 1));
            order.sort_unstable();
            assert!(order.into_iter().eq(0..count));
        }
    }
}
