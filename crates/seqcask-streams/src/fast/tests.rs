use fastrand::Rng;
use seqcask_cpu::Level;
use seqcask_io::Cursor;

use super::numbers::{put_numbers, take_numbers};
use super::packing::{pack, unpack};
use super::*;

type Encode = fn(&[u8], &[u32], &mut Vec<u8>);
type Decode = fn(&[u8], usize, &mut Vec<u8>) -> Result<Vec<u32>>;

fn names(stream: &[u8], count: usize, text: &mut Vec<u8>) -> Result<Vec<u32>> {
    let mut lengths = vec![9];
    decode_names(stream, count, text, &mut lengths).map(|()| lengths)
}

const NAMES: (Encode, Decode) = (encode_names, names);
const SEQUENCE: (Encode, Decode) = (encode_sequence, decode_sequence);
const QUALITY: (Encode, Decode) = (encode_quality, decode_quality);

/// The stream of `items`, checked to give them back.
fn coded((encode, decode): (Encode, Decode), items: &[Vec<u8>]) -> Vec<u8> {
    let lengths: Vec<u32> = items.iter().map(|item| item.len() as u32).collect();
    let (mut stream, mut decoded) = (Vec::new(), b"stale".to_vec());
    encode(&items.concat(), &lengths, &mut stream);
    assert!(decode(&stream, items.len(), &mut decoded).unwrap() == lengths && decoded == items.concat());
    stream
}

fn drawn(rng: &mut Rng, count: usize, lengths: std::ops::Range<usize>, alphabet: &[u8]) -> Vec<Vec<u8>> {
    let mut item = |_| (0..rng.usize(lengths.clone())).map(|_| *rng.choice(alphabet).unwrap()).collect();
    (0..count).map(&mut item).collect()
}

fn mates(rng: &mut Rng, spots: usize, members: usize) -> Vec<Vec<u8>> {
    let mut spot = |spot: usize| {
        let (id, x) = (rng.u128(..), rng.u16(..));
        let id = format!("{id:032x}");
        let id = [&id[..8], &id[8..12], &id[12..16], &id[16..20], &id[20..]].join("-");
        let tag = if spot.is_multiple_of(3) { " barcode=07" } else { "" };
        (1..=members)
            .map(move |mate| format!("{id} at=A7:{x}:{spot}:{:02}{tag} mate={mate}", spot % 60).into_bytes())
    };
    (0..spots).flat_map(&mut spot).collect()
}

#[test]
fn the_examples_of_the_specification() {
    let items = |items: &[&str]| Vec::from_iter(items.iter().map(|item| item.as_bytes().to_vec()));
    let hex = |stream: Vec<u8>| stream.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
    let streams = [
        coded(NAMES, &items(&["r7:08", "r8:10", "r9:12"])),
        coded(SEQUENCE, &items(&["GATTACA", "NNGT", ""])),
        coded(QUALITY, &items(&["IIIII5#", "##5I", ""])),
    ];
    assert_eq!(
        streams.map(hex),
        [
            "ff 03 0f 04 00 01 72 02 01 01 01 00 01 07 00 00 01 02 00 01 3a 02 01 01 02 00 01 08 00 00 02 04",
            "ff 03 0b 00 01 00 00 07 04 00 01 00 f2 04 38 01 00 00 07 00 00 02 00 4e",
            "ff 03 0b 00 01 00 00 07 04 00 03 23 35 49 00 aa 06 24",
        ]
    );
}

#[test]
fn numbers_of_any_size_and_lag_come_back() {
    let mut rng = Rng::with_seed(1);
    for (count, bits, lag) in [(0, 0, 1), (1, 64, 1), (700, 64, 1), (700, 9, 1), (700, 1, 2), (50_000, 3, 4)]
    {
        let mut values: Vec<u64> = (0..lag.min(count)).map(|_| rng.u64(..)).collect();
        (lag..count)
            .for_each(|at| values.push(values[at - lag].wrapping_add(rng.u64(..).unbounded_shr(64 - bits))));
        let (mut coded, mut decoded) = (Vec::new(), vec![1]);
        put_numbers(&mut coded, &values);
        take_numbers(&mut Cursor::new(&coded), count, &mut decoded).unwrap();
        assert!(
            decoded == values && coded.len() < 400 + count * (bits as usize + 2) / 8,
            "{bits}: {}",
            coded.len()
        );
    }
}

