use std::collections::HashMap;

use seqcask_cpu::Level;
use seqcask_entropy::{CountModel, RangeEncoder};

use super::encode::encode_at;
use super::*;

/// The format's own steps, one by one.
fn plain_payload(header: &Header, qualities: &[u8], lengths: &[u32], bases: &[u8]) -> Vec<u8> {
    let (mut models, mut encoder) = (HashMap::new(), RangeEncoder::appending_to(Vec::new()));
    let mut start = 0;
    for length in lengths.iter().map(|&length| length as usize) {
        let (read, [mut q1, mut q2, mut q3, mut changes]) = (&bases[start..][..length], [0; 4]);
        let code =
            |p| read.get(p).and_then(|b: &u8| b"ACGTacgt".iter().position(|l| l == b)).unwrap_or(0) % 4;
        for (p, &quality) in qualities[start..][..length].iter().enumerate() {
            let run = read[..=p].iter().rev().take_while(|&&base| base == read[p]).count().min(7);
            let context = match header.mode {
                0 => [
                    q1 % 64,
                    q2 / 4 % 16,
                    changes,
                    q3 / 16 % 4,
                    if p < 16 { p / 2 } else { 15.min(8 + p / 32) },
                ],
                _ => [q1 / 2 % 64, q2 / 8 % 8, code(p), code(p + 1), run],
            };
            let model = models.entry(context).or_insert(CountModel::<96>::new(header.alphabet.len()));
            model.encode(&mut encoder, header.alphabet.binary_search(&quality).unwrap());
            let distance = usize::from(quality - header.alphabet[0]);
            changes = (changes + usize::from(p > 0 && distance != q1)).min(3);
            (q3, q2, q1) = (q2, q1, distance);
        }
        start += length;
    }
    encoder.finish()
}

#[test]
fn the_examples_of_the_format() {
    let (qualities, bases) = (b"IIIIIIIIIIIIIIIIII5555II##5I", b"ACGTACGTACGTACGTACGTACACNNgT");
    let mode_0 =
        [2, 0, 0, 3, 0x23, 0x35, 0x49, 3, 0, 0x16, 6, 0, 0xff, 0xff, 0xd6, 0x4d, 0x70, 8, 0xaf, 0xec];
    let mode_1 = [2, 0, 1, 3, 0x23, 0x35, 0x49, 3, 0, 0x16, 6, 0, 0xff, 0xda, 0x13, 0, 4, 0x1f, 0];
    for (bytes, bases) in [(&mode_0[..], None), (&mode_1, Some(&bases[..]))] {
        let (mut coded, mut decoded) = (Vec::new(), Vec::new());
        encode(qualities, &[22, 6, 0], bases, Binning::Lossless, &mut coded).unwrap();
        assert_eq!(coded, bytes);
        Stream::parse(bytes).unwrap().decode(bases, &mut decoded).unwrap();
        assert_eq!(decoded, qualities);
    }
}

#[test]
fn every_size_of_alphabet_follows_the_format_at_every_level() {
    let mut rng = fastrand::Rng::with_seed(6);
    for (symbols, spacing) in [(2, 80), (4, 11), (15, 3), (16, 1), (40, 1), (63, 1), (94, 1)] {
        let lengths: Vec<u32> = (0..40).map(|_| rng.u32(..300)).collect();
        let mut symbol = 0;
        let mut draw = |_| {
            symbol = if rng.u8(..3) == 0 { rng.u8(..symbols) } else { symbol };
            (b'!' + symbol * spacing, b"AAAAAACGTNt"[rng.usize(..11)])
        };
        let (qualities, bases): (Vec<u8>, Vec<u8>) = (0..lengths.iter().sum()).map(&mut draw).unzip();
        for context in [None, Some(&bases[..])] {
            let header = Header::describing(&qualities, Binning::Lossless, context.is_some().into()).unwrap();
            for level in Level::all() {
                let (mut coded, mut decoded) = (Vec::new(), Vec::new());
                encode_at(level, &header, &qualities, &lengths, context, &mut coded);
                assert!(coded.ends_with(&plain_payload(&header, &qualities, &lengths, &bases)));
                Stream::parse(&coded).unwrap().decode_at(level, context, &mut decoded).unwrap();
                assert!(decoded == qualities);
            }
        }
    }
}

#[test]
fn common_scores_that_share_a_class_are_parted_by_an_unused_character() {
    let mut rng = fastrand::Rng::with_seed(7);
    let qualities: Vec<u8> = (0..300_000).map(|_| b"#EEEEFFFF"[rng.usize(..9)]).collect();
    let (mut coded, mut decoded) = (Vec::new(), Vec::new());
    encode(&qualities, &[100; 3000], None, Binning::Lossless, &mut coded).unwrap();
    assert_eq!(coded[3..8], [4, b'F' - 48, b'#', b'E', b'F']);
    Stream::parse(&coded).unwrap().decode(None, &mut decoded).unwrap();
    assert!(decoded == qualities);
}

#[test]
fn binning_follows_the_tables() {
    let scores =
        [0, 1, 2, 3, 6, 7, 9, 10, 13, 14, 17, 18, 19, 20, 24, 25, 26, 29, 30, 34, 35, 39, 40, 92, 93];
    let binned = |binning: Binning| {
        let mut qualities = scores.map(|score| score + 33);
        assert_eq!(binning.apply(&mut qualities), binning != Binning::Lossless);
        assert!(!binning.apply(&mut qualities.clone()));
        let runs = qualities.chunk_by(|a, b| a == b);
        runs.map(|run| (run[0] - 33, run.len())).collect::<Vec<_>>()
    };
    assert_eq!(binned(Binning::Lossless).len(), scores.len());
    let bin8 = [(0, 1), (1, 1), (6, 5), (15, 6), (22, 2), (27, 3), (33, 2), (37, 2), (40, 3)];
    assert_eq!(binned(Binning::Bin8), bin8);
    assert_eq!(binned(Binning::Bin4), [(2, 3), (12, 8), (24, 7), (40, 7)]);
    assert_eq!(binned(Binning::Bin2), [(15, 15), (37, 10)]);
    assert_eq!(binned(Binning::Ont), [(3, 5), (10, 4), (18, 7), (35, 9)]);
    assert_eq!(binned(Binning::Hifi), [(3, 5), (10, 4), (18, 7), (35, 8), (93, 1)]);
}

#[test]
fn later_additions_are_refused_by_name() {
    let refusal = |bytes: &[u8]| Stream::parse(bytes).unwrap_err().to_string();
    assert!(refusal(&[0x40]).contains("static-table"));
    assert!(refusal(&[2, 0, 7, 1, 33]).contains("symbol tree"));
    assert!(refusal(&[2, 0, 2, 1, 33]).contains("retired"));
    assert!(refusal(&[2, 0, 0, 2, 40, 40, 0, 0]).contains("ascending"));
}

#[test]
fn a_false_length_is_not_filled_from_the_zeros_past_the_end() {
    let mut bytes = vec![2, 0, 0, 3, b'#', b'5', b'I'];
    crate::lengths::write(&[1 << 25], &mut bytes);
    assert!(Stream::parse(&bytes).unwrap().decode(None, &mut Vec::new()).is_err());
}
