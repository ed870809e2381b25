//! The packing inside FAST5's filter: two control bits per value, for every integer size and version.

use seqcask_io::little_endian;

use crate::Filter;

/// The length of a value in half-bytes, by its code.
fn lengths(filter: Filter) -> [usize; 4] {
    if filter.version == 1 && filter.integer_size == 1 { [0, 1, 2, 4] } else { [2, 4, 6, 8] }
}

/// Returns the number of data bytes used, or `None` if there are too few.
pub(crate) fn unpack(filter: Filter, control: &[u8], data: &[u8], out: &mut [u8]) -> Option<usize> {
    let lengths = lengths(filter);
    let (mut previous, mut at) = (0u32, 0);
    for (index, out) in out.chunks_exact_mut(filter.integer_size).enumerate() {
        let mut value = 0;
        for place in 0..lengths[usize::from(control[index / 4] >> (index % 4 * 2) & 3)] {
            value |= u32::from(data.get(at / 2)? >> (at % 2 * 4) & 0xF) << (4 * place);
            at += 1;
        }
        if filter.delta_zigzag {
            value = previous.wrapping_add((value >> 1) ^ (value & 1).wrapping_neg());
            previous = value;
        }
        out.copy_from_slice(&value.to_le_bytes()[..out.len()]);
    }
    Some(at.div_ceil(2))
}

/// Fills `control` and `data`, which start as zeros, and returns the number of data bytes used.
pub(crate) fn pack(filter: Filter, bytes: &[u8], control: &mut [u8], data: &mut [u8]) -> usize {
    let lengths = lengths(filter);
    let spare_bits = 32 - 8 * filter.integer_size as u32;
    let sign_extend = |value: i32| value << spare_bits >> spare_bits;
    let (mut previous, mut at) = (0, 0);
    for (index, integer) in bytes.chunks_exact(filter.integer_size).enumerate() {
        let mut value = sign_extend(little_endian(integer) as i32);
        if filter.delta_zigzag {
            let difference = sign_extend(value.wrapping_sub(previous));
            previous = value;
            value = (difference << 1) ^ (difference >> 31);
        }
        let needed = (32 - value.leading_zeros()).div_ceil(4) as usize;
        let code = lengths.iter().position(|&length| length >= needed).unwrap_or(3);
        control[index / 4] |= (code as u8) << (index % 4 * 2);
        for place in 0..lengths[code] {
            data[at / 2] |= (value >> (4 * place) & 0xF) as u8 * [1, 16][at % 2];
            at += 1;
        }
    }
    at.div_ceil(2)
}

/// Rewrites two-bit codes as the one-bit codes of the 16-bit packing. Fails if a value is over two bytes.
pub(crate) fn narrow_control(control: &[u8], narrow: &mut Vec<u8>) -> bool {
    let squeeze = |pair: u16| {
        let bits = (pair | pair >> 1) & 0x3333;
        let bits = (bits | bits >> 2) & 0x0F0F;
        (bits | bits >> 4) as u8
    };
    let (pairs, odd) = control.as_chunks();
    narrow.clear();
    narrow.extend(pairs.iter().map(|&pair| squeeze(u16::from_le_bytes(pair))));
    narrow.extend(odd.iter().map(|&byte| squeeze(byte.into())));
    control.iter().fold(0, |seen, byte| seen | byte) & 0xAA == 0
}