#[test]
fn every_level_unpacks_alike() {
    fn check<const PER_BYTE: usize>(codes: &[u8]) {
        let (letters, mut packed) = (b"0123456789abcdef", vec![0xff; 3]);
        pack::<PER_BYTE>(codes, |code| code, &mut packed);
        for level in Level::all() {
            let mut out = vec![0; codes.len()];
            unpack::<PER_BYTE>(level, &packed, letters, &mut out);
            assert!(out.iter().zip(codes).all(|(&letter, &code)| letter == letters[usize::from(code)]));
        }
    }
    let mut rng = Rng::with_seed(2);
    for length in (0..70).chain([1023, 1024, 2051]) {
        check::<4>(&Vec::from_iter((0..length).map(|_| rng.u8(..4))));
        check::<2>(&Vec::from_iter((0..length).map(|_| rng.u8(..16))));
    }
}

#[test]
fn bases_and_qualities_of_any_alphabet_come_back() {
    let rng = &mut Rng::with_seed(3);
    let (all, mostly_bases) = (Vec::from_iter(0..=255), [b"ACGT".repeat(30), b"N.".to_vec()].concat());
    for alphabet in [&b"A"[..], b"N", b"ACGT", &mostly_bases, b"ACGTacgt", &all[240..], &all[33..50], &all] {
        for (count, lengths) in [(0, 0..1), (3, 0..1), (5, 0..9), (2000, 150..151), (1500, 0..300)] {
            let reads = drawn(rng, count, lengths, alphabet);
            coded(SEQUENCE, &reads);
            coded(QUALITY, &reads);
        }
    }
}

#[test]
fn repeated_reads_cost_little_at_any_length() {
    let rng = &mut Rng::with_seed(4);
    let (targets, qualities) =
        (drawn(rng, 20, 149..153, b"ACGT"), drawn(rng, 20, 149..153, b"0123456789:;<=>?@ABCDEFGHI"));
    let picks = Vec::from_iter((0..5000).map(|_| rng.usize(..20)));
    for (codec, items) in [(SEQUENCE, targets), (QUALITY, qualities)] {
        assert!(
            coded(codec, &Vec::from_iter(picks.iter().map(|&pick| items[pick].clone()))).len() < 5000 * 5
        );
    }
}

#[test]
fn names_of_any_shape_come_back() {
    let rng = &mut Rng::with_seed(5);
    for members in 1..=4 {
        // The identifier and the one random coordinate take 18 bytes a spot.
        assert!(coded(NAMES, &mates(rng, 1000, members)).len() < 19_000, "{members}");
        coded(NAMES, &mates(rng, 9, members)[..9 * members - 1]);
    }
    for round in 0..200 {
        let alphabet = [&b"0001239:"[..], b"0a9 =\t:", b"0", b"x"][round % 4];
        let (count, longest) = (rng.usize(..300), [3, 30, 300][round % 3]);
        coded(NAMES, &drawn(rng, count, 0..longest, alphabet));
    }
}

#[test]
fn a_stream_is_never_too_small_for_what_it_holds() {
    let stream = coded(QUALITY, &[vec![b'I'; 3_000_000]]);
    assert_eq!(stream.len(), 183);
    assert!(decode_quality(&stream[..182], 1, &mut Vec::new()).is_err());
}

#[test]
fn damaged_streams_never_panic() {
    let rng = &mut Rng::with_seed(6);
    let repeats = vec![drawn(rng, 9, 20..40, b"ACGTACGTACGTACGTACGTN"); 9].concat();
    let cases = [(NAMES, mates(rng, 9, 2)), (SEQUENCE, repeats), (QUALITY, drawn(rng, 30, 0..20, b"#5I"))];
    for (codec, items) in cases {
        let stream = coded(codec, &items);
        let refused = (0..5000).filter(|_| {
            let mut damaged = stream.clone();
            damaged[rng.usize(..stream.len())] ^= 1 << rng.u8(..8);
            codec.1(&damaged, items.len(), &mut Vec::new()).is_err()
        });
        assert!(refused.count() > 500);
        assert!((0..stream.len()).all(|end| codec.1(&stream[..end], items.len(), &mut Vec::new()).is_err()));
    }
}
