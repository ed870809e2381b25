use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use clap::ArgGroup;
use seqcask::Result;
use seqcask::signal::{EndReason, Selection, Transfer};

use crate::Status;
use crate::console::Console;
use crate::job::{Copying, Duplicates, watch};
use crate::picks::Alignments;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("condition").required(true).multiple(true)))]
pub(crate) struct Args {
    #[command(flatten)]
    copying: Copying,
    /// The POD5 file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Keep the reads that this list, FASTQ, FQXV, SAM or BAM names
    #[arg(short, long, value_name = "FILE", group = "condition")]
    ids: Option<PathBuf>,
    #[command(flatten)]
    alignments: Alignments,
    /// Drop the reads that FILE lists; with no FILE, those of --ids
    #[arg(long, value_name = "FILE", group = "condition")]
    #[allow(clippy::option_option, reason = "this is how clap takes an option whose value is optional")]
    exclude: Option<Option<PathBuf>>,
    /// Go on if some of the ids are not found
    #[arg(short = 'M', long)]
    missing_ok: bool,
    /// Keep these channels, such as 1-256,300
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_channels, group = "condition")]
    channel: Vec<RangeInclusive<u32>>,
    /// Keep these runs, by acquisition id or protocol run id
    #[arg(long, value_name = "LIST", value_delimiter = ',', group = "condition")]
    run: Vec<String>,
    /// Keep these end reasons, such as signal_positive
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = parse_end_reason, group = "condition")]
    end_reason: Vec<EndReason>,
    /// Keep reads of at least N samples
    #[arg(long, value_name = "N", group = "condition")]
    min_samples: Option<u64>,
    /// Keep reads of at most N samples
    #[arg(long, value_name = "N", group = "condition")]
    max_samples: Option<u64>,
    #[command(flatten)]
    duplicates: Duplicates,
}

fn parse_channels(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    match (first.trim().parse(), last.trim().parse()) {
        (Ok(first), Ok(last)) if first <= last => Ok(first..=last),
        _ => Err("expected a channel, or a range such as 1-256"),
    }
}

fn parse_end_reason(text: &str) -> Result<EndReason, String> {
    let names = || Vec::from_iter(EndReason::KNOWN.iter().map(EndReason::to_string)).join(", ");
    EndReason::known(&text.trim().replace('-', "_")).ok_or_else(|| format!("the end reasons are {}", names()))
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let (of_ids, every_record) = (&self.alignments, &Alignments::default());
        let (kept, dropped, of_dropped) = match (self.ids, self.exclude) {
            (None, Some(None)) => return Ok(console.usage("--exclude needs a FILE, or --ids")),
            (ids, Some(None)) => (None, ids, of_ids),
            (ids, exclude) => (ids, exclude.flatten(), every_record),
        };
        let read = |list: &Option<PathBuf>, records: &Alignments| {
            let calls = list.as_ref().map(|path| records.read(path, None, console)).transpose();
            calls.map(|calls| calls.map(|calls| Arc::new(calls.ids.into_iter().collect())))
        };
        let dataset = self.copying.dataset()?;
        let selection = Selection {
            ids: read(&kept, of_ids)?,
            excluded_ids: read(&dropped, of_dropped)?,
            channels: self.channel,
            runs: self.run,
            end_reasons: self.end_reason,
            min_samples: self.min_samples.unwrap_or(0),
            max_samples: self.max_samples,
        };
        let (missing_ok, repeats) = (self.missing_ok, self.duplicates.policy());
        let transfer =
            Transfer { selection, missing_ok, repeats, ..self.copying.transfer(kept.iter().chain(&dropped)) };
        watch(console, |observer| transfer.to_file(&dataset, &self.output, observer))
    }
}
