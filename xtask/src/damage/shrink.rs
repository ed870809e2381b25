//! Inputs that shrink while they are read. Linux tells how much a process has read.

use std::ffi::OsString;
use std::fs::{self, File};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use fastrand::Rng;
use seqcask::fastq::Input;
use seqcask::fqxv::{Options, compress};
use seqcask::pod5::{Calibration, Destination, Read, ReadId, RunInfo, Writer};

use super::judge::ended_well;
use crate::samples::{Kind, Packing, sound_ids};
use crate::tools::work_folder;
use crate::trial::Trial;

/// Texts have so many records of 256 bytes, so that a cut, and any read of a power of two, ends with a whole one.
const RECORDS: usize = 1 << 17;
const TRIES: usize = 20;

/// Gives the verdict on each command.
pub(super) fn check(program: &[OsString], rng: &mut Rng) -> Result<Vec<(String, Result<()>)>> {
    let ids = sound_ids()?;
    let text = |record: &mut dyn FnMut(&str) -> String| {
        String::from_iter(ids.iter().cycle().take(RECORDS).map(|id| record(id))).into_bytes()
    };
    let mut random =
        |letters: &[u8]| String::from_iter((0..107).map(|_| char::from(letters[rng.usize(..4)])));
    let fastq = text(&mut |id| format!("@{id}\n{}\n+\n{}\n", random(b"ACGT"), random(b"#5?I")));
    let mut archive = Vec::new();
    let options = Options { fast: true, block_reads: Some(4096), ..Options::default() };
    compress(vec![Input::new("text", &fastq[..])?], &mut archive, &options)?;
    let compressing = ["compress IN -l 1 -o out/reads.fqxv", "signal POD5 --ids IN"];
    let cases: [(&str, Vec<u8>, &[&str]); 7] = [
        ("reads.fastq.gz", Packing::Gzip.pack(&fastq)?, &compressing),
        ("reads.fastq", fastq, &compressing),
        (
            "reads.fqxv",
            archive,
            &["decompress IN", "verify IN", "info IN -s", "export IN", "repack IN --fast -o out"],
        ),
        (
            "reads.pod5",
            pod5(rng)?,
            &[
                "verify IN",
                "signal IN --format raw",
                "export IN --trace 0 -o out/trace.parquet",
                "merge IN -o out/all.pod5",
                "subset IN --max-reads 100 -o out",
                "repack IN -o out",
            ],
        ),
        ("ids.txt", text(&mut |id| format!("{id:255}\n")), &["filter POD5 --ids IN -o out/some.pod5"]),
        (
            "calls.sam",
            text(&mut |id| format!("{id}\t4\t*\t0\t0\t*\t*\t0\t0\t*\t*\tCO:Z:{:x<193}\n", "")),
            &["filter POD5 --ids IN -o out/some.pod5"],
        ),
        ("routes.csv", text(&mut |id| format!("a.pod5,{id:248}\n")), &["subset POD5 --csv IN -o out"]),
    ];
    let mut verdicts = Vec::new();
    for (name, bytes, commands) in cases {
        for arguments in commands {
            verdicts
                .push((format!("{name} shrinks: {arguments}"), cut_under(program, name, &bytes, arguments)));
        }
    }
    Ok(verdicts)
}

fn pod5(rng: &mut Rng) -> Result<Vec<u8>> {
    let path = work_folder("damage")?.join("large.pod5");
    let run = Arc::new(RunInfo { acquisition_id: "run".into(), sample_rate: 5000, ..RunInfo::default() });
    let mut writer = Writer::new(Destination::new(true).create(&path)?, Default::default())?;
    let samples = Vec::from_iter((0..100_000).map(|_| rng.i16(..)));
    for number in 1..=400u128 {
        let read = Read::new(
            ReadId::Uuid(number.to_be_bytes()),
            run.clone(),
            Calibration { offset: 0.0, scale: 1.0 },
        );
        writer.push(&read, &samples)?;
    }
    writer.finish()?;
    Ok(fs::read(path)?)
}

/// Cuts off the last quarter once an eighth has been read. That counts only if under half has been read by then.
fn cut_under(program: &[OsString], name: &str, bytes: &[u8], arguments: &str) -> Result<()> {
    for _ in 0..TRIES {
        let trial = Trial::new(program, "damage/shrinking", Kind::Ids, name, bytes)?;
        let (input, child) = (File::options().write(true).open(trial.input())?, trial.start(arguments)?);
        let proc = |file| fs::read_to_string(format!("/proc/{}/{file}", child.id()));
        let so_far = || proc("io").ok()?.strip_prefix("rchar: ")?.lines().next()?.parse::<usize>().ok();
        while so_far().is_some_and(|size| size < bytes.len() / 8) && !proc("status")?.contains("(zombie)") {
            std::thread::sleep(Duration::from_micros(100));
        }
        input.set_len(bytes.len() as u64 / 4 * 3)?;
        let is_in_time = so_far().is_some_and(|size| (bytes.len() / 8..bytes.len() / 2).contains(&size));
        let outcome = trial.finish(child)?;
        ended_well(&outcome)?;
        if is_in_time {
            ensure!(outcome.status.code() == Some(1), "{}: {}", outcome.status, outcome.stderr.trim());
            return Ok(());
        }
    }
    bail!("the input could not be cut while it was being read")
}
