use seqcask_cpu::Level;
use seqcask_entropy::RangeEncoder;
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
    let header = Header::describing(qualities, binning, bases.is_some().into())?;
    encode_at(Level::current(), &header, qualities, lengths, bases, out);
    Ok(())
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
