//! The writer, and `merge`, `filter`, `subset`, `repack` and `update`.

use std::process::Command;
use std::sync::Arc;

use seqcask::io::BytesSource;
use seqcask::pod5::{Compression, Destination, Read, Reader, RunInfo, SignalFile, Writer, WriterOptions};

use crate::simulated::{self, READS, assert_holds, id};
use crate::support::{Sandbox, fixture};

const ALL: &str = "@pod5/generation-7.pod5";

fn list(indices: impl IntoIterator<Item = usize>) -> String {
    indices.into_iter().map(|index| format!("{}\n", id(index))).collect()
}

#[test]
fn what_the_first_release_wrote_still_opens() {
    for name in ["vbz", "uncompressed"] {
        let indices = (0..READS).filter(|&index| name == "vbz" || index != 2);
        assert_holds(&fixture(&format!("pod5/written/0.1.0-{name}.pod5")), indices);
    }
}

#[test]
fn the_writer_keeps_every_field_at_any_thread_count() {
    let (sandbox, source) = (Sandbox::new(), Reader::open(fixture("pod5/generation-7.pod5")).unwrap());
    let mut sizes = Vec::new();
    for (threads, compression) in [(1, Compression::Vbz), (3, Compression::Vbz), (3, Compression::None)] {
        let path = sandbox.path("out.pod5");
        let options = WriterOptions { compression, ..WriterOptions::default() };
        let mut writer = Writer::new(Destination::new(true).create(&path).unwrap(), options).unwrap();
        let reads = Vec::from_iter((0..2500).map(|index| Read {
            id: id(index),
            channel: 65_000 + index as u32,
            open_pore_level: index as f32,
            num_samples: simulated::samples(index).len() as u64,
            ..source.read((index % READS) as u64).unwrap().read
        }));
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            reads
                .iter()
                .enumerate()
                .for_each(|(index, read)| writer.push(read, &simulated::samples(index)).unwrap());
            let clashing = Arc::new(RunInfo { sample_rate: 1, ..(*reads[0].run).clone() });
            assert!(writer.push(&Read { run: clashing, ..reads[0].clone() }, &[1]).is_err());
            assert!(writer.push(&Read { id: "no uuid".into(), ..reads[0].clone() }, &[1]).is_err());
            writer.finish().unwrap();
        });
        let reader = Reader::open(&path).unwrap();
        assert!(reader.verify().faults.is_empty() && reader.batch_sizes().eq([1000, 1000, 500]));
        for index in (0..2500).step_by(7).chain([1, 2, 2499]) {
            let entry = reader.read(index as u64).unwrap();
            assert!(entry.differences(&reads[index]).is_empty() && entry.run == reads[index].run);
            assert_eq!(reader.samples(&entry).unwrap(), simulated::samples(index));
        }
        sizes.push(reader.size());
    }
    assert_eq!(sizes[0], sizes[1]);
}

#[test]
fn a_copy_of_many_buffers_is_whole() {
    let (sandbox, source) = (Sandbox::new(), Reader::open(fixture("pod5/generation-7.pod5")).unwrap());
    let mut writer = Writer::new(
        Destination::new(false).create(sandbox.path("in.pod5")).unwrap(),
        WriterOptions::default(),
    )
    .unwrap();
    let (mut rng, model) = (fastrand::Rng::with_seed(7), source.read(0).unwrap().read);
    let noise = Vec::from_iter((0..20_000).map(|_| rng.i16(..)));
    (0..350)
        .for_each(|index| writer.push(&Read { id: id(index), ..model.clone() }, &noise[index..]).unwrap());
    writer.finish().unwrap();
    sandbox.ok("merge in.pod5 -o out.pod5");
    assert!(sandbox.ok("verify out.pod5 --against in.pod5").text().contains("all 350 reads"));
}

