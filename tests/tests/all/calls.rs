//! Reads chosen from base calls. `xtask/python/fixtures_calls.py` lists the records of the fixtures.

use seqcask::calls::{Calls, Query};

use crate::simulated::{assert_holds, id, raw_bytes};
use crate::support::{Sandbox, fixture};

const SIGNAL: &str = "signal --format raw @pod5/generation-7.pod5";

#[test]
fn sam_and_bam_give_parents_and_both_strands_once() {
    let sandbox = Sandbox::new();
    for file in ["@calls/calls.sam", "@calls/calls.bam"] {
        let counts = "6 records (2 split, 1 duplex) come from 4 reads";
        assert_eq!(
            sandbox.ends(0, counts, &format!("{SIGNAL} --ids {file}")).stdout,
            raw_bytes([5, 7, 3, 0])
        );
        for (choice, reads) in [
            ("--mapped", &[5, 7, 3][..]),
            ("--unmapped", &[5, 0]),
            ("--region chr1:195-195", &[3]),
            ("--region chr1:196-899", &[5]),
            ("--region chr1:1-99", &[]),
            ("--region chr1:907-1,000", &[5, 7]),
            ("--region HLA:01 --region chr1:908", &[3]),
        ] {
            let ran = sandbox.ok(&format!("{SIGNAL} --ids {file} {choice}"));
            assert!(ran.stdout == raw_bytes(reads.iter().copied()), "{file} {choice}");
        }
        sandbox.ends(
            1,
            "no reference '1'; the first is 'chr1'",
            &format!("{SIGNAL} --ids {file} --region 1:5-9"),
        );
    }
}

#[test]
fn filter_and_subset_copy_the_reads_of_base_calls() {
    let sandbox = Sandbox::new();
    let inputs = "@pod5/generation-7.pod5 --ids @calls/calls.bam";
    sandbox.ok(&format!("filter {inputs} --mapped -o mapped.pod5"));
    assert_holds(&sandbox.path("mapped.pod5"), [3, 5, 7]);
    sandbox.ok(&format!("filter {inputs} --unmapped -o rest.pod5 --exclude"));
    assert_holds(&sandbox.path("rest.pod5"), (1..120).filter(|&read| read != 5));
    sandbox.ok(&format!("subset {inputs} --by tag:BC -o out"));
    assert_eq!(sandbox.list("out").len(), 3);
    for (name, reads) in [("barcode01", &[3, 5][..]), ("barcode02", &[5, 7]), ("unclassified", &[0])] {
        assert_holds(&sandbox.path(&format!("out/BC-{name}.pod5")), reads.iter().copied());
    }
    sandbox.write("odd.fastq", format!("@{} BC:Z:/../../up\nA\n+\nI\n", id(4)));
    sandbox.ok("subset @pod5/generation-7.pod5 --by tag:BC --ids odd.fastq -o odd");
    assert_eq!(sandbox.list("odd"), ["BC-%2F..%2F..%2Fup.pod5"]);
    sandbox.ends(2, "need each other", &format!("subset {inputs} --by channel"));
}

#[test]
fn tags_group_the_reads() {
    for file in ["calls/calls.sam", "calls/calls.bam"] {
        let groups = |tag: &str| {
            let query = Query { group_by: Some(tag.parse().unwrap()), ..Query::default() };
            seqcask::read_calls(&fixture(file), &query).map(|calls| calls.groups)
        };
        let pairs = |pairs: &[(usize, &str)]| {
            Vec::from_iter(pairs.iter().map(|&(read, group)| (id(read), group.into())))
        };
        let (one, two, none) = ("barcode01", "barcode02", "unclassified");
        assert_eq!(groups("BC").unwrap(), pairs(&[(5, two), (7, two), (3, one), (5, one), (0, none)]));
        assert_eq!(groups("ch").unwrap(), pairs(&[(5, none), (7, none), (3, "300"), (0, "-2")]));
        assert_eq!(groups("bc").unwrap_err().message(), "no record has the tag bc");
    }
}

