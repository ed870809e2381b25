use std::hint::select_unpredictable;

use seqcask_cpu::Level;
use seqcask_entropy::RangeDecoder;
use seqcask_io::{Cursor, Error, Result};

use super::model::{Model, ModelUser, OTHER, Odds, Orders};
use super::tier::{Direct, Storage, Tier};
use super::{LETTERS, VERSION};
use crate::quality::{self, Companion};
use crate::{PIECE, lengths, resize_for_overwrite};

/// A method 0 stream whose header has been read and checked.
#[derive(Debug)]
pub struct Stream<'a> {
    /// The length of each read.
    pub lengths: Vec<u32>,
    total: usize,
    orders: Orders,
    patches: &'a [u8],
    payload: &'a [u8],
}

impl<'a> Stream<'a> {
    /// Reads the header of a stream that has no method byte.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(bytes);
        let [version, main, hashed, slot_bits] = cursor.array()?;
        if version != VERSION {
            return Err(Error::unsupported(format_args!(
                "version {version} of method 0 needs a newer reader"
            )));
        }
        let (lengths, total) = lengths::read(&mut cursor)?;
        let count = cursor.varint()?;
        let patches = cursor.rest();
        for _ in 0..count {
            cursor.varint()?;
            cursor.u8()?;
        }
        let payload = cursor.rest();
        let orders = Orders { main, hashed, slot_bits };
        let main_fits = (1..=11).contains(&main) && 1 << (2 * main) <= total.max(4);
        let hashed_fits = !orders.is_hashed() || (hashed <= 24 && slot_bits <= 26 && 1 << slot_bits <= total);
        if !main_fits || !hashed_fits {
            return Err(Error::corrupt(format_args!(
                "orders {main} and {hashed} with 2^{slot_bits} slots do not suit {total} bases"
            )));
        }
        if total as u64 > (payload.len() as u64 + 1) << 18 {
            return Err(Error::corrupt(format_args!("{} bytes cannot hold {total} bases", payload.len())));
        }
        Ok(Self { lengths, total, orders, patches: &patches[..patches.len() - payload.len()], payload })
    }

    /// Replaces `bases` by those of all reads, end to end.
    pub fn decode(&self, bases: &mut Vec<u8>) -> Result<()> {
        self.decode_at(Level::current(), bases, None)
    }

    /// Decodes this stream and a quality stream of mode 0 in one loop, so that each works while the other waits.
    pub fn decode_with(
        &self,
        bases: &mut Vec<u8>,
        quality: &quality::Stream<'_>,
        qualities: &mut Vec<u8>,
    ) -> Result<()> {
        if quality.lengths != self.lengths {
            return Err(Error::corrupt("the sequence and quality streams give different read lengths"));
        }
        self.decode_at(Level::current(), bases, Some((quality, qualities)))
    }

    pub(super) fn decode_at(
        &self,
        level: Level,
        bases: &mut Vec<u8>,
        quality: Option<(&quality::Stream<'_>, &mut Vec<u8>)>,
    ) -> Result<()> {
        resize_for_overwrite(bases, self.total)?;
        self.orders.with_model(Decode { level, payload: self.payload, bases, quality })?;
        let (mut patches, mut position) = (Cursor::new(self.patches), 0usize);
        while !patches.is_empty() {
            position = position.saturating_add(patches.varint()?.try_into().unwrap_or(usize::MAX));
            *bases.get_mut(position).ok_or_else(|| Error::corrupt("a patch lies past the last base"))? =
                patches.u8()?;
        }
        Ok(())
    }
}

struct Decode<'a, 'q> {
    level: Level,
    payload: &'a [u8],
    bases: &'a mut [u8],
    quality: Option<(&'q quality::Stream<'q>, &'q mut Vec<u8>)>,
}

impl ModelUser for Decode<'_, '_> {
    type Output = Result<()>;

    fn largest(storage: &mut Storage) -> impl Tier {
        Direct::new(storage.aligned())
    }

    fn run<Middle: Tier, Top: Tier>(self, model: Model<'_, Middle, Top>) -> Result<()> {
        let Self { level, payload, bases, quality } = self;
        let count = bases.len();
        let decoder = Decoder { model, coder: RangeDecoder::new(payload), bases };
        match quality {
            Some((stream, qualities)) if stream.takes_companion() => {
                stream.decode_beside(level, qualities, decoder)
            }
            _ => {
                quality.map_or(Ok(()), |(stream, qualities)| stream.decode_at(level, None, qualities))?;
                level.specialize(
                    #[inline(always)]
                    move |_| {
                        let mut decoder = decoder.checked();
                        let mut first = 0;
                        while first < count && decoder.coder.is_valid() {
                            for position in first..count.min(first + PIECE) {
                                decoder.step(position);
                            }
                            first += PIECE;
                        }
                        decoder.finish()
                    },
                )
            }
        }
    }
}

struct Decoder<'a, 'm, Middle, Top> {
    model: Model<'m, Middle, Top>,
    coder: RangeDecoder<'a>,
    bases: &'a mut [u8],
}

impl<Middle: Tier, Top: Tier> Companion for Decoder<'_, '_, Middle, Top> {
    #[inline(always)]
    fn checked(self) -> Self {
        Self { model: self.model.checked(), ..self }
    }

    #[inline(always)]
    fn step(&mut self, position: usize) {
        self.model.prefetch_candidates(position);
        let symbol = self.model.step(
            self.bases,
            position,
            #[inline(always)]
            |odds| decode_symbol(&mut self.coder, odds),
        );
        self.bases[position] = LETTERS[symbol];
    }

    #[inline(always)]
    fn finish(self) -> Result<()> {
        if self.coder.is_valid() { Ok(()) } else { Err(Error::corrupt("the coded bases are damaged")) }
    }
}

/// Three multiplications side by side find the base sooner than a second division would.
#[inline(always)]
fn decode_symbol(coder: &mut RangeDecoder<'_>, odds: Odds) -> usize {
    let (unit, offset) = coder.begin_scaled(odds.total);
    let [a, c, g, t] = [0, 1, 2, 3].map(|symbol| odds.end(symbol).wrapping_mul(unit));
    if offset >= t {
        let (start, width) = odds.interval(OTHER);
        coder.begin(odds.total);
        coder.consume(start, width);
        return OTHER;
    }
    let (past_a, past_c, past_g) = (offset >= a, offset >= c, offset >= g);
    let below =
        select_unpredictable(past_c, select_unpredictable(past_g, g, c), select_unpredictable(past_a, a, 0));
    let above =
        select_unpredictable(past_c, select_unpredictable(past_g, t, g), select_unpredictable(past_a, c, a));
    coder.consume_scaled(below, above - below);
    usize::from(past_a) + usize::from(past_c) + usize::from(past_g)
}
