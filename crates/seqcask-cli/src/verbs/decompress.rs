use std::io::{self, IsTerminal};
use std::ops::Range;
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use seqcask::Result;
use seqcask::fastq::{Batch, Format, TextFile};
use seqcask::fqxv::{Archive, Header, Reader, Recovery, Selection};
use seqcask::remote::{Download, as_url};

use super::compress::{is_standard, on_disk};
use crate::Status;
use crate::args::Force;
use crate::console::Console;
use crate::sink::Sink;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The archive: a file, a URL, or - for standard input
    #[arg(value_name = "ARCHIVE")]
    input: PathBuf,
    /// Write the reads, mates interleaved, to this file; a name that ends in .gz gets BGZF
    #[arg(short, long, value_name = "FILE", group = "destination")]
    output: Option<PathBuf>,
    /// Write to standard output, which is the default unless it is a terminal
    #[arg(short = 'Z', long, group = "destination")]
    stdout: bool,
    /// Write each mate to PREFIX_R1.fastq.gz, PREFIX_R2.fastq.gz and so on
    #[arg(long, value_name = "PREFIX", group = "destination")]
    split: Option<PathBuf>,
    /// Leave the files of --split uncompressed
    #[arg(long)]
    no_gzip: bool,
    /// How --split labels the files
    #[arg(long, default_value = "auto", ignore_case = true)]
    mate_style: MateStyle,
    #[command(flatten)]
    force: Force,
    /// Write FASTA, without decoding the qualities
    #[arg(long)]
    fasta: bool,
    /// Write only the names, one a line
    #[arg(long, conflicts_with = "fasta")]
    names: bool,
    /// Write only the reads from A up to but not including B, numbered from 0 with mates counted separately
    #[arg(long, value_name = "A..B", value_parser = parse_range)]
    reads: Option<Range<u64>>,
    /// Write every sound block of a damaged archive, and exit with 3 if any was lost
    #[arg(long, conflicts_with = "reads")]
    recover: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MateStyle {
    /// As the files that were archived, or else as `r`
    Auto,
    /// R1, R2, ...
    R,
    /// 1, 2, ...
    Num,
}

fn parse_range(text: &str) -> Result<Range<u64>, String> {
    let bound = |text: &str, open| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
    let range = text.split_once("..").and_then(|(start, end)| Some(bound(start, 0)?..bound(end, u64::MAX)?));
    range
        .filter(|range| range.start <= range.end)
        .ok_or("expected a range such as 0..1000, 500.. or ..20".into())
}

