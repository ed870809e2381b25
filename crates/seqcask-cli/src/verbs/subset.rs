use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ArgGroup;
use seqcask::Result;
use seqcask::calls::Tag;
use seqcask::fastq::Input;
use seqcask::io::Context;
use seqcask::signal::{Grouping, Routes, Split, TableColumns, Transfer};

use crate::Status;
use crate::console::Console;
use crate::job::{Copying, Duplicates, watch};
use crate::picks::Alignments;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("how").required(true).multiple(true)), group(ArgGroup::new("grouping")))]
pub(crate) struct Args {
    #[command(flatten)]
    copying: Copying,
    /// The folder to write to
    #[arg(short, long, value_name = "FOLDER", default_value = ".")]
    output: PathBuf,
    /// A file whose lines are an output's name and a read id
    #[arg(long, value_name = "FILE", groups = ["how", "grouping"])]
    csv: Option<PathBuf>,
    /// A table with headings, such as a sequencing summary
    #[arg(short = 's', long, visible_alias = "summary", value_name = "FILE", groups = ["how", "grouping"], requires = "columns")]
    table: Option<PathBuf>,
    /// The table's columns whose values choose the output
    #[arg(short, long, value_name = "NAME", num_args = 1.., requires = "table")]
    columns: Vec<String>,
    /// The table's column of read ids
    #[arg(short = 'R', long, value_name = "NAME", default_value = "read_id")]
    read_id_column: String,
    /// The outputs' names, such as "mux-{mux}.pod5" [default: NAME-VALUE for each column]
    #[arg(long, requires = "table")]
    template: Option<String>,
    /// Allow a template that leaves columns out
    #[arg(short = 'T', long)]
    ignore_incomplete_template: bool,
    /// Go on if some of the ids are not found
    #[arg(short = 'M', long)]
    missing_ok: bool,
    /// Write a file for each channel, run, sample-rate or end-reason, or for each value of a tag such as tag:BC
    #[arg(long, value_name = "FIELD", value_parser = parse_field, groups = ["how", "grouping"])]
    by: Option<Field>,
    /// The SAM, BAM, FASTQ or FQXV whose tags --by goes by
    #[arg(long, value_name = "FILE", requires = "by", conflicts_with = "buckets")]
    ids: Option<PathBuf>,
    #[command(flatten)]
    alignments: Alignments,
    /// Put those groups, each whole, into at most N files
    #[arg(long, value_name = "N", requires = "by")]
    buckets: Option<NonZeroU64>,
    /// Cut the outputs into parts of at most N reads
    #[arg(long, value_name = "N", group = "how")]
    max_reads: Option<NonZeroU64>,
    /// Cut the outputs into parts of at most this size, such as 2GB or 500MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size, group = "how")]
    max_bytes: Option<NonZeroU64>,
    #[command(flatten)]
    duplicates: Duplicates,
}

#[derive(Clone, Copy)]
enum Field {
    Channel,
    Run,
    SampleRate,
    EndReason,
    Tag(Tag),
}

fn parse_field(text: &str) -> Result<Field, String> {
    match &*text.to_ascii_lowercase().replace('_', "-") {
        "channel" => Ok(Field::Channel),
        "run" => Ok(Field::Run),
        "sample-rate" => Ok(Field::SampleRate),
        "end-reason" => Ok(Field::EndReason),
        other if other.starts_with("tag:") => {
            text[4..].parse().map(Field::Tag).map_err(|error| error.to_string())
        }
        _ => Err("the fields are channel, run, sample-rate, end-reason and tag:XX".into()),
    }
}

fn parse_size(text: &str) -> Result<NonZeroU64, String> {
    NonZeroU64::new(parse_size::parse_size(text).map_err(|error| error.to_string())?)
        .ok_or("the size must be above 0".into())
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        if matches!(self.by, Some(Field::Tag(_))) != self.ids.is_some() {
            return Ok(console.usage("--by tag:XX and --ids need each other"));
        }
        let dataset = self.copying.dataset()?;
        let Self { buckets, max_reads, max_bytes, missing_ok, .. } = self;
        let split = Split { grouping: self.grouping(console)?, buckets, max_reads, max_bytes };
        let lists = self.csv.iter().chain(&self.table).chain(&self.ids);
        let transfer =
            Transfer { missing_ok, repeats: self.duplicates.policy(), ..self.copying.transfer(lists) };
        watch(console, |observer| transfer.split(&dataset, &split, &self.output, observer))
    }

    fn grouping(&self, console: &Console) -> Result<Grouping> {
        let read = |path: &Path, parse: &dyn Fn(Input<'static>) -> Result<Routes>| {
            let routes = Input::open(path).and_then(parse);
            Ok(Grouping::Routes(Arc::new(routes.in_file(path.display())?)))
        };
        let layout = TableColumns {
            read_id: self.read_id_column.clone(),
            columns: self.columns.clone(),
            template: self.template.clone(),
            allow_incomplete_template: self.ignore_incomplete_template,
        };
        match (&self.csv, &self.table, self.by) {
            (Some(path), ..) => read(path, &Routes::from_csv),
            (_, Some(path), _) => read(path, &|file| Routes::from_table(file, &layout)),
            (.., Some(Field::Channel)) => Ok(Grouping::Channel),
            (.., Some(Field::Run)) => Ok(Grouping::Run),
            (.., Some(Field::SampleRate)) => Ok(Grouping::SampleRate),
            (.., Some(Field::EndReason)) => Ok(Grouping::EndReason),
            (.., Some(Field::Tag(tag))) => {
                let calls =
                    self.alignments.read(&self.ids.clone().unwrap_or_default(), Some(tag), console)?;
                Ok(Grouping::Routes(Arc::new(calls.routes(tag)?)))
            }
            (.., None) => Ok(Grouping::None),
        }
    }
}
