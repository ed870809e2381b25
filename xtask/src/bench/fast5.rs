//! Reading and converting FAST5.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Bench;
use super::measure::table;
use crate::tools::output;

/// Writes the first reads of a POD5 file as FAST5.
pub(super) fn write(bench: &Bench, source: &Path, path: &Path, kind: &str, reads: u32) -> Result<()> {
    output(bench.peers.script("repeat_fast5.py").args([source, path]).args([kind, &reads.to_string()]))
        .map(drop)
}

fn input(bench: &Bench, name: &str, source: &Path, kind: &str, reads: u32) -> Result<PathBuf> {
    bench.input(name, |path| write(bench, source, path, kind, reads))
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (rna, dna) = (bench.rna_pod5(1)?, bench.dna_pod5()?);
    let mut files = Vec::new();
    for (name, source) in [("RNA", &rna), ("DNA", &dna)] {
        for codec in ["vbz", "deflate"] {
            files.push((
                format!("{name}, {codec}"),
                input(bench, &format!("{name}-{codec}.fast5"), source, codec, 4000)?,
            ));
        }
    }
    let singles = input(bench, "singles", &rna, "single", 20_000)?;
    if bench.prepare_only {
        return Ok(());
    }

    table(
        "FAST5 files of 4,000 reads, in CPU seconds on one thread",
        "Input | Read | h5py | Ratio | `convert` | pod5 | Ratio | Memory, MB",
    );
    let target = bench.scratch()?.join("out.pod5");
    for (name, path) in &files {
        let (read, h5py) = (
            bench.time(bench.seqcask("signal --format raw -t 1").arg(path))?.cpu,
            bench.peer_seconds("h5py", path)?,
        );
        let ours = bench.time(bench.seqcask("convert -t 1").arg(path).arg("-o").arg(&target))?;
        let pod5 = bench
            .time_once(
                bench
                    .peers
                    .command("pod5")
                    .args(["convert", "fast5", "-t", "1"])
                    .arg(path)
                    .arg("-o")
                    .arg(&target),
            )?
            .cpu;
        let (reading, converting) = (h5py / read, pod5 / ours.cpu);
        println!(
            "| {name} | {read:.3} | {h5py:.2} | {reading:.1}x | {:.3} | {pod5:.2} | {converting:.1}x | {:.0} |",
            ours.cpu, ours.memory
        );
    }

    // It takes minutes, so one input must do.
    table("The first of those as picoamperes, in CPU seconds on one thread", "seqcask | openreadout");
    let current = bench.time(bench.seqcask("signal --pa --format raw -t 1").arg(&files[0].1))?.cpu;
    println!("| {current:.3} | {:.1} |", bench.peer_seconds("openreadout", &files[0].1)?);

    table("`convert` of single-read files", "Files | CPU s | wall s | memory, MB");
    for (count, folder) in [(2000, singles.join("0")), (20_000, singles)] {
        let cost = bench.time(bench.seqcask("convert -r").arg(folder).arg("-o").arg(&target))?;
        println!("| {count} | {:.2} | {:.2} | {:.0} |", cost.cpu, cost.wall, cost.memory);
    }
    bench.scratch().map(drop)
}
