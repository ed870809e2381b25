//! Short reads at the default level, beside fqxv.
//!
//! fqxv's writer is in no registry, so its times are known multiples of `gzip -6` on the same text. For simulated
//! reads, an archive written with its choices (order 11, blocks of 2^20 reads) stands in for its own.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use seqcask::fastq::Input;
use seqcask::fqxv::{Options, compress};

use super::Bench;
use super::measure::{Cost, table};
use crate::simulate::{self, Pairs, QualityModel};
use crate::tools;

/// The corpus's pairs, with the CPU time of fqxv 0.7.0 in that of `gzip -6`.
const REAL: [(&str, f64); 3] = [("novaseq", 0.41), ("hiseq4000", 0.35), ("hiseq2000", 0.34)];
const SIMULATED_FACTOR: f64 = 0.34;

pub(super) type Mates = [PathBuf; 2];

struct Set {
    name: &'static str,
    mates: Mates,
    theirs: PathBuf,
    gzip_factor: f64,
}

pub(super) fn run_real(bench: &Bench) -> Result<()> {
    let set = |&(name, gzip_factor): &(&'static str, f64)| {
        let theirs = bench.corpus.join(format!("fqxv/real-{name}.fqxv"));
        Ok(Set { name, mates: bench.real_mates(name)?, theirs, gzip_factor })
    };
    compare(bench, &REAL.iter().map(set).collect::<Result<Vec<_>>>()?)
}

pub(super) fn run_simulated(bench: &Bench) -> Result<()> {
    let ecoli = bench.simulated_mates("ecoli", simulate::ecoli, 600_000, 150)?;
    let large =
        bench.simulated_mates("shallow", || Ok(simulate::random_genome(400_000_000, 30)), 600_000, 150)?;
    let set = |name, mates: Mates, file: &str| {
        let theirs = bench.input(file, |path| {
            let options =
                Options { block_reads: Some(1 << 20), sequence_order: Some(11), ..Options::default() };
            compress(vec![Input::open(&mates[0])?, Input::open(&mates[1])?], File::create(path)?, &options)?;
            Ok(())
        })?;
        anyhow::Ok(Set { name, mates, theirs, gzip_factor: SIMULATED_FACTOR })
    };
    let deep = set("E. coli, 39-fold", ecoli, "ecoli-like-fqxv.fqxv")?;
    compare(bench, &[deep, set("400 Mb genome, 0.45-fold", large, "shallow-like-fqxv.fqxv")?])
}

/// Memory and speed on ten times the input.
pub(super) fn run_scaling(bench: &Bench) -> Result<()> {
    let once = bench.simulated_mates("ecoli", simulate::ecoli, 600_000, 150)?;
    // No block is as long as one copy, so the repetition helps none.
    let repeat = |mate: usize| {
        bench.input(&format!("ecoli-x10_R{}.fastq", mate + 1), |path| {
            let mut file = File::create(path)?;
            (0..10).try_for_each(|_| Ok(std::io::copy(&mut File::open(&once[mate])?, &mut file).map(drop)?))
        })
    };
    let mates = [repeat(0)?, repeat(1)?];
    if bench.prepare_only {
        return Ok(());
    }
    table("4.3 GB of simulated pairs", "Work | Threads | CPU s | Wall s | Peak MB");
    let ours = bench.folder.join("ours.fqxv");
    let show = |work: &str, threads: usize, command: &Command| {
        let Cost { cpu, wall, memory } = bench.time_once(command)?;
        println!("| {work} | {threads} | {cpu:.2} | {wall:.2} | {memory:.0} |");
        anyhow::Ok(())
    };
    show("compress", 2, bench.seqcask("compress -f -t 2 -o").arg(&ours).args(&mates))?;
    show("decompress", 2, bench.seqcask("decompress -Z -t 2").arg(&ours))?;
    show(&format!("verify {} bytes", size(&ours)?), 1, bench.seqcask("verify -t 1").arg(&ours))
}

