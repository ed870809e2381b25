mod fqxv;
mod signal;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use seqcask::signal::Dataset;
use seqcask::{Error, Format, Result};
use serde_json::{Value, json};

use crate::Status;
use crate::args::{Inputs, Output};
use crate::console::Console;
use crate::each_file::for_each_file;
use crate::report::{Printer, Style};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    style: Style,
    /// Check only the checksums of an archive's blocks; signal files are always decoded
    #[arg(long)]
    quick: bool,
    /// Decode archives too, and check their digests
    #[arg(long, conflicts_with = "quick")]
    full: bool,
    /// Prove that the input holds every read of these sources, unchanged
    #[arg(long, value_name = "SOURCE", num_args = 1.., conflicts_with = "quick")]
    against: Vec<PathBuf>,
}

/// The result for one file.
#[derive(Default)]
struct Checked {
    format: Option<Format>,
    /// The reads that were found sound, if they were counted.
    reads: Option<u64>,
    /// What was checked, in a few words.
    summary: String,
    /// Any of these fails the file.
    faults: Vec<Error>,
    notices: Vec<String>,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let files = self.inputs.files(&Format::ALL)?;
        let is_signal = |path: &&PathBuf| {
            seqcask::connect(path).and_then(|source| Format::detect(&*source, &Format::SIGNAL)).is_ok()
        };
        let copies =
            Vec::from_iter(files.iter().filter(|_| !self.against.is_empty()).filter(is_signal).cloned());
        let sources = if copies.is_empty() {
            None
        } else {
            Some(seqcask::open_dataset(&self.against, self.inputs.recursive)?)
        };
        let inputs = files.iter().chain(&self.against).chain(sources.iter().flat_map(Dataset::paths));
        let mut printer = Printer::new(self.output.open(inputs)?, &self.style, &self.inputs);
        let mut status = Status::Done;
        let bar = console.progress(Some(files.len() as u64), "files");
        let check = |path: &Path| {
            let source = seqcask::connect(path);
            let name = source
                .as_ref()
                .map_or_else(|error| error.file().unwrap_or_default(), |source| source.name())
                .to_owned();
            let checked = source.and_then(|source| match Format::detect(&*source, &Format::ALL)? {
                Format::Fqxv => fqxv::check(source, &self),
                Format::Pod5 | Format::Fast5 => signal::check(source),
            });
            (name, checked.unwrap_or_else(|error| Checked { faults: vec![error], ..Checked::default() }))
        };
        let mut print = |(name, checked): (String, Checked)| {
            checked.faults.iter().for_each(|fault| status = console.fail(fault));
            checked.notices.iter().for_each(|notice| console.note(format_args!("{name}: {notice}")));
            bar.inc(1);
            Ok(console.aside(|| match printer.is_text() {
                true => printer.line(format_args!("{name}: {}", checked.verdict())),
                false => printer.print(&checked.report(&name)),
            })?)
        };
        // Signal files are compared with their sources together, so that there is one verdict on them all.
        let joined = HashSet::<&PathBuf>::from_iter(&copies);
        let others = Vec::from_iter(files.iter().filter(|path| !joined.contains(path)).cloned());
        let mut printed = for_each_file(&others, check, |_, checked| print(checked));
        if let (Some(sources), Ok(())) = (sources, &printed) {
            printed =
                print(signal::check_against(&Dataset::with_sources(&copies[..], seqcask::connect), &sources));
        }
        // A closed pipe must not make unchecked or damaged files pass.
        Ok(printed.and_then(|()| printer.finish()).map_or_else(|error| console.fail(error), |()| status))
    }
}

impl Checked {
    fn verdict(&self) -> String {
        let word = if self.faults.is_empty() { "ok" } else { "FAILED" };
        if self.summary.is_empty() { word.into() } else { format!("{word}, {}", self.summary) }
    }

    fn report(&self, name: &str) -> Value {
        json!({
            "file": name,
            "format": self.format.map(Format::extension),
            "ok": self.faults.is_empty(),
            "reads": self.reads,
            "summary": self.summary,
            "faults": Vec::from_iter(self.faults.iter().map(Error::to_string)),
            "notices": self.notices,
        })
    }
}
