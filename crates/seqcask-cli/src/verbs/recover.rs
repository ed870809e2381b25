use std::path::{Path, PathBuf};

use seqcask::Result;
use seqcask::io::{Context, collect_files};
use seqcask::signal::{Recovered, Recovery};

use crate::Status;
use crate::args::{Force, Inputs};
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// Write STEM_recovered.pod5 to this folder, rather than beside each input
    #[arg(short, long, value_name = "FOLDER")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Write samples that have lost their metadata to STEM_orphans.raw, with an index in STEM_orphans.tsv
    #[arg(long)]
    export_signal: bool,
    /// Delete each input, and its hidden files, once all that it holds is in the synced output
    #[arg(long)]
    cleanup: bool,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let is_candidate = |path: &Path| {
            path.extension().is_some_and(|extension| {
                ["pod5", "tmp"].iter().any(|known| extension.eq_ignore_ascii_case(known))
            })
        };
        let files = collect_files(&self.inputs.paths, self.inputs.recursive, "POD5", is_candidate)?;
        self.output
            .iter()
            .try_for_each(|folder| std::fs::create_dir_all(folder).in_file(folder.display()))?;
        let (mut has_losses, mut has_results) = (false, false);
        let mut recovery = Recovery {
            destination: self.force.destination(&files),
            folder: self.output.clone(),
            export_orphans: self.export_signal,
            cleanup: self.cleanup,
        };
        for path in &files {
            match recovery.run(path) {
                Ok(None) => {
                    console.note(format_args!("{}: sound, so there is nothing to recover", path.display()))
                }
                Ok(Some(recovered)) => {
                    self.report(path, &recovered, console);
                    let outputs = Vec::from_iter(recovered.output.iter().chain(&recovered.orphans));
                    has_results |= !outputs.is_empty();
                    has_losses |= recovered.output.is_none() || !recovered.account.is_complete();
                    // Inputs of one name must not replace each other's outputs, least of all once they are deleted.
                    recovery.destination = std::mem::take(&mut recovery.destination).protect(outputs);
                }
                Err(error) => {
                    console.fail(error);
                    has_losses = true;
                }
            }
        }
        Ok(match (has_losses, has_results) {
            (false, _) => Status::Done,
            (true, true) => Status::Partial,
            (true, false) => Status::Failed,
        })
    }

    fn report(&self, path: &Path, recovered: &Recovered, console: &Console) {
        let (name, account) = (path.display(), &recovered.account);
        account.losses.iter().for_each(|loss| console.warn(&loss.error));
        for run in &account.runs_without_info {
            console.warn(format_args!("{name}: the info of run {run} is lost; `seqcask update --set` restores its sample_rate and the rest"));
        }
        if account.unreadable_bytes > 0 {
            console.warn(format_args!(
                "{name}: {} bytes of the signal table make no sense",
                account.unreadable_bytes
            ));
        }
        if account.orphans > 0 {
            let hint = if self.export_signal { "" } else { "; --export-signal saves their samples" };
            console.warn(format_args!(
                "{name}: {} reads have signal but no row in the reads table, and so no calibration{hint}",
                account.orphans
            ));
        }
        if let Some(samples) = &recovered.orphans {
            console.note(format_args!("{name}: the samples without metadata are in {}", samples.display()));
        }
        match &recovered.output {
            Some(output) => console.note(format_args!(
                "{name}: recovered {} reads into {}",
                account.reads,
                output.display()
            )),
            None => console.warn(format_args!("{name}: no whole read could be recovered")),
        }
        match (self.cleanup, recovered.deleted) {
            (true, true) => console.note(format_args!("{name}: deleted")),
            (true, false) => {
                console.warn(format_args!("{name}: kept, because not all that it holds is in the output"))
            }
            (false, _) => {}
        }
    }
}
