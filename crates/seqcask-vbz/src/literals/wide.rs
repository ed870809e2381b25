//! Four Huffman streams, decoded as 32 in the 16-bit lanes of AVX-512.
//!
//! Each stream is cut into eight parts. A lane starts a little before its part, and falls in step with the codes on
//! the way there. That it has is proved when the lane before it passes exactly through the place where it then stood.
//! Lengths come from comparisons and a table in registers, so only the refills touch memory.

use std::arch::x86_64::*;
use std::array::from_fn;

use bytemuck::{Zeroable, cast};

use super::code::{CODE_BITS, Code};
use super::streams::Streams;
use crate::kernel::avx512::in_register;

const LANES: usize = 32;
/// The codes that a refill of 16 bytes is sure to hold.
const PER_ROUND: usize = 11;
/// Enough for a lane with twice its share of the largest block.
const MOST_ROUNDS: usize = 768;
/// How far past the literals the output may be overwritten.
pub(super) const OVERRUN: usize = MOST_ROUNDS * PER_ROUND;

#[derive(Zeroable)]
pub(super) struct Wide {
    /// For each step and lane, the place of its code among all codes.
    ranks: [[u8; LANES]; MOST_ROUNDS * PER_ROUND],
}

/// A code in the form that vectors can use.
struct Tables {
    /// By the next 7 bits, the length of a code, or 8 for any longer one.
    short: [__m512i; 2],
    /// The next 16 bits are below these if the code is longer than 8, 9 and 10 bits.
    long: [__m512i; 3],
    /// By its length, what makes a code its rank.
    bases: __m512i,
    /// By rank.
    symbols: [__m512i; 4],
}

/// Where each lane stands, and where its part ends.
struct Progress {
    positions: [__m512i; 2],
    goals: [__m512i; 2],
    /// The codes that began before the goal.
    counts: __m512i,
    /// The lanes that have stood exactly at their goals.
    arrived: u32,
}

impl Wide {
    /// Fills the start of `out`, which has [`OVERRUN`] bytes to spare, with the literals.
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,popcnt")]
    pub(super) fn decode(&mut self, code: &Code, streams: &Streams, out: &mut [u8]) -> Option<()> {
        if streams.front < 16 {
            return None;
        }
        // The hardware cannot follow so many streams, so cold bytes would each be waited for.
        (streams.front..streams.bytes.len())
            .step_by(64)
            .for_each(|at| seqcask_cpu::prefetch(streams.bytes, at));
        let (tables, share) = (Tables::new(code), streams.counts[0]);
        // One joint in 5,000 takes more than three rounds to fall in step. Large blocks can afford more.
        let warm_up = (3 + share / 2048).min(12);
        let starts: [i32; LANES] = from_fn(|lane| {
            let (start, bits) = (streams.starts[lane / 8], streams.starts[lane / 8] - streams.ends[lane / 8]);
            let lead = bits * (warm_up * PER_ROUND) as i32 / share as i32;
            (start - bits / 8 * (lane % 8) as i32 + lead).min(start)
        });
        let zero = _mm512_setzero_si512();
        let mut progress = Progress { positions: cast(starts), goals: [zero; 2], counts: zero, arrived: 0 };
        self.run(&tables, streams.bytes, &mut progress, warm_up, false);

        let warm: [i32; LANES] = cast(progress.positions);
        let starts: [i32; LANES] =
            from_fn(|lane| if lane % 8 == 0 { streams.starts[lane / 8] } else { warm[lane] });
        let goals: [i32; LANES] =
            from_fn(|lane| if lane % 8 == 7 { streams.ends[lane / 8] } else { warm[lane + 1] });
        progress = Progress { positions: cast(starts), goals: cast(goals), counts: zero, arrived: 0 };
        let rounds = self.run(&tables, streams.bytes, &mut progress, MOST_ROUNDS, true);

        let counts = cast::<_, [u16; LANES]>(progress.counts).map(usize::from);
        let totals = counts.as_chunks::<8>().0.iter().map(|lanes| lanes.iter().sum::<usize>());
        if progress.arrived != u32::MAX
            || !totals.eq(streams.counts)
            || counts.iter().any(|&count| count < 16)
        {
            return None;
        }
        self.write(&tables, counts, rounds * PER_ROUND, out)
    }

