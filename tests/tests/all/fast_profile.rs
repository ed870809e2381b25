//! The fast profile, and repacking between profiles.

use seqcask::fqxv::{Archive, Columns};

use crate::support::{Sandbox, fixture};

const FROZEN: [(&str, u32); 3] = [("pairs", 0x3d5c_aa53), ("amplicons", 0xed53_8f94), ("long", 0xc874_00d5)];

fn with_fixture(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.fqxv", std::fs::read(fixture(&format!("fqxv-fast/{name}.fqxv"))).unwrap());
    sandbox
}

#[test]
fn frozen_archives_give_their_reads_at_every_simd_level() {
    for (name, crc) in FROZEN {
        let sandbox = with_fixture(name);
        for level in ["scalar", ""] {
            let output = sandbox.command("decompress -Z a.fqxv").env("SEQCASK_SIMD", level).output().unwrap();
            assert_eq!(crc32c::crc32c(&output.stdout), crc, "{name}");
        }
    }
}

#[test]
fn a_fast_archive_says_what_it_is_and_reads_like_any_other() {
    let sandbox = with_fixture("pairs");
    let text = sandbox.ok("decompress -Z a.fqxv").text().to_owned();
    let records: Vec<_> =
        text.split_inclusive('\n').collect::<Vec<_>>().chunks(4).map(<[_]>::concat).collect();
    sandbox.write("reads.fastq", &text);
    let ran = sandbox.ok("compress --fast --verify --block-reads 100 -t 1 reads.fastq -o b.fqxv");
    assert!(ran.stderr.contains("needs seqcask") && ran.stderr.contains("byte-identical"), "{}", ran.stderr);
    assert!(sandbox.ok("info b.fqxv").text().contains("needs seqcask"));
    sandbox.ok("compress --fast --block-reads 100 -t 3 reads.fastq -o c.fqxv");
    let mut bytes = sandbox.read("b.fqxv");
    assert!(bytes == sandbox.read("c.fqxv") && bytes[6..14] == (1u64 << 63).to_le_bytes());

    assert_eq!(sandbox.ok("decompress -Z b.fqxv --reads 198..202").text(), records[198..202].concat());
    let (archive, mut batch) = (Archive::open_path(sandbox.path("b.fqxv")).unwrap(), Default::default());
    let first = archive.index().unwrap().blocks()[0].clone();
    bytes[first.streams.sequence.range.start as usize + 50] ^= 1;
    sandbox.write("damaged.fqxv", &bytes);
    let damaged = Archive::open_path(sandbox.path("damaged.fqxv")).unwrap();
    damaged.read_block(0, Columns::QUALITIES, &mut batch).unwrap();
    assert!(records[0].trim_end().as_bytes().ends_with(&batch.qualities[..150]));
    assert!(sandbox.ends(3, "100", "decompress -Z damaged.fqxv --recover").text() == records[100..].concat());
    sandbox.ends(2, "--fast", "compress --fast -l 9 reads.fastq -o d.fqxv");
}

#[test]
fn repacking_keeps_the_text_in_both_directions() {
    let sandbox = with_fixture("pairs");
    let text = sandbox.ok("decompress -Z a.fqxv").text().replace('\n', "\r\n");
    sandbox.write("reads.fastq", text.trim_end());
    sandbox.ok("compress --quality-bin bin2 --block-reads 70 reads.fastq -o default.fqxv");
    let expected = sandbox.ok("decompress -Z default.fqxv").stdout;

    sandbox.ok("repack default.fqxv --fast -o fast.fqxv");
    sandbox.ok("repack fast.fqxv -o again");
    for (name, is_fast) in [("fast.fqxv", true), ("again/fast.fqxv", false)] {
        assert!(sandbox.ok(&format!("decompress -Z {name}")).stdout == expected);
        let archive = Archive::open_path(sandbox.path(name)).unwrap();
        let header = archive.header();
        assert_eq!(
            (header.is_fast(), header.group_size, header.binning.unwrap().name()),
            (is_fast, 2, "bin2")
        );
    }
    sandbox.ends(1, "exists", "repack fast.fqxv -o again");
    sandbox.ends(1, "input", "repack fast.fqxv -f -o .");

    let mut bytes = sandbox.read("fast.fqxv");
    bytes[500] ^= 1;
    sandbox.write("damaged.fqxv", bytes);
    sandbox.ends(1, "block 0", "repack damaged.fqxv -o lost.fqxv");
    assert!(!sandbox.path("lost.fqxv").exists());
}
