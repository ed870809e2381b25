//! A short cut through zstd (RFC 8878).
//!
//! Signal has few repeats, so two thirds of zstd's time goes to the Huffman code of the literals, where it waits
//! on four chains of dependent loads. This module decodes them with eight, and makes an equivalent frame whose
//! literals are raw. zstd still does the matches and the checksum, and any frame that is not of the usual shape.

mod lanes;
mod table;

use seqcask_cpu::Level;
use seqcask_io::{Cursor, grow_zeroed, little_endian};
use zstd::zstd_safe::{self, MAGICNUMBER};

use self::lanes::Lanes;
use crate::decoder::CHECKSUM_FLAG;

const LARGEST_BLOCK: usize = 1 << 17;
/// With fewer literals, the set-up costs more than the lanes save.
const FEWEST_LITERALS: usize = 2048;

#[derive(Default)]
pub(crate) struct Expander {
    lanes: Option<Box<Lanes>>,
    frame: Vec<u8>,
}

impl Expander {
    /// The frame with its literals decoded, if it is one block with four sound Huffman streams.
    pub(crate) fn expand(&mut self, level: Level, frame: &[u8]) -> Option<&[u8]> {
        if !level.has_avx2() {
            return None;
        }
        let content_size = u32::try_from(zstd_safe::get_frame_content_size(frame).ok()??).ok()?;
        let mut cursor = Cursor::new(frame);
        let (magic, descriptor) = (cursor.u32().ok()?, cursor.u8().ok()?);
        const DICTIONARY_FLAGS: u8 = 3;
        const SINGLE_SEGMENT_FLAG: u8 = 1 << 5;
        if magic != MAGICNUMBER || descriptor & DICTIONARY_FLAGS != 0 {
            return None;
        }
        let window_size = usize::from(descriptor & SINGLE_SEGMENT_FLAG == 0);
        cursor.take(window_size + (1 << (descriptor >> 6))).ok()?;

        const LAST_AND_COMPRESSED: u64 = 0b101;
        let block_header = little_endian(cursor.take(3).ok()?);
        let mut block = Cursor::new(cursor.take(block_header >> 3).ok()?);
        let first = *block.rest().first()?;
        // The low bits say that a Huffman code comes first; the next two give four streams, and the header's size.
        let (header_size, width) = match first & 0xF {
            0b1010 => (4, 14),
            0b1110 => (5, 18),
            _ => return None,
        };
        let sizes = little_endian(block.take(header_size).ok()?) >> 4;
        let count = (sizes & ((1 << width) - 1)) as usize;
        let coded = block.take(sizes >> width).ok()?;
        let block_size = 3 + count + block.rest().len();
        if block_header & 7 != LAST_AND_COMPRESSED || count < FEWEST_LITERALS || block_size > LARGEST_BLOCK {
            return None;
        }

        const FOUR_BYTE_CONTENT_SIZE: u8 = 2 << 6;
        const WINDOW_OF_LARGEST_BLOCK: u8 = 7 << 3;
        const RAW_WITH_LONG_SIZE: usize = 0b1100;
        let (sequences, checksum) = (block.rest(), cursor.rest());
        let out = grow_zeroed(&mut self.frame, 13 + block_size + checksum.len()).ok()?;
        out[..4].copy_from_slice(&magic.to_le_bytes());
        out[4..6]
            .copy_from_slice(&[FOUR_BYTE_CONTENT_SIZE | descriptor & CHECKSUM_FLAG, WINDOW_OF_LARGEST_BLOCK]);
        out[6..10].copy_from_slice(&content_size.to_le_bytes());
        out[10..13].copy_from_slice(&((block_size as u64) << 3 | LAST_AND_COMPRESSED).to_le_bytes()[..3]);
        out[13..16].copy_from_slice(&(count << 4 | RAW_WITH_LONG_SIZE).to_le_bytes()[..3]);
        let (literals, rest) = out[16..].split_at_mut(count);
        rest[..sequences.len()].copy_from_slice(sequences);
        rest[sequences.len()..].copy_from_slice(checksum);
        let lanes = self.lanes.get_or_insert_with(bytemuck::zeroed_box);
        #[allow(unsafe_code)]
        // SAFETY: the level has AVX2, and with it BMI and LZCNT, as checked above.
        unsafe { lanes.decode(coded, literals) }?;
        Some(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Bytes whose spread drifts, as that of signal does, with some runs for zstd to match.
    fn noise(rng: &mut fastrand::Rng, len: usize) -> Vec<u8> {
        let spread = rng.f32() * 30.0 + 1.0;
        let byte = |index| match index % 1000 {
            0..20 => 0,
            _ => (-rng.f32().ln() * spread * (1.0 + index as f32 / len as f32)) as u8,
        };
        (0..len).map(byte).collect()
    }

    #[test]
    fn zstd_gets_the_same_content_from_an_expanded_frame() {
        let Some(level) = Level::all().find(|level| level.has_avx2()) else { return };
        let (mut rng, mut expander, mut expanded) = (fastrand::Rng::with_seed(1), Expander::default(), 0);
        for round in 0..100 {
            let len = rng.usize(4000..[8000, 130_000][round % 2]);
            let content = noise(&mut rng, len);
            let frame = zstd::bulk::compress(&content, 1).unwrap();
            if let Some(frame) = expander.expand(level, &frame) {
                assert_eq!(zstd::bulk::decompress(frame, len).unwrap(), content);
                expanded += 1;
            }
        }
        assert!(expanded >= 90, "only {expanded} frames took the short cut");
    }

    #[test]
    fn a_damaged_frame_gives_nothing_but_what_zstd_gives() {
        let Some(level) = Level::all().find(|level| level.has_avx2()) else { return };
        let (mut rng, mut expander) = (fastrand::Rng::with_seed(2), Expander::default());
        let frame = zstd::bulk::compress(&noise(&mut rng, 6000), 1).unwrap();
        for round in 0..6000 {
            let mut damaged = frame.clone();
            damaged[rng.usize(..[100, frame.len()][round % 2])] ^= 1 << rng.u8(..8);
            let inflate = |frame: &[u8]| zstd::bulk::decompress(frame, 10_000).ok();
            if let Some(content) = expander.expand(level, &damaged).and_then(inflate) {
                assert!(Some(content) == inflate(&damaged), "round {round}");
            }
        }
    }
}
