//! Runs the command on one file, in a folder of its own and within limits.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use anyhow::Result;
use wait4::Wait4;

use crate::samples::{Kind, files_below, sound_ids, sound_pod5};
use crate::tools::{fresh_folder, root};

/// 4 GB of address space and 10 s of CPU time. The wall clock only ends a deadlock, since the machine may be busy.
pub(crate) const LIMITED: [&str; 8] = [
    "timeout",
    "--foreground",
    "--signal=KILL",
    "300",
    "sh",
    "-c",
    "ulimit -c 0; ulimit -v 4000000; ulimit -t 10; exec \"$@\"",
    "sh",
];

pub(crate) struct Trial {
    /// The words that start the command.
    program: Vec<OsString>,
    folder: PathBuf,
    input: String,
    id: String,
}

/// How a run ended.
pub(crate) struct Outcome {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
    /// What is left in `out/`.
    pub(crate) files: BTreeMap<PathBuf, Vec<u8>>,
    pub(crate) cpu_seconds: f64,
}

impl Trial {
    /// Puts `bytes` under the name `input` in a fresh folder below `target/`.
    pub(crate) fn new(
        program: &[OsString],
        folder: &str,
        kind: Kind,
        input: &str,
        bytes: &[u8],
    ) -> Result<Self> {
        let folder = fresh_folder(folder)?;
        if kind == Kind::Companion {
            for path in files_below(&root().join("fixtures/pod5/unfinished"))? {
                fs::copy(&path, folder.join(path.file_name().unwrap_or_default()))?;
            }
        }
        fs::write(folder.join(input), bytes)?;
        Ok(Self { program: program.into(), folder, input: input.into(), id: sound_ids()?.swap_remove(3) })
    }

    pub(crate) fn input(&self) -> PathBuf {
        self.folder.join(&self.input)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs one of [`Kind::commands`]. The input is standard input too.
    pub(crate) fn run(&self, arguments: &str) -> Result<Outcome> {
        self.finish(self.start(arguments)?)
    }

    pub(crate) fn start(&self, arguments: &str) -> Result<Child> {
        let _ = fs::remove_dir_all(self.folder.join("out"));
        fs::create_dir(self.folder.join("out"))?;
        let words = arguments.split(' ').map(|word| match word {
            "IN" => self.input.clone().into(),
            "ID" => self.id.clone().into(),
            "POD5" => sound_pod5().into_os_string(),
            other => other.into(),
        });
        let mut command = Command::new(&self.program[0]);
        command.args(&self.program[1..]).args(words).current_dir(&self.folder);
        command.stdin(File::open(self.input())?).stdout(File::create(self.folder.join("stdout"))?);
        Ok(command.stderr(File::create(self.folder.join("stderr"))?).spawn()?)
    }

    pub(crate) fn finish(&self, child: Child) -> Result<Outcome> {
        let ended = child.wait4()?;
        let read = |path: PathBuf| Ok((path.strip_prefix(&self.folder)?.into(), fs::read(&path)?));
        Ok(Outcome {
            status: ended.status,
            stdout: fs::read(self.folder.join("stdout"))?,
            stderr: String::from_utf8_lossy(&fs::read(self.folder.join("stderr"))?).into(),
            files: files_below(&self.folder.join("out"))?.into_iter().map(read).collect::<Result<_>>()?,
            cpu_seconds: (ended.rusage.utime + ended.rusage.stime).as_secs_f64(),
        })
    }
}
