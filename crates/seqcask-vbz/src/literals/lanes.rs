//! Four Huffman streams, decoded as eight.
//!
//! A second lane starts in the middle of each stream, most likely inside a code. It decodes nonsense at first,
//! but soon falls in step. That it has is proved when the first lane stops on one of its code boundaries.

use std::arch::x86_64::*;

use bytemuck::{Zeroable, cast};

use super::LARGEST_BLOCK;
use super::code::{CODE_BITS, Code};
use super::streams::Streams;

const LANES: usize = 8;
/// The codes that 56 bits are sure to hold.
const PER_ROUND: usize = 5;
/// Enough for a lane that has three quarters of its stream. An odd size spreads the lanes over the cache.
const MOST_ROUNDS: usize = 4999;
/// The rounds between two sortings of the symbols into their lanes.
const STRETCH: usize = 64;
/// Makes a position the offset, in bits, of the load whose highest byte holds the next bit.
const BIAS: i32 = 57;

/// Streams are read backwards, so a position is the number of coded bits before it, less [`BIAS`].
#[derive(Zeroable)]
pub(super) struct Lanes {
    /// For each value of the next [`CODE_BITS`] bits, the symbol in the high byte and its length in the low one.
    /// The spare entries let it be filled in whole vectors.
    table: [u16; 2 << CODE_BITS],
    /// A copy of the coded bytes, in which a mask can stand for a bounds check.
    input: [u8; LARGEST_BLOCK + 8],
    /// The table entries of the rounds under way. Stores to one place cost less than stores to eight.
    entries: [[[u16; LANES]; PER_ROUND]; STRETCH],
    symbols: [[u8; MOST_ROUNDS * PER_ROUND + STRETCH * PER_ROUND]; LANES],
    /// The length of each symbol's code.
    lengths: [u8; 256],
    /// Where each lane stood before each round.
    positions: [[i32; MOST_ROUNDS + 1]; LANES],
}

