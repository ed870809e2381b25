//! A read as pieces, each edits of an earlier read.

use std::cmp::Reverse;
use std::ops::Range;

use crate::align::{Aligner, saved_bits};
use crate::chain::{Anchor, Chain};
use crate::index::Scope;
use crate::nucleotide::extend_oriented;
use crate::{Edit, Index, Operation, Workspace};

/// Earlier occurrences of a seed that a search follows.
const SOURCES_PER_SEED: usize = 6;

/// About what a tile's source, strand, offset and length cost, in bits.
const TILE_COST: i64 = 56;

/// A read stops trying further sources once this many times its length has been aligned.
const MAX_EFFORT: usize = 3;

/// How far past its outer anchors a tile can reach.
const MAX_REACH: usize = 4000;

/// A piece of a read, made from an earlier read.
#[derive(Clone, Debug)]
pub struct Tile {
    /// The part of the read that the edits yield.
    pub span: Range<usize>,
    /// The number of the earlier read.
    pub source: usize,
    /// Whether the edits apply to the source's reverse complement.
    pub is_reverse: bool,
    /// Where the edits begin, counted along the strand that they apply to.
    pub offset: usize,
    /// The last is no skip.
    pub edits: Vec<Edit>,
    /// About how many bits this saves over two bits a base.
    pub saved_bits: usize,
}

impl Index<'_> {
    /// Covers what it can of the indexed sequence `number` with tiles of those before it. They come in order.
    pub fn tile(&self, number: usize, workspace: &mut Workspace) -> Vec<Tile> {
        let Workspace { chains, aligner, turned } = workspace;
        let (read, k) = (self.sequences.get(number), self.accuracy.seeder().k());
        chains.search(
            self,
            read,
            &Scope::Before { position: self.sequences.span(number).start, limit: SOURCES_PER_SEED },
        );

        // The source with the densest seeds has the fewest differences, and chooses first.
        let mut candidates = chains.found.clone();
        candidates.sort_by_cached_key(|chain| {
            let anchors = chains.anchors(chain);
            let length = (anchors[anchors.len() - 1].read - anchors[0].read) as usize;
            Reverse((chain.score << 16) / (length + 1000))
        });
        let mut tiles: Vec<Tile> = Vec::new();
        let (mut anchors, mut effort) = (Vec::<Anchor>::new(), 0);
        for chain in &candidates {
            anchors.clear();
            anchors.extend(chains.anchors(chain));
            if chain.is_reverse {
                let last = Anchor {
                    read: (read.len() - k) as u32,
                    target: (self.sequences.span(chain.target).len() - k) as u32,
                };
                anchors.reverse();
                anchors.iter_mut().for_each(|anchor| *anchor = anchor.turned(last));
            }
            let mut rest = &mut anchors[..];
            while let Some(first) = rest.first().filter(|_| effort < MAX_EFFORT * read.len()) {
                let next = tiles.partition_point(|tile| tile.span.end <= first.read as usize);
                let gap = next.checked_sub(1).map_or(0, |last| tiles[last].span.end)
                    ..tiles.get(next).map_or(read.len(), |tile| tile.span.start);
                let resume = tiles.get(next).map_or(read.len(), |tile| tile.span.end);
                let (passed, later) =
                    rest.split_at_mut(rest.partition_point(|anchor| (anchor.read as usize) < resume));
                let inside = passed.partition_point(|anchor| anchor.read as usize + k <= gap.end);
                if inside > 0 {
                    effort += (passed[inside - 1].read - passed[0].read) as usize + k;
                    if let Some(tile) = self.fill(read, gap, chain, &mut passed[..inside], aligner, turned) {
                        tiles.insert(next, tile);
                    }
                }
                rest = later;
            }
        }
        tiles
    }

    /// Aligns within `gap` of the read, along anchors that lie inside it.
    fn fill(
        &self,
        read: &[u8],
        gap: Range<usize>,
        chain: &Chain,
        anchors: &mut [Anchor],
        aligner: &mut Aligner,
        window: &mut Vec<u8>,
    ) -> Option<Tile> {
        let (source, k) = (self.sequences.get(chain.target), self.accuracy.seeder().k());
        let (first, last) = (anchors[0], anchors[anchors.len() - 1]);
        let margin = |bases: usize| (bases + bases / 4).min(MAX_REACH);
        let start = (first.target as usize).saturating_sub(margin(first.read as usize - gap.start));
        let end = source.len().min(last.target as usize + k + margin(gap.end - last.read as usize));
        let stored = if chain.is_reverse { source.len() - end..source.len() - start } else { start..end };
        window.clear();
        extend_oriented(window, &source[stored], chain.is_reverse);
        for anchor in anchors.iter_mut() {
            *anchor = Anchor { read: anchor.read - gap.start as u32, target: anchor.target - start as u32 };
        }

        let mut edits = Vec::new();
        let extent = aligner.align(self.accuracy, [&read[gap.clone()], window], anchors, &mut edits);
        while edits.pop_if(|edit| edit.operation() == Operation::Skip).is_some() {}
        edits.shrink_to_fit();
        Some(Tile {
            saved_bits: usize::try_from(saved_bits(&edits, self.accuracy) - TILE_COST).ok()?,
            span: gap.start + extent.read.start..gap.start + extent.read.end,
            source: chain.target,
            is_reverse: chain.is_reverse,
            offset: start + extent.source.start,
            edits,
        })
    }
}
