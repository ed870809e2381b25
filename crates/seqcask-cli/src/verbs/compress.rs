use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::ProgressBar;
use seqcask::Result;
use seqcask::fastq::Input;
use seqcask::fqxv::{self, Archive, Binning, Estimate, Options, Order, Platform, Streams, Unseekable};
use seqcask::io::Context;

use crate::Status;
use crate::args::Force;
use crate::console::Console;
use crate::sink::Sink;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// FASTQ, plain or gzip, BGZF or zstd: one file, one for each mate, or - for standard input
    #[arg(required = true, value_name = "FASTQ")]
    inputs: Vec<PathBuf>,
    /// The archive, or - for standard output [default: named after the inputs, beside them]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// From 1, the fastest, to 9, the smallest
    #[arg(short, long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=9))]
    level: u8,
    /// Use the fast profile: larger, many times as fast to read and write, and readable only by seqcask
    #[arg(long, conflicts_with_all = ["level", "max", "order", "keep_order"])]
    fast: bool,
    /// The smallest archive that keeps everything: level 9, and short reads assembled where that pays
    #[arg(long, conflicts_with = "level")]
    max: bool,
    /// Let single reads come back in `any` order, or with `shuffle` also renamed 1, 2, 3; both assemble as --max does
    #[arg(long, default_value = "preserve", ignore_case = true, value_parser = named(&Order::ALL, Order::name))]
    order: Order,
    /// Assemble short reads, but give them back in their order and with their names
    #[arg(long)]
    keep_order: bool,
    /// Assemble in one pass instead of two
    #[arg(long)]
    no_rescue: bool,
    /// The memory for assembling, such as 800M or 16G; more input gets the plain layout [default: half of all]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// Decode the archive and compare it with the input before keeping it
    #[arg(long)]
    verify: bool,
    /// Write nothing, and forecast the size from the first reads
    #[arg(long, value_name = "FORM", num_args = 0..=1, default_missing_value = "text", conflicts_with = "verify")]
    estimate: Option<Form>,
    /// Put so many reads in a block, the unit of random access and of recovery
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    block_reads: Option<u32>,
    /// The single input holds N reads per spot [default: told from the names]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    interleaved: Option<u8>,
    /// Map qualities to a few values, which loses information
    #[arg(long, default_value = "lossless", ignore_case = true, value_parser = named(&Binning::ALL, Binning::name))]
    quality_bin: Binning,
    /// The platform to record [default: told from the reads]
    #[arg(long, ignore_case = true, value_parser = named(&Platform::ALL, Platform::name))]
    platform: Option<Platform>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Form {
    Text,
    Tsv,
}

/// Bytes, from a number with K, M, G or T, each 1000 times the last. Without a letter it counts megabytes.
fn parse_size(text: &str) -> Result<u64, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let power = match unit.strip_suffix("IB").or(unit.strip_suffix('B')).unwrap_or(unit) {
        "" if unit.is_empty() => Some(2),
        letter => ["", "K", "M", "G", "T"].iter().position(|&known| known == letter),
    };
    let base: f64 = if unit.ends_with("IB") { 1024.0 } else { 1000.0 };
    let bytes =
        number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * base.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1e6)
        .map(|bytes| bytes as u64)
        .ok_or("expected a size from 1M up, such as 800M or 16G")
}

