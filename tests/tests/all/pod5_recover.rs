use std::fs;

use seqcask::pod5::{Reader, SignalFile};
use seqcask::signal::Recovery;

use crate::simulated::{self, READS, assert_holds, id, raw_bytes};
use crate::support::{Sandbox, fixture};

fn positions(file: &[u8], pattern: &[u8]) -> Vec<usize> {
    (0..file.len()).filter(|&at| file[at..].starts_with(pattern)).collect()
}

fn unfinished() -> Sandbox {
    let sandbox = Sandbox::new();
    for entry in fs::read_dir(fixture("pod5/unfinished")).unwrap().map(Result::unwrap) {
        sandbox.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    sandbox
}

#[test]
fn an_unfinished_file_gives_its_listed_reads_and_exports_the_rest() {
    let sandbox = unfinished();
    let ran = sandbox.ends(3, "100 reads have signal but no row", "recover . --export-signal --cleanup");
    assert!(ran.stderr.contains("kept, because") && sandbox.path("unfinished.pod5").exists());
    assert_holds(&sandbox.path("unfinished_recovered.pod5"), 0..1000);
    let mut orphans = Vec::from_iter(1000..1100);
    orphans.sort_by_key(|&index| id(index));
    assert_eq!(sandbox.read("unfinished_orphans.raw"), raw_bytes(orphans));
}

#[test]
fn signal_cut_inside_a_batch_gives_the_reads_before_the_cut() {
    let sandbox = unfinished();
    let file = sandbox.read("unfinished.pod5");
    // Read 1 has no row and read 2 has two, so frame 450 is that of read 450.
    sandbox.write("unfinished.pod5", &file[..positions(&file, &[0x28, 0xB5, 0x2F, 0xFD])[450] + 5]);
    sandbox.ends(3, &format!("read {}: its signal is missing", id(450)), "recover unfinished.pod5");
    assert_holds(&sandbox.path("unfinished_recovered.pod5"), 0..450);
}

#[test]
fn a_lost_tail_or_a_damaged_footer_or_header_costs_nothing() {
    for name in ["generation-0", "generation-7", "uncompressed", "written/0.1.0-vbz"] {
        let file = fs::read(fixture(&format!("pod5/{name}.pod5"))).unwrap();
        let zeroed = |at: usize| [&file[..at], &[0; 40], &file[at + 40..]].concat();
        let headers = positions(&file, &[0xFF; 4]);
        let mut cases = vec![
            file[..file.len() - 20].to_vec(),
            file[..file.len() - 1000].to_vec(),
            zeroed(file.len() - 70),
        ];
        if name != "uncompressed" {
            let second_batch = headers.iter().copied().filter(|at| at % 8 == 0).nth(2).unwrap();
            cases.extend([zeroed(second_batch), zeroed(second_batch + 8)[..file.len() - 20].to_vec()]);
        }
        for case in cases {
            let sandbox = Sandbox::new();
            sandbox.write("a.pod5", case);
            sandbox.ends(0, "deleted", "recover a.pod5 --cleanup");
            assert_eq!(sandbox.list("."), ["a_recovered.pod5"]);
            assert_holds(&sandbox.path("a_recovered.pod5"), 0..READS);
        }
    }
}

#[test]
fn signal_without_its_reads_table_is_counted_and_never_deleted() {
    let (sandbox, file) = (Sandbox::new(), fs::read(fixture("pod5/generation-7.pod5")).unwrap());
    sandbox.write("a.pod5", &file[..positions(&file, b"ARROW1\0\0\xFF")[2]]);
    sandbox.write("sound.pod5", &file);
    sandbox.ends(1, "119 reads have signal but no row", "recover . --cleanup");
    assert_eq!(sandbox.list("."), ["a.pod5", "sound.pod5"]);
}

#[test]
fn whatever_is_cut_or_wiped_the_output_verifies_and_has_no_wrong_sample() {
    let (sandbox, file) = (Sandbox::new(), fs::read(fixture("pod5/written/0.1.0-vbz.pod5")).unwrap());
    let recovery = Recovery { destination: seqcask::io::Destination::new(true), ..Recovery::default() };
    let (mut rng, mut saved) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..60 {
        let mut damaged = file[..file.len() - rng.usize(1..3000)].to_vec();
        let at = rng.usize(..damaged.len() - 16);
        damaged[at..at + 16].fill_with(|| rng.u8(..));
        sandbox.write("a.pod5", damaged);
        let Some(output) = recovery.run(&sandbox.path("a.pod5")).ok().flatten().and_then(|done| done.output)
        else {
            continue;
        };
        let reader = Reader::open(output).unwrap();
        assert!(reader.verify().faults.is_empty());
        for entry in (0..reader.read_count()).map(|position| reader.read(position).unwrap()) {
            if let Some(index) = (0..READS).find(|&index| id(index) == entry.id) {
                assert_eq!(reader.samples(&entry).unwrap(), simulated::samples(index));
                saved += 1;
            }
        }
    }
    assert!(saved > 30 * READS, "only {saved} reads were saved");
}
