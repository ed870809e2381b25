//! Decoding, `view` and lookup by id, on real reads repeated under new ids.

use std::path::{Path, PathBuf};

use anyhow::Result;
use seqcask::pod5::{Reader, SignalFile};
use seqcask::signal::Summary;
use seqcask_vbz::Level;

use super::Bench;
use super::measure::table;
use crate::tools::output;

const RNA: &[&str] = &["v4_0.3.34_rna004"];
const DNA: &[&str] = &[
    "v7_r10_4khz_a",
    "v7_r10_4khz_b",
    "v3_0.2.4_r10_5khz_duplex",
    "v3_0.1.20_two_runs",
    "v3_0.3.23_r10_5khz",
];

impl Bench {
    /// 50,000 short RNA reads. Each seed gives other ids.
    pub(super) fn rna_pod5(&self, seed: u32) -> Result<PathBuf> {
        self.repeated(&format!("rna-{seed}.pod5"), RNA, 50_000, seed)
    }

    /// Fewer of those.
    pub(super) fn short_rna_pod5(&self, reads: u32) -> Result<PathBuf> {
        self.repeated(&format!("rna-of-{reads}.pod5"), RNA, reads, 1)
    }

    /// 4,000 long DNA reads.
    pub(super) fn dna_pod5(&self) -> Result<PathBuf> {
        self.repeated("dna.pod5", DNA, 4000, 0)
    }

    fn repeated(&self, name: &str, sources: &[&str], reads: u32, seed: u32) -> Result<PathBuf> {
        self.input(name, |path| {
            let sources = sources.iter().map(|source| self.corpus.join(format!("pod5/{source}.pod5")));
            output(
                self.peers
                    .script("repeat_pod5.py")
                    .arg(path)
                    .args([reads, seed].map(|n| n.to_string()))
                    .args(sources),
            )
            .map(drop)
        })
    }

    /// The least CPU seconds that a peer takes to read all signal on one thread, imports aside.
    pub(super) fn peer_seconds(&self, peer: &str, path: &Path) -> Result<f64> {
        let mut script = self.peers.script("time_reading.py");
        let printed =
            output(script.args([peer, &self.runs.to_string()]).arg(path).env("RAYON_NUM_THREADS", "1"))?;
        Ok(String::from_utf8(printed)?.trim().parse()?)
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (rna, other_rna, dna) = (bench.rna_pod5(1)?, bench.rna_pod5(2)?, bench.dna_pod5()?);
    if bench.prepare_only {
        return Ok(());
    }
    table(
        "Full decode, in million samples per CPU second on one thread",
        "Input | SIMD | seqcask | pod5 | escapepod | Against the faster | Two threads against one | Memory, MB",
    );
    for (name, path) in [("RNA", &rna), ("DNA", &dna)] {
        let millions = Summary::of(&Reader::open(path)?.scan())?.samples as f64 / 1e6;
        let [pod5, escapepod] = [bench.peer_seconds("pod5", path)?, bench.peer_seconds("escapepod", path)?];
        for isa in Level::all().filter(|&level| level != Level::SCALAR).map(Level::isa) {
            let time =
                |words| bench.time(bench.seqcask(words).arg(path).env("SEQCASK_SIMD", isa.to_string()));
            let (one, two) = (time("signal --format raw -t 1")?, time("signal --format raw -t 2")?);
            let [ours, pod5, escapepod] = [one.cpu, pod5, escapepod].map(|seconds| millions / seconds);
            let (lead, scaling, memory) = (ours / pod5.max(escapepod), one.wall / two.wall, two.memory);
            println!(
                "| {name} | {isa} | {ours:.0} | {pod5:.0} | {escapepod:.0} | {lead:.2}x | {scaling:.2}x | {memory:.0} |"
            );
        }
    }

    table("Whole processes", "Work | seqcask CPU s | wall s | pod5 CPU s | wall s | CPU ratio");
    let reader = Reader::open(&rna)?;
    let last = reader.read(reader.read_count() - 1)?.id.to_string();
    let view = (
        bench.time(bench.seqcask("view").args([&rna, &other_rna]))?,
        bench.time(bench.peers.command("pod5").arg("view").args([&rna, &other_rna]))?,
    );
    let lookup = (
        bench.time(bench.seqcask("signal --format raw --id").arg(&last).arg(&rna))?,
        bench.time(bench.peers.command("pod5").args(["inspect", "read"]).arg(&rna).arg(&last))?,
    );
    for (work, (ours, theirs)) in
        [("`view`, 100,000 reads", view), ("The last of 50,000 reads, by id", lookup)]
    {
        let ratio = theirs.cpu / ours.cpu;
        println!(
            "| {work} | {:.4} | {:.4} | {:.2} | {:.2} | {ratio:.0}x |",
            ours.cpu, ours.wall, theirs.cpu, theirs.wall
        );
    }
    Ok(())
}
