//! The fast profile, beside zstd.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::Bench;
use super::measure::{Cost, table};
use super::short_reads::size;
use crate::simulate::long_reads::Kind;
use crate::{simulate, tools};

/// The corpus's sets, with their sizes under `zstd -3` and `zstd -19`.
const SETS: [(&str, u64, u64); 8] = [
    ("novaseq", 3_042_041, 2_367_081),
    ("hiseq4000", 4_418_280, 3_105_305),
    ("hiseq2000", 16_810_134, 12_913_317),
    ("ont-r9-cdna", 3_889_183, 3_458_563),
    ("ont-r9-lambda", 4_073_467, 3_731_028),
    ("ont-r10-tags", 2_071_631, 1_616_216),
    ("hifi", 3_279_216, 2_656_526),
    ("hifi-sra-plus-name", 855_472, 751_592),
];

pub(super) fn run(bench: &Bench) -> Result<()> {
    let inputs = [
        (
            "Illumina pairs, simulated",
            bench.simulated_mates("ecoli", simulate::ecoli, 600_000, 150)?.to_vec(),
        ),
        ("hiseq2000, real", bench.real_mates("hiseq2000")?.to_vec()),
        ("hiseq4000, real", bench.real_mates("hiseq4000")?.to_vec()),
        ("PacBio CLR, real", vec![bench.pacbio_reads()?]),
        ("HiFi, simulated", vec![bench.deep_reads(Kind::Hifi)?]),
        ("R10, simulated", vec![bench.deep_reads(Kind::R10)?]),
    ];
    let large = bench.input("large-fast.fqxv", |path| {
        let reads = bench.deeper_reads()?;
        tools::output(bench.seqcask("compress --fast -o").arg(path).arg(reads)).map(drop)
    })?;
    if bench.prepare_only {
        return Ok(());
    }
    compare_sizes(bench)?;
    compare_speeds(bench, &inputs)?;

    table(&format!("One read of an archive of {} bytes", size(&large)?), "Read | Wall ms | Peak MB");
    for read in [0, 77_777, 150_000] {
        let Cost { wall, memory, .. } = bench
            .time(bench.seqcask(&format!("decompress -Z -t 1 --reads {read}..{}", read + 1)).arg(&large))?;
        println!("| {read} | {:.1} | {memory:.0} |", 1e3 * wall);
    }
    Ok(())
}

fn compare_sizes(bench: &Bench) -> Result<()> {
    table("The fast profile: bytes", "Set | Fast | zstd -3 | zstd -19");
    let (ours, mut totals) = (bench.folder.join("ours.fqxv"), [0; 3]);
    for (name, quick, best) in SETS {
        let is_long = super::long_reads::REAL.iter().any(|set| set.0 == name);
        let inputs = if is_long { vec![bench.real_reads(name)?] } else { bench.real_mates(name)?.to_vec() };
        tools::output(bench.seqcask("compress --fast -f -o").arg(&ours).args(inputs))?;
        let sizes = [size(&ours)?, quick, best];
        totals.iter_mut().zip(sizes).for_each(|(total, size)| *total += size);
        println!("| {name} | {} | {quick} | {best} |", sizes[0]);
    }
    println!("| All | {} | {} | {} |", totals[0], totals[1], totals[2]);
    Ok(())
}

fn compare_speeds(bench: &Bench, inputs: &[(&str, Vec<PathBuf>)]) -> Result<()> {
    table(
        "The fast profile: MB of FASTQ per CPU second on one thread, and how many times as fast as zstd that is",
        "Set | MB | Size against zstd -3 | Compress | Decode | Without SIMD: compress, decode | Peak MB",
    );
    let (ours, theirs) = (bench.folder.join("ours.fqxv"), bench.folder.join("theirs.zst"));
    let zstd = |words: &str| {
        let mut command = Command::new("zstd");
        command.args(words.split(' '));
        command
    };
    for (name, inputs) in inputs {
        let megabytes = inputs.iter().map(|input| size(input)).sum::<Result<u64>>()? as f64 / 1e6;
        let measure = |simd: &str| {
            let time = |words: &str, first: &Path, rest: &[PathBuf]| {
                bench.time(bench.seqcask(words).arg(first).args(rest).env("SEQCASK_SIMD", simd))
            };
            anyhow::Ok((
                time("compress --fast -f -t 1 -o", &ours, inputs)?,
                time("decompress -Z -t 1", &ours, &[])?,
            ))
        };
        tools::output(zstd("-3 -c").args(inputs).stdout(File::create(&theirs)?))?;
        let their_compress = bench.time_once(zstd("-3 --single-thread -c").args(inputs))?;
        let their_decode = bench.time(zstd("-d -c").arg(&theirs))?;
        let ((compress, decode), (scalar_compress, scalar_decode)) = (measure("")?, measure("scalar")?);
        let versus =
            |ours: Cost, theirs: Cost| format!("{:.0} ({:.1}x)", megabytes / ours.cpu, theirs.cpu / ours.cpu);
        println!(
            "| {name} | {megabytes:.0} | {:.2} | {} | {} | {}, {} | {:.0} |",
            size(&ours)? as f64 / size(&theirs)? as f64,
            versus(compress, their_compress),
            versus(decode, their_decode),
            versus(scalar_compress, their_compress),
            versus(scalar_decode, their_decode),
            compress.memory.max(decode.memory),
        );
    }
    Ok(())
}