    /// Runs so many rounds or, with `to_goals`, until all lanes are past their goals. Returns the number of rounds.
    #[inline(never)]
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2")]
    fn run(
        &mut self,
        tables: &Tables,
        bytes: &[u8],
        progress: &mut Progress,
        most: usize,
        to_goals: bool,
    ) -> usize {
        let (zero, one) = (_mm512_setzero_si512(), _mm512_set1_epi16(1));
        let Progress { mut positions, goals, mut counts, mut arrived } = *progress;
        let mut rounds = 0;
        for ranks in self.ranks.as_chunks_mut::<PER_ROUND>().0.iter_mut().take(most) {
            let left =
                join(from_fn(|half| _mm512_cvtsepi32_epi16(_mm512_sub_epi32(positions[half], goals[half]))));
            if to_goals && _mm512_cmpgt_epi16_mask(left, zero) == 0 {
                break;
            }
            let (mut words, mut used) = (refill(bytes, positions), zero);
            macro_rules! steps {
                ($($step:literal)*) => {$(
                    let length = tables.length(words[0]);
                    let code = _mm512_shldv_epi16(zero, words[0], length);
                    ranks[$step] = cast(_mm512_cvtepi16_epi8(_mm512_add_epi16(code, _mm512_permutexvar_epi16(length, tables.bases))));
                    // Only the words that later steps can reach.
                    for word in 0..((PER_ROUND - 1 - $step) * CODE_BITS as usize).div_ceil(16) {
                        words[word] = _mm512_shldv_epi16(words[word], words[word + 1], length);
                    }
                    counts = _mm512_mask_add_epi16(counts, _mm512_cmpgt_epi16_mask(left, used), counts, one);
                    used = _mm512_add_epi16(used, _mm512_and_si512(length, _mm512_set1_epi16(0xFF)));
                    arrived |= _mm512_cmpeq_epi16_mask(left, used);
                )*};
            }
            steps!(0 1 2 3 4 5 6 7 8 9 10);
            let used: [__m256i; 2] = cast(used);
            positions = from_fn(|half| _mm512_sub_epi32(positions[half], _mm512_cvtepu16_epi32(used[half])));
            rounds += 1;
        }
        *progress = Progress { positions, goals, counts, arrived };
        rounds
    }

    /// Puts each lane's symbols in their place. The last steps go first, so that what a lane decoded past its goal
    /// is overwritten by the lanes after it.
    #[inline(never)]
    #[target_feature(enable = "avx512f,avx512bw,avx512vl,avx512vbmi")]
    fn write(&self, tables: &Tables, counts: [usize; LANES], steps: usize, out: &mut [u8]) -> Option<()> {
        let mut end = 0;
        let places = counts.map(|count| {
            end += count;
            end - count
        });
        let groups = &self.ranks.as_chunks::<16>().0[..steps.div_ceil(16)];
        let out = out.get_mut(..places[LANES - 1] + 16 * groups.len())?;
        let interleave: __m512i = cast(from_fn::<u8, 64, _>(|byte| (byte / 2 + byte % 2 * 32) as u8));
        for (group, ranks) in groups.iter().enumerate().rev() {
            let pairs = cast::<_, [__m512i; 8]>(*ranks);
            let lanes = transpose(from_fn(|pair| _mm512_permutexvar_epi8(interleave, pairs[pair])));
            for (part, ranks) in lanes.into_iter().enumerate() {
                let [a, b, c, d] = tables.symbols;
                let (low, high) =
                    (_mm512_permutex2var_epi8(a, ranks, b), _mm512_permutex2var_epi8(c, ranks, d));
                let symbols: [__m128i; 4] =
                    cast(_mm512_mask_blend_epi8(_mm512_movepi8_mask(ranks), low, high));
                for (stream, symbols) in symbols.into_iter().enumerate() {
                    #[allow(unsafe_code)]
                    // SAFETY: no place is after the last, and `out` has room for all groups after that.
                    unsafe {
                        _mm_storeu_si128(
                            out.as_mut_ptr().add(places[8 * stream + part] + 16 * group).cast(),
                            symbols,
                        )
                    };
                }
            }
        }
        Some(())
    }
}

