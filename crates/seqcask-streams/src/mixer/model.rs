//! Mixes the predictions of the three banks, bit by bit.

use std::sync::LazyLock;

use super::banks::{Banks, Rows};
use super::context::Quantiser;
use crate::bits::BitCoder;

const PRECISION: u32 = 12;
const ONE: i32 = 1 << PRECISION;

/// The logistic function and its inverse, in the format's fixed point.
pub(super) struct Logistic {
    /// The probability at `x`, for `x + 2048`.
    pub(super) squash: [i16; 4096],
    pub(super) stretch: [i16; 4096],
}

pub(super) static LOGISTIC: LazyLock<Logistic> = LazyLock::new(|| {
    // No value comes within 1e-4 of a rounding boundary, so every `exp` gives this table.
    let at = |index: usize| 4096.0 / (1.0 + ((2048.0 - index as f64) / 256.0).exp());
    let squash: [i16; 4096] = std::array::from_fn(|index| (at(index).round() as i16).clamp(1, 4095));
    let stretch = std::array::from_fn(|p| squash.partition_point(|&q| q < p as i16) as i16 - 2048);
    Logistic { squash, stretch }
});

/// The cells of the first four levels, which learn as one vector.
const TOP_CELLS: usize = 16;

/// One lane for each level of a symbol's bits.
type Lanes = [i32; 8];

/// `CELLS` is 2 to the number of bits in a symbol.
#[derive(Clone)]
pub(super) struct Model<const CELLS: usize> {
    weights: [Lanes; 3],
    banks: Banks<CELLS>,
    /// What the last symbol's bits were predicted from, and how likely a 1 was.
    inputs: [Lanes; 3],
    probabilities: Lanes,
}

/// What learning one symbol aims at.
#[derive(Clone, Copy)]
struct Lesson {
    /// 4096 times each bit.
    goals: Lanes,
    /// For each top cell on the symbol's path, its goal and all ones; for the others, zeros.
    top_goals: [i16; TOP_CELLS],
    top_mask: [i16; TOP_CELLS],
}

const fn lessons<const CELLS: usize>() -> [Lesson; CELLS] {
    let mut lessons = [Lesson { goals: [0; 8], top_goals: [0; TOP_CELLS], top_mask: [0; TOP_CELLS] }; CELLS];
    let mut symbol = 0;
    while symbol < CELLS {
        let mut child = CELLS + symbol;
        while child > 1 {
            let (node, goal) = (child / 2, ONE * (child % 2) as i32);
            lessons[symbol].goals[node.ilog2() as usize] = goal;
            if node < TOP_CELLS {
                (lessons[symbol].top_goals[node], lessons[symbol].top_mask[node]) = (goal as i16, -1);
            }
            child = node;
        }
        symbol += 1;
    }
    lessons
}

/// Runs `body` once for each level below `depth`, unrolled so that each has its own branch to predict.
macro_rules! for_each_level {
    ($level:ident < $depth:expr, $body:block) => {
        for_each_level!(@ $level, $depth, $body, 0 1 2 3 4 5 6)
    };
    (@ $level:ident, $depth:expr, $body:block, $($value:literal)*) => {$({
        let $level: usize = $value;
        if $level < $depth $body
    })*};
}

impl<const CELLS: usize> Model<CELLS> {
    pub(super) const DEPTH: usize = CELLS.ilog2() as usize;
    const LESSONS: &[Lesson; CELLS] = &lessons();

    /// A model for about `symbols` symbols.
    pub(super) fn new(quantiser: &Quantiser, symbols: usize) -> Self {
        Self {
            weights: [[21845; 8]; 3],
            banks: Banks::new(quantiser, symbols),
            inputs: [[0; 8]; 3],
            probabilities: [0; 8],
        }
    }

    #[inline(always)]
    pub(super) fn banks(&mut self) -> &mut Banks<CELLS> {
        &mut self.banks
    }

    /// Codes one symbol, which a decoder leaves at 0 and gets back. `after_bit` hears of each level and the
    /// node that it leads to.
    #[inline(always)]
    pub(super) fn code(
        &mut self,
        coder: &mut impl BitCoder,
        logistic: &Logistic,
        rows: Rows,
        symbol: usize,
        after_bit: impl Fn(&Banks<CELLS>, usize, usize),
    ) -> usize {
        let rows = [self.banks.cells(rows[0]), self.banks.cells(rows[1]), self.banks.cells(rows[2])];
        let mut node = 1;
        for_each_level!(level < Self::DEPTH, {
            let mut sum = 0;
            for (bank, row) in rows.iter().enumerate() {
                let input = logistic.stretch[row[node % CELLS] as usize % 4096];
                self.inputs[bank][level] = input.into();
                sum += i64::from(self.weights[bank][level]) * i64::from(input);
            }
            // The table's two lowest entries are equal, so its ends are the format's limits.
            let probability = match logistic.squash.get(((sum >> 16) + 2048) as usize) {
                Some(&probability) => probability,
                None => saturated(sum),
            };
            self.probabilities[level] = probability.into();
            let bit = symbol >> (Self::DEPTH - 1 - level) & 1 == 1;
            node = coder.descend::<PRECISION, false>(node, probability as u32, bit);
            after_bit(&self.banks, level, node);
        });
        node - CELLS
    }

    /// Learns the symbol that was last coded. No level depends on another, so this can wait until all are done.
    #[inline(always)]
    pub(super) fn learn(&mut self, rows: Rows, symbol: usize) {
        let lesson = &Self::LESSONS[symbol % CELLS];
        let (mut weights, inputs, probabilities) = (self.weights, self.inputs, self.probabilities);
        for bank in 0..3 {
            for level in 0..8 {
                let error = lesson.goals[level] - probabilities[level];
                weights[bank][level] = weights[bank][level].wrapping_add((error * inputs[bank][level]) >> 11);
            }
        }
        self.weights = weights;
        for row in rows {
            let cells = self.banks.cells_mut(row);
            for (node, cell) in cells.iter_mut().enumerate().take(TOP_CELLS) {
                *cell += (lesson.top_goals[node] - *cell) >> 5 & lesson.top_mask[node];
            }
            for level in 4..Self::DEPTH {
                let cell = &mut cells[((CELLS + symbol) >> (Self::DEPTH - level)) % CELLS];
                *cell += (lesson.goals[level] as i16 - *cell) >> 5;
            }
        }
    }
}

#[cold]
fn saturated(sum: i64) -> i16 {
    if sum < 0 { 1 } else { 4095 }
}

/// Calls a function whose first generic argument is the row size for an alphabet.
macro_rules! with_cells {
    ($symbols:expr, $function:ident($($argument:expr),*)) => {
        match $symbols {
            ..=2 => $function::<2>($($argument),*),
            3..=4 => $function::<4>($($argument),*),
            5..=8 => $function::<8>($($argument),*),
            9..=16 => $function::<16>($($argument),*),
            17..=32 => $function::<32>($($argument),*),
            33..=64 => $function::<64>($($argument),*),
            _ => $function::<128>($($argument),*),
        }
    };
}
pub(super) use with_cells;
