//! The description of a Huffman code (RFC 8878, section 4.2.1).

/// The longest code.
pub(super) const CODE_BITS: u32 = 11;

/// A complete prefix code. Longer codes come first, and those of one length in the order of their symbols.
pub(super) struct Code {
    /// The length of each symbol's code, or 0.
    pub(super) lengths: [u8; 256],
}

impl Code {
    /// The code that `bytes` start with, and what follows it.
    #[inline(never)]
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
    pub(super) fn read(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (&header, rest) = bytes.split_first()?;
        let mut weights = [0; 260];
        let (count, rest) = if header < 128 {
            let (coded, rest) = rest.split_at_checked(header.into())?;
            (decode_weights(coded, &mut weights)?, rest)
        } else {
            let count = usize::from(header - 127);
            let (pairs, rest) = rest.split_at_checked(count.div_ceil(2))?;
            (0..count).for_each(|index| weights[index] = pairs[index / 2] >> (4 - index % 2 * 4) & 0xF);
            (count, rest)
        };

        // The last symbol's weight is whatever completes a power of two.
        let total: u32 = weights[..count].iter().map(|weight| 1 << weight >> 1).sum();
        let longest = total.checked_ilog2()? + 1;
        let missing = (1u32 << longest) - total;
        if count > 255 || longest > CODE_BITS || !missing.is_power_of_two() {
            return None;
        }
        weights[count] = missing.ilog2() as u8 + 1;

        let mut lengths = [0; 256];
        for (length, &weight) in lengths.iter_mut().zip(&weights[..=count]) {
            *length = if weight == 0 { 0 } else { longest as u8 + 1 - weight };
        }
        // zstd refuses a description that is not in its shortest form.
        lengths.contains(&(longest as u8)).then_some((Self { lengths }, rest))
    }
}

/// A state of finite state entropy coding.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct State {
    weight: u8,
    bits: u8,
    base: u8,
}

/// Decodes weights that two interleaved states code, and returns their number.
#[inline(always)]
fn decode_weights(coded: &[u8], weights: &mut [u8; 260]) -> Option<usize> {
    // Reads may stray past either end.
    const MARGIN: usize = 64;
    let mut padded = [0; 256 + 8];
    padded[MARGIN / 8..][..coded.len()].copy_from_slice(coded);
    let bits_at = |position: usize, count: u8| {
        let byte = position / 8 % 256;
        usize::from(u16::from_le_bytes([padded[byte], padded[byte + 1]])) >> (position % 8)
            & ((1 << count) - 1)
    };
    let (states, accuracy, used) = read_states(|position, count| bits_at(MARGIN + position, count))?;

    let start = MARGIN + used.next_multiple_of(8);
    let mut position = MARGIN + 8 * (coded.len().checked_sub(1)?) + coded.last()?.checked_ilog2()? as usize;
    position = position.checked_sub(2 * usize::from(accuracy)).filter(|&position| position >= start)?;
    let (mut current, mut other) =
        (bits_at(position + usize::from(accuracy), accuracy), bits_at(position, accuracy));
    // Eight weights take at most 48 bits.
    for first in (0..256).step_by(8) {
        let word = padded[(position - 57) / 8 % 256..].first_chunk().copied().unwrap_or_default();
        let mut window = u64::from_le_bytes(word) << (!(position - 57) % 8) >> 1;
        for index in first..first + 8 {
            let state = states[current % 64];
            weights[index] = state.weight;
            position -= usize::from(state.bits);
            if position < start {
                weights[index + 1] = states[other % 64].weight;
                return Some(index + 2);
            }
            (current, other) = (other, usize::from(state.base) + (window >> (63 - state.bits)) as usize);
            window = (window << state.bits) & (u64::MAX >> 1);
        }
    }
    None
}

/// The states from their distribution (section 4.1.1), with the bits of a state's number and the bits read.
#[inline(always)]
fn read_states(bits_at: impl Fn(usize, u8) -> usize) -> Option<([State; 64], u8, usize)> {
    let accuracy = Some(5 + bits_at(0, 4) as u8).filter(|&accuracy| accuracy <= 6)?;
    let size = 1usize << accuracy;
    let mut states = [State::default(); 64];
    let (mut shares, mut next) = ([0; CODE_BITS as usize + 1], [1; 16]);
    let (mut position, mut left, mut weight, mut common) = (4, size, 0, size);
    while left > 0 {
        // The value is at most `left + 1`, and the small ones take a bit less.
        let width = (left + 1).ilog2() as u8 + 1;
        let short_values = (1 << width) - left - 2;
        let (mut value, low) = (bits_at(position, width), bits_at(position, width - 1));
        position += usize::from(width) - usize::from(low < short_values);
        value = if low < short_values || value == low { low } else { value - short_values };
        let share = shares.get_mut(weight)?;
        if value == 0 {
            // A weight rarer than one in `size` gets a state at the end.
            (common, left) = (common - 1, left - 1);
            states[common].weight = weight as u8;
        } else {
            (*share, next[weight], left) = (value - 1, value - 1, left.checked_sub(value - 1)?);
        }
        weight += 1;
        let mut absent = if value == 1 { 3 } else { 0 };
        while absent == 3 && weight < shares.len() {
            absent = bits_at(position, 2);
            (position, weight) = (position + 2, weight + absent);
        }
    }

    let step = size / 2 + size / 8 + 3;
    let mut slots = (0..size).map(|turn| (turn * step) & (size - 1)).filter(|&slot| slot < common);
    for (weight, &share) in shares.iter().enumerate() {
        slots.by_ref().take(share).for_each(|slot| states[slot].weight = weight as u8);
    }
    for state in &mut states[..size] {
        let rank = &mut next[usize::from(state.weight & 0xF)];
        state.bits = accuracy - rank.ilog2() as u8;
        state.base = ((*rank << state.bits) - size) as u8;
        *rank += 1;
    }
    Some((states, accuracy, position))
}
