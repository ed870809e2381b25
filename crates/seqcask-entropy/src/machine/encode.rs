//! Writes the machine, then the lanes.

use std::cell::RefCell;

use seqcask_cpu::Level;

use super::{LANES, MAX_STATES, Machine, PRECISION, TILE_STEPS, lane_length};
use crate::rans::{Interval, LaneEncoder, normalise};

/// A cell is a state above eight bits of byte.
const CELLS: usize = 256 * MAX_STATES;

/// Lanes that are walked together, so that their chains of lookups overlap.
const WALKERS: usize = 4;

thread_local! {
    /// The cell of each step and lane. Kept, since fresh memory costs more than filling it.
    static PATH: RefCell<Vec<[u16; LANES]>> = const { RefCell::new(Vec::new()) };
}

impl Machine {
    /// Appends the stream of `src`, the data that the machine was fitted to. Its length is not stored.
    ///
    /// # Panics
    ///
    /// If `src` has a byte outside the range of that data.
    pub fn encode(&self, src: &[u8], out: &mut Vec<u8>) {
        self.encode_at(Level::current(), src, out);
    }

    pub(super) fn encode_at(&self, level: Level, src: &[u8], out: &mut Vec<u8>) {
        PATH.with_borrow_mut(|path| {
            path.resize(lane_length(src.len()), [0; LANES]);
            let intervals = self.write_tables(&self.walk(src, path), out);
            let mut encoder = LaneEncoder::<LANES, PRECISION>::new(level, LANES * path.len());
            let mut batch = [Interval::default(); LANES * TILE_STEPS];
            for tile in path.as_chunks::<TILE_STEPS>().0.iter().rev() {
                for (interval, &cell) in batch.iter_mut().zip(tile.as_flattened()) {
                    *interval = intervals[usize::from(cell) % CELLS];
                }
                encoder.put_in_front(&batch);
            }
            encoder.finish(out);
        });
    }

    /// Fills `path`, and returns how often each cell is on it.
    fn walk(&self, src: &[u8], path: &mut [[u16; LANES]]) -> Box<[u32; CELLS]> {
        const STEPS: usize = 2 * TILE_STEPS;
        let mut next = [0u16; CELLS];
        next.iter_mut()
            .zip(self.transitions.as_flattened())
            .for_each(|(to, &state)| *to = 256 * u16::from(state));
        // A table for each walker, so that a run of one byte does not wait on one counter.
        let mut counts = Box::new([[0u32; WALKERS]; CELLS]);
        let (length, filler) = (path.len(), src.last().copied().unwrap_or(self.lowest));
        let mut states = [[0u16; WALKERS]; LANES / WALKERS];
        for (rows, step) in path.chunks_mut(STEPS).zip((0..).step_by(STEPS)) {
            for (group, states) in states.iter_mut().enumerate() {
                let bytes: [[u8; STEPS]; WALKERS] = std::array::from_fn(|walker| {
                    let start = (WALKERS * group + walker) * length + step;
                    seqcask_cpu::prefetch(src, start + 2 * STEPS);
                    let rest = src.get(start..).unwrap_or_default();
                    rest.first_chunk()
                        .copied()
                        .unwrap_or_else(|| std::array::from_fn(|at| rest.get(at).copied().unwrap_or(filler)))
                });
                let mut now = states.map(usize::from);
                for (at, row) in (0..STEPS).zip(rows.iter_mut()) {
                    for walker in 0..WALKERS {
                        let cell = (now[walker] + usize::from(bytes[walker][at])) % CELLS;
                        row[WALKERS * group + walker] = cell as u16;
                        counts[cell][walker] += 1;
                        now[walker] = next[cell].into();
                    }
                }
                *states = now.map(|state| state as u16);
            }
        }
        Box::new(std::array::from_fn(|cell| counts[cell].iter().sum()))
    }

    /// Appends the header and each state's table. Returns the interval of each cell.
    fn write_tables(&self, counts: &[u32; CELLS], out: &mut Vec<u8>) -> Box<[Interval; CELLS]> {
        out.extend([self.lowest, (self.alphabet - 1) as u8, self.transitions.len() as u8]);
        let mut intervals = Box::new([Interval::default(); CELLS]);
        let (bytes, mut frequencies) =
            (usize::from(self.lowest)..usize::from(self.lowest) + self.alphabet, vec![0; self.alphabet]);
        let states = self.transitions.iter().zip(counts.chunks(256)).zip(intervals.chunks_mut(256));
        for ((transitions, counts), intervals) in states {
            assert!(counts.iter().enumerate().all(|(byte, &count)| count == 0 || bytes.contains(&byte)));
            normalise(&counts[bytes.clone()], PRECISION, &mut frequencies);
            intervals[bytes.clone()]
                .iter_mut()
                .zip(Interval::all(&frequencies))
                .for_each(|(to, from)| *to = from);
            for present in frequencies.chunks(8) {
                out.push(present.iter().rev().fold(0, |bits, &frequency| 2 * bits + u8::from(frequency > 0)));
            }
            for (&frequency, &next) in
                frequencies.iter().zip(&transitions[bytes.clone()]).filter(|(frequency, _)| **frequency > 0)
            {
                // A varint of at most two bytes would not hold this, so it is one byte or, with its top bit set, two.
                match (frequency - 1) << 4 | u16::from(next) {
                    small @ ..0x80 => out.push(small as u8),
                    large => out.extend((large | 0x8000).to_be_bytes()),
                }
            }
        }
        intervals
    }
}
