//! Reading a stream.

use seqcask_cpu::Level;
use seqcask_io::{Cursor, Error, Result};

use super::{CONTEXT_MAP_BYTES, Interval, LANES, LaneDecoder, PRECISION, Slot, TABLE_BYTES};

const SLOTS: usize = 1 << PRECISION;

/// The output grows by this much at a time, so that a false size runs out of words before it takes memory.
const STRETCH: usize = 1 << 18;

/// Decodes the stream at the start of `src`. One that claims more than `limit` bytes is refused.
pub fn decode(src: &[u8], limit: usize) -> Result<Vec<u8>> {
    decode_at(Level::current(), src, limit)
}

pub(super) fn decode_at(level: Level, src: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut cursor = Cursor::new(src);
    let (order, size) = (cursor.u8()?, cursor.u64()?);
    if size > limit as u64 {
        return Err(Error::corrupt(format!("a rANS stream claims {size} bytes where at most {limit} fit")));
    }
    match (order, size as usize) {
        (_, 0) => Ok(Vec::new()),
        (0, size) => decode_order0(level, cursor, size),
        (1, size) => decode_order1(level, cursor, size),
        _ => Err(Error::unsupported(format!("rANS order {order} needs a newer reader"))),
    }
}

fn read_frequencies(cursor: &mut Cursor<'_>) -> Result<[u16; 256]> {
    let pairs = cursor.take(TABLE_BYTES)?.as_chunks().0;
    let frequencies = std::array::from_fn(|symbol| u16::from_le_bytes(pairs[symbol]));
    match frequencies.iter().map(|&frequency| usize::from(frequency)).sum() {
        SLOTS => Ok(frequencies),
        sum => Err(Error::corrupt(format!("a rANS table sums to {sum}, not {SLOTS}"))),
    }
}

fn decode_in_stretches(size: usize, mut fill: impl FnMut(&mut [u8]) -> Result<()>) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    while out.len() < size {
        let start = out.len();
        out.try_reserve(STRETCH.min(size - start))?;
        out.resize(size.min(start + STRETCH), 0);
        fill(&mut out[start..])?;
    }
    Ok(out)
}

fn decode_order0(level: Level, mut cursor: Cursor<'_>, size: usize) -> Result<Vec<u8>> {
    let frequencies = read_frequencies(&mut cursor)?;
    let mut decoder = LaneDecoder::new(level, cursor.rest())?;
    if let Some(only) = frequencies.iter().position(|&frequency| usize::from(frequency) == SLOTS) {
        let mut out = Vec::new();
        out.try_reserve_exact(size)?;
        out.resize(size, only as u8);
        return Ok(out);
    }
    let mut table = Vec::with_capacity(SLOTS);
    (0..=255).zip(frequencies).for_each(|(symbol, frequency)| Slot::extend(&mut table, symbol, frequency));
    let table = table[..].try_into().expect("the sum was checked");
    decode_in_stretches(size, |out| {
        decoder.take(table, out);
        decoder.check()
    })
}

/// A context's table. Each symbol waits for the one before, so the slots are single bytes that stay in cache.
struct Context {
    symbols: [u8; SLOTS],
    intervals: [Interval; 256],
}

impl Context {
    fn new(frequencies: &[u16; 256]) -> Box<Self> {
        let mut context = Box::new(Self { symbols: [0; SLOTS], intervals: [Interval::default(); 256] });
        for (symbol, interval) in Interval::all(frequencies).enumerate() {
            context.intervals[symbol] = interval;
            context.symbols[interval.start() as usize..][..interval.frequency() as usize].fill(symbol as u8);
        }
        context
    }
}

fn decode_order1(level: Level, mut cursor: Cursor<'_>, size: usize) -> Result<Vec<u8>> {
    let map = cursor.take(CONTEXT_MAP_BYTES)?;
    let mut contexts = [const { None }; 256];
    // Guessing a nearly certain symbol lets the processor run ahead of the table lookups.
    let (mut guesses, mut guess_intervals) = ([0; 256], [Interval::default(); 256]);
    for (byte, context) in contexts.iter_mut().enumerate() {
        if map[byte / 8] >> (byte % 8) & 1 == 1 {
            let intervals = context.insert(Context::new(&read_frequencies(&mut cursor)?)).intervals;
            if let Some(guess) = intervals.iter().position(|interval| interval.frequency() > 4096 - 256) {
                (guesses[byte], guess_intervals[byte]) = (guess as u8, intervals[guess]);
            }
        }
    }
    let mut decoder = LaneDecoder::new(level, cursor.rest())?;
    let mut previous = 0u8;
    decode_in_stretches(size, |out| {
        let mut symbol = previous;
        for (i, byte) in out.iter_mut().enumerate() {
            let slot = decoder.states[i % LANES] % SLOTS as u32;
            let mut interval = guess_intervals[usize::from(symbol)];
            if slot.wrapping_sub(interval.start()) < interval.frequency() {
                symbol = guesses[usize::from(symbol)];
            } else if let Some(context) = &contexts[usize::from(symbol)] {
                symbol = context.symbols[slot as usize];
                interval = context.intervals[usize::from(symbol)];
            } else {
                return Err(Error::corrupt("a rANS stream lacks a table that it uses"));
            }
            decoder.advance(i % LANES, interval.frequency(), slot - interval.start());
            *byte = symbol;
        }
        previous = symbol;
        decoder.check()
    })
}
