//! The adaptive bits that a token is spelled in. Each function serves the encoder, which passes the value to
//! code, and the decoder, which passes anything and takes the result.

use std::hint::select_unpredictable;

use crate::bits::BitCoder;

pub(super) const MAX_MATCH: usize = 273;

const PRECISION: u32 = 11;
const EVEN: u16 = 1 << (PRECISION - 1);

/// States from here on follow a match.
const FIRST_MATCH_STATE: usize = 7;

#[derive(Clone, Copy, Debug)]
pub(super) enum Token {
    Literal(u8),
    Fresh {
        length: usize,
        distance: usize,
    },
    /// A match at one of the four remembered distances. Only the first can have a length of 1.
    Repeat {
        length: usize,
        rank: usize,
    },
}

impl Token {
    pub(super) fn len(self) -> usize {
        match self {
            Self::Literal(_) => 1,
            Self::Fresh { length, .. } | Self::Repeat { length, .. } => length,
        }
    }
}

#[inline(always)]
fn learned(cell: u16, bit: bool) -> u16 {
    select_unpredictable(bit, cell - (cell >> 5), cell + ((2 * EVEN - cell) >> 5))
}

#[inline(always)]
fn bit(coder: &mut impl BitCoder, cell: &mut u16, value: bool) -> bool {
    let value = coder.descend::<PRECISION, true>(0, u32::from(*cell), value) == 1;
    *cell = learned(*cell, value);
    value
}

/// Codes the low `width` bits of `value`, the most significant first.
#[inline(always)]
fn tree(coder: &mut impl BitCoder, cells: &mut [u16], width: u32, value: usize) -> usize {
    let (mut node, mut cell) = (1, cells[1]);
    for shift in (0..width).rev() {
        // Both children are loaded while the bit is decoded.
        let [lower, upper] = cells.as_chunks().0.get(node).copied().unwrap_or_default();
        let bit = coder.even_bit::<PRECISION>(cell.into(), value >> shift & 1 == 1);
        cells[node] = learned(cell, bit);
        (node, cell) = (2 * node + usize::from(bit), select_unpredictable(bit, upper, lower));
    }
    node - (1 << width)
}

#[inline(always)]
fn low_first_tree(coder: &mut impl BitCoder, cells: &mut [u16], width: u32, value: usize) -> usize {
    let mirrored = |value: usize| value.reverse_bits() >> (usize::BITS - width);
    mirrored(tree(coder, cells, width, mirrored(value)))
}

struct LengthModel {
    choices: [u16; 2],
    short: [u16; 8],
    medium: [u16; 8],
    long: [u16; 256],
}

impl LengthModel {
    const NEW: Self = Self { choices: [EVEN; 2], short: [EVEN; 8], medium: [EVEN; 8], long: [EVEN; 256] };

    #[inline(always)]
    fn code(&mut self, coder: &mut impl BitCoder, length: usize) -> usize {
        if !bit(coder, &mut self.choices[0], length >= 10) {
            2 + tree(coder, &mut self.short, 3, length.wrapping_sub(2))
        } else if !bit(coder, &mut self.choices[1], length >= 18) {
            10 + tree(coder, &mut self.medium, 3, length.wrapping_sub(10))
        } else {
            18 + tree(coder, &mut self.long, 8, length.wrapping_sub(18))
        }
    }
}

pub(super) struct Model {
    state: usize,
    distances: [usize; 4],
    flags: [[u16; 6]; 12],
    literals: Vec<[u16; 768]>,
    fresh_lengths: LengthModel,
    repeat_lengths: LengthModel,
    classes: [[u16; 64]; 4],
    tails: [[u16; 32]; 14],
    nibble: [u16; 16],
}

impl Model {
    pub(super) fn new() -> Self {
        Self {
            state: 0,
            distances: [1; 4],
            flags: [[EVEN; 6]; 12],
            literals: vec![[EVEN; 768]; 256],
            fresh_lengths: LengthModel::NEW,
            repeat_lengths: LengthModel::NEW,
            classes: [[EVEN; 64]; 4],
            tails: [[EVEN; 32]; 14],
            nibble: [EVEN; 16],
        }
    }

