//! `info`, `view`, `inspect`, `signal` and `verify` on POD5.

use std::process::Stdio;

use serde_json::json;

use crate::simulated::{READS, id, raw_bytes};
use crate::support::{Sandbox, fixture};

#[test]
fn info_gives_runs_and_durations() {
    let info = Sandbox::new().ok("info --json @pod5/generation-7.pod5").json();
    assert_eq!(
        [&info["reads"], &info["samples"], &info["channels"]],
        [READS, raw_bytes(0..READS).len() / 2, 7]
    );
    assert_eq!([&info["longest_seconds"], &info["n50_seconds"]], [25.625; 2]);
    assert_eq!(
        (&info["end_reasons"]["mux_change"], &info["signal_compression"]),
        (&json!(24), &json!("vbz"))
    );
    assert_eq!([&info["runs"][1]["sample_rate"], &info["runs"][1]["reads"]], [5000, 20]);
    let text = Sandbox::new().ok("info @pod5");
    assert!(text.text().contains(r#"a "quoted",\tname"#) && text.text().contains("all signal files"));
}

#[test]
fn view_writes_what_pod5_writes() {
    let sandbox = Sandbox::new();
    let table = sandbox.ok("view @pod5/generation-7.pod5");
    let expected = format!(
        "{}\tgeneration-7.pod5\t100\t3\t1\tunknown\t20.00000000\t100000\t0.00400000\t20\t0\t5000\t212.50000000\t\
         NaN\tNaN\tNaN\tNaN\t0\t0.00000000\t\"\"\tsimulated\t\"a \"\"quoted\"\",\tname\"\tSIM00001\tnot_set\tNaN\tNaN\tNaN",
        id(100)
    );
    assert_eq!(table.text().lines().nth(101), Some(&*expected));
    let chosen = sandbox.ok("view -i experiment_id,mux,channel -x mux --separator , @pod5/generation-0.pod5");
    assert!(chosen.text().starts_with("channel,experiment_id\n1,not_set\n"));
    assert_eq!(sandbox.ok("view -I @pod5/empty.pod5").text(), "read_id\n");
    sandbox.ends(2, "no field 'colour'", "view -i colour @pod5/empty.pod5");
}

#[test]
fn inspect_goes_past_a_read_with_no_samples() {
    assert_eq!(Sandbox::new().ok("inspect reads @pod5/generation-7.pod5").text().lines().count(), 1 + READS);
    let read = Sandbox::new().ok(&format!("inspect read @pod5/generation-0.pod5 {}", id(2)));
    assert!(read.text().contains("\tsample_count: 102500\n"));
}

#[test]
fn inspect_counts_two_bytes_for_each_uncompressed_sample() {
    let table = Sandbox::new().ok("inspect reads @pod5/uncompressed.pod5");
    assert!(table.text().lines().nth(1).unwrap().contains(",1500,3000,1.000,"));
}

#[test]
fn signal_follows_the_order_asked_for() {
    let sandbox = Sandbox::new();
    let signal = |options: &str| sandbox.ok(&format!("signal @pod5/generation-7.pod5 {options}"));
    assert_eq!(signal("--format raw -t 3").stdout, raw_bytes(0..READS));
    sandbox.write("ids.txt", format!("read_id\r\n{}\r\n{}\r\n", id(9).to_string().to_uppercase(), id(2)));
    assert_eq!(signal("--format raw --ids ids.txt").stdout, raw_bytes([9, 2]));
    assert!(
        signal("--sweep 4 --pa").text().starts_with(&format!("read_id\tsample\tpa\n{}\t0\t110.0\n", id(4)))
    );
    assert_eq!(signal("--sweep 2").text().lines().count(), 1 + 102_500);
    signal("--sweep 0 -o out.npy");
    let array = sandbox.read("out.npy");
    assert!(
        String::from_utf8_lossy(&array[..128]).contains("'<i2', 'fortran_order': False, 'shape': (1500,)")
    );
    assert_eq!(array[128..], raw_bytes([0]));
    sandbox.ends(1, "missing from the input", &format!("signal @pod5/generation-7.pod5 --id {}", id(READS)));
}

#[test]
fn verify_names_each_bad_read_and_the_shape_of_batches() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("verify @pod5").text().matches(": ok").count(), 5);
    let bad = sandbox.ends(1, "num_samples is 7", "verify @pod5/odd/bad-reads.pod5");
    assert!((3..6).all(|index| bad.stderr.contains(&format!("read {}:", id(index)))), "{}", bad.stderr);
    sandbox.ends(1, "uneven batches", "verify @pod5/odd/uneven-batches.pod5");
    let mut file = std::fs::read(fixture("pod5/generation-7.pod5")).unwrap();
    file[10] ^= 1;
    sandbox.write("marker.pod5", file);
    sandbox.ends(1, "markers differ", "verify marker.pod5");
}

#[test]
fn a_bad_file_gets_one_message_and_leaves_no_output() {
    let sandbox = Sandbox::new();
    let file = std::fs::read(fixture("pod5/generation-7.pod5")).unwrap();
    sandbox.write("cut", &file[..file.len() - 20]);
    sandbox.write("empty", "");
    sandbox.write("foreign", "not signal");
    let unfinished = "@pod5/unfinished/unfinished.pod5";
    for (name, cause) in
        [("cut", "cut short"), ("empty", "empty"), ("foreign", "signature"), (unfinished, "is unfinished")]
    {
        for verb in ["info", "verify", "view -o out", "signal -o out", "inspect summary"] {
            assert_eq!(sandbox.ends(1, cause, &format!("{verb} {name}")).stderr.lines().count(), 1);
        }
    }
    sandbox.ends(1, "num_samples", "signal @pod5/odd/bad-reads.pod5 -o out");
    sandbox.ends(1, "one of the inputs", "view cut -f -o cut");
    assert_eq!(sandbox.list("."), ["cut", "empty", "foreign"]);
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    let mut child =
        sandbox.command("signal @pod5").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
