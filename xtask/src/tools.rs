//! The programs that the tasks run: our own, and the reference tools in virtual environments under `target/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// A folder under `target/`, which is made if need be.
pub(crate) fn work_folder(name: &str) -> Result<PathBuf> {
    let folder = root().join("target").join(name);
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// The same, emptied.
pub(crate) fn fresh_folder(name: &str) -> Result<PathBuf> {
    fs::remove_dir_all(work_folder(name)?)?;
    work_folder(name)
}

/// Runs a command, and gives its standard output if it succeeds.
pub(crate) fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?}: {}\n{}{}",
        output.status,
        String::from_utf8_lossy(&output.stdout[output.stdout.len().saturating_sub(4000)..]),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(output.stdout)
}

pub(crate) fn cargo() -> Command {
    Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
}

/// Builds the `seqcask` command, and gives its path.
pub(crate) fn seqcask() -> Result<PathBuf> {
    output(cargo().args(["build", "--release", "--package", "seqcask-cli"]).current_dir(root()))?;
    Ok(std::env::current_exe()?.with_file_name("seqcask"))
}

/// A virtual environment.
pub(crate) struct Venv(PathBuf);

impl Venv {
    /// Today's reference tools and peers.
    pub(crate) fn peers() -> Result<Self> {
        Self::install("peers")
    }

    /// The oldest release of `pod5` that must read what we write.
    pub(crate) fn old_pod5() -> Result<Self> {
        Self::install("old-pod5")
    }

    fn install(name: &str) -> Result<Self> {
        let requirements = root().join(format!("xtask/python/requirements-{name}.txt"));
        let venv = Self(work_folder(&format!("venv-{name}"))?);
        let installed = venv.0.join("requirements.txt");
        if fs::read(&installed).ok() != Some(fs::read(&requirements)?) {
            eprintln!("installing {}", requirements.display());
            output(Command::new("python3").args(["-m", "venv"]).arg(&venv.0))?;
            output(
                venv.command("python").args(["-m", "pip", "install", "--requirement"]).arg(&requirements),
            )?;
            fs::copy(requirements, installed)?;
        }
        Ok(venv)
    }

    /// One of its programs.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.0.join("bin").join(program));
        command.env("POD5_PBAR", "0");
        command
    }

    /// A script of `xtask/python`.
    pub(crate) fn script(&self, name: &str) -> Command {
        let mut command = self.command("python");
        command.arg(root().join("xtask/python").join(name));
        command
    }
}
