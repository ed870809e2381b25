use seqcask_cpu::Level;
use seqcask_entropy::{RangeEncoder, cost, rans};
use seqcask_io::Result;

use super::context::{Bases, Numbering, Place, Position, with_lanes};
use super::{Binning, Header};
use crate::lengths;

/// Appends the stream of `qualities`, which `lengths` cuts into reads: in mode 1 with `bases`, else in mode 0.
///
/// `binning` is only recorded; apply it beforehand. More than 94 different characters are refused.
///
/// # Panics
/// Unless `lengths` adds up to the number of qualities, and of bases.
pub fn encode(
    qualities: &[u8],
    lengths: &[u32],
    bases: Option<&[u8]>,
    binning: Binning,
    out: &mut Vec<u8>,
) -> Result<()> {
    let mut header = Header::describing(qualities, binning, bases.is_some().into())?;
    if bases.is_none() {
        shift_classes(&mut header.alphabet, qualities);
    }
    encode_at(Level::current(), &header, qualities, lengths, bases, out);
    Ok(())
}

/// Moves the bounds of mode 0's coarse classes to where they tell the most, by an unused lowest character.
///
/// The classes count from the lowest character, so the few scores that most bases have may all share one.
fn shift_classes(alphabet: &mut Vec<u8>, qualities: &[u8]) {
    const SAMPLE: usize = 1 << 14;
    let (lowest, highest) = (alphabet[0], alphabet[alphabet.len() - 1]);
    // One more symbol must not take one more vector.
    if qualities.len() < 16 * SAMPLE || alphabet.len() < 3 || alphabet.len() % 16 == 15 {
        return;
    }
    let sample: Vec<u8> = qualities.iter().step_by((qualities.len() / SAMPLE) | 1).copied().collect();
    let counts = rans::histogram(&sample);
    let information = |shift: u8| {
        let (mut fine, mut coarse) = ([0; 16], [0; 4]);
        for &character in alphabet.iter() {
            let distance = usize::from(character - lowest + shift);
            fine[distance / 4] += counts[usize::from(character)];
            coarse[distance / 16] += counts[usize::from(character)];
        }
        // The unused symbol has a price too.
        cost::entropy(&fine)
            + cost::entropy(&coarse)
            + u64::from(shift == 0) * sample.len() as u64 * cost::BIT / 8
    };
    let shifts = (0..16).filter(|&shift| shift <= lowest && highest - lowest < 64 - shift);
    if let Some(shift @ 1..) = shifts.max_by_key(|&shift| information(shift)) {
        alphabet.insert(0, lowest - shift);
    }
}

pub(super) fn encode_at(
    level: Level,
    header: &Header,
    qualities: &[u8],
    lengths: &[u32],
    bases: Option<&[u8]>,
    out: &mut Vec<u8>,
) {
    header.write(out);
    lengths::write(lengths, out);
    // The payload of a single symbol is all zeros, which a decoder supplies itself.
    if header.alphabet.len() == 1 {
        return;
    }
    out.reserve(qualities.len() / 2);
    seqcask_cpu::prefer_huge_pages(out);
    let (symbols, taken) = (header.alphabet.len(), std::mem::take(out));
    *out = match bases {
        None => with_lanes!(symbols, code(level, header, qualities, lengths, Position::default(), taken)),
        Some(bases) => {
            with_lanes!(symbols, code(level, header, qualities, lengths, Bases::new(bases), taken))
        }
    };
}

fn code<const LANES: usize>(
    level: Level,
    header: &Header,
    qualities: &[u8],
    lengths: &[u32],
    place: impl Place,
    out: Vec<u8>,
) -> Vec<u8> {
    let numbering = Numbering::new(&place, &header.alphabet);
    let mut models = numbering.models::<LANES>(&place, lengths);
    let (models, symbols) = (&mut models[..], header.symbols());
    level.specialize(
        #[inline(always)]
        move |_| {
            let (mut encoder, mut start) = (RangeEncoder::appending_to(out), 0);
            for length in lengths.iter().map(|&length| length as usize) {
                let mut context = numbering.begin(&place, start, length);
                for (position, &quality) in qualities[start..][..length].iter().enumerate() {
                    let symbol = usize::from(symbols[usize::from(quality)]);
                    models[context.index].0.encode(&mut encoder, symbol);
                    context.advance(&numbering.weights[symbol], symbol, position);
                }
                start += length;
            }
            encoder.finish()
        },
    )
}
