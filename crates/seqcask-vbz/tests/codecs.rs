//! The published test vectors, and every SIMD level against the scalar reference.

use seqcask_vbz::{Decoder, Encoder, Filter, Level, has_checksum, is_protected_copy, to_picoamperes};

const SAMPLES: [i16; 9] = [10, 12, 9, 300, 300, -5, 32767, -32768, 0];
const DATA: [u8; 13] = [0x14, 4, 5, 0x46, 2, 0, 0x61, 2, 0xF7, 0xFF, 2, 0xFF, 0xFF];

/// A random walk in which about one step in `rarity` needs two bytes.
fn walk(rng: &mut fastrand::Rng, len: usize, rarity: u8) -> Vec<i16> {
    let next = |last: &i16| {
        Some(last.wrapping_add(if rng.u8(..rarity) == 0 { rng.i16(..) } else { rng.i16(-129..=128) }))
    };
    std::iter::successors(Some(500), next).take(len).collect()
}

fn chunk(parameters: &[u32], bytes: &[u8]) -> Vec<u8> {
    let mut chunk = Vec::new();
    Encoder::default().encode_chunk(Filter::new(parameters).unwrap(), bytes, &mut chunk).unwrap();
    chunk
}

#[test]
fn pod5_vector() {
    let packed = [&[0x68, 1], &DATA[..]].concat();
    let cell = [&[0x28, 0xB5, 0x2F, 0xFD, 0x20, 0x0F, 0x79, 0, 0], &packed[..]].concat();
    let mut decoded = [0; 9];
    Decoder::default().decode(&cell, &mut decoded).unwrap();
    assert_eq!(decoded, SAMPLES);

    let mut ours = Vec::new();
    Encoder::default().encode(&SAMPLES, &mut ours).unwrap();
    assert_eq!(zstd::decode_all(&ours[..]).unwrap(), packed);
    assert!(has_checksum(&ours) && !has_checksum(&cell));

    let mut protected = Vec::new();
    assert!(Decoder::default().protect(&cell, 9, &mut protected).unwrap());
    assert_eq!(protected, ours);
    assert!(is_protected_copy(&ours, &cell) && !is_protected_copy(&cell, &ours));
    for at in 0..cell.len() {
        let mut other = cell.clone();
        other[at] ^= 1;
        assert!(!is_protected_copy(&ours, &other));
    }
    assert_eq!(Decoder::default().count_samples(&cell, 100).unwrap(), 9);
}

#[test]
fn fast5_vectors() {
    for version in [0, 1] {
        let expected = [&[0x12, 0, 0, 0, 0x40, 0x14, 1], &DATA[..]].concat();
        assert_eq!(chunk(&[version, 2, 1, 0], bytemuck::cast_slice(&SAMPLES)), expected);
    }
    let bytes = [10i8, 12, 9, 44, 44, -5, -1, 0, 0].map(|value| value as u8);
    assert_eq!(chunk(&[1, 1, 1, 0], &bytes), [9, 0, 0, 0, 0x96, 0x58, 0, 0x14, 0x54, 0x46, 0x61, 0x28]);
}

#[test]
fn a_three_byte_code_from_a_portable_encoder_wraps() {
    // -32768, then a difference of +65535 that was kept in 32 bits.
    let chunk = [4, 0, 0, 0, 0b1001, 0xFF, 0xFF, 0xFE, 0xFF, 1];
    let mut samples = [0i16; 2];
    let filter = Filter::new(&[0, 2, 1, 0]).unwrap();
    Decoder::default().decode_chunk(filter, &chunk, bytemuck::cast_slice_mut(&mut samples)).unwrap();
    assert_eq!(samples, [-32768, 32767]);
}

