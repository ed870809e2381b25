use seqcask_cpu::Level;

use super::decode::decode_at;
use super::encode::encode_at;
use super::*;

fn coded(level: Level, src: &[u8], order: Order) -> Vec<u8> {
    let mut out = Vec::new();
    encode_at(level, src, order, &mut out);
    out
}

#[test]
fn the_examples_of_the_format_are_reproduced() {
    let order0 = coded(Level::SCALAR, b"abaca", Order::Zero);
    assert_eq!((order0.len(), crc32c::crc32c(&order0)), (ORDER0_OVERHEAD, 0x5303_e2ac));
    let order1 = coded(Level::SCALAR, b"abaca", Order::One);
    assert_eq!((order1.len(), crc32c::crc32c(&order1)), (2217, 0x202c_13d7));
}

#[test]
fn the_last_symbols_take_refills_too() {
    let mut frequencies = [0u16; 256];
    frequencies[97..100].copy_from_slice(&[2048, 1024, 1024]);
    let mut states = [0x10000u32; LANES];
    states[..3].copy_from_slice(&[0x10c05, 0x40003, 0x10800]);
    let mut stream = vec![0, 3, 0, 0, 0, 0, 0, 0, 0];
    stream.extend(frequencies.iter().flat_map(|frequency| frequency.to_le_bytes()));
    stream.extend(states.iter().flat_map(|state| state.to_le_bytes()));
    stream.extend([0x34, 0x12, 0xcd, 0xab]);
    assert_eq!(crc32c::crc32c(&stream), 0xf087_46ee);
    assert_eq!(decode(&stream, 3).unwrap(), b"cab");
    assert!(decode(&stream[..stream.len() - 1], 3).is_err());
    assert!(decode(&stream, 2).is_err());
}

#[test]
fn every_level_gives_the_same_bytes_and_reads_them() {
    let mut rng = fastrand::Rng::with_seed(1);
    for size in [0, 1, 31, 32, 33, 2047, 2049, 10_000, 300_000] {
        for (symbols, rarity) in [(1, 1), (2, 1), (4, 1), (40, 3), (256, 1), (256, 500)] {
            let src: Vec<u8> = (0..size)
                .map(|_| if rng.u32(..rarity) == 0 { rng.u32(..symbols) as u8 } else { 0 })
                .collect();
            for order in [Order::Zero, Order::One] {
                let reference = coded(Level::SCALAR, &src, order);
                for level in Level::all() {
                    assert!(coded(level, &src, order) == reference, "{size} {symbols} {order:?}");
                    assert!(decode_at(level, &reference, size).unwrap() == src);
                }
            }
        }
    }
}

#[test]
fn the_shorter_order_is_chosen() {
    let mut rng = fastrand::Rng::with_seed(2);
    let noise: Vec<u8> = (0..50_000).map(|_| rng.u8(..4)).collect();
    let cycle: Vec<u8> = (0..50_000).map(|i| (i % 4) as u8).collect();
    for (src, order) in [(noise, Order::Zero), (cycle, Order::One)] {
        let mut out = Vec::new();
        encode(&src, &mut out);
        assert_eq!(out, coded(Level::SCALAR, &src, order));
    }
}

#[test]
fn damaged_streams_give_one_answer_at_every_level() {
    let mut rng = fastrand::Rng::with_seed(3);
    let src: Vec<u8> = (0..3000).map(|_| rng.u8(..3) * rng.u8(..3)).collect();
    for order in [Order::Zero, Order::One] {
        let stream = coded(Level::SCALAR, &src, order);
        for _ in 0..300 {
            let mut damaged = stream.clone();
            damaged[rng.usize(..stream.len())] = rng.u8(..);
            let reference = decode_at(Level::SCALAR, &damaged, 1 << 16).ok();
            assert!(Level::all().all(|level| decode_at(level, &damaged, 1 << 16).ok() == reference));
        }
    }
}
