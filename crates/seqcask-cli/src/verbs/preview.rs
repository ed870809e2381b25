use std::io::Write;

use clap::ValueEnum;
use seqcask::preview::Preview;
use seqcask::signal::{ReadId, SignalFile};
use seqcask::{Error, Result};

use crate::Status;
use crate::args::{Inputs, Output};
use crate::console::Console;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
    /// Show read number N, counting from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    sweep: u64,
    /// Show the read with this id
    #[arg(long, conflicts_with = "sweep")]
    id: Option<String>,
    /// The form of the picture [default: by the output's extension, else text]
    #[arg(long, value_enum, ignore_case = true)]
    format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Png,
    Svg,
    #[value(alias = "txt")]
    Text,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let format = match self.format.or_else(|| self.output.format_by_extension()) {
            None if self.output.extension().is_some() => {
                return Ok(console.usage("the output's name tells no format: end it in .png or .svg"));
            }
            format => format.unwrap_or(Format::Text),
        };
        let dataset = self.inputs.dataset()?;
        let mut sink = self.output.open(dataset.paths())?;
        if sink.is_terminal() && format == Format::Png {
            return Ok(console.usage("this output is binary: give -o, or send it to a pipe"));
        }
        let position = match self.id.as_deref().map(|id| ReadId::from(id.trim())) {
            Some(id) => dataset.scan().locate(std::slice::from_ref(&id))?[0]
                .ok_or_else(|| Error::invalid(format_args!("there is no read {id} in the input")))?,
            None => dataset.position(self.sweep)?,
        };
        let file = dataset.file(position.file)?;
        let preview = Preview::new(&file, file.read(position.read)?)?;
        let columns = ::console::Term::stdout().size_checked().map_or(100, |(_, columns)| columns.into());
        sink.write_all(&match format {
            Format::Png => preview.png()?,
            Format::Svg => preview.svg()?.into(),
            Format::Text => preview.text(columns).into(),
        })?;
        sink.finish().map(|()| Status::Done)
    }
}
