use clap::ValueEnum;
use seqcask::Result;
use seqcask::signal::{SampleFormat, Unit, write_samples};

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
    #[command(flatten)]
    picks: Picks,
    /// Give picoamperes instead of raw samples
    #[arg(long)]
    pa: bool,
    /// The form of the output [default: by the output's extension, else tsv]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A line for each sample: read id, index, value
    Tsv,
    /// Little-endian int16 (float32 with --pa), nothing between reads
    Raw,
    /// The same as one flat NumPy array
    Npy,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let format = match self.format.or_else(|| self.output.format_by_extension()) {
            None | Some(Format::Tsv) => SampleFormat::Tsv,
            Some(Format::Raw) => SampleFormat::Raw,
            Some(Format::Npy) => SampleFormat::Npy,
        };
        let dataset = self.inputs.dataset()?;
        let dataset = if self.pa { dataset } else { dataset.samples_only() };
        let mut sink = self.output.open(dataset.paths().iter().chain(&self.picks.ids))?;
        if sink.is_terminal() && format != SampleFormat::Tsv {
            return Ok(console.usage("this output is binary: give -o, or send it to a pipe"));
        }
        let unit = if self.pa { Unit::Picoamperes } else { Unit::Raw };
        self.picks.with_scan(&dataset, console, |scan| write_samples(scan, unit, format, &mut sink))?;
        sink.finish().map(|()| Status::Done)
    }
}
