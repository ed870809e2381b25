//! What the verbs that work through signal files have in common.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use indicatif::ProgressBar;
use seqcask::signal::{Account, Dataset, File, Loss, Observer, Remarks, Repeats, Scan, Transfer};
use seqcask::{Format, Result};

use crate::Status;
use crate::args::{Force, Inputs};
use crate::console::Console;

/// The arguments of every verb that copies POD5.
#[derive(Args)]
pub(crate) struct Copying {
    #[command(flatten)]
    pub(crate) inputs: Inputs,
    #[command(flatten)]
    pub(crate) force: Force,
    /// Leave out bad files and reads, name them, and exit with status 3
    #[arg(long)]
    keep_going: bool,
}

impl Copying {
    pub(crate) fn dataset(&self) -> Result<Dataset> {
        self.inputs.dataset_of(Format::Pod5)
    }

    /// The settings, under which no output may be one of `lists`.
    pub(crate) fn transfer<P: AsRef<Path>>(&self, lists: impl IntoIterator<Item = P>) -> Transfer {
        Transfer {
            destination: self.force.destination(lists),
            keep_going: self.keep_going,
            ..Transfer::default()
        }
    }

    /// Rewrites each input under its own name in `folder`.
    pub(crate) fn rewrite(
        &self,
        dataset: &Dataset,
        folder: &Path,
        transfer: Transfer,
        console: &Console,
    ) -> Result<Status> {
        let output = |input: &PathBuf| match input.exists() {
            true => folder.join(input.file_name().unwrap_or_default()),
            false => folder.join(Path::new(&seqcask::public_name(input)).file_name().unwrap_or_default()),
        };
        let outputs = Vec::from_iter(dataset.paths().iter().map(output));
        let transfer = Transfer { repeats: Repeats::Keep, ..transfer };
        watch(console, |observer| transfer.one_to_one(dataset, &outputs, observer))
    }
}

/// The option that lets a repeated read through.
#[derive(Args)]
pub(crate) struct Duplicates {
    /// Write a repeated read once if its signal is identical; without this, a repeated id is an error
    #[arg(long)]
    merge_duplicate_reads: bool,
}

impl Duplicates {
    pub(crate) fn policy(&self) -> Repeats {
        if self.merge_duplicate_reads { Repeats::SameSignal } else { Repeats::Refuse }
    }
}

struct Reporter<'a> {
    console: &'a Console,
    bar: ProgressBar,
}

impl Observer for Reporter<'_> {
    fn lost(&mut self, loss: &Loss) {
        self.console.warn(&loss.error);
    }

    fn notice(&mut self, text: &str) {
        self.console.warn(text);
    }

    fn progress(&mut self, done: u64, total: u64) -> Result<()> {
        self.bar.set_length(total);
        self.bar.set_position(done);
        Ok(())
    }
}

/// Runs a job under a progress bar, and gives its account.
pub(crate) fn watch(
    console: &Console,
    job: impl FnOnce(&mut dyn Observer) -> Result<Account>,
) -> Result<Status> {
    let account = job(&mut Reporter { console, bar: console.progress(Some(0), "reads") })?;
    let counts = [
        (account.kept, "reads were already converted"),
        (account.repeated, "repeats were left out"),
        (account.missing, "ids were not found"),
        (account.lost_reads, "reads were lost"),
        (account.lost_files, "files were skipped"),
    ];
    let rest = String::from_iter(
        counts.iter().filter(|count| count.0 > 0).map(|(count, what)| format!("; {count} {what}")),
    );
    let files = if account.outputs == 1 { "file" } else { "files" };
    let summary = format!("wrote {} reads to {} {files}{rest}", account.written, account.outputs);
    if account.is_whole() {
        console.note(summary);
        return Ok(Status::Done);
    }
    console.warn(summary);
    Ok(Status::Partial)
}

/// Gives `work` a scan of all reads, and then names the files and reads that have no raw signal to scan.
pub(crate) fn scan_all(
    dataset: &Dataset,
    console: &Console,
    work: impl FnOnce(&Scan<File>) -> Result<()>,
) -> Result<()> {
    let remarks = Arc::new(Remarks::default());
    work(&remarks.watch(dataset))?;
    remarks.losses().iter().for_each(|loss| console.warn(&loss.error));
    remarks.notices().iter().for_each(|notice| console.warn(notice));
    Ok(())
}
