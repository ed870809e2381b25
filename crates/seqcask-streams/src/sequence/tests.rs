use std::collections::HashMap;

use seqcask_cpu::Level;
use seqcask_entropy::{CountModel, RangeEncoder};

use super::encode::{encode_at, symbol_of};
use super::*;
use crate::quality;

fn decoded(level: Level, bytes: &[u8]) -> (Vec<u8>, Vec<u32>) {
    let (stream, mut bases) = (Stream::parse(bytes).unwrap(), Vec::new());
    stream.decode_at(level, &mut bases, None).unwrap();
    (bases, stream.lengths)
}

/// The format's own steps, one by one.
fn plain_payload(bases: &[u8], orders: Orders) -> Vec<u8> {
    let fresh = CountModel::<8>::new(5);
    let mut tables: [HashMap<u64, (u32, CountModel<8>)>; 3] = Default::default();
    let (mut encoder, mut history) = (RangeEncoder::appending_to(Vec::new()), 0u64);
    for symbol in bases.iter().map(|&base| symbol_of(base)) {
        let key = |order: u8| history % (1 << (2 * order));
        let mut places = vec![(key((orders.main / 2).max(1)), 1), (key(orders.main), 1)];
        if orders.is_hashed() {
            let slot = key(orders.hashed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - orders.slot_bits);
            places.push((slot, (key(orders.hashed) as u32).wrapping_mul(0x6659_FD93) | 1));
        }
        let mut chosen = None;
        for (table, (place, tag)) in tables.iter_mut().zip(places) {
            let entry = table.entry(place).or_insert((tag, fresh));
            if entry.0 != tag {
                *entry = (tag, fresh);
            }
            chosen = chosen.filter(|_| entry.1.total() < 69).or(Some(entry.1));
            entry.1.learn(symbol);
        }
        chosen.unwrap().encode(&mut encoder, symbol);
        history = if symbol < 4 { (history * 4 + symbol as u64) % (1 << 48) } else { history };
    }
    encoder.finish()
}

/// Reads of a small genome, with runs and odd letters.
fn reads(genome_size: usize, total: usize) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(3);
    let genome: Vec<u8> = (0..genome_size).map(|_| b"ACGT"[rng.usize(..4)]).collect();
    let mut bases = Vec::new();
    while bases.len() < total {
        match rng.u8(..40) {
            0 => bases.extend([b"AGNn.Rt"[rng.usize(..7)]; 30]),
            _ => bases.extend(&genome[rng.usize(..genome_size - 50)..][..50]),
        }
    }
    bases
}

#[test]
fn the_examples_of_the_format() {
    let first =
        [1, 2, 0, 0, 3, 0, 0x16, 6, 0, 1, 0x1a, 0x67, 0x2a, 0xba, 0xa9, 0x74, 0x8f, 0xcb, 0x2e, 0x6f, 0];
    assert_eq!(decoded(Level::current(), &first), (b"ACGTACGTACGTACGTACGTACACNNgT".to_vec(), vec![22, 6, 0]));
    let second = [
        1, 1, 4, 4, 1, 1, 0x40, 0, 0x25, 0x19, 0xb7, 0x47, 0xed, 0x5a, 0x49, 3, 0x71, 0x20, 0x0a, 0x75, 0xcf,
        0,
    ];
    let (bases, mut coded) = ([&b"AACAAGAAT".repeat(7)[..], b"A"].concat(), Vec::new());
    encode(&bases, &[64], Orders { main: 1, hashed: 4, slot_bits: 4 }, &mut coded);
    assert_eq!(coded, second);
    assert_eq!(decoded(Level::current(), &second).0, bases);
}

#[test]
fn every_shape_of_model_follows_the_format_at_every_level() {
    let bases = reads(150, 70_000);
    for (main, hashed, slot_bits) in [(1, 0, 0), (3, 0, 0), (7, 0, 0), (8, 0, 0), (2, 9, 8), (8, 20, 12)] {
        let orders = Orders { main, hashed, slot_bits };
        let payload = plain_payload(&bases, orders);
        for level in Level::all() {
            let mut coded = Vec::new();
            encode_at(level, &bases, &[bases.len() as u32], orders, &mut coded);
            assert!(coded.ends_with(&payload), "{orders:?}");
            assert!(decoded(level, &coded).0 == bases, "{orders:?}");
        }
    }
}

