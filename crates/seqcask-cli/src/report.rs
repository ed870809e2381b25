//! What `info` and `verify` print: one JSON object per file, shown as text, TSV or JSON.

use std::io::{self, Write};

use clap::Args;
use seqcask::Result;
use seqcask::io::Printable;
use serde_json::{Map, Value};

use crate::args::Inputs;
use crate::sink::Sink;

#[derive(Args)]
pub(crate) struct Style {
    /// Print JSON: an object for a single file, an array for a folder or several files
    #[arg(long)]
    json: bool,
    /// Print a table with a line for each file
    #[arg(long, conflicts_with = "json")]
    tsv: bool,
}

pub(crate) struct Printer {
    sink: Sink,
    mode: Mode,
    printed: usize,
}

enum Mode {
    Text,
    /// With the headings in force.
    Tsv(Vec<String>),
    JsonObject,
    JsonArray,
}

impl Printer {
    pub(crate) fn new(sink: Sink, style: &Style, inputs: &Inputs) -> Self {
        let mode = match (style.json, &inputs.paths[..]) {
            (true, [path]) if !path.is_dir() => Mode::JsonObject,
            (true, _) => Mode::JsonArray,
            _ if style.tsv => Mode::Tsv(Vec::new()),
            _ => Mode::Text,
        };
        Self { sink, mode, printed: 0 }
    }

    /// Whether the output is for people rather than programs.
    pub(crate) fn is_text(&self) -> bool {
        matches!(self.mode, Mode::Text)
    }

    /// Prints one line of text.
    pub(crate) fn line(&mut self, line: impl std::fmt::Display) -> io::Result<()> {
        self.sink.write_all(format!("{}\n", Printable(line)).as_bytes())
    }

    /// Prints an object. As text, its first value is the title; as TSV, nested values share a cell.
    pub(crate) fn print(&mut self, report: &Value) -> io::Result<()> {
        let Some(fields) = report.as_object() else { return Ok(()) };
        let first = self.printed == 0;
        self.printed += 1;
        let text = match &mut self.mode {
            Mode::Text => format!("{}{}", if first { "" } else { "\n" }, outline(fields, "", 0)),
            Mode::JsonObject => format!("{report:#}\n"),
            Mode::JsonArray => format!("{}\n{report:#}", if first { "[" } else { "," }),
            Mode::Tsv(headings) => {
                let row = Vec::from_iter(fields.values().map(plain)).join("\t");
                match std::mem::replace(headings, fields.keys().cloned().collect()) == *headings {
                    true => format!("{row}\n"),
                    false => format!("{}\n{row}\n", headings.join("\t")),
                }
            }
        };
        self.sink.write_all(text.as_bytes())
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        if matches!(self.mode, Mode::JsonArray) {
            self.sink.write_all(if self.printed == 0 { b"[]\n" } else { b"\n]\n" })?;
        }
        self.sink.finish()
    }
}

fn outline(fields: &Map<String, Value>, label: &str, indent: usize) -> String {
    let title = fields.values().next().map(plain).unwrap_or_default();
    let mut text = format!("{:indent$}{label}{title}\n", "");
    for (name, value) in fields.iter().skip(1) {
        let name = name.replace('_', " ");
        match value {
            Value::Array(items) if items.iter().all(Value::is_object) => {
                let label = format!("{} ", name.trim_end_matches('s'));
                text.extend(
                    items.iter().filter_map(Value::as_object).map(|item| outline(item, &label, indent + 2)),
                );
            }
            _ if plain(value).is_empty() => {}
            _ => {
                text += &format!(
                    "{:indent$}  {name:width$} {}\n",
                    "",
                    plain(value),
                    width = 26usize.saturating_sub(indent)
                )
            }
        }
    }
    text
}

/// A value on one line, with no tab in it. An object in a list goes by its first value.
fn plain(value: &Value) -> String {
    let join = |parts: &mut dyn Iterator<Item = String>| Vec::from_iter(parts).join(", ");
    match value {
        Value::Null => String::new(),
        Value::String(text) => Printable(text).to_string(),
        Value::Array(items) => join(
            &mut items
                .iter()
                .map(|item| plain(item.as_object().and_then(|item| item.values().next()).unwrap_or(item))),
        ),
        Value::Object(fields) => {
            join(&mut fields.iter().map(|(name, value)| format!("{} {}", Printable(name), plain(value))))
        }
        other => other.to_string(),
    }
}
