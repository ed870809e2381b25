//! Long reads, beside fqxv and gzip.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use seqcask::fastq::Input;
use seqcask::fqxv::Archive;

use super::Bench;
use super::measure::table;
use super::short_reads::{size, versus};
use crate::simulate::long_reads::Kind;
use crate::{simulate, tools};

/// The corpus's sets, with their size under `fqxv --max` and the CPU time of fqxv 0.7.0 in that of `gzip -6`.
pub(super) const REAL: [(&str, u64, f64); 5] = [
    ("ont-r9-cdna", 3_211_361, 10.93),
    ("ont-r9-lambda", 3_358_560, 4.56),
    ("ont-r10-tags", 2_174_828, 3.27),
    ("hifi", 2_113_246, 8.53),
    ("hifi-sra-plus-name", 652_413, 7.06),
];

/// 30 times the genome of E. coli.
const DEEP: usize = 140_000_000;

pub(super) fn run_real(bench: &Bench) -> Result<()> {
    let inputs = REAL.iter().map(|(name, ..)| bench.real_reads(name)).collect::<Result<Vec<_>>>()?;
    if bench.prepare_only {
        return Ok(());
    }
    table(
        "Long reads: CPU seconds on one thread, and how many times as fast as fqxv that is",
        "Set | MB | Bytes | fqxv's bytes | Compress | Decode ours | Decode fqxv's | Bytes, `--max` | fqxv's `--max`",
    );
    let ours = bench.folder.join("ours.fqxv");
    for ((name, their_max, gzip_factor), input) in REAL.into_iter().zip(&inputs) {
        let theirs = bench.corpus.join(format!("fqxv/real-{name}.fqxv"));
        let decode = |path: &Path| bench.time(bench.seqcask("decompress -Z -t 1").arg(path));
        tools::output(bench.seqcask("compress -f -l 9 -o").arg(&ours).arg(input))?;
        let our_max = size(&ours)?;
        let their_compress = gzip_factor * bench.gzip_seconds(std::slice::from_ref(input))?;
        let compressed = bench.time(bench.seqcask("compress -f -t 1 -o").arg(&ours).arg(input))?;
        let their_decode = bench.fqxv_decode_seconds(&theirs)?;
        println!(
            "| {name} | {:.1} | {} | {} | {} | {} | {} | {our_max} | {their_max} |",
            size(input)? as f64 / 1e6,
            size(&ours)?,
            size(&theirs)?,
            versus(compressed, their_compress),
            versus(decode(&ours)?, their_decode),
            versus(decode(&theirs)?, their_decode),
        );
    }
    Ok(())
}

pub(super) fn run_large(bench: &Bench) -> Result<()> {
    let inputs = [
        ("PacBio CLR, real", bench.pacbio_reads()?),
        ("HiFi, simulated", bench.deep_reads(Kind::Hifi)?),
        ("R10, simulated", bench.deep_reads(Kind::R10)?),
    ];
    if bench.prepare_only {
        return Ok(());
    }
    table(
        "Long reads of E. coli at 30-fold depth: CPU seconds on one thread",
        "Set | MB | Bytes | Bits a base, with the frame | Compress (against `gzip -6`) | Decode | Two threads: compress, \
         decode | Peak MB: one thread, two",
    );
    let ours = bench.folder.join("ours.fqxv");
    for (name, input) in inputs {
        let compress = |threads| {
            bench.time(bench.seqcask("compress -f -t").arg(threads).arg("-o").arg(&ours).arg(&input))
        };
        let decode = |threads| bench.time(bench.seqcask("decompress -Z -t").arg(threads).arg(&ours));
        let (compressed, compressed_by_two) = (compress("1")?, compress("2")?);
        let (decoded, decoded_by_two) = (decode("1")?, decode("2")?);
        println!(
            "| {name} | {:.0} | {} | {:.2} | {} | {:.2} | {:.2}x, {:.2}x | {:.0}, {:.0} |",
            size(&input)? as f64 / 1e6,
            size(&ours)?,
            sequence_bits(&ours, &input)?,
            versus(compressed, bench.gzip_seconds(std::slice::from_ref(&input))?),
            decoded.cpu,
            compressed.wall / compressed_by_two.wall,
            decoded.wall / decoded_by_two.wall,
            compressed.memory,
            compressed_by_two.memory,
        );
    }
    Ok(())
}

