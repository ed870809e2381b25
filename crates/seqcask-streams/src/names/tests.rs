use seqcask_entropy::rans::{self, Order};

use super::*;
use crate::varint::put_blob;

fn encoded(names: &[Vec<u8>]) -> Vec<u8> {
    let lengths: Vec<u32> = names.iter().map(|name| name.len() as u32).collect();
    let mut coded = Vec::new();
    encode(&names.concat(), &lengths, &mut coded);
    let (mut text, mut decoded_lengths) = (b"stale".to_vec(), vec![1]);
    decode(&coded, names.len(), &mut text, &mut decoded_lengths).unwrap();
    assert!(text == names.concat() && decoded_lengths == lengths);
    coded
}

fn uuid(rng: &mut fastrand::Rng) -> String {
    [8, 4, 4, 4, 12].map(|length| (0..length).map(|_| rng.digit(16)).collect::<String>()).join("-")
}

#[test]
fn the_example_of_the_format_decodes() {
    let mut run_counts = vec![2, 3, 3, 2];
    run_counts.resize(64, 0);
    let mut stream = vec![1, 3];
    let put = |part: &[u8], stream: &mut Vec<u8>| {
        let mut coded = Vec::new();
        rans::encode_with_order(part, Order::Zero, &mut coded);
        put_blob(stream, &coded);
    };
    let operations = [1, 0, 2, 3, 0, 1, 0, 1, 2, 3];
    let run_lengths = [1, 2, 1, 1, 1, 1, 1, 1, 1, 1];
    for part in [
        &[4, 4, 3][..],
        &[1, 1, 2],
        b"r:/x",
        &[7, 0x62],
        &[0, 2, 0, 1],
        &run_counts,
        &operations,
        &run_lengths,
    ] {
        put(part, &mut stream);
    }
    for planes in [&[][..], &[2], &[], &[0x5c, 2]] {
        stream.push(planes.len() as u8);
        planes.iter().for_each(|&byte| put(&[byte], &mut stream));
    }
    stream.extend([0; 60]);
    assert_eq!(stream.len(), 7227);
    let (mut text, mut lengths) = (Vec::new(), Vec::new());
    decode(&stream, 3, &mut text, &mut lengths).unwrap();
    assert_eq!((&text[..], &lengths[..]), (&b"r7:0098r8:0400r8/x"[..], &[7, 7, 4][..]));
    assert!(decode(&stream, 4, &mut text, &mut lengths).is_err());
}

#[test]
fn names_of_any_shape_come_back() {
    let mut rng = fastrand::Rng::with_seed(1);
    let pieces = [
        "0",
        "00",
        "7",
        "12345678",
        "99999999999999999999",
        " ",
        "\t",
        ":",
        "a=",
        "qs:f:",
        "x",
        "\u{ff}",
        "deadbeef",
    ];
    for round in 0..300 {
        let mut parts: Vec<&str> =
            (0..rng.usize(..[8, 30, 400][round % 3])).map(|_| rng.choice(pieces).unwrap()).collect();
        let names: Vec<_> = (0..rng.usize(..200))
            .map(|_| {
                match (rng.u8(..8), rng.usize(..=parts.len())) {
                    (0, at) => parts.insert(at, rng.choice(pieces).unwrap()),
                    (1, at) if at < parts.len() => _ = parts.remove(at),
                    (2, at) => return parts[..at].concat().into_bytes(),
                    _ => {}
                }
                parts.concat().into_bytes()
            })
            .collect();
        encoded(&names);
    }
    encoded(&(0..63).map(|bits| format!("n{}", (1u64 << bits) - 1).into_bytes()).collect::<Vec<_>>());
}

#[test]
fn mates_cost_no_more_than_their_coordinates() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut names = Vec::new();
    for spot in 0..20_000 {
        let x = rng.u32(1000..1000 + (1 << 14));
        names.extend(
            [1, 2].map(|mate| format!("A7:41:HN2W7DSX3:1:1101:{x}:{spot} {mate}:N:0:ACGT").into_bytes()),
        );
    }
    assert!(encoded(&names).len() < 20_000 * 15 / 8 + 14_000);
}

#[test]
fn optional_tags_and_lists_do_not_shift_later_columns() {
    let mut rng = fastrand::Rng::with_seed(3);
    let names: Vec<_> = (0..2000)
        .map(|_| {
            let parent = if rng.bool() { format!("\tpi:Z:{}", uuid(&mut rng)) } else { String::new() };
            let list = ",0".repeat(rng.usize(..100));
            let group = "7f49cdd331b10b0f59539902b8f2af9e42ba9eea_dna_r10.4.1_e8.2_400bps_hac@v5.0.0";
            format!("{}{parent}\tML:B:C{list}\tch:i:{}\tRG:Z:{group}", uuid(&mut rng), rng.u8(..))
                .into_bytes()
        })
        .collect();
    assert!(encoded(&names).len() < 2000 * 50);
}

#[test]
fn damaged_streams_never_panic() {
    let mut rng = fastrand::Rng::with_seed(4);
    let stream = encoded(
        &(0..500).map(|i| format!("r{}:{:04} x", i / 3, rng.u16(..)).into_bytes()).collect::<Vec<_>>(),
    );
    let refused = (0..1500).filter(|_| {
        let mut damaged = stream.clone();
        damaged[rng.usize(..stream.len())] ^= 1 << rng.u8(..8);
        decode(&damaged, 500, &mut Vec::new(), &mut Vec::new()).is_err()
    });
    assert!(refused.count() > 1000);
}
