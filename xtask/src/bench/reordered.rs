//! `--max` on short reads, beside fqxv's reordered layout.

use std::path::Path;

use anyhow::Result;
use seqcask::fqxv::Archive;

use super::Bench;
use super::measure::{Cost, table};
use super::short_reads::{size, versus};
use crate::simulate::random_genome;

/// The corpus's pairs, with the size of fqxv 0.7.0's `--max` archive and its CPU time in that of `gzip -6`.
const REAL: [(&str, u64, f64); 3] =
    [("novaseq", 1_926_809, 3.38), ("hiseq4000", 2_261_704, 2.23), ("hiseq2000", 9_377_478, 2.52)];
const DIRECT: &str = "reorder-v4-ref4-paired";

pub(super) fn run(bench: &Bench) -> Result<()> {
    let real = REAL.iter().map(|set| bench.real_mates(set.0)).collect::<Result<Vec<_>>>()?;
    let small = bench.simulated_mates("deep-small", || Ok(random_genome(200_000, 0)), 50_200, 60)?;
    let large = bench.simulated_mates("deep-large", || Ok(random_genome(1_000_000, 0)), 200_000, 100)?;
    let direct = bench.corpus.join(format!("fqxv/{DIRECT}.fqxv"));
    let direct_text = bench.input("direct.fastq", |path| {
        crate::tools::output(bench.seqcask("decompress -o").arg(path).arg(&direct)).map(drop)
    })?;
    if bench.prepare_only {
        return Ok(());
    }
    let ours = bench.folder.join("ours.fqxv");
    let compress = |options: &str, inputs: &[&Path]| {
        bench.time(
            bench.seqcask("compress -f -t 1").args(options.split(' ')).arg("-o").arg(&ours).args(inputs),
        )
    };
    let decode = |path: &Path| bench.time(bench.seqcask("decompress -Z -t 1").arg(path));
    table(
        "--max: CPU seconds on one thread, and how many times as fast as fqxv that is",
        "Set | Bytes | fqxv's bytes | Compress | Decode ours | Decode fqxv's",
    );
    for ((name, their_size, gzip_factor), mates) in REAL.into_iter().zip(&real) {
        let compressed =
            versus(compress("--max", &[&mates[0], &mates[1]])?, gzip_factor * bench.gzip_seconds(mates)?);
        // Where the corpus lacks fqxv's archive, its reader is timed on ours.
        let theirs =
            Some(bench.corpus.join(format!("fqxv/real-{name}-max.fqxv"))).filter(|path| path.exists());
        let seconds = bench.fqxv_decode_seconds(theirs.as_ref().unwrap_or(&ours))?;
        let of_theirs = theirs.map(|path| decode(&path)).transpose()?.map(|cost| versus(cost, seconds));
        let decoded = versus(decode(&ours)?, seconds);
        println!(
            "| {name} | {} | {their_size} | {compressed} | {decoded} | {} |",
            size(&ours)?,
            of_theirs.unwrap_or_default()
        );
    }
    let (compressed, seconds) =
        (compress("--max", &[&direct_text])?.cpu, bench.fqxv_decode_seconds(&direct)?);
    let [decoded, of_theirs] = [decode(&ours)?, decode(&direct)?].map(|cost| versus(cost, seconds));
    println!(
        "| {DIRECT} | {} | {} | {compressed:.2} | {decoded} | {of_theirs} |",
        size(&ours)?,
        size(&direct)?
    );

    table("Deep reads", "Set | Options | Bytes | Of which sequence | Compress CPU s | Decode");
    let sets = [
        ("0.2 Mb, 50,200 pairs of 60", &small),
        ("1 Mb, 200,000 pairs of 100", &large),
        ("hiseq2000", &real[2]),
    ];
    for (name, mates) in sets {
        for (options, inputs) in
            [("--max", &[&*mates[0], &*mates[1]][..]), ("--max --order shuffle", &[&*mates[0]])]
        {
            let cpu = compress(options, inputs)?.cpu;
            let decoded = versus(decode(&ours)?, bench.fqxv_decode_seconds(&ours)?);
            let sequence = Archive::open_path(&ours)?.stream_sizes()?.sequence;
            println!("| {name} | {options} | {} | {sequence} | {cpu:.2} | {decoded} |", size(&ours)?);
        }
    }
    Ok(())
}

/// One and ten million reads at 30-fold depth, from genomes of which about a fifth is repeats.
pub(super) fn run_scaling(bench: &Bench) -> Result<()> {
    let simulate = |millions: usize| {
        let genome = || Ok(random_genome(millions * 3_333_333, 20));
        anyhow::Ok((
            millions,
            bench.simulated_mates(&format!("repeats-{millions}m"), genome, millions * 500_000, 100)?,
        ))
    };
    let sets = [simulate(1)?, simulate(10)?];
    if bench.prepare_only {
        return Ok(());
    }
    table("--max on two threads", "Million reads | Work | Bytes | CPU s | Wall s | Peak MB");
    let ours = bench.folder.join("ours.fqxv");
    for (millions, mates) in sets {
        let compressed =
            bench.time_once(bench.seqcask("compress --max -f -t 2 -o").arg(&ours).args(&mates))?;
        let decoded = bench.time_once(bench.seqcask("decompress -Z -t 2").arg(&ours))?;
        for (work, Cost { cpu, wall, memory }) in [("compress", compressed), ("decompress", decoded)] {
            println!("| {millions} | {work} | {} | {cpu:.2} | {wall:.2} | {memory:.0} |", size(&ours)?);
        }
    }
    Ok(())
}
