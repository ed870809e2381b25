//! The reordered layout: selections, threads and damage.

use seqcask_fastq::Input;
use seqcask_fqxv::{Archive, Batch, Columns, Fidelity, Layout, Options, Order, Reader, Selection, compress};
use seqcask_io::{BytesSource, Result};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../fixtures/fqxv/reorder-{name}.fqxv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn records(bytes: &[u8], selection: &Selection) -> Result<Vec<[Vec<u8>; 3]>> {
    let (mut reader, mut batch, mut all) = (Reader::new("pipe", bytes)?, Batch::default(), Vec::new());
    while reader.read_batch(selection, &mut batch)? {
        all.extend(batch.iter().map(|read| [read.name, read.bases, read.qualities].map(<[u8]>::to_vec)));
    }
    Ok(all)
}

/// Reads of both strands at 20-fold depth, with odd letters and lengths, and names in no order.
fn deep_fastq() -> Vec<u8> {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(1), Vec::new());
    let genome = Vec::from_iter((0..30_000).map(|_| rng.usize(..4)));
    for _ in 0..8000 {
        let (length, is_reverse) = (if rng.u8(..50) == 0 { rng.usize(..30) } else { 75 }, rng.bool());
        let codes = genome[rng.usize(..genome.len() - length)..][..length].to_vec();
        let base = |position: usize| {
            b"ACGT"[if is_reverse { 3 - codes[length - 1 - position] } else { codes[position] }]
        };
        text.extend(format!("@r{}\n", rng.u16(..)).bytes());
        text.extend(
            (0..length)
                .map(|position| if rng.u8(..200) == 0 { b"NacR."[rng.usize(..5)] } else { base(position) }),
        );
        text.extend(b"\n+\n");
        text.extend((0..length).map(|position| b'#' + rng.u8(..2) + position as u8 / 30).chain(*b"\n"));
    }
    text
}

#[test]
fn each_order_gives_its_verdict_and_the_same_bytes_on_any_number_of_threads() {
    let text = deep_fastq();
    let input = || vec![Input::new("deep", &text[..]).unwrap()];
    for (order, fidelity) in [
        (Order::Preserve, Fidelity::ByteIdentical),
        (Order::Any, Fidelity::Reordered),
        (Order::Shuffle, Fidelity::Lossy),
    ] {
        let options = Options { reorder: true, order, ..Options::default() };
        let [one, three] = [1, 3].map(|threads| {
            let (mut bytes, pool) =
                (Vec::new(), rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
            let report = pool.install(|| compress(input(), &mut bytes, &options)).unwrap();
            assert!(report.header.layout != Layout::Plain && report.fidelity == fidelity, "{report:?}");
            bytes
        });
        assert!(one == three);
        assert_eq!(Archive::open(BytesSource::new("deep", one)).unwrap().compare(input()).unwrap(), fidelity);
    }
}

#[test]
fn selections_hold_across_uneven_cuts() {
    let bytes = fixture("handmade-uneven-cuts");
    let all = records(&bytes, &Selection::default()).unwrap();
    for columns in [
        Columns::NAMES,
        Columns::QUALITIES,
        Columns::NAMES | Columns::QUALITIES,
        Columns::NAMES | Columns::BASES,
    ] {
        let wanted = [columns.names, columns.bases, columns.qualities];
        let project = |fields: &[Vec<u8>; 3]| {
            [0, 1, 2].map(|field| if wanted[field] { fields[field].clone() } else { Vec::new() })
        };
        assert_eq!(
            records(&bytes, &Selection { columns, reads: 7..53 }).unwrap(),
            Vec::from_iter(all[7..53].iter().map(project))
        );
    }
}

#[test]
fn damage_under_a_matching_checksum_never_gives_other_reads() {
    let mut rng = fastrand::Rng::with_seed(2);
    for name in ["handmade-v4-overhang", "handmade-uneven-cuts"] {
        let bytes = fixture(name);
        let expected = records(&bytes, &Selection::default()).unwrap();
        assert!(records(&bytes[..bytes.len() - 1], &Selection::default()).is_err());
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());
        let frames = (0..bytes.len() - 8).map(|at| at + 8..at + 8 + word(at) as usize);
        let is_frame = |frame: &std::ops::Range<usize>| {
            !frame.is_empty()
                && frame.end <= bytes.len()
                && crc32c::crc32c(&bytes[frame.clone()]) == word(frame.start - 4)
        };
        for frame in frames.filter(is_frame) {
            let used = Vec::from_iter(frame.clone().filter(|&at| bytes[at] != 0));
            for &at in (0..30).filter_map(|_| rng.choice(&used)) {
                let mut damaged = bytes.clone();
                damaged[at] ^= 1 << (at % 8);
                let crc = crc32c::crc32c(&damaged[frame.clone()]);
                damaged[frame.start - 4..frame.start].copy_from_slice(&crc.to_le_bytes());
                assert!(records(&damaged, &Selection::default()).ok().is_none_or(|found| found == expected));
            }
        }
    }
}
