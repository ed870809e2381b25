use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use super::Bench;

/// What a whole process and its children took.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    /// User and system seconds.
    pub(super) cpu: f64,
    pub(super) wall: f64,
    /// The peak resident memory of the largest process, in MB.
    pub(super) memory: f64,
}

impl Cost {
    /// The least times and the most memory.
    pub(super) fn best(self, other: Self) -> Self {
        Self {
            cpu: self.cpu.min(other.cpu),
            wall: self.wall.min(other.wall),
            memory: self.memory.max(other.memory),
        }
    }
}

impl Bench {
    /// Our command, with these words as its first arguments.
    pub(super) fn seqcask(&self, words: &str) -> Command {
        let mut command = Command::new(&self.seqcask);
        command.args(words.split_whitespace());
        command
    }

    /// An input that `make` writes to the path that it is given, unless an earlier run did.
    pub(super) fn input(&self, name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let (path, partial) = (self.folder.join(name), self.folder.join(format!("partial-{name}")));
        if !path.exists() {
            eprintln!("making {}", path.display());
            let _ = std::fs::remove_file(&partial);
            make(&partial)?;
            std::fs::rename(partial, &path)?;
        }
        Ok(path)
    }

    /// An empty folder for outputs. It is emptied before each timed run.
    pub(super) fn scratch(&self) -> Result<PathBuf> {
        crate::tools::fresh_folder("bench/scratch")
    }

    /// The best of several runs, with standard output discarded.
    pub(super) fn time(&self, command: &Command) -> Result<Cost> {
        (1..self.runs).try_fold(self.time_once(command)?, |best, _| Ok(best.best(self.time_once(command)?)))
    }

    /// One run. GNU time reports the memory, because a child that we start inherits our own peak.
    pub(super) fn time_once(&self, command: &Command) -> Result<Cost> {
        self.scratch()?;
        let (report, errors) = (self.folder.join("time.txt"), self.folder.join("stderr.txt"));
        let mut timed = Command::new("time");
        timed
            .args(["-f", "%M", "-o"].map(OsStr::new))
            .arg(&report)
            .arg(command.get_program())
            .args(command.get_args());
        timed.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        timed.stdout(Stdio::null()).stderr(File::create(&errors)?);
        let start = Instant::now();
        let used = timed.spawn().context("cannot run GNU time")?.wait4()?;
        let wall = start.elapsed().as_secs_f64();
        ensure!(used.status.success(), "{command:?}: {}", std::fs::read_to_string(errors)?);
        let memory = std::fs::read_to_string(report)?.trim().parse::<f64>()? * 1024.0 / 1e6;
        Ok(Cost { cpu: (used.rusage.utime + used.rusage.stime).as_secs_f64(), wall, memory })
    }
}

/// Starts a Markdown table, whose headings are separated by bars.
pub(super) fn table(title: &str, headings: &str) {
    println!("\n{title}\n\n| {headings} |\n|---{}|", "|--:".repeat(headings.matches('|').count()));
}
