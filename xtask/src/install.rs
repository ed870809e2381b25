//! Installs and uses the project as its users do, outside the checkout. All builds share `target/install`.

mod scratch;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::samples::{files_below, sound_pod5};
use crate::tools::{self, output, root, work_folder};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The steps to run [default: all]
    steps: Vec<Step>,
    /// Real files, which the installed Python package must read as pod5 and fqxv do
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Step {
    /// `cargo package --workspace`
    Package,
    /// A scratch project on each format crate alone, and on each feature of the facade
    Crates,
    /// `cargo install --git`, of the last commit
    Command,
    /// `pip install` of a wheel
    Wheel,
    /// `pip install git+…`, of the last commit
    Git,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let corpus = self.corpus.map(std::fs::canonicalize).transpose()?;
        for step in if self.steps.is_empty() { Step::value_variants() } else { &self.steps } {
            let outside = tempfile::tempdir()?;
            match step {
                Step::Package => package()?,
                Step::Crates => scratch::check(outside.path())?,
                Step::Command => command(outside.path())?,
                Step::Wheel => python(outside.path(), &wheel(outside.path())?, corpus.as_deref())?,
                Step::Git => {
                    let url = format!("git+file://{}#subdirectory=crates/seqcask-py", root().display());
                    python(outside.path(), &url, corpus.as_deref())?;
                }
            }
        }
        Ok(())
    }
}

/// Runs a command that builds, in `folder`, and gives what it prints.
fn build_in(folder: &Path, command: &mut Command) -> Result<String> {
    command.env("CARGO_TARGET_DIR", work_folder("install")?).env("CARGO_PROFILE_DEV_DEBUG", "false");
    Ok(String::from_utf8(output(command.env("CARGO_INCREMENTAL", "0").current_dir(folder))?)?)
}

fn package() -> Result<()> {
    build_in(root(), tools::cargo().args(["package", "--workspace", "--locked", "--allow-dirty"]))?;
    println!("every package builds from its archive");
    Ok(())
}

fn command(outside: &Path) -> Result<()> {
    let words = ["install", "--locked", "--root", ".", "--git", &format!("file://{}", root().display())];
    build_in(outside, tools::cargo().args(words).arg("seqcask-cli"))?;
    try_command(outside)?;
    println!("cargo installs a command that works");
    Ok(())
}

fn wheel(outside: &Path) -> Result<String> {
    let words = ["-m", "pip", "wheel", "--no-deps", "--wheel-dir", "wheels"];
    build_in(outside, Command::new("python3").args(words).arg(root().join("crates/seqcask-py")))?;
    Ok(files_below(&outside.join("wheels"))?.first().context("no wheel was built")?.display().to_string())
}

/// Installs `package` alone into a fresh environment, and then the reference packages to compare it with.
fn python(outside: &Path, package: &str, corpus: Option<&Path>) -> Result<()> {
    output(Command::new("python3").args(["-m", "venv"]).arg(outside))?;
    let pip = |package| {
        build_in(outside, Command::new(outside.join("bin/pip")).args(["install", "--no-compile", package]))
    };
    pip(package)?;
    try_command(outside)?;
    // The package is installed by now, so this adds only what its tests need.
    pip("seqcask[test]")?;
    let mut pytest = Command::new(outside.join("bin/pytest"));
    pytest
        .args(["-q", "-p", "no:cacheprovider", "-k", "every_value"])
        .arg(root().join("crates/seqcask-py/tests"));
    let report = build_in(outside, pytest.envs(corpus.map(|folder| ("SEQCASK_CORPUS", folder))))?;
    println!("{package}, beside pod5 and fqxv: {}", report.lines().last().unwrap_or_default());
    Ok(())
}

fn try_command(outside: &Path) -> Result<()> {
    let mut seqcask = Command::new(outside.join("bin/seqcask"));
    let verdict = build_in(outside, seqcask.arg("verify").arg(sound_pod5()))?;
    ensure!(verdict.contains("ok, 120 reads"), "the command says {verdict}");
    Ok(())
}
