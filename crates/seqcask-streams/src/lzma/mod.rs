//! LZMA's tokens and models over FQXV's range coder: the core stream, and sequence method 3 around it.
//!
//! ```
//! use seqcask_streams::lzma;
//!
//! let (mut coded, mut decoded) = (Vec::new(), Vec::new());
//! lzma::encode(b"GATTACA, GATTACA, GATTACA", 4, &mut coded);
//! lzma::decode(&coded, 25, &mut decoded)?;
//! assert_eq!(decoded, b"GATTACA, GATTACA, GATTACA");
//! # Ok::<(), seqcask_io::Error>(())
//! ```

mod model;
mod parse;

use seqcask_cpu::Level;
use seqcask_entropy::{RangeDecoder, RangeEncoder};
use seqcask_io::{Cursor, Error, Result};

use self::model::{Model, Token};
use crate::varint::put_varint;

/// A stream decodes to at most this many bytes for each of its own, and one more.
const MAX_EXPANSION: usize = 1 << 18;

/// Appends the core stream of `src`, which is under 4 GiB.
///
/// New matches are at least `min_match` bytes long: about 20 pays for bases as letters, and 5 for packed ones.
pub fn encode(src: &[u8], min_match: usize, out: &mut Vec<u8>) {
    let mut encoder = RangeEncoder::appending_to(std::mem::take(out));
    let mut model = Model::new();
    let mut parser = parse::Parser::new(src, min_match);
    let mut at = 0;
    while at < src.len() {
        let token = parser.token_at(at, &model);
        at += model.code(&mut encoder, token, &src[..at]).len();
    }
    *out = encoder.finish();
}

/// Replaces `out` with the `size` bytes of a core stream.
pub fn decode(src: &[u8], size: usize, out: &mut Vec<u8>) -> Result<()> {
    if size > MAX_EXPANSION.saturating_mul(src.len() + 1) {
        return Err(Error::corrupt(format_args!("{} bytes of LZMA cannot hold {size}", src.len())));
    }
    out.clear();
    out.try_reserve_exact(size)?;
    Level::current().specialize(
        #[inline(always)]
        |_| decode_tokens(src, size, out),
    )
}

#[inline(always)]
fn decode_tokens(src: &[u8], size: usize, out: &mut Vec<u8>) -> Result<()> {
    let (mut decoder, mut model) = (RangeDecoder::new(src), Model::new());
    while out.len() < size && decoder.is_valid() {
        match model.code(&mut decoder, Token::Literal(0), out) {
            Token::Literal(byte) => out.push(byte),
            token => {
                let end = out.len() + token.len();
                let start = out.len().checked_sub(model.distances()[0]).filter(|_| end <= size);
                let start = start.ok_or_else(|| Error::corrupt("an LZMA match lies outside the data"))?;
                while out.len() < end {
                    out.extend_from_within(start..out.len().min(start + end - out.len()));
                }
            }
        }
    }
    if decoder.is_valid() { Ok(()) } else { Err(Error::corrupt("an LZMA stream is damaged")) }
}

/// Appends the body of sequence method 3.
pub(crate) fn encode_sequence(bases: &[u8], lengths: &[u32], out: &mut Vec<u8>) {
    put_varint(out, lengths.len() as u64);
    lengths.iter().for_each(|&length| put_varint(out, length.into()));
    put_varint(out, bases.len() as u64);
    encode(bases, 20, out);
}

/// Replaces `bases` and `lengths` with the `count` reads in the body of sequence method 3.
pub(crate) fn decode_sequence(
    body: &[u8],
    count: usize,
    bases: &mut Vec<u8>,
    lengths: &mut Vec<u32>,
) -> Result<()> {
    let mut cursor = Cursor::new(body);
    crate::aligned::check_read_count(cursor.varint()?, count)?;
    let total = crate::aligned::take_lengths(&mut cursor, count, lengths)?;
    if cursor.varint()? != total as u64 {
        return Err(Error::corrupt("the read lengths do not sum to the number of bases"));
    }
    decode(cursor.rest(), total, bases)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_of_the_format_decodes() {
        let body = [2, 0x0a, 5, 0x0f, 0x20, 0x91, 0x47, 0x2c, 0xd7, 0xf3, 0x96, 0x69, 0x55, 0, 0, 0];
        let (mut bases, mut lengths) = (Vec::new(), Vec::new());
        decode_sequence(&body, 2, &mut bases, &mut lengths).unwrap();
        assert_eq!((&bases[..], &lengths[..]), (&b"ACGTACGTACNTACN"[..], &[10, 5][..]));
    }

    #[test]
    fn edited_repeats_come_back_and_cost_little() {
        let mut rng = fastrand::Rng::with_seed(1);
        for min_match in [2, 5, 20] {
            let mut src: Vec<u8> = (0..2000).map(|_| rng.u8(..)).collect();
            while src.len() < 200_000 {
                let distance = rng.usize(1..=src.len()).min(1 << rng.u32(..20));
                (0..rng.usize(..600)).for_each(|_| src.push(src[src.len() - distance]));
                src.push(rng.u8(..));
            }
            for size in [0, 1, 30, src.len()] {
                let (mut coded, mut decoded) = (Vec::new(), vec![1]);
                encode(&src[..size], min_match, &mut coded);
                decode(&coded, size, &mut decoded).unwrap();
                assert!(decoded == src[..size] && coded.len() < 40 + size / 15, "{}", coded.len());
            }
        }
    }

    #[test]
    fn noise_is_refused_without_a_panic() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let noise: Vec<u8> = (0..500).map(|_| rng.u8(..)).collect();
            assert!(decode(&noise, 5000, &mut Vec::new()).is_err());
        }
        assert!(decode(&[], 1 << 30, &mut Vec::new()).is_err());
    }
}
