//! A short cut through zstd (RFC 8878).
//!
//! Signal has few repeats, so two thirds of zstd's time goes to the Huffman code of the literals, where it waits
//! on four chains of dependent loads. This module decodes them with 8 or 32, and makes an equivalent frame whose
//! literals are raw. zstd still does the matches and the checksum, and any frame that is not of the usual shape.

mod code;
mod lanes;
mod streams;
mod wide;

use seqcask_cpu::{Isa, Level};
use seqcask_io::{Cursor, grow_zeroed, little_endian};
use zstd::zstd_safe::{self, MAGICNUMBER};

use self::code::Code;
use self::lanes::Lanes;
use self::streams::Streams;
use self::wide::{OVERRUN, Wide};
use crate::decoder::CHECKSUM_FLAG;

const LARGEST_BLOCK: usize = 1 << 17;
/// A second copy of more than this would cost more in memory than it saves in time.
const LARGEST_FRAME: usize = 1 << 23;
/// With fewer literals, the set-up costs more than the lanes save.
const FEWEST_LITERALS: usize = 2048;

// The types of a block, and of its literals.
const RAW: usize = 0;
const REPEATED_BYTE: usize = 1;
const COMPRESSED: usize = 2;
const WITH_LAST_CODE: usize = 3;

#[derive(Default)]
pub(crate) struct Expander {
    decoders: Decoders,
    frame: Vec<u8>,
}

#[derive(Default)]
struct Decoders {
    lanes: Option<Box<Lanes>>,
    wide: Option<Box<Wide>>,
}

impl Expander {
    /// The frame with its literals decoded, if it has blocks with four sound Huffman streams.
    pub(crate) fn expand(&mut self, level: Level, frame: &[u8]) -> Option<&[u8]> {
        const DICTIONARY_FLAGS: u8 = 3;
        const SINGLE_SEGMENT_FLAG: u8 = 1 << 5;
        const FOUR_BYTE_CONTENT_SIZE: u8 = 2 << 6;
        const WINDOW_OF_LARGEST_FRAME: u8 = (LARGEST_FRAME.ilog2() as u8 - 10) << 3;
        let content_size = usize::try_from(zstd_safe::get_frame_content_size(frame).ok()??).ok()?;
        let mut cursor = Cursor::new(frame);
        let (magic, descriptor) = (cursor.u32().ok()?, cursor.u8().ok()?);
        let is_usual = magic == MAGICNUMBER && descriptor & DICTIONARY_FLAGS == 0;
        if !level.has_avx2() || !is_usual || !(FEWEST_LITERALS..=LARGEST_FRAME).contains(&content_size) {
            return None;
        }
        let window_size = usize::from(descriptor & SINGLE_SEGMENT_FLAG == 0);
        cursor.take(window_size + (1 << (descriptor >> 6))).ok()?;

        let out = grow_zeroed(&mut self.frame, 16 + frame.len() + content_size + OVERRUN).ok()?;
        out[..4].copy_from_slice(&magic.to_le_bytes());
        out[4..6]
            .copy_from_slice(&[FOUR_BYTE_CONTENT_SIZE | descriptor & CHECKSUM_FLAG, WINDOW_OF_LARGEST_FRAME]);
        out[6..10].copy_from_slice(&(content_size as u32).to_le_bytes());
        // The last Huffman code, if zstd will not see it.
        let mut hidden_code = None;
        let (mut end, mut has_gained, mut is_last) = (10, false, false);
        while !is_last {
            let header = little_endian(cursor.take(3).ok()?) as usize;
            is_last = header & 1 == 1;
            let (mut kind, mut size) = (header >> 1 & 3, header >> 3);
            let block = cursor.take(if kind == REPEATED_BYTE { 1 } else { size }).ok()?;
            let (head, body) = out.get_mut(end..)?.split_at_mut_checked(3)?;
            let literals = if kind == COMPRESSED { usize::from(block.first()? & 3) } else { RAW };
            let is_hidden = literals == WITH_LAST_CODE && hidden_code.is_some();
            match Section::of(block).filter(|_| literals == COMPRESSED || is_hidden) {
                Some(Section { count, mut coded, sequences }) => {
                    if literals == COMPRESSED {
                        #[allow(unsafe_code)]
                        // SAFETY: the level has AVX2, and with it BMI and LZCNT, as checked above.
                        let (code, rest) = unsafe { Code::read(coded) }?;
                        (hidden_code, coded) = (Some(code), rest);
                    }
                    let streams =
                        Streams::new(&frame[..cursor.position() - sequences.len()], coded.len(), count)?;
                    let room = body.get_mut(if sequences == NO_SEQUENCES { 0 } else { 3 }..)?;
                    self.decoders.decode(level, hidden_code.as_ref()?, &streams, room)?;
                    (kind, size) = complete_block(body, count, sequences)?;
                    (end, has_gained) = (end + 3 + size, true);
                }
                None if is_hidden => return None,
                None => {
                    hidden_code.take_if(|_| literals == COMPRESSED);
                    body.get_mut(..block.len())?.copy_from_slice(block);
                    end += 3 + block.len();
                }
            }
            head.copy_from_slice(&(size << 3 | kind << 1 | usize::from(is_last)).to_le_bytes()[..3]);
        }
        let out = out.get_mut(..end + cursor.rest().len())?;
        out[end..].copy_from_slice(cursor.rest());
        has_gained.then_some(out)
    }
}