#[test]
fn every_level_agrees_with_the_scalar_reference() {
    let mut rng = fastrand::Rng::with_seed(1);
    for level in Level::all() {
        let (mut encoder, mut decoder) = (Encoder::with_level(level), Decoder::with_level(level));
        for len in (0..200).chain([4099, 102_400]) {
            let samples = walk(&mut rng, len, [1, 2, 30][len % 3]);
            let (mut reference, mut cell) = (vec![7], vec![7]);
            Encoder::with_level(Level::SCALAR).encode(&samples, &mut reference).unwrap();
            encoder.encode(&samples, &mut cell).unwrap();
            assert_eq!(cell, reference, "{level:?}, {len} samples");

            let mut misaligned = vec![0; len + len % 16];
            let decoded = &mut misaligned[len % 16..];
            decoder.decode(&cell[1..], decoded).unwrap();
            assert_eq!(decoded, samples, "{level:?}");

            assert_eq!(decoder.count_samples(&cell[1..], 1 << 20).unwrap(), len);
            for count in len.saturating_sub(2)..len + 3 {
                assert_eq!(
                    decoder.check(&cell[1..], count).is_ok(),
                    count == len,
                    "{level:?}, {len} samples"
                );
            }

            decoded.fill(0);
            let chunk = chunk(&[0, 2, 1], bytemuck::cast_slice(&samples));
            decoder
                .decode_chunk(Filter::new(&[0, 2, 1]).unwrap(), &chunk, bytemuck::cast_slice_mut(decoded))
                .unwrap();
            assert_eq!(decoded, samples, "{level:?}");

            let mut current = vec![0.0; len];
            to_picoamperes(level, &samples, -243.0, 0.146_207_06, &mut current);
            assert!(
                samples.iter().zip(current).all(|(&raw, pa)| pa == (f32::from(raw) - 243.0) * 0.146_207_06)
            );
        }
    }
}

#[test]
fn every_filter_setting_round_trips() {
    let mut rng = fastrand::Rng::with_seed(2);
    for setting in 0..32 {
        let parameters =
            [setting & 1, [0, 1, 2, 4][setting as usize >> 3], setting >> 1 & 1, setting >> 2 & 1];
        for len in [0, 2, 6, 130] {
            let samples = walk(&mut rng, len, 3);
            let bytes: &[u8] = bytemuck::cast_slice(&samples);
            let mut decoded = vec![0; bytes.len()];
            let filter = Filter::new(&parameters).unwrap();
            Decoder::default().decode_chunk(filter, &chunk(&parameters, bytes), &mut decoded).unwrap();
            assert_eq!(decoded, bytes, "{parameters:?}");
        }
    }
    assert!([&[2, 2, 1][..], &[0, 3, 1], &[0, 2]].iter().all(|parameters| Filter::new(parameters).is_err()));
}

#[test]
fn damage_gives_an_error_or_the_right_samples() {
    let samples = walk(&mut fastrand::Rng::with_seed(3), 300, 9);
    let mut cell = Vec::new();
    Encoder::default().encode(&samples, &mut cell).unwrap();
    for mut decoder in Level::all().map(Decoder::with_level) {
        for wrong_count in [0, 1, 200, 299, 301, 5000] {
            assert!(decoder.decode(&cell, &mut vec![0; wrong_count]).is_err());
        }
        let mut decoded = [0; 300];
        for bit in 0..cell.len() * 8 {
            let mut damaged = cell.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            assert!(decoder.decode(&damaged, &mut decoded).is_err() || decoded[..] == samples);
            assert!(decoder.decode(&cell[..bit / 8], &mut decoded).is_err());
        }
    }
}

#[test]
fn checking_refuses_exactly_what_decoding_refuses() {
    let (mut rng, mut decoder, mut sound) = (fastrand::Rng::with_seed(4), Decoder::default(), 0);
    for _ in 0..3000 {
        let count = rng.usize(1..140);
        let packed = Vec::from_iter((0..count * 13 / 8 + rng.usize(..3)).map(|_| rng.u8(..)));
        let cell = zstd::bulk::compress(&packed, 1).unwrap();
        let decodes = decoder.decode(&cell, &mut vec![0; count]).is_ok();
        assert_eq!(decoder.check(&cell, count).is_ok(), decodes);
        sound += usize::from(decodes);
    }
    assert!((100..2900).contains(&sound), "{sound} cells were sound");
}
