//! `compress`, `decompress`, and `info` and `verify` on archives.

use std::fs::File;

use sha2::{Digest, Sha256};

use crate::support::Sandbox;

const FIRST: &str = "@a/1\r\nACGT\r\n+a/1\r\nII#5\r\n@b/1\r\nNNac\r\n+b/1\r\n!~5I";
const SECOND: &str = "@a/2\nGG\n+\nII\n@b/2\n\n+\n\n";

fn with_pair() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s_R1.fq", FIRST);
    sandbox.write("s_I1.fq", SECOND);
    sandbox
}

#[test]
fn frozen_archives_give_their_text() {
    let frozen = std::fs::read_to_string(crate::support::fixture("fqxv/SHA256.tsv")).unwrap();
    for (name, hash) in frozen.lines().map(|line| line.split_once('\t').unwrap()) {
        let text = Sandbox::new().ok(&format!("decompress @fqxv/{name}")).stdout;
        assert_eq!(hex::encode(Sha256::digest(text)), hash, "{name}");
    }
}

#[test]
fn each_mate_comes_back_byte_for_byte() {
    let sandbox = with_pair();
    sandbox.ends(0, "byte-identical, verified", "compress s_R1.fq s_I1.fq --verify");
    sandbox.ok("decompress s.fqxv --split out --no-gzip");
    assert_eq!(
        [sandbox.read("out_R1.fastq"), sandbox.read("out_I1.fastq")],
        [FIRST, SECOND].map(str::as_bytes)
    );
    sandbox.ok("decompress s.fqxv --split out --mate-style num");
    assert!(
        sandbox.ok("verify s.fqxv --against out_1.fastq.gz out_2.fastq.gz").text().contains("byte-identical")
    );
    assert!(sandbox.ok("decompress s.fqxv").text().ends_with("!~5I\r\n@b/2\n\n+\n\n"));
    assert_eq!(sandbox.ok("decompress s.fqxv --fasta --reads 1..3").text(), ">a/2\nGG\n>b/1\nNNac\n");
    assert_eq!(sandbox.ok("decompress s.fqxv --names --reads 3..").text(), "b/2\n");
    let info = sandbox.ok("info s.fqxv --stats --json").json();
    assert_eq!([&info["reads"], &info["group_size"], &info["bases"], &info["n_bases"]], [4, 2, 10, 2]);
}

#[test]
fn pipes_work_in_both_directions() {
    let sandbox = with_pair();
    let pipe = |arguments, from| {
        let output =
            sandbox.command(arguments).stdin(File::open(sandbox.path(from)).unwrap()).output().unwrap();
        (output.status.code(), output.stdout)
    };
    sandbox.write("x", pipe("compress - -o -", "s_R1.fq").1);
    assert_eq!(pipe("decompress -", "x"), (Some(0), FIRST.into()));
    assert_eq!(pipe("compress - -f -o s_R1.fq", "s_R1.fq").0, Some(1));
    assert_eq!(sandbox.read("s_R1.fq"), FIRST.as_bytes());
}

#[test]
fn the_verdict_says_what_changed() {
    let sandbox = with_pair();
    sandbox.write("wrapped.fq", "@a/2\nG\nG\n+\nII\n@b/2\n\n+\n\n");
    sandbox.ends(0, "same records", "compress wrapped.fq");
    assert!(sandbox.ok("verify wrapped.fqxv --against wrapped.fq").text().contains("same records"));
    sandbox.ends(1, "record 1 of s_R1.fq differs in its name", "verify wrapped.fqxv --against s_R1.fq");
    sandbox.write("longer.fq", SECOND.repeat(2));
    sandbox.ends(1, "holds 2 reads, and the source 4", "verify wrapped.fqxv --against longer.fq");
    sandbox.ends(0, "lossy", "compress s_R1.fq --quality-bin bin4 --verify");
    sandbox.ends(1, "lossy", "verify s_R1.fqxv --against s_R1.fq");
    sandbox.write("shifted.fq", SECOND.replace("@b", "@c"));
    sandbox.ends(0, "out of step from record 2", "compress -q s_R1.fq shifted.fq -o y");
}

#[test]
fn only_any_and_shuffle_give_up_the_order() {
    let sandbox = Sandbox::new();
    sandbox.ok("decompress @fqxv/reorder-v4-ref4-paired.fqxv --split deep --no-gzip");
    for (options, verdict, layout) in [
        ("deep_R2.fastq --order shuffle", "byte-identical", "reordered"),
        ("--max", "byte-identical", "reordered"),
        ("--order shuffle --keep-order --no-rescue", "byte-identical", "reordered"),
        ("--order shuffle", "lossy", "reordered"),
        ("--order any --memory 1M", "byte-identical", "plain"),
    ] {
        sandbox.ends(
            0,
            &format!("{verdict}, verified"),
            &format!("compress -f -o x --verify deep_R1.fastq {options}"),
        );
        assert_eq!(sandbox.ok("info x --json").json()["layout"], layout, "{options}");
    }
    sandbox.write("tiny.fq", SECOND);
    sandbox.ends(0, "does not make these reads smaller", "compress --max tiny.fq");
    sandbox.ends(1, "has no index", "decompress @fqxv/reorder-v3-group3.fqxv --recover");
}

#[test]
fn a_refusal_leaves_no_output() {
    let sandbox = with_pair();
    sandbox.write("short.fq", "@a/2\nGG\n+\nII\n");
    sandbox.ends(1, "short.fq: record 2: the file ends", "compress s_R1.fq short.fq -o x");
    sandbox.ends(1, "one of the inputs", "compress short.fq -f -o short.fq");
    sandbox.ends(1, "not an FQXV archive", "decompress short.fq -o x");
    assert!(sandbox.ok("compress short.fq --estimate tsv").text().starts_with("sampled_reads\treads"));
    assert_eq!(sandbox.list("."), ["s_I1.fq", "s_R1.fq", "short.fq"]);
}

#[test]
fn damage_is_named_and_the_rest_recovered() {
    let sandbox = with_pair();
    sandbox.ok("compress s_I1.fq -o x --block-reads 1");
    let mut bytes = sandbox.read("x");
    bytes[100] ^= 1;
    sandbox.write("x", bytes);
    sandbox.ends(1, "block 0 (reads 0..1)", "verify x");
    sandbox.ends(1, "block 0: the checksum is wrong", "decompress x -o out");
    assert!(!sandbox.path("out").exists());
    sandbox.ends(3, "lost block 0", "decompress x --recover -o out");
    assert_eq!(sandbox.read("out"), b"@b/2\n\n+\n\n");
}
