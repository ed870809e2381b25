use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use seqcask::signal::Transfer;
use seqcask::{Error, Format, Result};

use crate::Status;
use crate::args::{Force, Inputs};
use crate::console::Console;
use crate::job::watch;

#[derive(clap::Args)]
#[command(override_usage = "seqcask convert [fast5] [OPTIONS] --output <PATH> <PATH>...")]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    /// The POD5 file to write, or a folder for output.pod5; with -O, the folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    force: Force,
    /// Write a file for each input, at its place below ROOT; a second run does only what is left
    #[arg(short = 'O', long, value_name = "ROOT")]
    one_to_one: Option<PathBuf>,
    /// Fail at a bad file or read, rather than naming it and going on
    #[arg(long)]
    strict: bool,
    /// The most samples in a signal row
    #[arg(long, value_name = "N", default_value_t = Transfer::default().row_samples)]
    signal_chunk_size: NonZeroU32,
}

impl Args {
    pub(crate) fn run(mut self, console: &Console) -> Result<Status> {
        match self.inputs.paths[0].to_str() {
            Some("to_fast5") => {
                return Err(Error::unsupported("to_fast5 is not supported: seqcask does not write FAST5"));
            }
            Some("fast5") if self.inputs.paths.len() > 1 => drop(self.inputs.paths.remove(0)),
            _ => {}
        }
        let Some(output) = self.output else { return Ok(console.usage("--output is needed")) };
        let dataset = self.inputs.dataset_of(Format::Fast5)?;
        let transfer = Transfer {
            destination: self.force.destination(None::<&Path>),
            keep_going: !self.strict,
            row_samples: self.signal_chunk_size,
            ..Transfer::for_conversion()
        };
        let is_folder = output.is_dir() || output.as_os_str().as_encoded_bytes().ends_with(b"/");
        watch(console, |observer| match &self.one_to_one {
            Some(root) => transfer.mirror(&dataset, root, &output, observer),
            None if is_folder => transfer.to_file(&dataset, &output.join("output.pod5"), observer),
            None => transfer.to_file(&dataset, &output, observer),
        })
    }
}