    /// The remembered distances, the last used first.
    pub(super) fn distances(&self) -> [usize; 4] {
        self.distances
    }

    /// Codes the token that follows `before`. A match that it returns is at the first remembered distance.
    #[inline(always)]
    pub(super) fn code(&mut self, coder: &mut impl BitCoder, token: Token, before: &[u8]) -> Token {
        let (byte, distance, rank) = match token {
            Token::Literal(byte) => (Some(byte), None, 0),
            Token::Fresh { distance, .. } => (None, Some(distance), 0),
            Token::Repeat { rank, .. } => (None, None, rank),
        };
        let flags = &mut self.flags[self.state];
        if !bit(coder, &mut flags[0], byte.is_none()) {
            let byte = self.literal(coder, byte.unwrap_or(0), before);
            self.state = [0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5][self.state];
            return Token::Literal(byte);
        }
        let follows_match = self.state >= FIRST_MATCH_STATE;
        if !bit(coder, &mut flags[1], distance.is_none()) {
            let length = self.fresh_lengths.code(coder, token.len());
            let distance = self.gap(coder, length, distance.unwrap_or(1) - 1).saturating_add(1);
            self.distances.rotate_right(1);
            self.distances[0] = distance;
            self.state = if follows_match { 10 } else { 7 };
            return Token::Fresh { length, distance };
        }
        let rank = if !bit(coder, &mut flags[2], rank > 0) {
            0
        } else if !bit(coder, &mut flags[4], rank > 1) {
            1
        } else {
            2 + usize::from(bit(coder, &mut flags[5], rank > 2))
        };
        if rank == 0 && !bit(coder, &mut flags[3], token.len() > 1) {
            self.state = if follows_match { 11 } else { 9 };
            return Token::Repeat { length: 1, rank };
        }
        self.distances[..=rank].rotate_right(1);
        self.state = if follows_match { 11 } else { 8 };
        Token::Repeat { length: self.repeat_lengths.code(coder, token.len()), rank }
    }

    #[inline(always)]
    fn literal(&mut self, coder: &mut impl BitCoder, byte: u8, before: &[u8]) -> u8 {
        let cells = &mut self.literals[usize::from(before.last().copied().unwrap_or(0))];
        if self.state < FIRST_MATCH_STATE {
            return tree(coder, cells, 8, byte.into()) as u8;
        }
        // The byte that would have continued the match guides the bits until one differs from it.
        let guide = before[before.len() - self.distances[0]];
        let (mut node, mut is_guided) = (1, true);
        for shift in (0..8).rev() {
            let expected = usize::from(guide >> shift & 1);
            let cell = if is_guided { 256 * (1 + expected) + node } else { node };
            let value = usize::from(bit(coder, &mut cells[cell], byte >> shift & 1 == 1));
            is_guided &= value == expected;
            node = 2 * node + value;
        }
        node as u8
    }

    /// Codes a distance less one.
    #[inline(always)]
    fn gap(&mut self, coder: &mut impl BitCoder, length: usize, gap: usize) -> usize {
        let class = if gap < 4 { gap } else { 2 * gap.ilog2() as usize + (gap >> (gap.ilog2() - 1) & 1) };
        let class = tree(coder, &mut self.classes[(length - 2).min(3)], 6, class);
        if class < 4 {
            return class;
        }
        let width = class as u32 / 2 - 1;
        let base = (2 + (class & 1)) << width;
        if let Some(tail) = self.tails.get_mut(class) {
            return base + low_first_tree(coder, tail, width, gap);
        }
        let mut flat = 0;
        for shift in (4..width).rev() {
            flat |= usize::from(coder.even_bit::<1>(1, gap >> shift & 1 == 1)) << shift;
        }
        base + flat + low_first_tree(coder, &mut self.nibble, 4, gap)
    }
}
