use clap::ValueEnum;
use seqcask::export::{self, write_reads, write_sequences, write_trace};
use seqcask::fqxv::Archive;
use seqcask::signal::Dataset;
use seqcask::{Result, connect};

use crate::Status;
use crate::args::{Inputs, Output};
use crate::console::Console;
use crate::picks::Picks;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
    /// The form of the output [default: by the output's extension, else csv]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
    /// Write every sample instead of the reads table; the current is a file's only trace, number 0
    #[arg(long, value_name = "0", value_parser = ["0"], hide_possible_values = true)]
    trace: Option<String>,
    #[command(flatten)]
    picks: Picks,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Parquet, compressed with zstd
    #[value(alias = "pq")]
    Parquet,
    /// An Arrow IPC (Feather) file
    #[value(aliases = ["feather", "ipc"])]
    Arrow,
    /// Comma-separated text
    Csv,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let format = match self.format.or_else(|| self.output.format_by_extension()) {
            Some(Format::Parquet) => export::Format::Parquet,
            Some(Format::Arrow) => export::Format::Arrow,
            None if self.output.extension().is_some() => {
                return Ok(
                    console.usage("the output's name tells no format: give --format parquet, arrow or csv")
                );
            }
            Some(Format::Csv) | None => export::Format::Csv,
        };
        let files = self.inputs.files(&seqcask::Format::ALL)?;
        let mut sink = self.output.open(files.iter().chain(&self.picks.ids))?;
        if sink.is_terminal() && format != export::Format::Csv {
            return Ok(console.usage("this output is binary: give -o, or send it to a pipe"));
        }
        if seqcask::Format::detect(&*connect(&files[0])?, &seqcask::Format::ALL)? == seqcask::Format::Fqxv {
            if self.trace.is_some() || !self.picks.takes_all() {
                return Ok(console.usage("--trace, --ids, --id and --sweep are for POD5 and FAST5, not FQXV"));
            }
            write_sequences(
                files.iter().map(|path| Archive::open_shared(connect(path)?)),
                format,
                &mut sink,
            )?;
        } else {
            let dataset = Dataset::with_sources(files, connect);
            let write = if self.trace.is_some() { write_trace } else { write_reads };
            self.picks.with_scan(&dataset, console, |scan| write(&dataset, scan, format, &mut sink))?;
        }
        sink.finish().map(|()| Status::Done)
    }
}
