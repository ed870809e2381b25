//! Selection from base calls.

use std::fmt::Write as _;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use seqcask::pod5::{Calibration, Destination, Read, ReadId, Reader, RunInfo, SignalFile, Writer};

use super::Bench;
use super::growth::{growth_table, with};
use crate::tools::output;

const READS: [u64; 3] = [100, 200_000, 2_000_000];

/// Many short reads, and their base calls in every format.
pub(super) struct Flowcell {
    pub(super) signal: PathBuf,
    pub(super) archive: PathBuf,
    list: PathBuf,
    fastq: PathBuf,
    sam: PathBuf,
    bam: PathBuf,
}

impl Flowcell {
    pub(super) fn three_sizes(bench: &Bench) -> Result<Vec<Self>> {
        READS.iter().map(|&reads| Self::new(bench, reads)).collect()
    }

    fn new(bench: &Bench, reads: u64) -> Result<Self> {
        let (name, bases) = (|ending| format!("calls-{reads}.{ending}"), "ACGTT".repeat(20));
        let text = |ending, line: &Line| bench.input(&name(ending), |path| write_calls(path, reads, line));
        let signal = bench.input(&name("pod5"), |path| write_signal(path, reads))?;
        let list = text("txt", &|_, parent, _| format!("{parent}\n"))?;
        let fastq = text("fastq", &|name, _, tags| format!("@{name}\t{tags}\n{bases}\n+\n{bases}\n"))?;
        let sam = text("sam", &|name, _, tags| {
            format!("{name}\t4\t*\t0\t0\t*\t*\t0\t0\t{bases}\t{bases}\t{tags}\n")
        })?;
        let archive = bench.input(&name("fqxv"), |path| {
            output(bench.seqcask("compress -l 1 -o").args([path, &fastq])).map(drop)
        })?;
        let bam = bench.input(&name("bam"), |path| {
            let script = "import pysam, sys; pysam.view('-b', '-o', *sys.argv[1:], catch_stdout=False)";
            output(bench.peers.command("python").args(["-c", script]).args([path, &sam])).map(drop)
        })?;
        Ok(Self { signal, archive, list, fastq, sam, bam })
    }
}

/// Makes a record of its own name, its parent's, and its tags.
type Line<'a> = dyn Fn(&ReadId, &ReadId, &str) -> String + 'a;

fn id(number: u64) -> ReadId {
    ReadId::Uuid(u128::from(number + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835).to_be_bytes())
}

fn write_signal(path: &Path, reads: u64) -> Result<()> {
    let run = Arc::new(RunInfo { acquisition_id: "run".into(), sample_rate: 5000, ..RunInfo::default() });
    let mut writer = Writer::new(Destination::new(true).create(path)?, Default::default())?;
    for number in 0..reads {
        writer.push(
            &Read::new(id(number), run.clone(), Calibration { offset: 0.0, scale: 0.2 }),
            &[500; 100],
        )?;
    }
    Ok(writer.finish()?)
}

/// A record for each read, in another order. Every tenth is a piece of a split read.
fn write_calls(path: &Path, reads: u64, line: &Line) -> Result<()> {
    let mut text = String::new();
    for number in (0..reads).map(|index| index * 7919 % reads) {
        let (parent, mut tags) = (id(number), format!("BC:Z:barcode{:02}", number % 24));
        let name = if number % 10 == 0 { id(reads + number) } else { parent.clone() };
        if name != parent {
            write!(tags, "\tpi:Z:{parent}")?;
        }
        text += &line(&name, &parent, &tags);
    }
    Ok(fs::write(path, text)?)
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let cells = Flowcell::three_sizes(bench)?;
    if bench.prepare_only {
        return Ok(());
    }
    growth_table("Selection from base calls");
    let folder = bench.scratch()?;
    let out = folder.join("out.pod5");
    let filter = |program, input: usize, calls: &Path| {
        with(program, [Path::new("--ids"), calls, &cells[input].signal, Path::new("-o"), &out])
    };
    bench.growth("*`merge`, which copies the same reads*", |input| {
        with(bench.seqcask("merge -o"), [&out, &cells[input].signal])
    })?;
    bench.peer_growth("pod5 filter, by a list", |input| {
        filter(with(bench.peers.command("pod5"), ["filter"]), input, &cells[input].list)
    })?;
    for (format, name) in ["a list", "FASTQ", "FQXV", "SAM", "BAM"].into_iter().enumerate() {
        bench.growth(&format!("`filter` by {name}"), |input| {
            let Flowcell { list, fastq, archive, sam, bam, .. } = &cells[input];
            filter(bench.seqcask("filter"), input, [list, fastq, archive, sam, bam][format])
        })?;
        ensure!(Reader::open(&out)?.read_count() == READS[2], "reads are missing");
    }
    bench.growth("`subset --by tag:BC`, 24 barcodes", |input| {
        let Flowcell { bam, signal, .. } = &cells[input];
        with(bench.seqcask("subset --by tag:BC --ids"), [bam, signal, Path::new("-o"), &folder])
    })
}