/// Parses one of `values` by its name.
fn named<T: Copy + Default + Send + Sync>(
    values: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(values.iter().map(|&value| name(value))).map(move |text| {
        values.iter().copied().find(|&value| name(value).eq_ignore_ascii_case(&text)).unwrap_or_default()
    })
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        if self.inputs.iter().filter(|path| is_standard(path)).count() > 1 {
            return Ok(console.usage("standard input can be read only once"));
        }
        if let Some(form) = self.estimate {
            if self.options().reorder {
                console.note("the forecast is for the plain layout; assembling the reads can only do better");
            }
            let estimate =
                fqxv::estimate(open_fastq(&self.inputs, &ProgressBar::hidden())?, &self.options())?;
            io::stdout().write_all(describe_estimate(&estimate, form).as_bytes())?;
            return Ok(Status::Done);
        }
        let Some(path) = self.output.clone().or_else(|| fqxv::archive_path_for(&self.inputs)) else {
            return Ok(console.usage("give the archive a name with -o"));
        };
        let mut sink =
            Sink::open(Some(&path), &self.force.destination(self.inputs.iter().map(|path| on_disk(path))))?;
        let staged =
            if let Sink::Staged(file) = &sink { file.staged_path().map(Path::to_owned) } else { None };
        if sink.is_terminal() {
            return Ok(console.usage("an archive is not written to a terminal; give it a name with -o"));
        }
        if self.verify && staged.is_none() {
            return Ok(console.usage("--verify reads the archive back, so the output must be a file"));
        }
        let bar = console.progress(self.inputs.iter().map(|path| file_size(path)).sum(), "bytes");
        let inputs = open_fastq(&self.inputs, &bar)?;
        let mut report = match &mut sink {
            Sink::Staged(file) => fqxv::compress(inputs, file, &self.options())?,
            Sink::Stdout(file) => fqxv::compress(inputs, Unseekable(file), &self.options())?,
        };
        if let Some((source, staged)) = report.fingerprint.as_ref().zip(staged) {
            let proven = Archive::open_path(staged).and_then(|archive| archive.compare_with(source));
            report.fidelity = proven.at("the new archive failed its check and was not kept")?;
        }
        sink.finish()?;
        bar.finish_and_clear();
        report.warnings.iter().for_each(|warning| console.warn(warning));
        report.notices.iter().for_each(|notice| console.note(notice));
        console.note(format_args!(
            "{}: {} reads, {} bytes from {} ({:.2}x): {}{}",
            path.display(),
            report.reads,
            report.archive_size,
            report.text_size,
            report.text_size as f64 / report.archive_size as f64,
            report.fidelity,
            if self.verify { ", verified" } else { "" },
        ));
        Ok(Status::Done)
    }

    fn options(&self) -> Options {
        let base =
            if self.max { Options::max() } else { Options { level: self.level, ..Options::default() } };
        Options {
            fast: self.fast,
            reorder: base.reorder || self.keep_order || self.order != Order::Preserve,
            order: if self.keep_order { Order::Preserve } else { self.order },
            rescue: !self.no_rescue,
            memory: self.memory,
            block_reads: self.block_reads.map(|reads| reads as usize),
            binning: self.quality_bin,
            platform: self.platform,
            interleaved: self.interleaved,
            fingerprint: self.verify,
            ..base
        }
    }
}

pub(super) fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// A path by which an input can be found on disk, where standard input may be a redirected file.
pub(super) fn on_disk(path: &Path) -> &Path {
    if is_standard(path) { Path::new("/dev/stdin") } else { path }
}

fn file_size(path: &Path) -> Option<u64> {
    path.metadata()
        .ok()
        .filter(|metadata| metadata.is_file() && !is_standard(path))
        .map(|metadata| metadata.len())
}

/// Opens FASTQ files, whose bytes advance `bar` as they are read.
pub(super) fn open_fastq(paths: &[PathBuf], bar: &ProgressBar) -> Result<Vec<Input<'static>>> {
    let open = |path: &PathBuf| {
        let input =
            if is_standard(path) { Input::new("standard input", io::stdin()) } else { Input::open(path) };
        let bar = bar.clone();
        Ok(input?.watched(move |bytes| bar.inc(bytes)))
    };
    paths.iter().map(open).collect()
}

fn describe_estimate(estimate: &Estimate, form: Form) -> String {
    let (archive_size, Streams { names, sequence, quality }) =
        (estimate.archive_size(), estimate.stream_sizes);
    let fields = [
        ("sampled_reads", estimate.sampled_reads.to_string()),
        ("reads", estimate.reads.to_string()),
        ("fastq_bytes", estimate.text_size.to_string()),
        ("names_bytes", names.to_string()),
        ("sequence_bytes", sequence.to_string()),
        ("quality_bytes", quality.to_string()),
        ("archive_bytes", archive_size.to_string()),
        ("ratio", format!("{:.2}", estimate.text_size as f64 / archive_size.max(1) as f64)),
    ];
    match form {
        Form::Text => fields.map(|(name, value)| format!("{:16}{value}\n", name.replace('_', " "))).concat(),
        Form::Tsv => {
            let (names, values): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
            format!("{}\n{}\n", names.join("\t"), values.join("\t"))
        }
    }
}