impl Tables {
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi2,popcnt")]
    fn new(code: &Code) -> Self {
        let numbers: [__m512i; 4] = cast(from_fn::<u8, 256, _>(|number| number as u8));
        let lengths: [__m512i; 4] = cast(code.lengths);
        let (mut symbols, mut bases) = ([0u8; 256 + 64], [0u16; 32]);
        let (mut short, mut long) = ([_mm512_set1_epi8(1); 2], [_mm512_setzero_si512(); 3]);
        // The rank and the bits of the first code of each length.
        let (mut rank, mut start) = (0, 0);
        for length in (1..=CODE_BITS as usize).rev() {
            let spare_bits = CODE_BITS as usize - length;
            bases[length] = (rank as u16).wrapping_sub((start >> spare_bits) as u16);
            match length {
                ..8 => {
                    for (short, cells) in short.iter_mut().zip(numbers) {
                        let is_longer = _mm512_cmplt_epu8_mask(cells, _mm512_set1_epi8((start >> 4) as i8));
                        *short = _mm512_mask_add_epi8(*short, is_longer, *short, _mm512_set1_epi8(1));
                    }
                }
                8..11 => long[length - 8] = _mm512_set1_epi16((start << 5) as i16),
                _ => {}
            }
            for (lengths, numbers) in lengths.into_iter().zip(numbers) {
                let matches = _mm512_cmpeq_epi8_mask(lengths, _mm512_set1_epi8(length as i8));
                symbols[rank..rank + 64]
                    .copy_from_slice(&cast::<_, [u8; 64]>(_mm512_maskz_compress_epi8(matches, numbers)));
                rank += matches.count_ones() as usize;
                start += (matches.count_ones() as usize) << spare_bits;
            }
        }
        Self { short, long, bases: cast(bases), symbols: bytemuck::pod_read_unaligned(&symbols[..256]) }
    }

    /// The length of the code that each lane's bits start with, in the low byte. Shifts and permutes ignore the other.
    #[inline]
    #[target_feature(enable = "avx512f,avx512bw,avx512vbmi")]
    fn length(&self, bits: __m512i) -> __m512i {
        let short = _mm512_permutex2var_epi8(self.short[0], _mm512_srli_epi16::<9>(bits), self.short[1]);
        // The 1 is hidden from the compiler, which would go through mask registers, and they are slow.
        let below =
            |bound| _mm512_min_epu16(_mm512_subs_epu16(bound, bits), in_register(_mm512_set1_epi16(1)));
        let [a, b, c] = self.long;
        _mm512_add_epi16(
            in_register(_mm512_add_epi16(below(a), below(b))),
            in_register(_mm512_add_epi16(below(c), short)),
        )
    }
}

/// The next 121 bits or more of each lane, as words of which the first is the highest.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512vbmi2")]
fn refill(bytes: &[u8], positions: [__m512i; 2]) -> [__m512i; 8] {
    // A lane that overruns its stream decodes other bytes, which does no harm.
    let last = _mm512_set1_epi32((bytes.len() - 16).min(1 << 28) as i32);
    let offset = |position| {
        let offset = _mm512_srli_epi32::<3>(_mm512_sub_epi32(position, _mm512_set1_epi32(121)));
        _mm512_min_epu32(offset, last)
    };
    let offsets: [u32; LANES] = cast([offset(positions[0]), offset(positions[1])]);
    // Loads from memory are quicker than moves out of the vectors.
    let offsets = std::hint::black_box(&offsets);
    #[allow(unsafe_code)]
    // SAFETY: no offset is above the length less 16, and the caller has checked that there are 16.
    let load = |lane: usize| unsafe { _mm_loadu_si128(bytes.as_ptr().add(offsets[lane] as usize).cast()) };
    let words =
        transpose(from_fn(|part| cast([load(part), load(8 + part), load(16 + part), load(24 + part)])));
    let low = join(from_fn(|half| _mm512_cvtepi32_epi16(positions[half])));
    let skipped = _mm512_and_si512(_mm512_sub_epi16(_mm512_setzero_si512(), low), _mm512_set1_epi16(7));
    from_fn(|word| _mm512_shldv_epi16(words[7 - word], words[6usize.saturating_sub(word)], skipped))
}

#[inline]
#[target_feature(enable = "avx512f")]
fn join(halves: [__m256i; 2]) -> __m512i {
    cast(halves)
}

/// Turns the 8 by 8 words in each quarter of the vectors about their diagonal.
#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn transpose(rows: [__m512i; 8]) -> [__m512i; 8] {
    macro_rules! interleave {
        ($rows:expr, $low:ident, $high:ident) => {{
            let [a, b, c, d, e, f, g, h] = $rows;
            [
                $low(a, e),
                $high(a, e),
                $low(b, f),
                $high(b, f),
                $low(c, g),
                $high(c, g),
                $low(d, h),
                $high(d, h),
            ]
        }};
    }
    let rows = interleave!(rows, _mm512_unpacklo_epi16, _mm512_unpackhi_epi16);
    let rows = interleave!(rows, _mm512_unpacklo_epi16, _mm512_unpackhi_epi16);
    interleave!(rows, _mm512_unpacklo_epi16, _mm512_unpackhi_epi16)
}
