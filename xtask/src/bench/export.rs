//! `export`, `preview`, and selection from base calls.

use std::fmt::Write as _;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};
use seqcask::pod5::{Calibration, Destination, Read, ReadId, Reader, RunInfo, SignalFile, Writer};

use super::Bench;
use super::measure::table;
use super::short_reads::size;
use crate::tools::output;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (rna, dna) = (bench.rna_pod5(1)?, bench.dna_pod5()?);
    // The script would take minutes over the whole files.
    let fifth = |name, whole: &Path| {
        bench.input(name, |path| {
            output(bench.seqcask("filter --channel 1-600 -o").args([path, whole])).map(drop)
        })
    };
    let inputs = [
        ("A fifth of RNA", fifth("rna-fifth.pod5", &rna)?),
        ("A fifth of DNA", fifth("dna-fifth.pod5", &dna)?),
    ];
    if bench.prepare_only {
        return Ok(());
    }
    table(
        "`export --trace 0` to Parquet",
        "Input | Wall s | CPU s | Memory, MB | Output, MB | Script: wall s | CPU s | Memory, MB | Output, MB | Wall ratio | CPU ratio",
    );
    let out = bench.scratch()?.join("trace.parquet");
    for (name, path) in &inputs {
        let ours = bench.time(bench.seqcask("export --trace 0 -o").args([&out, path]))?;
        let our_size = size(&out)?;
        let theirs = bench.time_once(bench.peers.script("export_trace.py").args([path, &out]))?;
        let [our_cells, their_cells] = [(ours, our_size), (theirs, size(&out)?)].map(|(cost, bytes)| {
            format!("{:.1} | {:.1} | {:.0} | {}", cost.wall, cost.cpu, cost.memory, bytes / 1_000_000)
        });
        let (wall, cpu) = (theirs.wall / ours.wall, theirs.cpu / ours.cpu);
        println!("| {name} | {our_cells} | {their_cells} | {wall:.1}x | {cpu:.1}x |");
    }
    let whole = bench.time_once(bench.seqcask("export --trace 0 -o").args([&out, &dna]))?;
    let (wall, cpu, memory, megabytes) = (whole.wall, whole.cpu, whole.memory, size(&out)? / 1_000_000);
    println!("| All of DNA | {wall:.1} | {cpu:.1} | {memory:.0} | {megabytes} | | | | | | |");

    table("`preview`, in milliseconds of wall time", "Input | PNG | SVG | Terminal");
    let longest = bench.corpus.join("pod5/v7_r10_5khz_ultralong.pod5");
    for (name, path) in [("One read of two million samples", &longest), ("One of 50,000 reads", &rna)] {
        let time = |format| bench.time(bench.seqcask("preview --format").arg(format).arg(path));
        let [png, svg, text] = [time("png")?, time("svg")?, time("text")?].map(|cost| cost.wall * 1e3);
        println!("| {name} | {png:.0} | {svg:.0} | {text:.0} |");
    }
    Ok(())
}

const READS: u128 = 1_000_000;

fn id(number: u128) -> ReadId {
    ReadId::Uuid((number + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835).to_be_bytes())
}

fn write_short_reads(path: &Path) -> Result<()> {
    let run = Arc::new(RunInfo { acquisition_id: "run".into(), sample_rate: 5000, ..RunInfo::default() });
    let mut writer = Writer::new(Destination::new(true).create(path)?, Default::default())?;
    for number in 0..READS {
        writer.push(
            &Read::new(id(number), run.clone(), Calibration { offset: 0.0, scale: 0.2 }),
            &[500; 100],
        )?;
    }
    Ok(writer.finish()?)
}

/// A line for each read, in another order. Every tenth is a piece of a split read.
fn write_calls(path: &Path, line: impl Fn(&ReadId, &ReadId, &str) -> String) -> Result<()> {
    let mut text = String::new();
    for number in (0..READS).map(|index| index * 7919 % READS) {
        let (parent, mut tags) = (id(number), format!("BC:Z:barcode{:02}", number % 24));
        let name = if number % 10 == 0 { id(READS + number) } else { parent.clone() };
        if name != parent {
            write!(tags, "\tpi:Z:{parent}")?;
        }
        text += &line(&name, &parent, &tags);
    }
    Ok(fs::write(path, text)?)
}

pub(super) fn run_calls(bench: &Bench) -> Result<()> {
    let (signal, bases) = (bench.input("million.pod5", write_short_reads)?, "ACGTT".repeat(20));
    let list = bench.input("million.txt", |path| write_calls(path, |_, parent, _| format!("{parent}\n")))?;
    let fastq = bench.input("million.fastq", |path| {
        write_calls(path, |name, _, tags| format!("@{name}\t{tags}\n{bases}\n+\n{bases}\n"))
    })?;
    let archive = bench.input("million.fqxv", |path| {
        output(bench.seqcask("compress -l 1 -o").args([path, &fastq])).map(drop)
    })?;
    let sam = bench.input("million.sam", |path| {
        write_calls(path, |name, _, tags| {
            format!("{name}\t4\t*\t0\t0\t*\t*\t0\t0\t{bases}\t{bases}\t{tags}\n")
        })
    })?;
    let bam = bench.input("million.bam", |path| {
        let script = "import pysam, sys; pysam.view('-b', '-o', *sys.argv[1:], catch_stdout=False)";
        output(bench.peers.command("python").args(["-c", script]).args([path, &sam])).map(drop)
    })?;
    if bench.prepare_only {
        return Ok(());
    }
    table("A million ids against a million reads", "Work | Wall s | CPU s | Memory, MB");
    let folder = bench.scratch()?;
    let out = folder.join("out.pod5");
    for (name, calls) in
        [("a list", &list), ("FASTQ", &fastq), ("FQXV", &archive), ("SAM", &sam), ("BAM", &bam)]
    {
        let cost = bench.time(bench.seqcask("filter --ids").arg(calls).arg(&signal).arg("-o").arg(&out))?;
        ensure!(u128::from(Reader::open(&out)?.read_count()) == READS, "reads are missing");
        println!("| `filter` by {name} | {:.1} | {:.1} | {:.0} |", cost.wall, cost.cpu, cost.memory);
    }
    let cost =
        bench.time(bench.seqcask("subset --by tag:BC --ids").args([&bam, &signal]).arg("-o").arg(&folder))?;
    println!(
        "| `subset --by tag:BC`, 24 barcodes | {:.1} | {:.1} | {:.0} |",
        cost.wall, cost.cpu, cost.memory
    );
    Ok(())
}