#[test]
fn merge_joins_generations_and_tells_repeats_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("low.txt", list(0..60));
    sandbox.ok("filter @pod5/generation-0.pod5 -i low.txt -o low.pod5");
    sandbox.ok("filter @pod5/uncompressed.pod5 -i low.txt --exclude -o high.pod5");
    sandbox.ok("merge low.pod5 @pod5/empty.pod5 high.pod5 -o all.pod5");
    assert_holds(&sandbox.path("all.pod5"), 0..READS);
    sandbox.ok(&format!("verify all.pod5 --against {ALL}"));
    sandbox.ends(1, "missing from the copy", &format!("verify low.pod5 --against {ALL}"));
    sandbox.ends(1, "its own sources", "verify all.pod5 --against .");

    sandbox.ends(1, "with identical signal", "merge low.pod5 all.pod5 -o twice.pod5");
    sandbox.ends(0, "60 repeats", "merge low.pod5 all.pod5 -o twice.pod5 --merge-duplicate-reads");
    assert_holds(&sandbox.path("twice.pod5"), 0..READS);
    sandbox.ok("convert @fast5/odd/edited.fast5 -o edited.pod5");
    sandbox.ends(1, "differ in samples", "merge all.pod5 edited.pod5 -o no.pod5 --merge-duplicate-reads");
    sandbox.ends(1, "one of the inputs", "merge low.pod5 high.pod5 -f -o low.pod5");
}

#[test]
fn bad_inputs_are_each_named_and_stop_the_job_unless_it_is_to_keep_going() {
    let sandbox = Sandbox::new();
    sandbox.write("a.pod5", "");
    sandbox.write("b.pod5", "text");
    let merge = "merge a.pod5 @pod5/odd/bad-reads.pod5 b.pod5 -o out.pod5";
    assert!(sandbox.ends(1, "a.pod5", merge).stderr.contains("b.pod5"));
    assert_eq!(sandbox.list("."), ["a.pod5", "b.pod5"]);
    sandbox.ends(3, "3 reads were lost; 2 files", &format!("{merge} --keep-going"));
    assert_holds(&sandbox.path("out.pod5"), (0..3).chain(6..READS));
    sandbox.ends(1, "nothing was written", "merge a.pod5 -o none.pod5 --keep-going");
}

#[test]
fn update_edits_runs_and_merge_refuses_runs_that_then_differ() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("subset {ALL} --max-reads 60"));
    sandbox.ok("update part-00001.pod5 -o new --set sequencing_kit=sqk-rbk114 --set tracking_id.note=a=b");
    assert_holds(&sandbox.path("new/part-00001.pod5"), 0..60);
    let run = Reader::open(sandbox.path("new/part-00001.pod5")).unwrap().runs()[0].clone();
    assert_eq!(
        (&*run.sequencing_kit, run.tracking_id.last()),
        ("sqk-rbk114", Some(&("note".into(), "a=b".into())))
    );
    sandbox.ends(1, "in sequencing_kit, tracking_id", "merge new part-00002.pod5 -o out.pod5");
    sandbox.ends(1, "one of the inputs", "update part-00001.pod5 -f -o .");
    sandbox.ends(1, "would be written here", "update part-00001.pod5 new -o other");
    sandbox.ends(2, "no value for sample_rate", "update part-00001.pod5 -o new --set sample_rate=70000");
}

#[test]
fn filter_goes_by_ids_and_fields() {
    let sandbox = Sandbox::new();
    sandbox.write("ids.txt", list([7, 3, READS]));
    sandbox.ends(1, &id(READS).to_string(), &format!("filter {ALL} -i ids.txt -o out.pod5"));
    for (options, indices) in [
        ("-i ids.txt -M", vec![3, 7]),
        (
            "--run acquisition-1 --channel 1,3-4 --exclude ids.txt",
            vec![100, 101, 105, 107, 108, 112, 114, 115, 119],
        ),
        ("--min-samples 70 --max-samples 1500", vec![0]),
        ("--end-reason Signal_Positive --max-samples 24", vec![4, 54, 104]),
        ("--channel 99", vec![]),
    ] {
        sandbox.ok(&format!("filter {ALL} {options} -f -o out.pod5"));
        assert_holds(&sandbox.path("out.pod5"), indices);
    }
}

#[test]
fn subset_splits_by_table_field_and_size() {
    let sandbox = Sandbox::new();
    sandbox.write("reads.tsv", sandbox.ok(&format!("view {ALL}")).stdout);
    sandbox.ok(&format!("subset {ALL} -o table -s reads.tsv -c mux sample_rate"));
    assert_holds(&sandbox.path("table/mux-2_sample_rate-5000.pod5"), (101..READS).step_by(4));
    sandbox.write("map.csv", format!("a.pod5,{0}\nb.pod5,{0}\nb.pod5,{1}\n", id(9), id(2)));
    sandbox.ok(&format!("subset {ALL} -o csv --csv map.csv"));
    assert_holds(&sandbox.path("csv/b.pod5"), [2, 9]);
    assert_holds(&sandbox.path("csv/a.pod5"), [9]);
    sandbox.ok(&format!("subset {ALL} -o buckets --by channel --buckets 2"));
    assert_holds(
        &sandbox.path("buckets/channel_bucket-0.pod5"),
        (0..READS).filter(|index| index % 7 % 2 == 1),
    );
    sandbox.ok(&format!("subset {ALL} -o runs --by run"));
    assert_eq!(sandbox.list("runs"), ["run-acquisition-0.pod5", "run-acquisition-1.pod5"]);

    sandbox.ok(&format!("subset {ALL} -o sized --max-bytes 30kB"));
    assert!(sandbox.list("sized").iter().all(|name| sandbox.read(&format!("sized/{name}")).len() <= 30_000));
    sandbox.ok("merge sized -o joined.pod5");
    assert_holds(&sandbox.path("joined.pod5"), 0..READS);
}