const NO_SEQUENCES: &[u8] = &[0];

/// The parts of a block whose literals are in four streams, and are worth decoding here.
struct Section<'a> {
    count: usize,
    coded: &'a [u8],
    sequences: &'a [u8],
}

impl<'a> Section<'a> {
    fn of(block: &'a [u8]) -> Option<Self> {
        let (header_size, width) = match block.first()? >> 2 & 3 {
            2 => (4, 14),
            3 => (5, 18),
            _ => return None,
        };
        let mut cursor = Cursor::new(block);
        let sizes = little_endian(cursor.take(header_size).ok()?) >> 4;
        let count = (sizes & ((1 << width) - 1)) as usize;
        let (coded, sequences) = (cursor.take(sizes >> width).ok()?, cursor.rest());
        let size = if sequences == NO_SEQUENCES { count } else { 3 + count + sequences.len() };
        (count >= FEWEST_LITERALS && size.max(block.len()) <= LARGEST_BLOCK).then_some(Self {
            count,
            coded,
            sequences,
        })
    }
}

/// Puts the rest of a block around its literals, and returns its type and size.
fn complete_block(body: &mut [u8], count: usize, sequences: &[u8]) -> Option<(usize, usize)> {
    const RAW_WITH_LONG_SIZE: usize = 0b1100;
    if sequences == NO_SEQUENCES {
        return Some((RAW, count));
    }
    let body = body.get_mut(..3 + count + sequences.len())?;
    body[..3].copy_from_slice(&(count << 4 | RAW_WITH_LONG_SIZE).to_le_bytes()[..3]);
    body[3 + count..].copy_from_slice(sequences);
    Some((COMPRESSED, body.len()))
}

