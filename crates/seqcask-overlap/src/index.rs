//! The seeds of many sequences, found by hash.

use std::ops::Range;

use rayon::prelude::*;
use seqcask_cpu::{prefer_huge_pages, prefetch};

use crate::align::Aligner;
use crate::chain::Chains;
use crate::{Accuracy, Seed, Sequences};

/// Seeds are sorted in two steps, first by this many bits of their hash, so that each step stays in cache.
const PARTITION_BITS: u32 = 7;

/// How many seeds ahead a lookup asks for memory.
const LOOKAHEAD: usize = 12;

/// Sequences that reads can be searched against.
#[derive(Debug)]
pub struct Index<'a> {
    pub(crate) sequences: Sequences<'a>,
    pub(crate) accuracy: Accuracy,
    buckets: Buckets,
}

#[derive(Debug)]
struct Buckets {
    bits: u32,
    /// Where each bucket starts in `seeds`, and where the last ends.
    starts: Vec<u32>,
    /// By bucket, then by position.
    seeds: Vec<Seed>,
}

/// Buffers that one thread reuses from search to search.
#[derive(Debug, Default)]
pub struct Workspace {
    pub(crate) chains: Chains,
    pub(crate) aligner: Aligner,
    pub(crate) turned: Vec<u8>,
}

/// Which occurrences of a seed a search follows. Each has a limit, which caps the work for a read.
#[derive(Clone, Debug)]
pub(crate) enum Scope {
    /// The last few before a position.
    Before { position: usize, limit: usize },
    /// The first few outside a span.
    Outside { span: Range<usize>, limit: usize },
}

/// The seeds of one sequence, without the repeats that fill a run of a short motif.
pub(crate) fn extend_distinct(accuracy: Accuracy, bases: &[u8], offset: usize, seeds: &mut Vec<Seed>) {
    let start = seeds.len();
    accuracy.seeder().extend(bases, offset, seeds);
    let (mut kept, mut recent) = (start, [u32::MAX; 4]);
    for index in start..seeds.len() {
        let seed = seeds[index];
        if !recent.contains(&seed.hash()) {
            (seeds[kept], recent[kept % 4]) = (seed, seed.hash());
            kept += 1;
        }
    }
    seeds.truncate(kept);
}

/// A stable counting sort of the seeds in `parts`. Leaves in `starts` where each key's seeds begin in `sorted`.
fn sort_by_key(parts: &[&[Seed]], key: impl Fn(Seed) -> usize, starts: &mut [u32], sorted: &mut [Seed]) {
    let seeds = parts.iter().flat_map(|part| part.iter().copied());
    seeds.clone().for_each(|seed| starts[key(seed)] += 1);
    let mut end = 0;
    for start in starts.iter_mut() {
        end += *start;
        *start = end;
    }
    seeds.rev().for_each(|seed| {
        let start = &mut starts[key(seed)];
        *start -= 1;
        sorted[*start as usize] = seed;
    });
}

fn filled<T: Clone + Default + Send>(length: usize) -> Vec<T> {
    let mut items = Vec::with_capacity(length);
    prefer_huge_pages(&items);
    items.par_extend(rayon::iter::repeat_n(T::default(), length).with_min_len(1 << 18));
    items
}

impl Buckets {
    fn new(sequences: &Sequences<'_>, accuracy: Accuracy) -> Self {
        const PARTITIONS: usize = 1 << PARTITION_BITS;
        let batches: Vec<_> = (sequences.batches().into_par_iter())
            .map_init(Vec::new, |seeds, batch| {
                seeds.clear();
                batch.for_each(|i| {
                    extend_distinct(accuracy, sequences.get(i), sequences.span(i).start, seeds)
                });
                let (mut starts, mut sorted) = ([0; PARTITIONS + 1], seeds.clone());
                sort_by_key(
                    &[seeds],
                    |seed| seed.tag as usize >> (32 - PARTITION_BITS),
                    &mut starts,
                    &mut sorted,
                );
                (starts, sorted)
            })
            .collect();
        let total: usize = batches.iter().map(|(_, seeds)| seeds.len()).sum();
        let bits = total.max(2 << PARTITION_BITS).ilog2() - 1;
        let (mut starts, mut seeds) = (filled((1 << bits) + 1), filled(total));
        starts[1 << bits] = total as u32;

        let per_partition = 1 << (bits - PARTITION_BITS);
        let mut rest = &mut seeds[..];
        let mut tasks = Vec::new();
        for (partition, starts) in starts[..1 << bits].chunks_mut(per_partition).enumerate() {
            let parts: Vec<_> = (batches.iter())
                .map(|(starts, seeds)| &seeds[starts[partition] as usize..starts[partition + 1] as usize])
                .collect();
            let first = (total - rest.len()) as u32;
            let sorted =
                rest.split_off_mut(..parts.iter().map(|part| part.len()).sum()).expect("all were counted");
            tasks.push((parts, first, starts, sorted));
        }
        tasks.into_par_iter().for_each(|(parts, first, starts, sorted)| {
            sort_by_key(
                &parts,
                |seed| (seed.tag as usize >> (32 - bits)) & (per_partition - 1),
                starts,
                sorted,
            );
            starts.iter_mut().for_each(|start| *start += first);
        });
        Self { bits, starts, seeds }
    }

    #[inline]
    fn bucket(&self, seed: Seed) -> usize {
        seed.tag as usize >> (32 - self.bits)
    }
}

impl<'a> Index<'a> {
    /// Indexes `sequences` for reads of the given accuracy, on the current rayon pool.
    ///
    /// # Panics
    ///
    /// If they hold [`Sequences::MAX_BASES`] or more.
    pub fn new(sequences: Sequences<'a>, accuracy: Accuracy) -> Self {
        assert!(sequences.bases().len() < Sequences::MAX_BASES);
        Self { buckets: Buckets::new(&sequences, accuracy), sequences, accuracy }
    }

    /// What was indexed.
    pub fn sequences(&self) -> &Sequences<'a> {
        &self.sequences
    }

    /// What was indexed, without the index.
    pub fn into_sequences(self) -> Sequences<'a> {
        self.sequences
    }

    /// Calls `found` with each of `seeds` and each of its occurrences in `scope`.
    #[inline]
    pub(crate) fn look_up(&self, seeds: &[Seed], scope: &Scope, mut found: impl FnMut(Seed, Seed)) {
        let buckets = &self.buckets;
        for (index, &seed) in seeds.iter().enumerate() {
            if let Some(&far) = seeds.get(index + 2 * LOOKAHEAD) {
                prefetch(&buckets.starts, buckets.bucket(far));
                prefetch(&buckets.seeds, buckets.starts[buckets.bucket(seeds[index + LOOKAHEAD])] as usize);
            }
            let bucket = buckets.bucket(seed);
            let bucket = &buckets.seeds[buckets.starts[bucket] as usize..buckets.starts[bucket + 1] as usize];
            let is_same = |other: &&Seed| other.hash() == seed.hash();
            match *scope {
                Scope::Before { position, limit } => {
                    let earlier = &bucket[..bucket.partition_point(|other| other.start() < position)];
                    earlier
                        .iter()
                        .rev()
                        .take(4 * limit)
                        .filter(is_same)
                        .take(limit)
                        .for_each(|&other| found(seed, other));
                }
                Scope::Outside { ref span, limit } => {
                    let others = bucket.iter().take(4 * limit).filter(is_same);
                    others
                        .filter(|other| !span.contains(&other.start()))
                        .take(limit)
                        .for_each(|&other| found(seed, other));
                }
            }
        }
    }
}