fn under_limit(sandbox: &Sandbox, limit: &str, arguments: &str) -> std::process::Output {
    let ours = sandbox.command(arguments);
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &format!("ulimit {limit} && exec \"$@\""), "sh"])
        .arg(ours.get_program())
        .args(ours.get_args());
    shell.current_dir(sandbox.path(".")).output().unwrap()
}

#[test]
fn more_files_than_descriptors_are_split_and_joined() {
    let sandbox = Sandbox::new();
    assert!(under_limit(&sandbox, "-n 90", &format!("subset {ALL} -o parts --max-reads 1")).status.success());
    assert!(under_limit(&sandbox, "-n 90", "merge -t 2 parts -o joined.pod5").status.success());
    assert_holds(&sandbox.path("joined.pod5"), 0..READS);
}

#[test]
fn a_write_that_fails_leaves_the_older_file_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.write("out.pod5", "older");
    assert_eq!(under_limit(&sandbox, "-f 8", &format!("merge {ALL} -f -o out.pod5")).status.code(), Some(1));
    assert_eq!((sandbox.list("."), sandbox.read("out.pod5")), (vec!["out.pod5".into()], b"older".into()));
}

#[test]
fn a_signal_removes_the_staged_output() {
    let sandbox = Sandbox::new();
    // The list of ids never ends, so the output stays staged.
    let mut command = sandbox.command(&format!("signal {ALL} --ids - -o out"));
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    while sandbox.list(".").is_empty() {
        assert_eq!(child.try_wait().unwrap(), None);
        std::thread::yield_now();
    }
    assert!(
        Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap().success()
    );
    assert!(!child.wait().unwrap().success() && sandbox.list(".").is_empty());
}

#[test]
fn repack_evens_batches_and_no_flipped_bit_then_gives_a_wrong_sample() {
    let sandbox = Sandbox::new();
    sandbox.ok("repack @pod5/odd/uneven-batches.pod5 -o .");
    assert!(sandbox.ok("verify uneven-batches.pod5").text().contains("all signal is under checksums"));
    let file = sandbox.read("uneven-batches.pod5");
    let signal_end = file.len() / 3;
    let (mut rng, mut noticed) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..100 {
        let mut damaged = file.clone();
        damaged[rng.usize(..signal_end)] ^= 1 << rng.u8(..8);
        let Ok(reader) = Reader::new(Arc::new(BytesSource::new("damaged", damaged))) else { continue };
        for index in 0..READS {
            match reader.samples(&reader.read(index as u64).unwrap()) {
                Ok(samples) => assert_eq!(samples, simulated::samples(index)),
                Err(_) => noticed += 1,
            }
        }
    }
    assert!(noticed >= 50, "the flips mostly missed the signal");
}

#[test]
fn a_proof_notices_damage_whichever_side_has_it() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!("repack {ALL} -o ."));
    sandbox.ok(&format!("verify generation-7.pod5 --against {ALL}"));
    sandbox.ok("filter generation-7.pod5 --min-samples 100000 -o long.pod5");
    // The first cell is that of the first read, which is not among the long ones.
    let mut bytes = sandbox.read("generation-7.pod5");
    let cell = bytes.windows(4).position(|magic| magic == [0x28, 0xB5, 0x2F, 0xFD]).unwrap();
    bytes[cell + 40] ^= 4;
    ["bad.pod5", "same.pod5"].iter().for_each(|name| sandbox.write(name, &bytes));
    for (copy, source) in [("bad", "generation-7"), ("generation-7", "bad"), ("bad", "same"), ("bad", "long")]
    {
        sandbox.ends(1, &id(0).to_string(), &format!("verify {copy}.pod5 --against {source}.pod5"));
    }
}
