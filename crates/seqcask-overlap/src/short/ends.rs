//! An index of the seeds at both ends of every read. Any overlap of two reads holds an end of each.

use rayon::iter::{IndexedParallelIterator, ParallelIterator};
use rayon::slice::ParallelSliceMut;
use seqcask_cpu::prefetch;

use super::Reads;
use crate::{Seed, Seeder};

pub(super) const SEEDER: Seeder = Seeder::new(18, 4);
/// Longer reads are not indexed, and each becomes a contig.
pub(super) const MAX_READ_LENGTH: usize = 1 << OFFSET_BITS;
const OFFSET_BITS: u32 = 9;
const HASH_BITS: u32 = 31;
const SEEDS_PER_READ: usize = 4;
const UNUSED: u64 = u64::MAX;

/// A read that has a seed, and where.
pub(super) struct Hit {
    pub(super) read: usize,
    pub(super) offset: usize,
    pub(super) is_reverse: bool,
}

/// The entries that have one seed.
#[derive(Clone, Copy)]
pub(super) struct Hits<'a> {
    pub(super) seed: Seed,
    entries: &'a [u64],
    payload_mask: u64,
}

impl Hits<'_> {
    /// The seed's place picks the first of many, so that a search that is cut off is not always the same.
    pub(super) fn iter(&self) -> impl Iterator<Item = Hit> {
        let Self { seed, entries, payload_mask } = *self;
        let turn = seed.start().wrapping_mul(0x9E37_79B9);
        let (before, after) = entries.split_at(if entries.len() > 32 { turn % entries.len() } else { 0 });
        after.iter().chain(before).map(move |entry| Hit {
            read: ((entry & payload_mask) >> (OFFSET_BITS + 1)) as usize,
            offset: (entry >> 1) as usize % MAX_READ_LENGTH,
            is_reverse: (entry & 1 == 1) != seed.is_reverse(),
        })
    }
}

pub(super) struct Ends {
    /// From the top: as much of the hash as fits, the read, the offset and the strand. Sorted.
    entries: Vec<u64>,
    /// Where the entries with each value of the top bits start.
    directory: Vec<u32>,
    directory_shift: u32,
    /// The bits below the hash.
    payload_mask: u64,
}

impl Ends {
    pub(super) fn new(reads: &Reads) -> Self {
        const READS_PER_TASK: usize = 4096;
        let read_bits = (reads.len() + 1).next_power_of_two().ilog2();
        let payload_mask = (1 << (read_bits + OFFSET_BITS + 1)) - 1;
        let mut entries = vec![0; SEEDS_PER_READ * reads.len()];
        seqcask_cpu::prefer_huge_pages(&entries);
        entries.par_chunks_mut(SEEDS_PER_READ * READS_PER_TASK).enumerate().for_each(|(task, entries)| {
            let (mut letters, mut seeds) = (Vec::new(), Vec::new());
            for (read, entries) in (task * READS_PER_TASK..).zip(entries.chunks_mut(SEEDS_PER_READ)) {
                seeds.clear();
                if reads.length(read) <= MAX_READ_LENGTH {
                    reads.load(read, &mut letters);
                    SEEDER.extend(&letters, 0, &mut seeds);
                }
                let chosen = [outermost(seeds.iter()), outermost(seeds.iter().rev())];
                for (entry, seed) in entries.iter_mut().zip(chosen.as_flattened()) {
                    *entry = seed.map_or(UNUSED, |seed| {
                        let place = (read << OFFSET_BITS | seed.start()) as u64;
                        key(seed) & !payload_mask | place << 1 | u64::from(seed.is_reverse())
                    });
                }
            }
        });
        entries.par_sort_unstable();
        entries.dedup();
        entries.pop_if(|entry| *entry == UNUSED);
        let directory_bits = read_bits.clamp(1, 63 - OFFSET_BITS - read_bits);
        let (mut directory, directory_shift) = (vec![0; (1 << directory_bits) + 1], 64 - directory_bits);
        seqcask_cpu::prefer_huge_pages(&directory);
        entries.iter().for_each(|entry| directory[(entry >> directory_shift) as usize + 1] += 1);
        for bucket in 1..directory.len() {
            directory[bucket] += directory[bucket - 1];
        }
        Self { entries, directory, directory_shift, payload_mask }
    }

    /// Replaces `hits` by those of the `seeds` that some read has at an end.
    pub(super) fn look_up<'a>(&'a self, seeds: &[Seed], hits: &mut Vec<Hits<'a>>) {
        // Each step is taken for all seeds, so that their waits for memory overlap.
        seeds.iter().for_each(|&seed| prefetch(&self.directory, self.bucket(seed)));
        seeds.iter().for_each(|&seed| prefetch(&self.entries, self.directory[self.bucket(seed)] as usize));
        hits.clear();
        for &seed in seeds {
            let (bucket, lowest) = (self.bucket(seed), key(seed) & !self.payload_mask);
            let entries = &self.entries[self.directory[bucket] as usize..self.directory[bucket + 1] as usize];
            let entries = &entries[entries.partition_point(|&entry| entry < lowest)..];
            let matches = |entry: &u64| *entry <= lowest | self.payload_mask;
            if entries.first().is_some_and(matches) {
                let entries = &entries[..entries.partition_point(matches)];
                hits.push(Hits { seed, entries, payload_mask: self.payload_mask });
            }
        }
    }

    fn bucket(&self, seed: Seed) -> usize {
        (key(seed) >> self.directory_shift) as usize
    }
}

fn key(seed: Seed) -> u64 {
    u64::from(seed.hash()) << (64 - HASH_BITS)
}

/// The first seed, and the first that shares no base with it, so that one error cannot spoil both.
fn outermost<'a>(mut seeds: impl Iterator<Item = &'a Seed>) -> [Option<Seed>; 2] {
    let first = seeds.next().copied();
    [
        first,
        first
            .and_then(|first| seeds.find(|seed| seed.start().abs_diff(first.start()) >= SEEDER.k()).copied()),
    ]
}
