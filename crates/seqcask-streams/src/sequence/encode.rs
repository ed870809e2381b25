use seqcask_cpu::Level;
use seqcask_entropy::RangeEncoder;

use super::model::{Model, ModelUser, OTHER, Orders};
use super::sorted::Sorted;
use super::tier::{Storage, Tier};
use super::{LETTERS, VERSION};
use crate::lengths;
use crate::varint::put_varint;

/// How many bases' cells are fetched at once, a stretch ahead. Fetches in a row overlap their TLB misses.
const STRETCH: usize = 32;

/// Lower case shares the symbols of upper case, which keeps the history whole.
#[inline(always)]
pub(super) fn symbol_of(base: u8) -> usize {
    static SYMBOLS: [u8; 256] = {
        let mut symbols = [OTHER as u8; 256];
        let mut symbol = 0;
        while symbol < OTHER {
            symbols[LETTERS[symbol] as usize] = symbol as u8;
            symbols[LETTERS[symbol].to_ascii_lowercase() as usize] = symbol as u8;
            symbol += 1;
        }
        symbols
    };
    SYMBOLS[usize::from(base)].into()
}

/// Appends the stream of `bases`, which `lengths` cuts into reads. No method byte is written.
///
/// The format refuses a table with more entries than there are bases; [`super::choose_orders`] heeds that.
pub fn encode(bases: &[u8], lengths: &[u32], orders: Orders, out: &mut Vec<u8>) {
    encode_at(Level::current(), bases, lengths, orders, out);
}

pub(super) fn encode_at(level: Level, bases: &[u8], lengths: &[u32], orders: Orders, out: &mut Vec<u8>) {
    out.extend([VERSION, orders.main, orders.hashed, orders.slot_bits]);
    lengths::write(lengths, out);
    write_patches(level, bases, out);
    out.reserve(bases.len() / 4 + bases.len() / 32);
    seqcask_cpu::prefer_huge_pages(out);
    *out = orders.with_model(Encode { level, bases, out: std::mem::take(out) });
}

fn write_patches(level: Level, bases: &[u8], out: &mut Vec<u8>) {
    const CHUNK: usize = 128;
    let needs_patch = |base: u8| LETTERS.iter().fold(true, |differs, &letter| differs & (base != letter));
    let (mut patches, mut count, mut previous) = (Vec::new(), 0, 0);
    level.specialize(
        #[inline(always)]
        |_| {
            for (index, chunk) in bases.chunks(CHUNK).enumerate() {
                if chunk.iter().fold(0, |any, &base| any | u8::from(needs_patch(base))) == 0 {
                    continue;
                }
                for (position, &base) in (index * CHUNK..).zip(chunk).filter(|(_, base)| needs_patch(**base))
                {
                    put_varint(&mut patches, (position - previous) as u64);
                    patches.push(base);
                    (count, previous) = (count + 1, position);
                }
            }
        },
    );
    put_varint(out, count);
    out.extend(patches);
}

struct Encode<'a> {
    level: Level,
    bases: &'a [u8],
    out: Vec<u8>,
}

impl ModelUser for Encode<'_> {
    type Output = Vec<u8>;

    fn largest(storage: &mut Storage) -> impl Tier {
        Sorted::new(storage.aligned())
    }

    fn run<Middle: Tier, Top: Tier>(self, model: Model<'_, Middle, Top>) -> Vec<u8> {
        let Self { level, bases, out } = self;
        level.specialize(
            #[inline(always)]
            move |_| {
                let (mut model, mut encoder) = (model.checked(), RangeEncoder::appending_to(out));
                let (mut done, mut ahead) = (0, 0u64);
                while done < bases.len() {
                    let ready = &bases[..done + model.prepare(&bases[done..])];
                    for start in (done..ready.len()).step_by(STRETCH) {
                        for &later in bases.get(start + STRETCH..start + 2 * STRETCH).unwrap_or_default() {
                            model.prefetch(ahead);
                            ahead = ahead << 2 | symbol_of(later) as u64 & 3;
                        }
                        for position in start..ready.len().min(start + STRETCH) {
                            let symbol = symbol_of(ready[position]);
                            model.step(
                                ready,
                                position,
                                #[inline(always)]
                                |odds| {
                                    let (start, width) = odds.interval(symbol);
                                    encoder.encode(start, width, odds.total);
                                    symbol
                                },
                            );
                        }
                    }
                    done = ready.len();
                }
                encoder.finish()
            },
        )
    }
}
