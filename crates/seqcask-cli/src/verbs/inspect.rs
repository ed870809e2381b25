use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use seqcask::pod5::Reader;
use seqcask::signal::inspect;
use seqcask::{Format, Result};

use crate::Status;
use crate::args::Inputs;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    report: Report,
}

#[derive(clap::Subcommand)]
enum Report {
    /// The version, the compression and the reads in each batch
    Summary(Inputs),
    /// A line of CSV for each read
    Reads(Inputs),
    /// One read and its run
    Read {
        /// A POD5 file
        file: PathBuf,
        /// The read's id
        id: String,
    },
    /// Batch sizes, the span of samples, the compression ratio and the runs
    Debug(Inputs),
}

impl Args {
    pub(crate) fn run(self) -> Result<Status> {
        let mut out = BufWriter::new(io::stdout().lock());
        let open = |path: &Path| Reader::new(seqcask::connect(path)?);
        let mut each = |inputs: Inputs, report: fn(&Reader, &mut dyn Write) -> Result<()>| {
            inputs.files(&[Format::Pod5])?.iter().try_for_each(|path| report(&open(path)?, &mut out))
        };
        match self.report {
            Report::Summary(inputs) => each(inputs, inspect::summary)?,
            Report::Debug(inputs) => each(inputs, inspect::debug)?,
            Report::Read { file, id } => inspect::read(&open(&file)?, &id.trim().into(), &mut out)?,
            Report::Reads(inputs) => {
                inspect::reads(
                    &inputs.dataset_of(Format::Pod5)?.scan(),
                    io::stdout().is_terminal(),
                    &mut out,
                )?;
            }
        }
        out.flush()?;
        Ok(Status::Done)
    }
}
