use seqcask_cpu::Level;
use seqcask_entropy::RangeDecoder;
use seqcask_io::{Cursor, Error, Result};

use super::Header;
use super::context::{Bases, Numbering, Place, Position, with_lanes};
use crate::{PIECE, lengths, resize_for_overwrite};

/// Another decoder that takes a step with each quality.
///
/// A range decoder is one long chain of dependent instructions, so a core runs two in little more time than one.
pub(crate) trait Companion: Sized {
    /// Whether each quality is guessed to be the one before it. Such a companion takes no steps.
    #[inline(always)]
    fn guesses(&self) -> bool {
        false
    }
    /// Called once before the loop, inside the code that is specialised for the CPU.
    #[inline(always)]
    fn checked(self) -> Self {
        self
    }
    #[inline(always)]
    fn step(&mut self, _position: usize) {}

    fn finish(self) -> Result<()> {
        Ok(())
    }
}

impl Companion for () {}

/// No companion, for a stream of under a bit and a half for each quality, in which most repeat the one before.
struct Guessing;

impl Companion for Guessing {
    #[inline(always)]
    fn guesses(&self) -> bool {
        true
    }
}

/// A stream of mode 0 or 1 whose header has been read and checked.
#[derive(Debug)]
pub struct Stream<'a> {
    /// The length of each read.
    pub lengths: Vec<u32>,
    header: Header,
    total: usize,
    payload: &'a [u8],
}

impl<'a> Stream<'a> {
    /// Reads the header, and refuses modes other than 0 and 1.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(bytes);
        let header = Header::read(&mut cursor)?;
        if header.mode > 1 {
            return Err(Error::corrupt(format_args!("quality mode {} cannot be used here", header.mode)));
        }
        let (lengths, total) = lengths::read(&mut cursor)?;
        Ok(Self { lengths, header, total, payload: cursor.rest() })
    }

    /// Replaces `qualities` by those of all reads, end to end. Mode 1 needs the block's `bases`.
    pub fn decode(&self, bases: Option<&[u8]>, qualities: &mut Vec<u8>) -> Result<()> {
        self.decode_at(Level::current(), bases, qualities)
    }

    pub(crate) fn decode_at(&self, level: Level, bases: Option<&[u8]>, out: &mut Vec<u8>) -> Result<()> {
        let bases = bases.filter(|bases| bases.len() == self.total);
        if self.header.mode == 1 && bases.is_none() {
            return Err(Error::corrupt("quality mode 1 needs a base for each quality"));
        }
        match (&self.header.alphabet[..], bases) {
            (&[only], _) => {
                resize_for_overwrite(out, self.total)?;
                out.fill(only);
                Ok(())
            }
            (alphabet, Some(bases)) if self.header.mode == 1 => {
                with_lanes!(alphabet.len(), decode(level, self, Bases::new(bases), out, ()))
            }
            _ if 8 * self.payload.len() < self.total + self.total / 2 => {
                self.decode_beside(level, out, Guessing)
            }
            _ => self.decode_beside(level, out, ()),
        }
    }

    pub(crate) fn takes_companion(&self) -> bool {
        self.header.mode == 0 && self.header.alphabet.len() > 1
    }

    pub(crate) fn decode_beside(
        &self,
        level: Level,
        out: &mut Vec<u8>,
        companion: impl Companion,
    ) -> Result<()> {
        with_lanes!(self.header.alphabet.len(), decode(level, self, Position::default(), out, companion))
    }
}

fn decode<const LANES: usize>(
    level: Level,
    stream: &Stream<'_>,
    place: impl Place,
    out: &mut Vec<u8>,
    companion: impl Companion,
) -> Result<()> {
    resize_for_overwrite(out, stream.total)?;
    let numbering = Numbering::new(&place, &stream.header.alphabet);
    let mut models = numbering.models::<LANES>(&place, &stream.lengths);
    let (models, out) = (&mut models[..], &mut out[..]);
    level.specialize(
        #[inline(always)]
        move |level| {
            let (mut decoder, mut companion, mut start) =
                (RangeDecoder::new(stream.payload), companion.checked(), 0);
            for length in stream.lengths.iter().map(|&length| length as usize) {
                let mut context = numbering.begin(&place, start, length);
                for (first, piece) in (0..).step_by(PIECE).zip(out[start..][..length].chunks_mut(PIECE)) {
                    let mut qualities = (first..).zip(piece);
                    let mut next = qualities.next();
                    while let Some((position, quality)) = next {
                        let symbol = models[context.index].0.decode(level, &mut decoder);
                        let weights = &numbering.weights[symbol];
                        *quality = weights.character;
                        context.advance(weights, symbol, position);
                        companion.step(start + position);
                        next = qualities.next();
                        while companion.guesses()
                            && let Some((position, quality)) = &mut next
                            && models[context.index].0.decode_if(symbol, &mut decoder)
                        {
                            **quality = weights.character;
                            context.advance(weights, symbol, *position);
                            next = qualities.next();
                        }
                    }
                    if !decoder.is_valid() {
                        return Err(Error::corrupt("the coded qualities are damaged"));
                    }
                }
                start += length;
            }
            companion.finish()
        },
    )
}