#[allow(unsafe_code)]
impl Decoders {
    /// The wide lanes give up more often: when one of them is slow to fall in step.
    fn decode(&mut self, level: Level, code: &Code, streams: &Streams, out: &mut [u8]) -> Option<()> {
        // SAFETY: the level has all that the function needs.
        let mut wide =
            || unsafe { self.wide.get_or_insert_with(bytemuck::zeroed_box).decode(code, streams, out) };
        match level.isa() {
            Isa::Avx512 if wide().is_some() => Some(()),
            // SAFETY: as above.
            Isa::Avx512 | Isa::Avx2 => unsafe {
                self.lanes.get_or_insert_with(bytemuck::zeroed_box).decode(code, streams, out)
            },
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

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

    /// Stretches of noise, of one byte, and of bytes that do not compress, which make blocks of every type.
    fn mixture(rng: &mut fastrand::Rng, len: usize) -> Vec<u8> {
        let mut content = Vec::new();
        while content.len() < len {
            let size = rng.usize(..len);
            match rng.u8(..6) {
                0 => content.resize(content.len() + size, 7),
                1 => content.extend((0..size).map(|_| rng.u8(..))),
                2 => content.extend((0..size).map(|_| rng.u8(..100) + rng.u8(..100))),
                _ => content.extend(noise(rng, size)),
            }
        }
        content
    }

    fn levels() -> impl Iterator<Item = Level> {
        Level::all().filter(|level| level.has_avx2())
    }

    #[test]
    fn zstd_gets_the_same_content_from_an_expanded_frame() {
        for level in levels() {
            let (mut rng, mut expanded, mut fell_back) = (fastrand::Rng::with_seed(1), 0, 0);
            for round in 0..120 {
                let len = rng.usize(4000..[8000, 130_000, 400_000][round % 3]);
                let content = if round % 3 == 2 { mixture(&mut rng, len) } else { noise(&mut rng, len) };
                let (frame, mut expander) = (zstd::bulk::compress(&content, 1).unwrap(), Expander::default());
                if let Some(frame) = expander.expand(level, &frame) {
                    assert!(
                        zstd::bulk::decompress(frame, content.len()).unwrap() == content,
                        "round {round}"
                    );
                    expanded += 1;
                }
                fell_back +=
                    usize::from(expander.decoders.wide.is_some() && expander.decoders.lanes.is_some());
            }
            assert!(
                expanded >= 100 && fell_back <= 30,
                "{expanded} frames took the short cut, {fell_back} fell back"
            );
        }
    }

    #[test]
    fn a_block_may_use_the_code_of_the_block_before() {
        let mut rng = fastrand::Rng::with_seed(3);
        let piece = noise(&mut rng, 5000);
        // Flushing ends a block. The short ones are left to zstd, which must then have seen their code.
        for sizes in [[5000, 5000, 5000], [5000, 900, 5000], [1500, 5000, 5000]] {
            let (mut encoder, mut content) = (zstd::Encoder::new(Vec::new(), 1).unwrap(), Vec::new());
            encoder.set_pledged_src_size(Some(sizes.iter().sum::<usize>() as u64)).unwrap();
            for size in sizes {
                let mut block = piece.clone();
                rng.shuffle(&mut block);
                encoder.write_all(&block[..size]).and_then(|()| encoder.flush()).unwrap();
                content.extend(&block[..size]);
            }
            let frame = encoder.finish().unwrap();
            for level in levels() {
                match Expander::default().expand(level, &frame) {
                    Some(frame) => assert!(zstd::bulk::decompress(frame, content.len()).unwrap() == content),
                    None => assert_ne!(sizes, [5000; 3]),
                }
            }
        }
    }

    #[test]
    fn a_damaged_frame_gives_nothing_but_what_zstd_gives() {
        for level in levels() {
            let (mut rng, mut expander) = (fastrand::Rng::with_seed(2), Expander::default());
            for (len, rounds) in [(6000, 6000), (140_000, 200)] {
                let frame = zstd::bulk::compress(&noise(&mut rng, len), 1).unwrap();
                for round in 0..rounds {
                    let mut damaged = frame.clone();
                    damaged[rng.usize(..[100, frame.len()][round % 2])] ^= 1 << rng.u8(..8);
                    let inflate = |frame: &[u8]| zstd::bulk::decompress(frame, 2 * len).ok();
                    if let Some(content) = expander.expand(level, &damaged).and_then(inflate) {
                        assert!(Some(content) == inflate(&damaged), "round {round}");
                    }
                }
            }
        }
    }
}
