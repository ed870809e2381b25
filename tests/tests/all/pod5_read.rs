use std::sync::Arc;

use seqcask::io::BytesSource;
use seqcask::pod5::{Compression, Reader, SignalFile, Unit};
use seqcask::signal::{Dataset, Position};

use crate::simulated::{self, READS};
use crate::support::fixture;

fn open(name: &str) -> Reader {
    Reader::open(fixture(&format!("pod5/{name}.pod5"))).unwrap()
}

#[test]
fn every_generation_and_compression_gives_the_simulated_reads() {
    for (name, generation, compression) in [
        ("generation-0", 0, Compression::Vbz),
        ("generation-3", 3, Compression::Vbz),
        ("generation-7", 7, Compression::Vbz),
        ("uncompressed", 7, Compression::None),
        ("odd/uneven-batches", 7, Compression::Vbz),
    ] {
        simulated::assert_holds(&fixture(&format!("pod5/{name}.pod5")), 0..READS);
        assert_eq!((open(name).generation(), open(name).compression()), (generation, compression));
    }
    simulated::assert_holds(&fixture("pod5/empty.pod5"), []);
    assert!(open("odd/null-floats").read(0).unwrap().median_before.is_nan());
}

#[test]
fn a_read_is_found_by_id_and_cut_by_range() {
    for reader in ["generation-0", "uncompressed"].map(open) {
        assert_eq!(reader.find(&simulated::id(117)).unwrap().unwrap().position, 117);
        assert!(reader.find(&simulated::id(READS)).unwrap().is_none() && reader.read(READS as u64).is_err());
        let (read, samples) = (reader.read(2).unwrap(), simulated::samples(2));
        for range in
            [0..0, 5..9, 102_399..102_401, 102_400..102_400, 102_400..102_500, 102_500..102_500, 0..102_500]
        {
            assert_eq!(
                reader.sample_range(&read, range.start as u64..range.end as u64).unwrap(),
                samples[range]
            );
        }
        assert!(reader.sample_range(&read, 0..102_501).is_err());
    }
}

#[test]
fn reads_come_in_the_order_asked_for_across_files() {
    let dataset =
        Dataset::new(["generation-0", "generation-7"].map(|name| fixture(&format!("pod5/{name}.pod5"))));
    let mut rng = fastrand::Rng::with_seed(1);
    let positions =
        Vec::from_iter((0..500).map(|_| Position { file: rng.usize(..2), read: rng.u64(..READS as u64) }));
    let mut expected = positions.iter().map(|position| simulated::samples(position.read as usize));
    let scanned = dataset.scan().at(&positions[..]).for_each_batch(Unit::Raw, |batch| {
        batch.records().for_each(|record| assert_eq!(record.samples, expected.next().unwrap()));
        Ok(())
    });
    assert!(scanned.is_ok() && expected.next().is_none());
    for beyond in [Position { file: 2, read: 0 }, Position { file: 1, read: u64::MAX }] {
        assert!(dataset.scan().at([beyond]).for_each_batch(Unit::Raw, |_| Ok(())).is_err());
    }
}

#[test]
fn a_cut_file_is_refused_and_no_damage_panics() {
    let open = |bytes: Vec<u8>| Reader::new(Arc::new(BytesSource::new("damaged", bytes)));
    let mut rng = fastrand::Rng::with_seed(2);
    for name in ["generation-0", "generation-7"] {
        let file = std::fs::read(fixture(&format!("pod5/{name}.pod5"))).unwrap();
        for _ in 0..600 {
            let at = rng.usize(..file.len());
            assert_eq!(open(file[..at].to_vec()).err().unwrap().file(), Some("damaged"));
            let mut damaged = file.clone();
            damaged[at] ^= 1 << rng.u8(..8);
            let faults = open(damaged).map_or_else(|error| vec![error], |reader| reader.verify().faults);
            assert!(faults.iter().all(|fault| fault.file() == Some("damaged")));
        }
    }
}
