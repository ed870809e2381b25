//! The ways in which a file is damaged.

use anyhow::Result;
use fastrand::Rng;

use super::seal::seal;
use crate::samples::{Kind, Packing, Sample};

const ABSURD: [u64; 10] = [
    0,
    1 << 20,
    (1 << 26) - 1,
    (1 << 30) - 1,
    1 << 30,
    (1 << 31) - 1,
    (1 << 32) - 1,
    1 << 40,
    (1 << 63) - 1,
    !0,
];
/// Headers, footers and indexes lie so near an end.
const EDGE: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Harm {
    Cut,
    Flip,
    /// A flipped bit under checksums that are right.
    SealedFlip,
    /// An absurd count or size under checksums that are right.
    SealedNumber,
}

pub(super) struct Damaged {
    pub(super) bytes: Vec<u8>,
    pub(super) offset: usize,
}

impl Harm {
    pub(super) const IN_TURN: [Self; 6] =
        [Self::Cut, Self::Flip, Self::SealedNumber, Self::SealedFlip, Self::Flip, Self::SealedNumber];

    pub(super) fn is_sealed(self) -> bool {
        matches!(self, Self::SealedFlip | Self::SealedNumber)
    }

    pub(super) fn apply(self, sample: &Sample, rng: &mut Rng) -> Result<Damaged> {
        let packing = if self.is_sealed() { Packing::Plain } else { sample.packing };
        let mut bytes = packing.pack(&sample.content)?;
        let offset = match self {
            Self::Cut | Self::Flip => anywhere(&bytes, rng),
            Self::SealedFlip => (at_a_number(&bytes, rng) + rng.usize(..24)).min(bytes.len() - 1),
            Self::SealedNumber => at_a_number(&bytes, rng),
        };
        match self {
            // An empty file is sound FASTQ.
            Self::Cut => bytes.truncate(offset.max(usize::from(sample.kind == Kind::Fastq))),
            Self::Flip | Self::SealedFlip => bytes[offset] ^= 1 << rng.u8(..8),
            Self::SealedNumber => put_number(&mut bytes[offset..], sample.kind, rng),
        }
        if self.is_sealed() {
            if sample.kind == Kind::Fqxv {
                seal(&mut bytes);
            }
            bytes = sample.packing.pack(&bytes)?;
        }
        Ok(Damaged { bytes, offset })
    }
}

fn anywhere(bytes: &[u8], rng: &mut Rng) -> usize {
    match rng.u8(..4) {
        0 => rng.usize(..bytes.len().min(EDGE)),
        1 => bytes.len() - 1 - rng.usize(..bytes.len().min(EDGE)),
        _ => rng.usize(..bytes.len()),
    }
}

/// Where a small little-endian number seems to start. Compressed data has few such places, and text none.
fn at_a_number(bytes: &[u8], rng: &mut Rng) -> usize {
    let places = bytes.windows(4).enumerate().filter(|(_, word)| matches!(word, [1..=255, _, 0, 0]));
    rng.choice(Vec::from_iter(places)).map_or_else(|| anywhere(bytes, rng), |(offset, _)| offset)
}

fn put_number(bytes: &mut [u8], kind: Kind, rng: &mut Rng) {
    let mut number = ABSURD[rng.usize(..ABSURD.len())];
    let (skipped, written) = match rng.u8(..3) {
        _ if !bytes.contains(&0) => (0, number.to_string().into_bytes()),
        // A stream starts with varints, just after its size.
        0 if kind == Kind::Fqxv => {
            let mut varint = Vec::new();
            while number >= 0x80 {
                varint.push(number as u8 | 0x80);
                number >>= 7;
            }
            (rng.usize(4..16), [varint, vec![number as u8]].concat())
        }
        _ if number >> 32 == 0 => (0, (number as u32).to_le_bytes().into()),
        _ => (0, number.to_le_bytes().into()),
    };
    bytes.iter_mut().skip(skipped).zip(written).for_each(|(old, new)| *old = new);
}
