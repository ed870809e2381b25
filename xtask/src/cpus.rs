//! The same tests and the same outputs at every SIMD level, under valgrind, and on Arm.

mod outputs;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use seqcask_vbz::Level;
use serde_json::Value;

use crate::samples::files_below;
use crate::tools::{self, output, root};

/// Each crate that has `unsafe`, the package whose tests reach it, and parts of their names.
const UNSAFE_CRATES: [(&str, &str, &[&str]); 7] = [
    ("seqcask-cpu", "seqcask-cpu", &[]),
    ("seqcask-entropy", "seqcask-entropy", &[]),
    ("seqcask-io", "seqcask-io", &["source::"]),
    ("seqcask-ipc", "seqcask-ipc", &[]),
    ("seqcask-pod5", "tests", &["pod5_read::"]),
    ("seqcask-streams", "seqcask-streams", &["fast::", "every_level"]),
    ("seqcask-vbz", "seqcask-vbz", &[]),
];
/// Their `unsafe` only talks to the system or to Python.
const FRONT_CRATES: [&str; 2] = ["seqcask-cli", "seqcask-py"];
const CODEC_CRATES: [&str; 6] =
    ["seqcask-cpu", "seqcask-entropy", "seqcask-fqxv", "seqcask-overlap", "seqcask-streams", "seqcask-vbz"];
const ARM: &str = "aarch64-unknown-linux-gnu";
const QEMU: [&str; 3] = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"];
const VALGRIND: [&str; 4] = ["valgrind", "--quiet", "--error-exitcode=99", "--fair-sched=yes"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The steps to run [default: all]
    steps: Vec<Step>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Step {
    /// All tests, and every verb's output, at each level of this CPU
    Levels,
    /// The tests of the crates that have `unsafe`, under valgrind
    Valgrind,
    /// The codecs' tests, and every verb's output, with NEON under QEMU
    Neon,
}

/// A program of tests.
struct Tests {
    package: PathBuf,
    program: PathBuf,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        for step in if self.steps.is_empty() { Step::value_variants() } else { &self.steps } {
            match step {
                Step::Levels => levels()?,
                Step::Valgrind => valgrind()?,
                Step::Neon => neon()?,
            }
        }
        Ok(())
    }
}

fn levels() -> Result<()> {
    let (tests, seqcask) = build_native()?;
    let mut programs = Vec::new();
    for level in Level::all().map(|level| level.isa().to_string()) {
        let passed = run_all(tests.iter(), &[], &level, &[])?;
        println!("{level}: {passed} tests pass");
        programs.push(at_level(&level, &[], &seqcask));
    }
    outputs::compare(&programs)
}

fn valgrind() -> Result<()> {
    for path in files_below(&root().join("crates"))? {
        let mut known = UNSAFE_CRATES.iter().map(|(name, ..)| name).chain(&FRONT_CRATES);
        let is_listed = known.any(|name| path.starts_with(root().join("crates").join(name)));
        let has_unsafe = fs::read_to_string(&path).is_ok_and(|text| text.contains("allow(unsafe_code"));
        ensure!(is_listed || !has_unsafe, "add the crate of {} to UNSAFE_CRATES", path.display());
    }
    let (tests, _) = build_native()?;
    // Valgrind hides AVX-512.
    for level in Level::all().map(|level| level.isa().to_string()).filter(|level| level != "avx512") {
        for (name, package, filters) in UNSAFE_CRATES {
            let own = tests.iter().filter(|tests| tests.package.ends_with(package));
            let passed = run_all(own, &VALGRIND, &level, filters)?;
            println!("valgrind, {level}: {passed} tests of {name} pass");
        }
    }
    Ok(())
}

fn neon() -> Result<()> {
    let toolchain = root().join("target/tools/arm");
    if !toolchain.join("lib/rustlib").join(ARM).exists() {
        let packages = ["rust=1.94".into(), format!("rust-std-{ARM}=1.94")];
        let words = ["create", "--yes", "--channel", "conda-forge", "--prefix"];
        output(Command::new("micromamba").args(words).arg(&toolchain).args(packages))?;
    }
    let mut cargo = Command::new(toolchain.join("bin/cargo"));
    // This toolchain is older than the Rust that we require.
    cargo.args(["build", "--ignore-rust-version", "--target", ARM, "--target-dir", "target/arm"]);
    cargo.arg("--package=seqcask-cli");
    cargo
        .args(CODEC_CRATES.map(|name| format!("--package={name}")))
        .env("RUSTC", toolchain.join("bin/rustc"));
    // Optimising the other crates would take longer than all the runs.
    cargo.args(["--config=profile.dev.opt-level=0"]);
    cargo.args(CODEC_CRATES.map(|name| format!("--config=profile.dev.package.{name}.opt-level=1")));
    cargo.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", "aarch64-linux-gnu-gcc");
    let (tests, seqcask) = build(cargo.env("CARGO_PROFILE_DEV_DEBUG", "false"))?;
    for name in CODEC_CRATES {
        let own = tests.iter().filter(|tests| tests.package.ends_with(name));
        println!("neon: {} tests of {name} pass", run_all(own, &QEMU, "neon", &[])?);
    }
    outputs::compare(&[at_level("scalar", &[], &build_native()?.1), at_level("neon", &QEMU, &seqcask)])
}

/// The words that run `program` at a level, under `runner` if that is not empty.
fn at_level(level: &str, runner: &[&str], program: &Path) -> Vec<OsString> {
    let start = ["env".into(), format!("SEQCASK_SIMD={level}").into()];
    start.into_iter().chain(runner.iter().map(Into::into)).chain([program.into()]).collect()
}

fn build_native() -> Result<(Vec<Tests>, PathBuf)> {
    build(tools::cargo().arg("build"))
}

/// Gives the tests and the command.
fn build(cargo: &mut Command) -> Result<(Vec<Tests>, PathBuf)> {
    let words = ["--locked", "--tests", "--bins", "--message-format=json-render-diagnostics"];
    let messages = output(cargo.args(words).current_dir(root()))?;
    let (mut tests, mut seqcask) = (Vec::new(), None);
    for message in serde_json::Deserializer::from_slice(&messages).into_iter::<Value>() {
        let message = message?;
        let path = |key| message[key].as_str().map(PathBuf::from);
        let Some((program, manifest)) = path("executable").zip(path("manifest_path")) else { continue };
        if message["profile"]["test"] == true {
            tests.push(Tests { package: manifest.parent().unwrap_or(&manifest).into(), program });
        } else if program.ends_with("seqcask") {
            seqcask = Some(program);
        }
    }
    Ok((tests, seqcask.context("the command was not built")?))
}

/// Gives the number that passed, which is never 0.
fn run_all<'a>(
    programs: impl Iterator<Item = &'a Tests>,
    runner: &[&str],
    level: &str,
    filters: &[&str],
) -> Result<usize> {
    let mut passed = 0;
    for Tests { package, program } in programs {
        let words = at_level(level, runner, program);
        let report = output(Command::new(&words[0]).args(&words[1..]).args(filters).current_dir(package))?;
        passed += String::from_utf8_lossy(&report).lines().filter(|line| line.ends_with(" ... ok")).count();
    }
    ensure!(passed > 0, "no test ran");
    Ok(passed)
}
