//! A list of numbers whose count the reader knows: offsets from a base or steps from an earlier one, in byte planes.

use seqcask_entropy::cost;
use seqcask_io::{Cursor, Error, Result};

use super::bytes::{put_bytes, take_bytes};
use crate::varint::{put_varint, unzigzag, zigzag};

/// A step may reach back this far, to the same mate of the spot before.
const MAX_LAG: usize = 4;

/// The lag is chosen by this many numbers.
const SAMPLE: usize = 480;

fn residues(values: &[u64], base: u64, lag: usize) -> impl Iterator<Item = u64> + Clone {
    values.iter().enumerate().map(move |(index, &value)| match lag {
        0 => value - base,
        _ => {
            zigzag(value.wrapping_sub(index.checked_sub(lag).map_or(base, |earlier| values[earlier])) as i64)
        }
    })
}

fn width(bits: u64) -> usize {
    (u64::BITS - bits.leading_zeros()).div_ceil(8) as usize
}

pub(super) fn put_numbers(out: &mut Vec<u8>, values: &[u64]) {
    let base = values.iter().copied().min().unwrap_or(0);
    let is_constant = values.iter().all(|&value| value == base);
    let sample = &values[values.len().saturating_sub(SAMPLE) / 2..][..SAMPLE.min(values.len())];
    let cost = |lag: &usize| {
        let residues = residues(sample, base, *lag).skip(MAX_LAG);
        let plane_cost = |plane: usize| {
            let mut counts = [0; 256];
            residues.clone().for_each(|residue| counts[(residue >> (8 * plane)) as usize % 256] += 1);
            cost::entropy(&counts)
        };
        (0..width(residues.clone().fold(0, |bits, residue| bits | residue))).map(plane_cost).sum::<u64>()
    };
    let lag = if is_constant { 0 } else { (0..=MAX_LAG).min_by_key(cost).unwrap_or(0) };
    let residues: Vec<u64> = residues(if is_constant { &[] } else { values }, base, lag).collect();
    let width = width(residues.iter().fold(0, |bits, residue| bits | residue));
    out.extend([lag as u8, width as u8]);
    put_varint(out, base);
    for plane in 0..width {
        put_bytes(out, &residues.iter().map(|residue| (residue >> (8 * plane)) as u8).collect::<Vec<_>>());
    }
}

/// Replaces `values` with `count` numbers.
pub(super) fn take_numbers(cursor: &mut Cursor<'_>, count: usize, values: &mut Vec<u64>) -> Result<()> {
    let [lag, width] = cursor.array()?.map(usize::from);
    let (base, mut scratch) = (cursor.varint()?, Vec::new());
    if lag > MAX_LAG || width > 8 {
        return Err(Error::corrupt(format_args!("numbers cannot have a lag of {lag} and {width} bytes")));
    }
    values.clear();
    values.try_reserve(count)?;
    values.resize(count, if lag == 0 { base } else { 0 });
    for plane in 0..width {
        let bytes = take_bytes(cursor, count, &mut scratch)?;
        values
            .iter_mut()
            .zip(bytes)
            .for_each(|(value, &byte)| *value = value.wrapping_add(u64::from(byte) << (8 * plane)));
    }
    for first in 0..lag {
        let mut sum = base;
        for value in values.iter_mut().skip(first).step_by(lag) {
            sum = sum.wrapping_add_signed(unzigzag(*value));
            *value = sum;
        }
    }
    Ok(())
}

pub(super) fn put_lengths(out: &mut Vec<u8>, lengths: &[u32]) {
    put_numbers(out, &lengths.iter().map(|&length| length.into()).collect::<Vec<_>>());
}

/// Takes `count` lengths, and returns them with their sum, which is at most `most`.
pub(super) fn take_lengths(cursor: &mut Cursor<'_>, count: usize, most: usize) -> Result<(Vec<u32>, usize)> {
    let mut values = Vec::new();
    take_numbers(cursor, count, &mut values)?;
    let (bits, sum) =
        values.iter().fold((0, 0u64), |(bits, sum), &value| (bits | value, sum.wrapping_add(value)));
    if bits > u32::MAX.into() || sum > most as u64 {
        return Err(Error::corrupt("lengths add up to more than their stream holds"));
    }
    Ok((values.iter().map(|&value| value as u32).collect(), sum as usize))
}

/// Takes the lengths of `count` reads, which must sum to `total`.
pub(super) fn take_read_lengths(cursor: &mut Cursor<'_>, count: usize, total: usize) -> Result<Vec<u32>> {
    match take_lengths(cursor, count, total)? {
        (lengths, sum) if sum == total => Ok(lengths),
        _ => Err(Error::corrupt("the read lengths do not sum to the number of bases")),
    }
}