fn compare(bench: &Bench, sets: &[Set]) -> Result<()> {
    if bench.prepare_only {
        return Ok(());
    }
    let ours = bench.folder.join("ours.fqxv");
    table(
        "Short reads: CPU seconds on one thread, and how many times as fast as fqxv that is",
        "Set | MB | Bytes | fqxv's bytes | Compress | Decode ours | Decode fqxv's | Two threads: compress, decode \
         | Peak MB: compress, decode",
    );
    for Set { name, mates, theirs, gzip_factor } in sets {
        let text_size = size(&mates[0])? + size(&mates[1])?;
        let compress = |threads| {
            bench.time(bench.seqcask("compress -f -t").arg(threads).arg("-o").arg(&ours).args(mates))
        };
        let decode = |threads, path| bench.time(bench.seqcask("decompress -Z -t").arg(threads).arg(path));
        let their_compress = gzip_factor * bench.gzip_seconds(mates)?;
        let (compressed, compressed_by_two) = (compress("1")?, compress("2")?);
        let their_decode = bench.fqxv_decode_seconds(theirs)?;
        let (decoded, decoded_by_two) = (decode("1", &ours)?, decode("2", &ours)?);
        println!(
            "| {name} | {:.0} | {} | {} | {} | {} | {} | {:.2}x, {:.2}x | {:.0}, {:.0} |",
            text_size as f64 / 1e6,
            size(&ours)?,
            size(theirs)?,
            versus(compressed, their_compress),
            versus(decoded, their_decode),
            versus(decode("1", theirs)?, their_decode),
            compressed.wall / compressed_by_two.wall,
            decoded.wall / decoded_by_two.wall,
            compressed.memory,
            decoded.memory,
        );
    }
    Ok(())
}

pub(super) fn versus(ours: Cost, their_seconds: f64) -> String {
    format!("{:.2} ({:.1}x)", ours.cpu, their_seconds / ours.cpu)
}

pub(super) fn size(path: &Path) -> Result<u64> {
    Ok(path.metadata()?.len())
}

impl Bench {
    /// A pair of the corpus as plain text.
    pub(super) fn real_mates(&self, name: &str) -> Result<Mates> {
        let inflate = |mate: u8| self.real_reads(&format!("{name}_R{mate}"));
        Ok([inflate(1)?, inflate(2)?])
    }

    /// Pairs with the qualities of the corpus's NovaSeq reads, and as many wrong bases as its simulated archives have.
    pub(super) fn simulated_mates(
        &self,
        name: &str,
        genome: impl FnOnce() -> Result<Vec<u8>>,
        count: usize,
        read_length: usize,
    ) -> Result<Mates> {
        let second = self.folder.join(format!("{name}_R2.fastq"));
        let first = self.input(&format!("{name}_R1.fastq"), |first| {
            let qualities = &QualityModel::learn(&self.corpus.join("fastq/novaseq_R1.fastq.gz"))?;
            Pairs { genome: &genome()?, count, read_length, error_rate: 0.00375, qualities }
                .write([first, &second])
        })?;
        Ok([first, second])
    }

    /// The CPU time of `gzip -6`, which is steady enough to be scaled from the first 50 MB of each mate.
    pub(super) fn gzip_seconds(&self, mates: &[PathBuf]) -> Result<f64> {
        const SAMPLE: u64 = 50_000_000;
        let seconds = |mate: &PathBuf| {
            let script = format!("head -c {SAMPLE} \"$0\" | gzip -6");
            let cpu = self.time_once(Command::new("sh").args(["-c", &script]).arg(mate))?.cpu;
            Ok(cpu * size(mate)?.max(SAMPLE) as f64 / SAMPLE as f64)
        };
        mates.iter().map(seconds).sum()
    }

    pub(super) fn fqxv_decode_seconds(&self, archive: &Path) -> Result<f64> {
        self.time_fqxv("fqxv", "decompress", self.runs, archive, &[])
    }

    /// The least CPU seconds of one of the ways in `time_fqxv.py`.
    pub(super) fn time_fqxv(
        &self,
        package: &str,
        way: &str,
        runs: usize,
        archive: &Path,
        mates: &[PathBuf],
    ) -> Result<f64> {
        let mut command = self.peers.script("time_fqxv.py");
        let printed =
            tools::output(command.args([package, way, &runs.to_string()]).arg(archive).args(mates))?;
        Ok(String::from_utf8(printed)?.trim().parse()?)
    }
}
