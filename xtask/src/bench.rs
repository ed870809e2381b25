//! Benchmarks. Each group makes its inputs under `target/bench` once, then prints a Markdown table.

mod calls;
mod export;
mod fast;
mod fast5;
mod fastq_paths;
mod growth;
mod long_reads;
mod measure;
mod pod5_read;
mod pod5_write;
mod python;
mod remote;
mod reordered;
mod short_reads;
mod signal_paths;
mod vbz;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::tools::{self, Venv};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The corpus of real files, from which the large inputs are made
    corpus: PathBuf,
    /// The groups to run [default: all]
    groups: Vec<Group>,
    /// Report the best of so many runs
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// Only build and make the inputs
    #[arg(long)]
    prepare: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    Vbz,
    Pod5Read,
    Pod5Write,
    Fast5,
    SignalPaths,
    LongReal,
    LongLarge,
    LongExtreme,
    Fast,
    ShortReads,
    ShortSimulated,
    ShortScaling,
    FastqPaths,
    Export,
    Calls,
    Remote,
    Python,
    Reordered,
    ReorderedScaling,
}

/// What every group needs.
struct Bench {
    corpus: PathBuf,
    /// Where inputs are kept between runs.
    folder: PathBuf,
    seqcask: PathBuf,
    peers: Venv,
    runs: usize,
    /// A group returns once it has its inputs.
    prepare_only: bool,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let bench = Bench {
            corpus: self.corpus.canonicalize().context("no such corpus")?,
            folder: tools::work_folder("bench")?,
            seqcask: tools::seqcask()?,
            peers: Venv::peers()?,
            runs: self.runs.max(1),
            prepare_only: self.prepare,
        };
        for group in if self.groups.is_empty() { Group::value_variants() } else { &self.groups } {
            match group {
                Group::Export => export::run(&bench)?,
                Group::Calls => calls::run(&bench)?,
                Group::Python => python::run(&bench)?,
                Group::Remote => remote::run(&bench)?,
                Group::Reordered => reordered::run(&bench)?,
                Group::ReorderedScaling => reordered::run_scaling(&bench)?,
                Group::ShortReads => short_reads::run_real(&bench)?,
                Group::ShortSimulated => short_reads::run_simulated(&bench)?,
                Group::ShortScaling => short_reads::run_scaling(&bench)?,
                Group::Pod5Write => pod5_write::run(&bench)?,
                Group::Fast5 => fast5::run(&bench)?,
                Group::SignalPaths => signal_paths::run(&bench)?,
                Group::Vbz => vbz::run(&bench)?,
                Group::FastqPaths => fastq_paths::run(&bench)?,
                Group::Fast => fast::run(&bench)?,
                Group::LongReal => long_reads::run_real(&bench)?,
                Group::LongLarge => long_reads::run_large(&bench)?,
                Group::LongExtreme => long_reads::run_extreme(&bench)?,
                Group::Pod5Read => pod5_read::run(&bench)?,
            }
        }
        Ok(())
    }
}
