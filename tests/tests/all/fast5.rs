//! Reading FAST5, `convert`, and `verify --against`.

use std::fs;
use std::sync::Arc;

use seqcask::fast5::{Reader, SignalFile};
use seqcask::io::BytesSource;

use crate::simulated::{assert_holds, id};
use crate::support::{Sandbox, fixture};

/// The reads of multi.fast5, in the order of their groups.
fn multi() -> Vec<usize> {
    let mut indices = vec![0, 1, 2, 3, 4, 5, 6, 100, 101];
    indices.sort_by_key(|&index| id(index));
    indices
}

fn copy(sandbox: &Sandbox, from: &str, to: &str) {
    sandbox.write(to, fs::read(fixture(&format!("fast5/{from}.fast5"))).unwrap());
}

#[test]
fn every_layout_and_codec_gives_the_simulated_reads() {
    assert_holds(&fixture("fast5/multi.fast5"), multi());
    assert_holds(&fixture("fast5/single.fast5"), [8]);
    let sandbox = Sandbox::new();
    let info = sandbox.ok("info --json @fast5 @fast5/odd/bulk.fast5").json();
    assert_eq!([0, 1, 2].map(|file| info[file]["layout"].clone()), ["multi-read", "single-read", "bulk"]);
    assert_eq!(info[0]["signal_compression"], "deflate, none, shuffle+deflate, vbz");
    assert_eq!(info[0]["base_called_reads"], 1);
    let mixed = sandbox.ends(0, "bulk", "view -IH @fast5 @pod5/generation-3.pod5 @fast5/odd/bulk.fast5");
    assert_eq!(mixed.text().lines().count(), 130);
}

#[test]
fn convert_is_proved_and_says_what_it_does_not_carry() {
    let sandbox = Sandbox::new();
    copy(&sandbox, "multi", "again.fast5");
    sandbox.ends(0, "9 repeats", "convert fast5 @fast5 again.fast5 -o . --signal-chunk-size 30000");
    assert_holds(&sandbox.path("output.pod5"), multi().into_iter().chain([8]));
    assert!(sandbox.ok("verify output.pod5 --against @fast5").text().contains("1 have base calls"));
    for (source, cause) in [
        ("odd/edited", "differs in samples"),
        ("odd/bulk", "bulk"),
        ("odd/flawed", "no raw signal"),
        ("absent", "absent"),
    ] {
        sandbox.ends(1, cause, &format!("verify output.pod5 --against @fast5 @fast5/{source}.fast5"));
    }
    let conflict =
        sandbox.ends(1, "edited.fast5", "convert @fast5/multi.fast5 @fast5/odd/edited.fast5 -o no.pod5");
    assert!(conflict.stderr.contains("multi.fast5") && !sandbox.path("no.pod5").exists());
    sandbox.ends(1, "to_fast5 is not supported", "convert to_fast5 output.pod5 -o out");
}

#[test]
fn a_bad_read_loses_only_itself_and_runs_under_one_id_stay_apart() {
    let sandbox = Sandbox::new();
    let ran = sandbox.ends(3, "3 reads were lost; 1 files", "convert @fast5/odd -o out.pod5");
    for message in
        ["no raw signal", "no calibration", "signal is missing", "bulk", "ambiguous", "acquisition-0.2"]
    {
        assert!(ran.stderr.contains(message), "{message}: {}", ran.stderr);
    }
    let table = sandbox.ok("view -H -i read_number,end_reason,sample_id out.pod5");
    assert!(
        ["14\tunknown\tnot_set", "15\tunknown\tother"]
            .iter()
            .all(|line| table.text().lines().any(|found| found == *line))
    );
    sandbox.ok("verify out.pod5 --against @fast5/odd/edited.fast5");
    sandbox.ends(1, "nothing written", "convert --strict @fast5/odd -o strict.pod5");
    sandbox.ends(1, "nothing was written", "convert @fast5/odd/bulk.fast5 -o none.pod5");
    assert_eq!(sandbox.list("."), ["out.pod5"]);
}

#[test]
fn a_second_one_to_one_run_does_what_is_left_and_repeats_the_losses() {
    let sandbox = Sandbox::new();
    [("multi", "in/a/multi.fast5"), ("single", "in/single.fast5"), ("odd/flawed", "in/flawed.fast5")]
        .into_iter()
        .for_each(|(from, to)| copy(&sandbox, from, to));
    let convert = "convert -r in -O in -o out";
    sandbox.ends(3, "to 3 files; 3 reads were lost", convert);
    let first = sandbox.read("out/single.pod5");
    sandbox.ok("filter out/a/multi.pod5 --channel 1 -o part.pod5");
    sandbox.write("out/a/multi.pod5", sandbox.read("part.pod5"));
    sandbox.ends(3, "wrote 9 reads to 1 file; 3 reads were already converted; 3 reads were lost", convert);
    assert_holds(&sandbox.path("out/a/multi.pod5"), multi());
    assert_eq!(sandbox.read("out/single.pod5"), first);
    sandbox.ok("verify -r out --against in/a in/single.fast5");

    sandbox.write("out/single.pod5", sandbox.read("part.pod5"));
    sandbox.ends(3, "has reads that the source has not", convert);
    assert_eq!(sandbox.read("out/single.pod5"), sandbox.read("part.pod5"));
}

#[test]
fn damage_never_panics_and_one_bad_group_does_not_hide_the_others() {
    let file = fs::read(fixture("fast5/multi.fast5")).unwrap();
    let open = |bytes: Vec<u8>| Reader::new(Arc::new(BytesSource::new("damaged", bytes)));
    let (mut rng, mut partly) = (fastrand::Rng::with_seed(6), 0);
    for _ in 0..400 {
        let mut damaged = file.clone();
        let at = rng.usize(..file.len() / 8) * 8;
        damaged[at..at + 8].copy_from_slice(
            &[0, u64::MAX, rng.u64(..file.len() as u64) & !7, rng.u64(..)][rng.usize(..4)].to_le_bytes(),
        );
        let faults = open(damaged).map_or_else(|error| vec![error], |reader| reader.verify().faults);
        assert!(faults.iter().all(|fault| fault.file() == Some("damaged")));
        partly += usize::from(faults.iter().any(|fault| fault.message().starts_with("read ")));
    }
    assert!(partly > 10);

    // The root's symbol node lists the groups by name, with each one's header address at byte 8 of its 40.
    let node = file.windows(4).position(|window| window == b"SNOD").unwrap();
    let header = u64::from_le_bytes(*file[node + 16..].first_chunk().unwrap()) as usize;
    let mut damaged = file.clone();
    damaged[header] = 0x7F;
    let reader = open(damaged).unwrap();
    assert_eq!((reader.read_count(), reader.verify().reads, reader.verify().faults.len()), (9, 8, 1));
}
