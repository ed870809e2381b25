//! Chooses tokens: hash chains of bounded depth, remembered distances first.

use seqcask_overlap::nucleotide::common_prefix;

use super::model::{MAX_MATCH, Model, Token};

/// Candidates tried at one position.
const SEARCH_DEPTH: usize = 12;

/// Inside a match this long, only every [`SPARSE_STEP`]th position is remembered: its source is there already.
const LONG_MATCH: usize = 128;
const SPARSE_STEP: usize = 16;

pub(super) struct Parser<'a> {
    src: &'a [u8],
    min_match: usize,
    /// For each hash, the newest entry of `links`; 0 for none.
    heads: Vec<u32>,
    /// A position, and the entry before it with the same hash.
    links: Vec<(u32, u32)>,
    remembered: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(src: &'a [u8], min_match: usize) -> Self {
        let buckets = src.len().next_power_of_two().clamp(1 << 8, 1 << 22);
        Self {
            src,
            min_match: min_match.clamp(2, 24),
            heads: vec![0; buckets],
            links: vec![(0, 0)],
            remembered: 0,
        }
    }

    /// The token for position `at`, which never goes back.
    #[inline]
    pub(super) fn token_at(&mut self, at: usize, model: &Model) -> Token {
        let mut best = Token::Literal(self.src[at]);
        for (rank, distance) in
            model.distances().into_iter().enumerate().filter(|&(_, distance)| distance <= at)
        {
            let length = self.match_length(at, distance);
            if length >= (self.min_match / 3).max(2) && length > best.len() {
                best = Token::Repeat { length, rank };
            }
        }
        let step = if at - self.remembered >= LONG_MATCH { SPARSE_STEP } else { 1 };
        (self.remembered..at).step_by(step).for_each(|position| self.remember(position));
        self.remembered = at;

        // A new distance costs about as much as a shortest match saves.
        let mut to_beat = (best.len() + self.min_match / 2).max(self.min_match - 1);
        let mut entry = self.bucket(at).map_or(0, |bucket| self.heads[bucket]);
        for _ in 0..SEARCH_DEPTH {
            if entry == 0 || to_beat >= MAX_MATCH {
                break;
            }
            let position;
            (position, entry) = self.links[entry as usize];
            let distance = at - position as usize;
            let length = self.match_length(at, distance);
            if length > to_beat {
                (best, to_beat) = (Token::Fresh { length, distance }, length);
            }
        }
        best
    }

    #[inline]
    fn match_length(&self, at: usize, distance: usize) -> usize {
        common_prefix(&self.src[at..self.src.len().min(at + MAX_MATCH)], &self.src[at - distance..])
    }

    #[inline]
    fn bucket(&self, at: usize) -> Option<usize> {
        let mut hash = 0u64;
        for (index, word) in self.src[at..].first_chunk::<24>()?.as_chunks::<8>().0.iter().enumerate() {
            let unused = 64 - 8 * self.min_match.saturating_sub(8 * index).min(8) as u32;
            hash = (hash.rotate_left(29) ^ u64::from_le_bytes(*word).unbounded_shl(unused))
                .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        Some((hash >> (64 - self.heads.len().ilog2())) as usize)
    }

    #[inline]
    fn remember(&mut self, position: usize) {
        if let Some(bucket) = self.bucket(position) {
            let older = std::mem::replace(&mut self.heads[bucket], self.links.len() as u32);
            self.links.push((position as u32, older));
        }
    }
}
