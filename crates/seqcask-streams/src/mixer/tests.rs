use super::model::LOGISTIC;
use super::segments::cut;
use super::*;
use crate::long::Block;
use crate::quality::{Binning, Header};

const EXAMPLE: Block<'_> = Block { bases: b"AACAAC", qualities: b"II#I5#", lengths: &[3, 3] };

fn encoded(block: &Block<'_>, table: Option<Vec<u8>>, segments: usize) -> Vec<u8> {
    let (header, mut out) = (Header::describing(block.qualities, Binning::Lossless, 0).unwrap(), Vec::new());
    encode(block, &header, &Settings { table, segments }, &mut out);
    out
}

fn decoded(stream: &[u8], bases: &[u8]) -> seqcask_io::Result<Vec<u8>> {
    let mut qualities = Vec::new();
    Stream::parse(stream)?.decode(bases, &mut qualities)?;
    Ok(qualities)
}

fn hex(text: &str) -> Vec<u8> {
    text.split(' ').map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

#[test]
fn the_logistic_tables_are_those_of_the_format() {
    let sum = |table: &[i16]| table.iter().map(|&value| i32::from(value)).sum::<i32>();
    assert_eq!((sum(&LOGISTIC.squash), sum(&LOGISTIC.stretch)), (8_386_561, -2049));
    assert_eq!(
        [0, 1, 1024, 1792, 2047, 2048, 4095].map(|x| LOGISTIC.squash[x]),
        [1, 1, 74, 1102, 2044, 2048, 4095]
    );
    assert_eq!(
        [0, 1, 2, 1024, 2049, 4065].map(|p| LOGISTIC.stretch[p]),
        [-2048, -2048, -2025, -281, 1, 1245]
    );
}

#[test]
fn the_examples_of_the_format() {
    let written = [
        (None, 1, "02 00 03 03 23 35 49 02 01 03 5D BC 89 00 00"),
        (Some(hex("05 09 01 12 01 12")), 1, "02 00 04 03 23 35 49 05 09 01 12 01 12 02 01 03 5D BB 75 48 B8"),
        (None, 3, "02 00 05 03 23 35 49 01 03 03 04 04 04 02 01 03 5B FF E0 00 6F 2F 04 00 00 00 00 00"),
    ];
    for (table, segments, stream) in written {
        assert_eq!(encoded(&EXAMPLE, table, segments), hex(stream));
        assert_eq!(decoded(&hex(stream), EXAMPLE.bases).unwrap(), EXAMPLE.qualities);
    }
    let frozen = hex("02 00 05 03 23 35 49 02 03 03 04 04 04 02 01 03 5B FF E0 00 6F 24 68 44 00 00 00 00");
    assert_eq!(decoded(&frozen, EXAMPLE.bases).unwrap(), EXAMPLE.qualities);
    let reads: Vec<_> = cut(&[4, 2, 9, 1, 3, 0], 5, 4).into_iter().map(|segment| segment.reads).collect();
    assert_eq!(reads, [0..1, 1..3, 3..3, 3..3, 3..6]);
}

#[test]
fn every_depth_comes_back_and_damage_never_panics() {
    let mut rng = fastrand::Rng::with_seed(1);
    for symbols in [2, 3, 8, 9, 20, 50, 94] {
        let lengths: Vec<u32> = (0..20).map(|_| rng.u32(..3) * rng.u32(..300)).collect();
        let total = lengths.iter().sum::<u32>();
        let bases: Vec<u8> = (0..total).map(|_| *rng.choice(b"AAAACGTNa").unwrap()).collect();
        let qualities: Vec<u8> = (0..total).map(|_| b'!' + rng.u8(..symbols)).collect();
        let block = Block { bases: &bases, qualities: &qualities, lengths: &lengths };
        let table = (0..2 * symbols).map(|_| rng.u8(..)).collect();
        for mut stream in [encoded(&block, None, 3), encoded(&block, Some(table), 1)] {
            assert!(decoded(&stream, &bases).unwrap() == qualities);
            assert!(decoded(&stream, &bases[1..]).is_err());
            let middle = stream.len() / 2;
            stream[middle] ^= 0x55;
            assert!(decoded(&stream, &bases).ok().as_ref() != Some(&qualities));
        }
    }
}