impl Lanes {
    /// Fills the start of `out` with the literals.
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
    pub(super) fn decode(&mut self, code: &Code, streams: &Streams, mut out: &mut [u8]) -> Option<()> {
        self.fill_table(code);
        // With 8 bytes in front, a load can end anywhere in the streams.
        let skipped = streams.front.checked_sub(8)?;
        let coded = &streams.bytes[skipped..];
        // In small pieces, because for large ones the C library picks an instruction that is slow on AMD.
        for (to, from) in
            self.input[..LARGEST_BLOCK].get_mut(..coded.len())?.chunks_mut(1024).zip(coded.chunks(1024))
        {
            to.copy_from_slice(from);
        }
        let [starts, ends] =
            [streams.starts, streams.ends].map(|all| all.map(|at| at - 8 * skipped as i32 - BIAS));
        for stream in 0..4 {
            self.positions[2 * stream][0] = starts[stream];
            self.positions[2 * stream + 1][0] = starts[stream].midpoint(ends[stream]);
        }

        let counts = streams.counts;
        let (mut rounds, mut more) = (0, counts[0] / (2 * PER_ROUND));
        let joints = loop {
            if rounds + more > MOST_ROUNDS.min(counts[3] / PER_ROUND) {
                return None;
            }
            for from in (rounds..rounds + more).step_by(STRETCH) {
                self.run(from, STRETCH.min(rounds + more - from));
            }
            rounds += more;
            let [starts, now] = [0, rounds].map(|round| self.positions.each_ref().map(|lane| lane[round]));
            let lag = |stream: usize| {
                (now[2 * stream] - starts[2 * stream + 1]).max(now[2 * stream + 1] - ends[stream])
            };
            let lag = (0..4).map(lag).max()?;
            if lag <= 0
                && let [Some(a), Some(b), Some(c), Some(d)] =
                    [0, 1, 2, 3].map(|stream| self.index_at(2 * stream + 1, rounds, now[2 * stream]))
            {
                break [a, b, c, d];
            }
            more = 3 + lag.max(0) as usize / (8 * PER_ROUND);
        };

        for stream in 0..4 {
            let last = self.index_at(2 * stream + 1, rounds, ends[stream])?;
            let first = &self.symbols[2 * stream][..rounds * PER_ROUND];
            let second = self.symbols[2 * stream + 1].get(joints[stream]..last)?;
            if first.len() + second.len() != counts[stream] {
                return None;
            }
            for symbols in [first, second] {
                out.split_off_mut(..symbols.len())?.copy_from_slice(symbols);
            }
        }
        Some(())
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
    fn fill_table(&mut self, code: &Code) {
        self.lengths = code.lengths;
        let mut start = 0;
        for length in (1..=CODE_BITS).rev() {
            let span = 1 << (CODE_BITS - length);
            for (first, lengths) in (0..).step_by(64).zip(code.lengths.as_chunks::<32>().0.as_chunks::<2>().0)
            {
                let matches = |lengths| {
                    _mm256_movemask_epi8(_mm256_cmpeq_epi8(cast(lengths), _mm256_set1_epi8(length as i8)))
                        as u32
                };
                let mut symbols = u64::from(matches(lengths[0])) | u64::from(matches(lengths[1])) << 32;
                while symbols != 0 {
                    let entries = [((first + symbols.trailing_zeros()) << 8 | length) as u16; 16];
                    let room = &mut self.table[start % (1 << CODE_BITS)..];
                    room[..16].copy_from_slice(&entries);
                    if span > 16 {
                        room[16..span].as_chunks_mut().0.fill(entries);
                    }
                    (start, symbols) = (start + span, symbols & (symbols - 1));
                }
            }
        }
    }

    /// A lane that overruns its stream decodes other bytes of `input`, which does no harm.
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2")]
    fn run(&mut self, from: usize, rounds: usize) {
        let load = |position: i32| {
            let word = self.input[position as u32 as usize / 8 % LARGEST_BLOCK..]
                .first_chunk()
                .copied()
                .unwrap_or_default();
            // The lowest bit is a mark, whose movement counts the bits taken.
            u64::from_le_bytes(word) << (!position & 7) | 1
        };
        let mut bits = [0; LANES];
        for (bits, positions) in bits.iter_mut().zip(&self.positions) {
            *bits = in_order(load(positions[from]));
        }
        for round in from..MOST_ROUNDS.min(from + rounds) {
            for entries in &mut self.entries[(round - from) % STRETCH] {
                for (bits, slot) in bits.iter_mut().zip(entries) {
                    let entry = self.table[(*bits >> (64 - CODE_BITS)) as usize];
                    *slot = entry;
                    *bits = in_order(bits.wrapping_shl(entry.into()));
                }
            }
            for (bits, positions) in bits.iter_mut().zip(&mut self.positions) {
                let position = positions[round] - bits.trailing_zeros() as i32;
                positions[round + 1] = position;
                *bits = in_order(load(position));
            }
        }
        let steps = self.entries.as_flattened().as_chunks::<32>().0;
        for (index, steps) in steps[..(rounds * PER_ROUND).div_ceil(32)].iter().enumerate() {
            let at = from * PER_ROUND + 32 * index;
            for (symbols, lane) in self.symbols.iter_mut().zip(transpose(steps)) {
                symbols[at..at + 32].copy_from_slice(&lane);
            }
        }
    }

    /// How many codes a lane had decoded when it stood at `position`, if it ever did.
    #[inline]
    fn index_at(&self, lane: usize, rounds: usize, position: i32) -> Option<usize> {
        let round = self.positions[lane][..=rounds].partition_point(|&at| at >= position).checked_sub(1)?;
        let (mut at, mut index) = (self.positions[lane][round], round * PER_ROUND);
        while at > position {
            at -= i32::from(self.lengths[usize::from(*self.symbols[lane][..rounds * PER_ROUND].get(index)?)]);
            index += 1;
        }
        (at == position).then_some(index)
    }
}

/// The high bytes of 32 steps, lane by lane.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose(steps: &[[u16; LANES]; 32]) -> [[u8; 32]; LANES] {
    let row = |step: usize| _mm256_set_m128i(cast(steps[step + 16]), cast(steps[step]));
    let high_bytes = _mm256_set1_epi16(0xFF00u16 as i16);
    let pairs = |step| {
        _mm256_or_si256(_mm256_srli_epi16::<8>(row(step)), _mm256_and_si256(row(step + 1), high_bytes))
    };
    let fours = |step| {
        let (a, b) = (pairs(step), pairs(step + 2));
        [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)]
    };
    let eights = |step| {
        let ([a, b], [c, d]) = (fours(step), fours(step + 4));
        [
            _mm256_unpacklo_epi32(a, c),
            _mm256_unpackhi_epi32(a, c),
            _mm256_unpacklo_epi32(b, d),
            _mm256_unpackhi_epi32(b, d),
        ]
    };
    let (early, late) = (eights(0), eights(8));
    let lanes = |pair: usize| {
        [_mm256_unpacklo_epi64(early[pair], late[pair]), _mm256_unpackhi_epi64(early[pair], late[pair])]
    };
    cast([lanes(0), lanes(1), lanes(2), lanes(3)])
}

/// Pins a value to a register at this point. Left alone, the compiler mixes the lanes' steps and spills them.
#[inline(always)]
fn in_order(mut bits: u64) -> u64 {
    #[allow(unsafe_code)]
    // SAFETY: the assembly is a comment.
    unsafe {
        std::arch::asm!("/* {0} */", inout(reg) bits, options(nostack, preserves_flags))
    };
    bits
}
