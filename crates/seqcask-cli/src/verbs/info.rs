mod fqxv;
mod signal;

use std::path::Path;

use seqcask::signal::Summary;
use seqcask::{Format, Result};
use serde_json::Value;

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
    /// Decode archives for statistics of their reads; signal files always get theirs
    #[arg(short, long)]
    stats: bool,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let files = self.inputs.files(&Format::ALL)?;
        let mut printer = Printer::new(self.output.open(&files)?, &self.style, &self.inputs);
        let (mut status, mut total, mut signal_files) = (Status::Done, Summary::default(), 0);
        let print = |_: &Path, described: Result<(Value, Option<Summary>)>| {
            match described {
                Ok((report, summary)) => {
                    printer.print(&report)?;
                    summary.iter().for_each(|summary| total.absorb(summary));
                    signal_files += usize::from(summary.is_some());
                }
                Err(error) => status = console.fail(error),
            }
            Ok(())
        };
        for_each_file(&files, |path| self.describe(path), print)?;
        if signal_files > 1 && printer.is_text() {
            printer.print(&signal::describe_total(signal_files, &total))?;
        }
        printer.finish().map(|()| status)
    }

    fn describe(&self, path: &Path) -> Result<(Value, Option<Summary>)> {
        let source = seqcask::connect(path)?;
        match Format::detect(&*source, &Format::ALL)? {
            Format::Fqxv => fqxv::describe(source, self.stats).map(|report| (report, None)),
            Format::Pod5 | Format::Fast5 => {
                signal::describe(source).map(|(report, summary)| (report, Some(summary)))
            }
        }
    }
}
