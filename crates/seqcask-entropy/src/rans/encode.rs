//! Writing a stream, and choosing its order.

use seqcask_cpu::Level;

use super::{CONTEXT_MAP_BYTES, Interval, LANES, LaneEncoder, PRECISION, TABLE_BYTES, histogram, normalise};
use crate::cost;

/// Symbols whose intervals are looked up together, few enough to stay in the first cache.
const BATCH: usize = 2048;

/// What a byte's frequencies depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Nothing. Decodes 32 bytes at a step.
    Zero,
    /// The byte before. Decodes a byte at a time, and stores a table for each byte that precedes another.
    One,
}

/// Appends the stream of `src`, which is under 4 GiB, in whichever order its counts predict to be shorter.
pub fn encode(src: &[u8], out: &mut Vec<u8>) {
    let mut counts = vec![histogram(src)];
    let order0 = cost::entropy(&counts[0]) / cost::BYTE;
    let symbols = counts[0].iter().filter(|&&count| count > 0).count();
    let tables = (CONTEXT_MAP_BYTES + symbols * TABLE_BYTES) as u64;
    // Order 1 has to earn its slower decoding.
    let margin = order0 / 128 + src.len() as u64 / 1024;
    if tables + margin < order0 {
        let pairs = count_pairs(src);
        let order1 = pairs.iter().map(|row| cost::entropy(row)).sum::<u64>() / cost::BYTE;
        if order1 + tables + margin < order0 {
            counts = pairs;
        }
    }
    write(Level::current(), src, &counts, out);
}

/// Appends the stream of `src`, which is under 4 GiB, in the given order.
pub fn encode_with_order(src: &[u8], order: Order, out: &mut Vec<u8>) {
    encode_at(Level::current(), src, order, out);
}

pub(super) fn encode_at(level: Level, src: &[u8], order: Order, out: &mut Vec<u8>) {
    match order {
        Order::Zero => write(level, src, &[histogram(src)], out),
        Order::One => write(level, src, &count_pairs(src), out),
    }
}

fn count_pairs(src: &[u8]) -> Vec<[u32; 256]> {
    let mut counts = vec![[0; 256]; 256];
    let mut context = 0;
    for &byte in src {
        counts[usize::from(context)][usize::from(byte)] += 1;
        context = byte;
    }
    counts
}

/// `counts` has one row for order 0, and one for each context for order 1.
fn write(level: Level, src: &[u8], counts: &[[u32; 256]], out: &mut Vec<u8>) {
    let is_order1 = counts.len() > 1;
    out.push(u8::from(is_order1));
    out.extend((src.len() as u64).to_le_bytes());
    if src.is_empty() {
        return;
    }
    let map = out.len();
    if is_order1 {
        out.extend([0; CONTEXT_MAP_BYTES]);
    }
    let mut tables = vec![[Interval::default(); 256]; counts.len()];
    for (context, row) in counts.iter().enumerate().filter(|(_, row)| **row != [0; 256]) {
        if is_order1 {
            out[map + context / 8] |= 1 << (context % 8);
        }
        let mut frequencies = [0; 256];
        normalise(row, PRECISION, &mut frequencies);
        out.extend(frequencies.iter().flat_map(|frequency| frequency.to_le_bytes()));
        tables[context].iter_mut().zip(Interval::all(&frequencies)).for_each(|(to, from)| *to = from);
    }

    // A certain symbol leaves the states as they are.
    let is_constant = !is_order1 && counts[0][usize::from(src[0])] as usize == src.len();
    let src = if is_constant { &[] } else { src };
    let mut encoder = LaneEncoder::<LANES, PRECISION>::new(level, src.len());
    let mut intervals = [Interval::default(); BATCH];
    for (index, batch) in src.chunks(BATCH).enumerate().rev() {
        if let Ok(tables) = <&[_; 256]>::try_from(&tables[..]) {
            let mut context = (index * BATCH).checked_sub(1).map_or(0, |before| src[before]);
            for (interval, &byte) in intervals.iter_mut().zip(batch) {
                *interval = tables[usize::from(context)][usize::from(byte)];
                context = byte;
            }
        } else {
            let table = &tables[0];
            intervals
                .iter_mut()
                .zip(batch)
                .for_each(|(interval, &byte)| *interval = table[usize::from(byte)]);
        }
        encoder.put_in_front(&intervals[..batch.len()]);
    }
    encoder.finish(out);
}
