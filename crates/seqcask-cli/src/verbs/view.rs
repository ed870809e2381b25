use std::io::Write;

use seqcask::Result;
use seqcask::signal::{View, ViewField};

use crate::Status;
use crate::args::{Inputs, Output};
use crate::console::Console;
use crate::job::scan_all;

#[derive(clap::Args)]
#[command(mut_arg("paths", |paths| paths.required(false).required_unless_present("list_fields")))]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    output: Output,
    /// Leave out the line of headings
    #[arg(short = 'H', long)]
    no_header: bool,
    /// The character between cells
    #[arg(long, value_name = "CHAR", default_value = r"\t", value_parser = parse_separator)]
    separator: u8,
    /// Print only the read ids
    #[arg(short = 'I', long)]
    ids: bool,
    /// Print only these fields, separated by commas
    #[arg(short, long, value_name = "FIELDS", default_value = "", hide_default_value = true)]
    include: String,
    /// Leave out these fields, separated by commas
    #[arg(short = 'x', long, value_name = "FIELDS", default_value = "", hide_default_value = true)]
    exclude: String,
    /// List the fields and stop
    #[arg(short = 'L', long)]
    list_fields: bool,
}

fn parse_separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        br"\t" => Ok(b'\t'),
        &[separator] => Ok(separator),
        _ => Err("the separator must be one ASCII character"),
    }
}

impl Args {
    pub(crate) fn run(mut self, console: &Console) -> Result<Status> {
        if self.list_fields {
            let lines = ViewField::ALL.map(|field| format!("{:28} {}\n", field.name, field.description));
            std::io::stdout().write_all(lines.concat().as_bytes())?;
            return Ok(Status::Done);
        }
        let fields = if self.ids {
            ViewField::choose("read_id", "")
        } else {
            ViewField::choose(&self.include, &self.exclude)
        };
        let fields = match fields {
            Ok(fields) => fields,
            Err(error) => return Ok(console.usage(error)),
        };
        let dataset = self.inputs.dataset()?;
        self.output.output.iter_mut().filter(|path| path.is_dir()).for_each(|folder| folder.push("view.txt"));
        let mut sink = self.output.open(dataset.paths())?;
        let view = View {
            fields,
            separator: self.separator,
            header: !self.no_header,
            for_terminal: sink.is_terminal(),
        };
        scan_all(&dataset, console, |scan| view.write(scan, &mut sink))?;
        sink.finish().map(|()| Status::Done)
    }
}