/// The archive: with random access where that can be had.
enum Opened {
    File(Archive),
    Pipe(Box<Reader<Box<dyn io::Read>>>),
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let opened = self.open()?;
        let (header, total) = match &opened {
            Opened::File(archive) => (archive.header().clone(), archive.reads().ok()),
            Opened::Pipe(_) if self.recover => return Ok(console.usage("--recover needs a file, not a pipe")),
            Opened::Pipe(reader) => (reader.header().clone(), None),
        };
        let selection =
            Selection { columns: self.format().into(), reads: self.reads.clone().unwrap_or(0..u64::MAX) };
        let Range { start, end } = selection.reads;
        let splits_a_spot = |read: u64| read != u64::MAX && !read.is_multiple_of(header.group_size.into());
        if self.split.is_some() && (splits_a_spot(start) || splits_a_spot(end)) {
            return Ok(console
                .usage(format_args!("with --split, --reads must be multiples of {}", header.group_size)));
        }
        if !self.stdout && self.output.is_none() && self.split.is_none() && io::stdout().is_terminal() {
            return Ok(console.usage("say where the reads go: -o FILE, --split PREFIX or -Z"));
        }
        let outputs = self.open_outputs(&header)?;
        let bar = console.progress(total.map(|total| total.min(end).saturating_sub(start)), "reads");
        let (mut writer, mut written) = (header.text_writer(outputs, self.format()), 0);
        let write = |batch: &mut Batch| {
            written += batch.len() as u64;
            bar.set_position(written);
            writer.write(batch)
        };
        let mut status = Status::Done;
        match opened {
            Opened::File(archive) if self.recover => {
                status = report_losses(&archive.recover(write)?, console)
            }
            Opened::File(archive) => archive.scan(&selection, write)?,
            Opened::Pipe(reader) => reader.scan(&selection, write)?,
        }
        let outputs = writer.finish(end == u64::MAX && status == Status::Done)?;
        // No file appears until all are on the disk.
        let sinks = outputs.into_iter().map(sync).collect::<Result<Vec<_>>>()?;
        sinks.into_iter().try_for_each(Sink::finish)?;
        if end != u64::MAX && written < end - start {
            console.note(format_args!("the archive holds only {written} of the reads {start}..{end}"));
        }
        console.detail(format_args!("{written} reads written"));
        Ok(status)
    }

    fn format(&self) -> Format {
        match (self.fasta, self.names) {
            (true, _) => Format::Fasta,
            (_, true) => Format::Names,
            _ => Format::Fastq,
        }
    }

    fn open(&self) -> Result<Opened> {
        let pipe = |name: String, input| Ok(Opened::Pipe(Box::new(Reader::new(name, input)?)));
        if is_standard(&self.input) {
            return pipe("standard input".into(), Box::new(io::stdin()) as Box<dyn io::Read>);
        }
        if self.input.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            let file = io::BufReader::new(std::fs::File::open(&self.input)?);
            return pipe(self.input.display().to_string(), Box::new(file));
        }
        let needs_all = self.format() == Format::Fastq && self.reads.is_none() && !self.recover;
        if let Some(url) = as_url(&self.input).filter(|_| needs_all) {
            let download = Download::open(url, Default::default())?;
            return pipe(download.name().into(), Box::new(download));
        }
        Archive::open_shared(seqcask::connect(&self.input)?).map(Opened::File)
    }

    fn open_outputs(&self, header: &Header) -> Result<Vec<TextFile<Sink>>> {
        let destination = self.force.destination([on_disk(&self.input)]);
        let open = |path: Option<&Path>| {
            Ok(TextFile::new(Sink::open(path, &destination)?, path.unwrap_or(Path::new("-"))))
        };
        let Some(prefix) = &self.split else { return Ok(vec![open(self.output.as_deref())?]) };
        let labels = match self.mate_style {
            MateStyle::Auto => header.file_labels(),
            MateStyle::R => (1..=header.group_size).map(|member| format!("R{member}")).collect(),
            MateStyle::Num => (1..=header.group_size).map(|member| member.to_string()).collect(),
        };
        let ending = match self.format() {
            Format::Fastq => "fastq",
            Format::Fasta => "fasta",
            Format::Names => "txt",
        };
        let open_member = |label: String| {
            let mut path = prefix.clone().into_os_string();
            path.push(format!("_{label}.{ending}{}", if self.no_gzip { "" } else { ".gz" }));
            open(Some(path.as_ref()))
        };
        labels.into_iter().map(open_member).collect()
    }
}

fn report_losses(recovery: &Recovery, console: &Console) -> Status {
    recovery.lost_blocks.iter().for_each(|damage| console.warn(format_args!("lost {damage}")));
    for Range { start, end } in &recovery.lost_bytes {
        console.warn(format_args!(
            "lost the reads in bytes {start}..{end}; without the index their number is unknown"
        ));
    }
    if recovery.is_cut_short {
        console.warn("the archive is cut short, and whatever followed is lost");
    }
    console.note(format_args!("{} reads recovered", recovery.reads));
    if recovery.is_complete() { Status::Done } else { Status::Partial }
}

fn sync(text: TextFile<Sink>) -> Result<Sink> {
    let mut sink = text.finish()?;
    if let Sink::Staged(file) = &mut sink {
        file.sync()?;
    }
    Ok(sink)
}
