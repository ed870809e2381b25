use seqcask_cpu::Level;

use super::decode::decode_at;
use super::*;

/// A walk among `alphabet` bytes from `lowest` on, mostly in small steps.
fn wandering(rng: &mut fastrand::Rng, size: usize, lowest: u8, alphabet: usize) -> Vec<u8> {
    let mut symbol = 0;
    let mut next = || {
        symbol = if rng.u8(..50) == 0 { rng.usize(..alphabet) } else { (symbol + rng.usize(..2)) % alphabet };
        lowest + symbol as u8
    };
    (0..size).map(|_| next()).collect()
}

fn coded(level: Level, src: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    Machine::fit(src).encode_at(level, src, &mut out);
    out
}

#[test]
fn every_level_gives_the_same_bytes_and_reads_them() {
    let mut rng = fastrand::Rng::with_seed(1);
    for size in [0, 1, 33, 2047, 2048, 2049, 6200, 150_000] {
        for (lowest, alphabet) in [(255, 1), (0, 2), (33, 41), (33, 64), (33, 94), (100, 129), (0, 256)] {
            let src = wandering(&mut rng, size, lowest, alphabet);
            let reference = coded(Level::SCALAR, &src);
            for level in Level::all() {
                let mut out = vec![7; size];
                decode_at(level, &reference, &mut out).unwrap();
                assert!(out == src && coded(level, &src) == reference, "{size} {alphabet}");
            }
        }
    }
}

#[test]
fn states_learn_what_follows_what() {
    let src = wandering(&mut fastrand::Rng::with_seed(2), 400_000, 33, 16);
    let (size, estimate) = (coded(Level::SCALAR, &src).len(), Machine::fit(&src).estimate());
    // Without contexts a byte would take 4 bits, and with perfect ones 1.18.
    assert!(size < 400_000 * 15 / 80 && size.abs_diff(estimate) < size / 20, "{size} {estimate}");
}

#[test]
fn damage_gives_one_answer_at_every_level() {
    let mut rng = fastrand::Rng::with_seed(3);
    let src = wandering(&mut rng, 20_000, 33, 41);
    let stream = coded(Level::SCALAR, &src);
    let refused = (0..300).filter(|_| {
        let mut damaged = stream.clone();
        damaged[rng.usize(..stream.len())] ^= rng.u8(1..);
        let answer = |level| {
            let mut out = vec![0; src.len()];
            decode_at(level, &damaged, &mut out).ok().map(|()| out)
        };
        assert!(Level::all().all(|level| answer(level) == answer(Level::SCALAR)));
        answer(Level::SCALAR).is_none()
    });
    assert!(refused.count() > 200);
    assert!(decode(&stream[..stream.len() - 2], &mut src.clone()).is_err());
}
