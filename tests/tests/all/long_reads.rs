//! Archives of long reads: frozen ones, and every way of reading one that has a reference frame.

use seqcask::fastq::{Format, Writer};
use seqcask::fqxv::{Archive, Columns, Options, Reader, Selection};

use crate::support::{Sandbox, fixture};

#[test]
fn frozen_archives_give_the_reads_that_fqxv_finds_in_them() {
    let expected = [
        ("handmade-edges", 0xacb7_f50b),
        ("handmade-examples", 0x1b41_0829),
        ("ours-hifi-level9", 0xfa73_dd01),
        ("ours-r10", 0xb7c8_0ea5),
        ("ours-repeated", 0x0154_baa6),
        ("ours-tiles", 0x1ec8_b7aa),
        ("seq1-qual4", 0x15e5_0777),
        ("seq2-frame-qual3-qual4", 0xd635_63ff),
        ("seq3-qual4", 0x4077_78a8),
        ("seq4-qual3-ontbin", 0x64e2_a4f2),
        ("seq4-seq0-constqual", 0x1684_7bdb),
    ];
    for (name, crc) in expected {
        let archive = Archive::open_path(fixture(&format!("fqxv-long/{name}.fqxv"))).unwrap();
        let mut writer = Writer::new(vec![Vec::new()], Format::Fastq);
        archive.scan(&Selection::default(), |batch| writer.write(batch)).unwrap();
        assert_eq!(crc32c::crc32c(&writer.finish(true).unwrap()[0]), crc, "{name}");
    }
}

/// 2,000 records of 5,000 bases each, from a genome of 600,000.
fn deep_records() -> Vec<String> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut draw =
        |letters: [char; 4], length| (0..length).map(|_| letters[rng.usize(..4)]).collect::<String>();
    let (genome, qualities) = (draw(['A', 'C', 'G', 'T'], 600_000), draw(['5', '5', '5', '6'], 7000));
    let record = |number: usize| {
        let (start, shift) = (rng.usize(..595_000), number % 2000);
        format!("@r{number:04}\n{}\n+\n{}\n", &genome[start..start + 5000], &qualities[shift..shift + 5000])
    };
    (0..2000).map(record).collect()
}

#[test]
fn a_reference_frame_serves_every_way_of_reading() {
    let (sandbox, records) = (Sandbox::new(), deep_records());
    sandbox.write("reads.fastq", records.concat());
    sandbox.ok("compress reads.fastq --block-reads 250 -o a.fqxv");
    let archive = Archive::open_path(sandbox.path("a.fqxv")).unwrap();
    assert!(archive.header().has_reference && archive.stream_sizes().unwrap().sequence < 100_000);

    assert_eq!(sandbox.ok("decompress a.fqxv -Z --reads 499..501").text(), records[499..501].concat());
    let lines: Vec<_> = records[7].lines().collect();
    assert_eq!(
        sandbox.ok("decompress a.fqxv -Z --fasta --reads 7..8").text(),
        format!(">r0007\n{}\n", lines[1])
    );
    let mut batch = Default::default();
    archive.read_block(0, Columns::QUALITIES, &mut batch).unwrap();
    assert!(batch.bases.is_empty() && batch.iter().nth(7).unwrap().qualities == lines[3].as_bytes());

    let (mut repacked, options) = (Vec::new(), Options { block_reads: Some(250), ..Options::default() });
    archive.repack(&mut repacked, &options).unwrap();
    let mut bytes = sandbox.read("a.fqxv");
    assert!(repacked == bytes);
    let mut piped = Writer::new(vec![Vec::new()], Format::Fastq);
    Reader::new("pipe", &bytes[..]).unwrap().scan(&Selection::default(), |batch| piped.write(batch)).unwrap();
    assert!(piped.finish(true).unwrap()[0] == records.concat().as_bytes());

    bytes[archive.index().unwrap().blocks()[0].offset as usize + 100] ^= 1;
    sandbox.write("damaged.fqxv", &bytes);
    assert!(sandbox.ends(3, "250", "decompress damaged.fqxv -Z --recover").text() == records[250..].concat());
    bytes[1000] ^= 1;
    sandbox.write("damaged.fqxv", &bytes);
    sandbox.ends(1, "reference", "decompress damaged.fqxv -Z --recover");
}
