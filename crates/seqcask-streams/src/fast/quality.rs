//! Qualities: a small alphabet is packed first, so that one step of the coder yields two or four.

use std::cell::RefCell;

use seqcask_cpu::Level;
use seqcask_io::{Error, Result};

use super::bytes::{put_bytes, take_bytes, take_into};
use super::numbers::{put_lengths, take_read_lengths};
use super::packing::{pack, unpack};
use super::{open_stream, write_stream};
use crate::quality::distinct_bytes;
use crate::resize_for_overwrite;

/// The largest alphabet that is packed.
const PACKED_SYMBOLS: usize = 16;

thread_local! {
    static PACKED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Appends the quality stream of reads with these `lengths`, which sum to the number of `qualities`.
pub fn encode_quality(qualities: &[u8], lengths: &[u32], out: &mut Vec<u8>) {
    write_stream(lengths.len(), qualities.len(), out, |out| {
        put_lengths(out, lengths);
        let Some(alphabet) = small_alphabet(qualities) else {
            out.push(0);
            return put_bytes(out, qualities);
        };
        out.push(alphabet.len() as u8);
        out.extend(&alphabet);
        PACKED.with_borrow_mut(|packed| {
            match alphabet.len() {
                ..=4 => pack::<4>(qualities, rank_among::<3>(&alphabet), packed),
                5..=8 => pack::<2>(qualities, rank_among::<7>(&alphabet), packed),
                _ => pack::<2>(qualities, rank_among::<15>(&alphabet), packed),
            }
            put_bytes(out, packed);
        });
    });
}

fn small_alphabet(qualities: &[u8]) -> Option<Vec<u8>> {
    let fitting = |part: &[u8]| {
        Some(distinct_bytes(part)).filter(|alphabet| (1..=PACKED_SYMBOLS).contains(&alphabet.len()))
    };
    fitting(&qualities[..qualities.len().min(1 << 12)]).and_then(|_| fitting(qualities))
}

/// A symbol's place in an ascending alphabet, by comparisons, which unlike a table make vector code.
fn rank_among<const BOUNDS: usize>(alphabet: &[u8]) -> impl Fn(u8) -> u8 {
    let bounds: [u8; BOUNDS] = std::array::from_fn(|rank| alphabet.get(rank).copied().unwrap_or(u8::MAX));
    #[inline(always)]
    move |symbol| bounds.iter().map(|&bound| u8::from(symbol > bound)).sum()
}

/// Replaces `qualities` with those of a stream of `reads` reads, and returns their lengths.
pub fn decode_quality(stream: &[u8], reads: usize, qualities: &mut Vec<u8>) -> Result<Vec<u32>> {
    let (mut cursor, total) = open_stream(stream, reads)?;
    let lengths = take_read_lengths(&mut cursor, reads, total)?;
    let symbols = usize::from(cursor.u8()?);
    let mut letters = [0; PACKED_SYMBOLS];
    let alphabet =
        letters.get_mut(..symbols).ok_or_else(|| Error::corrupt("a packed alphabet has over 16 symbols"))?;
    alphabet.copy_from_slice(cursor.take(symbols)?);
    resize_for_overwrite(qualities, total)?;
    PACKED.with_borrow_mut(|scratch| {
        match symbols {
            0 => take_into(&mut cursor, qualities)?,
            1..=4 => unpack::<4>(
                Level::current(),
                take_bytes(&mut cursor, total.div_ceil(4), scratch)?,
                &letters,
                qualities,
            ),
            _ => unpack::<2>(
                Level::current(),
                take_bytes(&mut cursor, total.div_ceil(2), scratch)?,
                &letters,
                qualities,
            ),
        }
        Ok(lengths)
    })
}
