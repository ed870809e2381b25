use std::path::PathBuf;

use clap::ValueEnum;
use seqcask::Result;
use seqcask::signal::{Dataset, Missing, Position, ReadId, SampleFormat, Unit, write_samples};

use crate::Status;
use crate::args::{Inputs, Output, read_ids};
use crate::console::Console;
use crate::job::scan_all;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
    /// Take the reads that this file lists, in its order
    #[arg(long, value_name = "FILE")]
    ids: Option<PathBuf>,
    /// Take this read; may be given several times
    #[arg(long, conflicts_with = "ids")]
    id: Vec<String>,
    /// Take read number N, counting from 0; may be given several times
    #[arg(long, value_name = "N", conflicts_with_all = ["ids", "id"])]
    sweep: Vec<u64>,
    /// Go on if some of the ids are not found
    #[arg(short = 'M', long)]
    missing_ok: bool,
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
        let by_extension =
            || Format::from_str(self.output.output.as_ref()?.extension()?.to_str()?, true).ok();
        let format = match self.format.or_else(by_extension) {
            None | Some(Format::Tsv) => SampleFormat::Tsv,
            Some(Format::Raw) => SampleFormat::Raw,
            Some(Format::Npy) => SampleFormat::Npy,
        };
        let dataset = self.inputs.dataset()?;
        let dataset = if self.pa { dataset } else { dataset.samples_only() };
        let mut sink = self.output.open(dataset.paths().iter().chain(&self.ids))?;
        if sink.is_terminal() && format != SampleFormat::Tsv {
            return Ok(console.usage("this output is binary: give -o, or send it to a pipe"));
        }
        let unit = if self.pa { Unit::Picoamperes } else { Unit::Raw };
        match self.positions(&dataset, console)? {
            Some(positions) => write_samples(&dataset.scan().at(positions), unit, format, &mut sink)?,
            None => scan_all(&dataset, console, |scan| write_samples(scan, unit, format, &mut sink))?,
        }
        sink.finish().map(|()| Status::Done)
    }

    /// `None` if all reads are wanted.
    fn positions(&self, dataset: &Dataset, console: &Console) -> Result<Option<Vec<Position>>> {
        let ids = match &self.ids {
            Some(path) => read_ids(path, console)?,
            None if !self.id.is_empty() => self.id.iter().map(|id| ReadId::from(id.trim())).collect(),
            None if self.sweep.is_empty() => return Ok(None),
            None => {
                let positions = self.sweep.iter().map(|&number| dataset.position(number));
                return positions.collect::<Result<_>>().map(Some);
            }
        };
        let positions = dataset.scan().locate(&ids)?;
        let missing =
            ids.iter().zip(&positions).filter(|(_, position)| position.is_none()).map(|(id, _)| id.clone());
        if let Some(missing) = Missing::of(missing, ids.len()) {
            console.warn(missing.allow(self.missing_ok)?);
        }
        Ok(Some(positions.into_iter().flatten().collect()))
    }
}