#[test]
fn fastq_fasta_and_archives_are_told_by_their_content() {
    let sandbox = Sandbox::new();
    let headers = [
        format!("{}\tqs:f:9\tpi:Z:{}", id(1000), id(4)),
        format!("{} runid=a parent_read_id={} barcode=barcode01", id(1001), id(4)),
        format!("{0} parent_read_id={0}", id(9)),
        format!("{};{}", id(8), id(9)),
        format!("SRR1.5 {}/1", id(6)),
        format!("{}_Basecall_1D_template", id(3).to_string().to_uppercase()),
    ];
    let text =
        |start, rest| String::from_iter(headers.iter().map(|header| format!("{start}{header}\n{rest}")));
    sandbox.write("fastq", text("@", "ACGT\n+\n@III\n"));
    sandbox.write("windows", format!("\u{FEFF}{}", text("@", "ACGT\n+\n@III\n").replace('\n', "\r\n")));
    sandbox.write("fasta", text(">", "AC\nGT\n"));
    sandbox.ok("compress fastq -o archive");
    sandbox.ok("decompress archive -o fastq.gz");
    for file in ["fastq", "windows", "fasta", "archive", "fastq.gz"] {
        let ran = sandbox.ends(
            0,
            "6 records (2 split, 1 duplex) come from 5 reads",
            &format!("{SIGNAL} --ids {file}"),
        );
        assert!(ran.stdout == raw_bytes([4, 9, 8, 6, 3]), "{file}");
        sandbox.ends(1, "needs SAM or BAM", &format!("{SIGNAL} --ids {file} --mapped"));
    }
    let piped = Calls::read("pipe", &sandbox.read("archive")[..], &Query::default()).unwrap();
    assert_eq!(piped.ids, [4, 9, 8, 6, 3].map(id));
}

#[test]
fn files_that_would_pass_for_fewer_reads_are_reported() {
    let sandbox = Sandbox::new();
    let sam = std::fs::read_to_string(fixture("calls/calls.sam")).unwrap();
    for text in [sam, format!(">{}\nAC\n>{}\nGT\n", id(3), id(4))] {
        sandbox.write("calls", text.replace('\n', "\r"));
        sandbox.ends(1, "line 1: lines end in CR alone", &format!("{SIGNAL} --ids calls"));
    }
    sandbox.write("list", "read_id\n");
    sandbox.ends(0, "warning: list: the list names no read", &format!("{SIGNAL} --ids list"));
}

#[test]
fn a_table_may_be_compressed_and_must_be_whole() {
    let sandbox = Sandbox::new();
    let mut writer = seqcask::fastq::BgzfWriter::new(Vec::new());
    std::io::Write::write_all(&mut writer, format!("read_id,part\n{},a\n", id(3)).as_bytes()).unwrap();
    let table = writer.finish().unwrap();
    let subset = "subset @pod5/generation-7.pod5 --table table --columns part -o parts";
    sandbox.write("table", &table[..table.len() - 28]);
    sandbox.ends(1, "table", subset);
    sandbox.write("table", table);
    sandbox.ends(0, "wrote 1 reads", subset);
}

#[test]
fn absurd_sizes_in_bam_are_refused_before_anything_is_read() {
    for start in [&b""[..], &[0; 4], &[0; 8]] {
        let bam = [b"BAM\x01", start, &[0xFF; 4]].concat();
        let error = Calls::read("calls.bam", &bam[..], &Query::default()).unwrap_err();
        assert_eq!(error.kind(), seqcask::ErrorKind::OverLimit);
    }
}

#[test]
fn damaged_bam_gives_an_error_and_never_a_panic() {
    let mut inflated = Vec::new();
    let mut input = seqcask::fastq::Input::open(fixture("calls/calls.bam")).unwrap();
    std::io::copy(&mut input, &mut inflated).unwrap();
    let read = |bytes: &[u8]| Calls::read("calls.bam", bytes, &Query::default());
    let whole_prefixes = (4..=inflated.len()).filter(|&size| read(&inflated[..size]).is_ok());
    assert_eq!(whole_prefixes.count(), 7, "only cuts between records leave a valid file");
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..500 {
        let mut bytes = inflated.clone();
        bytes[random.usize(4..inflated.len())] = random.u8(..);
        assert!(read(&bytes).map_or(true, |calls| calls.ids.len() <= 8));
    }
}