/// Inputs that make overlap search explode, and ten times the ordinary one.
pub(super) fn run_extreme(bench: &Bench) -> Result<()> {
    let simulated = |name, kind, bases| bench.long_reads(name, kind, simulate::ecoli, bases);
    let larger_genome = || Ok(simulate::random_genome(46_000_000, 10));
    let inputs = [
        ("Ordinary: E. coli, 30-fold", bench.deep_reads(Kind::R10)?),
        ("Amplicons", simulated("amplicons", Kind::Amplicons, 60_000_000)?),
        ("One read, 100,000 times", simulated("repeated", Kind::Repeated, 100_000_000)?),
        ("Homopolymers", simulated("homopolymers", Kind::Homopolymers, 60_000_000)?),
        ("Reads of 4 Mb", simulated("giant", Kind::Giant, 60_000_000)?),
        ("E. coli, 300-fold", bench.deeper_reads()?),
        ("46 Mb genome, 30-fold", bench.long_reads("R10-46Mb", Kind::R10, larger_genome, 10 * DEEP)?),
    ];
    if bench.prepare_only {
        return Ok(());
    }
    table(
        "Simulated R10 reads, compressed once on one thread",
        "Set | MB | Bits a base | CPU ns a base | Peak MB",
    );
    let ours = bench.folder.join("ours.fqxv");
    for (name, input) in inputs {
        let cost = bench.time_once(bench.seqcask("compress -f -t 1 -o").arg(&ours).arg(&input))?;
        let (megabytes, bits) = (size(&input)? as f64 / 1e6, sequence_bits(&ours, &input)?);
        println!(
            "| {name} | {megabytes:.0} | {bits:.2} | {:.0} | {:.0} |",
            cost.cpu * 1e9 / bases(&input)?,
            cost.memory
        );
    }
    Ok(())
}

fn bases(fastq: &Path) -> Result<f64> {
    let (mut reader, mut batch) =
        (seqcask::fastq::Reader::new(vec![Input::open(fastq)?]), Default::default());
    let mut bases = 0;
    while reader.read_more(&mut batch, usize::MAX)? {
        bases += batch.bases.len();
        batch.clear();
    }
    Ok(bases as f64)
}

/// All that is neither names nor qualities, in bits for each base.
fn sequence_bits(archive: &Path, fastq: &Path) -> Result<f64> {
    let streams = Archive::open_path(archive)?.stream_sizes()?;
    Ok(8.0 * (size(archive)? - streams.names - streams.quality) as f64 / bases(fastq)?)
}

impl Bench {
    /// A single-end set of the corpus as plain text.
    pub(super) fn real_reads(&self, name: &str) -> Result<PathBuf> {
        self.input(&format!("{name}.fastq"), |path| {
            let mut text = Input::open(self.corpus.join(format!("fastq/{name}.fastq.gz")))?;
            Ok(std::io::copy(&mut text, &mut File::create(path)?).map(drop)?)
        })
    }

    pub(super) fn pacbio_reads(&self) -> Result<PathBuf> {
        self.input("pacbio.fastq", |path| {
            let arguments = ["-xzOf", simulate::ECOLI_ARCHIVE, "selfSampleData/pacbio_filtered.fastq"];
            tools::output(Command::new("tar").args(arguments).stdout(File::create(path)?)).map(drop)
        })
    }

    pub(super) fn deep_reads(&self, kind: Kind) -> Result<PathBuf> {
        self.long_reads(&format!("{kind:?}"), kind, simulate::ecoli, DEEP)
    }

    /// Ten times as many R10 reads of the same genome.
    pub(super) fn deeper_reads(&self) -> Result<PathBuf> {
        self.long_reads("R10-x10", Kind::R10, simulate::ecoli, 10 * DEEP)
    }

    fn long_reads(
        &self,
        name: &str,
        kind: Kind,
        genome: impl FnOnce() -> Result<Vec<u8>>,
        bases: usize,
    ) -> Result<PathBuf> {
        self.input(&format!("{name}.fastq"), |path| Ok(kind.write(&genome()?, bases, path)?))
    }
}
