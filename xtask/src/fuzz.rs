//! Builds the targets of `xtask/fuzz` with coverage counters, and runs each under libFuzzer.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::tools::{fresh_folder, output, root, work_folder};

const COVERAGE: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares";
const LIMITS: [&str; 2] = ["-timeout=10", "-rss_limit_mb=4000"];
/// A target stops at so many findings, which by then tend to have one cause.
const MAX_FINDINGS: usize = 4;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The targets to run [default: all]
    targets: Vec<String>,
    /// CPU seconds for each target
    #[arg(long, default_value_t = 300)]
    seconds: u32,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let fuzzer = build()?;
        let listed = String::from_utf8(output(&mut Command::new(&fuzzer))?)?;
        let all = Vec::from_iter(listed.lines().map(String::from));
        if let Some(unknown) = self.targets.iter().find(|name| !all.contains(name)) {
            anyhow::bail!("there is no target {unknown}; there are {}", all.join(", "));
        }
        println!("| Target | CPU s | Inputs | Edges | Findings |\n|---|--:|--:|--:|--:|");
        let mut findings = Vec::new();
        for name in if self.targets.is_empty() { &all } else { &self.targets } {
            findings.extend(fuzz(&fuzzer, name, self.seconds.into())?);
        }
        findings.iter().for_each(|path| eprintln!("{}", path.display()));
        ensure!(findings.is_empty(), "mend these, and keep them in fixtures/fuzz; each has a log beside it");
        Ok(())
    }
}

fn build() -> Result<PathBuf> {
    // With a named target, build scripts get no counters, which they could not link.
    let host = String::from_utf8(output(Command::new("rustc").args(["--print", "host-tuple"]))?)?;
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--profile", "fuzz", "--package", "seqcask-fuzz", "--features", "libfuzzer"]);
    cargo.args(["--target", host.trim(), "--target-dir", "target"]);
    output(cargo.env("RUSTFLAGS", COVERAGE).current_dir(root()))?;
    Ok(root().join("target").join(host.trim()).join("fuzz/seqcask-fuzz"))
}

/// Runs one target until it has had its CPU time, however busy the machine is. Its inputs are kept for the next run.
fn fuzz(fuzzer: &Path, name: &str, seconds: f64) -> Result<Vec<PathBuf>> {
    let inputs = work_folder(&format!("fuzzing/inputs/{name}"))?;
    let found = fresh_folder(&format!("fuzzing/found/{name}"))?;
    let command = || {
        let mut command = Command::new(fuzzer);
        command.env("SEQCASK_FUZZ_TARGET", name).env("RUST_BACKTRACE", "1").args(LIMITS);
        command
    };
    let (mut used, mut tried, mut edges, mut findings) = (0.0, 0, 0, Vec::new());
    while used < seconds && findings.len() < MAX_FINDINGS {
        let finding = found.join(findings.len().to_string());
        let (log, mut run) = (finding.with_extension("log"), command());
        if used == 0.0 {
            run.env("SEQCASK_FUZZ_SEED_INTO", &inputs);
        }
        // A busy machine gives less than all of the time, and each start runs every kept input again.
        run.arg(format!("-max_total_time={}", (seconds - used + 5.0) as u64));
        run.args(["-print_final_stats=1", "-entropic_scale_per_exec_time=1", "-report_slow_units=100"]);
        run.arg(format!("-exact_artifact_path={}", finding.display())).arg(&inputs);
        let ended = run.stderr(File::create(&log)?).spawn()?.wait4()?;
        used += (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        let text = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
        let last = |key| text.rsplit_once(key)?.1.split_whitespace().next()?.parse::<u64>().ok();
        tried += last("number_of_executed_units:").with_context(|| format!("see {}", log.display()))?;
        edges = last("cov:").unwrap_or(edges);
        // A timeout that does not come again was the machine's.
        if !ended.status.success()
            && (!text.contains("libFuzzer: timeout") || output(command().arg(&finding)).is_err())
        {
            findings.push(finding);
        }
    }
    println!("| {name} | {used:.0} | {tried} | {edges} | {} |", findings.len());
    Ok(findings)
}