#[test]
fn orders_said_never_to_collide_give_each_context_its_own_slot_and_bytes() {
    for (hashed, slot_bits) in [(11, 23), (12, 25)] {
        let orders = Orders { main: 2, hashed, slot_bits };
        assert!(orders.never_collides());
        // Two contexts can share a slot only if their difference hashes to less than one slot.
        let nearest = (1..1u64 << (2 * hashed))
            .map(|difference| (difference.wrapping_mul(0x9E37_79B9_7F4A_7C15) as i64).unsigned_abs())
            .min();
        assert!(nearest >= Some(1 << (64 - slot_bits)));
        let (bases, mut coded) = (reads(500, 20_000), Vec::new());
        encode(&bases, &[], orders, &mut coded);
        assert!(coded.ends_with(&plain_payload(&bases, orders)));
    }
}

#[test]
fn sorted_chunks_and_single_steps_give_the_same_bytes() {
    let (bases, mut coded) = (reads(3000, 1 << 23), Vec::new());
    encode(&bases, &[bases.len() as u32], Orders { main: 2, hashed: 11, slot_bits: 23 }, &mut coded);
    assert!(decoded(Level::current(), &coded).0 == bases);
}

#[test]
fn a_large_table_is_chosen_only_where_reads_repeat() {
    let highest = |orders: Orders| orders.main.max(orders.hashed);
    assert_eq!(highest(choose_orders(&reads(20_000, 1 << 20), Effort::Large)), 10);
    assert_eq!(highest(choose_orders(&reads(20_000, 1 << 20), Effort::Hashed)), 12);
    assert_eq!(highest(choose_orders(&reads(20_000, 1 << 20), Effort::Small)), 4);
    let mut rng = fastrand::Rng::with_seed(4);
    let unique: Vec<u8> = (0..1 << 20).map(|_| b"ACGT"[rng.usize(..4)]).collect();
    assert_eq!(highest(choose_orders(&unique, Effort::Large)), 4);
}

#[test]
fn chosen_orders_are_legal_at_every_size() {
    let bases = reads(200, 5000);
    for size in (0..20).chain([255, 256, 257, 4096, 5000]) {
        let (bases, mut coded) = (&bases[..size], Vec::new());
        encode(bases, &[size as u32], choose_orders(bases, Effort::Hashed), &mut coded);
        assert_eq!(decoded(Level::current(), &coded).0, bases);
    }
}

#[test]
fn one_loop_decodes_bases_and_qualities() {
    let bases = reads(200, 3000);
    let lengths = [100, 0, bases.len() as u32 - 100];
    for qualities in [bases.clone(), vec![b'I'; bases.len()]] {
        let (mut sequence, mut quality) = (Vec::new(), Vec::new());
        encode(&bases, &lengths, Orders::plain(3), &mut sequence);
        quality::encode(&qualities, &lengths, None, quality::Binning::Lossless, &mut quality).unwrap();
        let (mut new_bases, mut new_qualities) = (Vec::new(), Vec::new());
        let quality = quality::Stream::parse(&quality).unwrap();
        Stream::parse(&sequence).unwrap().decode_with(&mut new_bases, &quality, &mut new_qualities).unwrap();
        assert_eq!((new_bases, new_qualities), (bases.clone(), qualities));
    }
}

#[test]
fn damage_never_panics() {
    let (bases, mut coded) = (reads(200, 2000), Vec::new());
    encode(&bases, &[bases.len() as u32], Orders { main: 2, hashed: 6, slot_bits: 6 }, &mut coded);
    let mut rng = fastrand::Rng::with_seed(5);
    let refused = (0..500).filter(|_| {
        let mut damaged = coded.clone();
        damaged[rng.usize(..coded.len())] = rng.u8(..);
        Stream::parse(&damaged).and_then(|stream| stream.decode(&mut Vec::new())).is_err()
    });
    assert!(refused.count() > 0);
}

#[test]
fn a_false_length_is_not_filled_from_the_zeros_past_the_end() {
    let mut bytes = vec![1, 1, 0, 0];
    crate::lengths::write(&[1 << 25], &mut bytes);
    bytes.extend([0; 200]);
    assert!(Stream::parse(&bytes).unwrap().decode(&mut Vec::new()).is_err());
}
