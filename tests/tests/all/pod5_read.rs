use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use seqcask::io::{BytesSource, Source};
use seqcask::pod5::{Compression, Destination, Read, Reader, SignalFile, Unit, Writer, WriterOptions};
use seqcask::signal::{Dataset, Position};

use crate::simulated::{self, READS};
use crate::support::{Sandbox, fixture};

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

struct Counted(BytesSource, AtomicUsize);

impl Source for Counted {
    fn name(&self) -> &str {
        "counted"
    }

    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> seqcask::Result<()> {
        self.1.fetch_add(1, Ordering::Relaxed);
        self.0.read_at(offset, buffer)
    }

    fn request_cost(&self) -> u64 {
        0
    }
}

#[test]
fn a_read_needs_the_header_of_no_other_batch_but_the_first() {
    let (sandbox, model) = (Sandbox::new(), open("generation-7").read(0).unwrap().read);
    let file = Destination::new(false).create(sandbox.path("many.pod5")).unwrap();
    let mut writer = Writer::new(file, WriterOptions::default()).unwrap();
    for index in 3..3003 {
        writer.push(&Read { id: simulated::id(index), ..model.clone() }, &simulated::samples(index)).unwrap();
    }
    writer.finish().unwrap();

    // The second batch's header ends where its first id starts.
    let mut bytes = sandbox.read("many.pod5");
    let ids = bytes
        .windows(16)
        .position(|id| Some(id) == simulated::id(103).uuid().as_ref().map(|id| &id[..]))
        .unwrap();
    bytes[ids - 100..ids].fill(0xEE);
    let source = Arc::new(Counted(BytesSource::new("counted", bytes), AtomicUsize::new(0)));
    let reader = Reader::new(source.clone()).unwrap();
    let (read, before) = (reader.read(2950).unwrap(), source.1.load(Ordering::Relaxed));
    assert_eq!(reader.samples(&read).unwrap(), simulated::samples(2953));
    assert_eq!(source.1.load(Ordering::Relaxed) - before, 6);

    let is_lost = |position: &u64| reader.samples(&reader.read(*position).unwrap()).is_err();
    assert_eq!(Vec::from_iter((0..300).filter(is_lost)), Vec::from_iter(100..200));
    assert!(reader.verify().faults[0].to_string().contains("signal table: batch 1"));
}
