//! Checks against real files. Each check prints a line, and any failure fails the task.

mod export;
mod fast5_oracle;
mod fqxv;
mod long_reads;
mod pod5_writing;
mod signal;
mod signal_oracle;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The corpus, with SIGNAL.tsv and FQXV.tsv
    folder: PathBuf,
    /// Also compare with the reference tools, in both directions
    #[arg(long)]
    oracle: bool,
    /// Run only the checks whose names contain this
    #[arg(long, default_value = "", hide_default_value = true)]
    only: String,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let mut tally = Tally { only: self.only, passed: 0, failed: 0 };
        let corpus = self.folder.canonicalize().context("no such corpus")?;
        signal::check(&corpus, &mut tally)?;
        fqxv::check(&corpus, &mut tally)?;
        if self.oracle {
            export::check_with_oracle(&corpus, &mut tally)?;
            fqxv::check_with_oracle(&corpus, &mut tally)?;
            signal_oracle::check(&corpus, &mut tally)?;
            pod5_writing::check(&corpus, &mut tally)?;
            fast5_oracle::check(&corpus, &mut tally)?;
        }
        println!("corpus: {} passed, {} failed", tally.passed, tally.failed);
        ensure!(tally.failed == 0 && tally.passed > 0, "the corpus check failed");
        Ok(())
    }
}

struct Tally {
    only: String,
    passed: usize,
    failed: usize,
}

impl Tally {
    fn check(&mut self, name: impl Display, check: impl FnOnce() -> Result<()>) {
        if !name.to_string().contains(&self.only) {
            return;
        }
        match check() {
            Ok(()) => {
                self.passed += 1;
                println!("ok      {name}");
            }
            Err(error) => {
                self.failed += 1;
                println!("FAILED  {name}: {error:#}");
            }
        }
    }
}

/// The rows of a tab-separated table, each by heading.
fn read_table(path: &Path) -> Result<Vec<HashMap<String, String>>> {
    let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
    let mut lines = text.lines().map(|line| line.split('\t').map(str::to_owned));
    let headings = lines.next().context("the table is empty")?;
    Ok(lines.map(|cells| headings.clone().zip(cells).collect()).collect())
}
