//! From a chain of anchors to edits.

use std::ops::Range;

use seqcask_cpu::Level;

use crate::Accuracy;
use crate::band::Band;
use crate::chain::Anchor;
use crate::edit::{self, Edit, Operation};
use crate::nucleotide::common_prefix;

/// An alignment passes over anchors nearer than this, which may sit on the wrong copy of a short repeat.
const MIN_BRIDGE: usize = 40;

/// Past the outer anchors, this many bases are aligned at a time, and up to two thirds of them are kept.
const PROBE: usize = 192;

/// A stretch that loses this many half bits is stored as new bases instead.
const MAX_LOSS: i64 = 60;

#[derive(Debug, Default)]
pub(crate) struct Aligner {
    band: Band,
    trial: Vec<Edit>,
    probes: [Vec<u8>; 2],
}

/// The parts of a read and of its source that an alignment covers.
#[derive(Debug)]
pub(crate) struct Extent {
    pub(crate) read: Range<usize>,
    pub(crate) source: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Left,
    Right,
}

impl Aligner {
    /// Appends the edits along `anchors`, of which there is at least one, and as far beyond them as pays.
    pub(crate) fn align(
        &mut self,
        accuracy: Accuracy,
        [read, source]: [&[u8]; 2],
        anchors: &[Anchor],
        edits: &mut Vec<Edit>,
    ) -> Extent {
        let (k, copy_cost) = (accuracy.seeder().k(), accuracy.copy_cost());
        let start_of = |anchor: &Anchor| (anchor.read as usize, anchor.target as usize);
        let end_of = |anchor: &Anchor| (anchor.read as usize + k, anchor.target as usize + k);
        let (first, last) = (start_of(&anchors[0]), end_of(&anchors[anchors.len() - 1]));
        let before = self.reach([&read[..first.0], &source[..first.1]], Direction::Left, copy_cost);
        let after = self.reach([&read[last.0..], &source[last.1..]], Direction::Right, copy_cost);
        let (start, end) = ((first.0 - before.0, first.1 - before.1), (last.0 + after.0, last.1 + after.1));

        let (read, source) = (&read[..end.0], &source[..end.1]);
        let (mut at, mut ahead) = (start, anchors.iter().map(end_of));
        while at != end {
            let same = common_prefix(&read[at.0..], &source[at.1..]);
            edit::push(edits, Operation::Copy, same);
            at = (at.0 + same, at.1 + same);
            let to = ahead.find(|to| to.0 >= at.0 + MIN_BRIDGE && to.1 >= at.1 + MIN_BRIDGE).unwrap_or(end);
            self.bridge([&read[at.0..to.0], &source[at.1..to.1]], copy_cost, edits);
            at = to;
        }
        Extent { read: start.0..end.0, source: start.1..end.1 }
    }

    fn bridge(&mut self, [read, source]: [&[u8]; 2], copy_cost: i32, edits: &mut Vec<Edit>) {
        let start = edits.len();
        align_in_band(&mut self.band, read, source, edits);
        if read.len() < 2 * MIN_BRIDGE {
            return;
        }
        let (mut worst, mut worst_loss) = (0..0, MAX_LOSS);
        let (mut from, mut loss) = (start, 0);
        for (index, edit) in edits.iter().enumerate().skip(start) {
            loss -= edit.gain(copy_cost);
            if loss <= 0 {
                (from, loss) = (index + 1, 0);
            } else if loss > worst_loss {
                (worst, worst_loss) = (from..index + 1, loss);
            }
        }
        if !worst.is_empty() {
            let (inserted, skipped) = span(&edits[worst.clone()]);
            let plain = [Edit::new(Operation::Insert, inserted), Edit::new(Operation::Skip, skipped)];
            edits.splice(worst, plain.into_iter().filter(|edit| edit.length() > 0));
        }
    }

    /// How far into a read and its source, from their starts or their ends, they are worth aligning.
    fn reach(&mut self, mut sides: [&[u8]; 2], direction: Direction, copy_cost: i32) -> (usize, usize) {
        let mut reached = (0, 0);
        loop {
            let shorter = sides[0].len().min(sides[1].len());
            for (probe, side) in self.probes.iter_mut().zip(sides) {
                let length = PROBE.min(shorter + shorter / 8).min(side.len());
                probe.clear();
                match direction {
                    Direction::Left => probe.extend(side[side.len() - length..].iter().rev()),
                    Direction::Right => probe.extend(&side[..length]),
                }
            }
            self.trial.clear();
            align_in_band(&mut self.band, &self.probes[0], &self.probes[1], &mut self.trial);

            // The far end of a probe is pinned to a guess, so only the last probe is trusted there.
            let is_last = shorter <= PROBE;
            let (mut at, mut gain) = ((0, 0), i64::from(copy_cost));
            let (mut best, mut best_gain) = (at, 0);
            for edit in &self.trial {
                at = (at.0 + edit.read_bases(), at.1 + edit.source_bases());
                gain += edit.gain(copy_cost);
                if edit.operation() == Operation::Copy && gain > best_gain {
                    (best, best_gain) = (at, gain);
                }
                if !is_last && at.0 >= 2 * PROBE / 3 {
                    break;
                }
            }
            reached = (reached.0 + best.0, reached.1 + best.1);
            if is_last || best.0 < PROBE / 6 {
                return reached;
            }
            sides = match direction {
                Direction::Left => {
                    [&sides[0][..sides[0].len() - best.0], &sides[1][..sides[1].len() - best.1]]
                }
                Direction::Right => [&sides[0][best.0..], &sides[1][best.1..]],
            };
        }
    }
}

fn align_in_band(band: &mut Band, read: &[u8], source: &[u8], edits: &mut Vec<Edit>) {
    Level::current().specialize(
        #[inline(always)]
        |_| band.align(read, source, edits),
    );
}

/// The numbers of bases of the read and of the source under `edits`.
fn span(edits: &[Edit]) -> (usize, usize) {
    edits.iter().fold((0, 0), |(read, source), edit| (read + edit.read_bases(), source + edit.source_bases()))
}

/// About how many bits `edits` save over two bits a base.
pub(crate) fn saved_bits(edits: &[Edit], accuracy: Accuracy) -> i64 {
    edits.iter().map(|edit| edit.gain(accuracy.copy_cost())).sum::<i64>() / 2
}
