//! The Python package beside pod5, escapepod and fqxv.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::Bench;
use super::measure::table;
use crate::tools::{fresh_folder, output, root};

/// Builds the wheel, and installs it beside the peers.
pub(super) fn install(bench: &Bench) -> Result<()> {
    let wheels = fresh_folder("wheels")?;
    let mut build = bench.peers.command("maturin");
    output(
        build
            .args(["build", "--release", "--out"])
            .arg(&wheels)
            .current_dir(root().join("crates/seqcask-py")),
    )?;
    let wheel = fs::read_dir(wheels)?.next().context("maturin made no wheel")??.path();
    let mut pip = bench.peers.command("python");
    output(pip.args(["-m", "pip", "install", "--force-reinstall", "--no-deps"]).arg(wheel)).map(drop)
}

/// Wall and CPU seconds.
fn time(bench: &Bench, way: &str, package: &str, path: &Path, threads: u8) -> Result<[f64; 2]> {
    let (mut script, runs) =
        (bench.peers.script("time_package.py"), if way == "import" { 1 } else { bench.runs });
    script.args([way, package, &runs.to_string()]).arg(path).env("RAYON_NUM_THREADS", threads.to_string());
    let printed = String::from_utf8(output(&mut script)?)?;
    let (wall, cpu) = printed.trim().split_once(' ').context("the script printed no times")?;
    Ok([wall.parse()?, cpu.parse()?])
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let signal = [("RNA", bench.rna_pod5(1)?), ("DNA", bench.dna_pod5()?)];
    let mates = bench.real_mates("hiseq2000")?;
    let own = bench.input("hiseq2000-default.fqxv", |path| {
        output(bench.seqcask("compress -o").arg(path).args(&mates)).map(drop)
    })?;
    if bench.prepare_only {
        return install(bench);
    }
    install(bench)?;
    table("The Python package", "Work | Input | Measure | seqcask, s | Peer | Peer, s | Ratio");
    let compare = |work, way, (name, path): (&str, &Path), [ours, peer]: [&str; 2], threads| {
        let (measure, index) = if threads == 1 { ("CPU, one thread", 1) } else { ("wall, two threads", 0) };
        let (own, theirs) =
            (time(bench, way, ours, path, threads)?[index], time(bench, way, peer, path, threads)?[index]);
        println!("| {work} | {name} | {measure} | {own:.3} | {peer} | {theirs:.3} | {:.2}x |", theirs / own);
        anyhow::Ok(())
    };
    for (name, path) in &signal {
        compare("`read.signal` in a loop", "loop", (name, path), ["seqcask.pod5", "pod5"], 2)?;
        compare("Batches of 256 reads", "batches", (name, path), ["seqcask.pod5", "escapepod"], 1)?;
    }
    let by_fqxv = |name| bench.corpus.join(format!("fqxv/real-{name}.fqxv"));
    for (name, path) in [
        ("hiseq2000, by seqcask", own),
        ("hiseq2000, by fqxv", by_fqxv("hiseq2000")),
        ("novaseq, by fqxv", by_fqxv("novaseq")),
        ("ont-r9-cdna, by fqxv", by_fqxv("ont-r9-cdna")),
    ] {
        for threads in [1, 2] {
            compare("FQXV records", "records", (name, &path), ["seqcask.fqxv", "fqxv"], threads)?;
        }
    }
    table("Imports after numpy's", "Module | Milliseconds");
    for module in ["seqcask", "seqcask.pod5", "seqcask.fqxv", "pod5"] {
        let times = (0..bench.runs).map(|_| Ok(time(bench, "import", module, root(), 1)?[0]));
        println!(
            "| `{module}` | {:.1} |",
            1e3 * times.collect::<Result<Vec<_>>>()?.into_iter().fold(f64::MAX, f64::min)
        );
    }
    Ok(())
}
