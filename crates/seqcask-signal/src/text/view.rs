use std::io::Write;

use seqcask_io::{Error, Result};
use seqcask_model::{Page, Read, Scan};

use super::decimal::push_eight_decimals;
use super::push_cell;
use crate::File;

/// How a column gets its value.
#[derive(Clone, Copy, Debug)]
enum Value {
    Id,
    FileName,
    Integer(fn(&Read) -> u64),
    Float(fn(&Read) -> f64),
    Text(fn(&Read) -> &str),
}

/// A column of the reads table as text.
#[derive(Clone, Copy, Debug)]
pub struct ViewField {
    /// Its heading.
    pub name: &'static str,
    /// What it holds.
    pub description: &'static str,
    value: Value,
}

const fn field(name: &'static str, description: &'static str, value: Value) -> ViewField {
    ViewField { name, description, value }
}

fn or_not_set(text: &str) -> &str {
    if text.is_empty() { "not_set" } else { text }
}

impl ViewField {
    /// Every column, in the order in which they are always written.
    #[rustfmt::skip]
    pub const ALL: [Self; 27] = {
        use Value::{FileName, Float, Id, Integer, Text};
        [
            field("read_id", "The read's UUID", Id),
            field("filename", "The name of its file, without the folder", FileName),
            field("read_number", "Its number within its channel", Integer(|r| r.read_number.into())),
            field("channel", "The channel, from 1", Integer(|r| r.channel.into())),
            field("mux", "The well, from 1", Integer(|r| r.well.into())),
            field("end_reason", "Why it ended", Text(|r| r.end_reason.name())),
            field("start_time", "When it began, in seconds into the run", Float(Read::start_seconds)),
            field("start_sample", "When it began, in samples into the run", Integer(|r| r.start)),
            field("duration", "Its length in seconds", Float(Read::duration_seconds)),
            field("num_samples", "Its length in samples", Integer(|r| r.num_samples)),
            field("minknow_events", "The events that MinKNOW found in it", Integer(|r| r.num_minknow_events)),
            field("sample_rate", "Samples per second", Integer(|r| r.run.sample_rate.into())),
            field("median_before", "The current before it, in pA", Float(|r| r.median_before.into())),
            field("predicted_scaling_scale", "The predicted scale", Float(|r| r.predicted_scaling.scale.into())),
            field("predicted_scaling_shift", "The predicted shift", Float(|r| r.predicted_scaling.shift.into())),
            field("tracked_scaling_scale", "The tracked scale", Float(|r| r.tracked_scaling.scale.into())),
            field("tracked_scaling_shift", "The tracked shift", Float(|r| r.tracked_scaling.shift.into())),
            field("num_reads_since_mux_change", "Reads since the well changed", Integer(|r| r.num_reads_since_mux_change.into())),
            field("time_since_mux_change", "Seconds since the well changed", Float(|r| r.time_since_mux_change.into())),
            field("run_id", "The protocol run's id", Text(|r| &r.run.protocol_run_id)),
            field("sample_id", "The sample's name", Text(|r| or_not_set(&r.run.sample_id))),
            field("experiment_id", "The experiment's name", Text(|r| or_not_set(&r.run.experiment_name))),
            field("flow_cell_id", "The flow cell's serial number", Text(|r| or_not_set(&r.run.flow_cell_id))),
            field("pore_type", "The kind of pore", Text(|r| &r.pore_type)),
            field("open_pore_level", "The open pore's tracked current", Float(|r| r.open_pore_level.into())),
            field("expected_open_pore_level", "Its expected current", Float(|r| r.expected_open_pore_level.into())),
            field("selected_read_level", "The level selected for the read", Float(|r| r.selected_read_level.into())),
        ]
    };

    /// The columns named in `include` (all, if it names none) and not in `exclude`. Both are comma-separated.
    pub fn choose(include: &str, exclude: &str) -> Result<Vec<Self>> {
        let parse = |list: &str| -> Result<Vec<&str>> {
            let known = |name: &str| {
                let field = Self::ALL.iter().find(|field| field.name.eq_ignore_ascii_case(name));
                field
                    .map(|field| field.name)
                    .ok_or_else(|| Error::invalid(format_args!("there is no field '{name}'; -L lists them")))
            };
            list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(known).collect()
        };
        let (include, exclude) = (parse(include)?, parse(exclude)?);
        let is_wanted = |field: &Self| {
            (include.is_empty() || include.contains(&field.name)) && !exclude.contains(&field.name)
        };
        let fields = Vec::from_iter(Self::ALL.into_iter().filter(is_wanted));
        if fields.is_empty() { Err(Error::invalid("no field is left to show")) } else { Ok(fields) }
    }
}

/// The reads table as text, byte for byte as `pod5 view` writes it.
#[derive(Clone, Debug)]
pub struct View {
    /// The columns.
    pub fields: Vec<ViewField>,
    /// What stands between cells.
    pub separator: u8,
    /// Whether the headings come first.
    pub header: bool,
    /// Whether control characters in text are escaped.
    pub for_terminal: bool,
}

impl Default for View {
    fn default() -> Self {
        Self { fields: ViewField::ALL.into(), separator: b'\t', header: true, for_terminal: false }
    }
}

impl View {
    /// Writes a line for each read that the scan selects.
    pub fn write(&self, scan: &Scan<File>, out: &mut dyn Write) -> Result<()> {
        // Held back, so that an input which does not open leaves the output empty.
        let mut header = Vec::new();
        if self.header {
            self.push_line(&mut header, |out, _, field| push_cell(out, field.name, self.separator, false));
        }
        scan.clone().page_samples(u64::MAX).process(
            |page, text: &mut Vec<u8>| {
                self.format(page, text);
                Ok(())
            },
            |_, text| Ok(out.write_all(&std::mem::take(&mut header)).and_then(|()| out.write_all(text))?),
            |loss| Err(loss.into()),
        )?;
        Ok(out.write_all(&header)?)
    }

    fn format(&self, page: &Page<File>, text: &mut Vec<u8>) {
        text.clear();
        let file_name = page.file.base_name();
        // Neighbouring reads share their strings, so each column remembers its last cell.
        let mut recent = vec![(None::<&str>, Vec::new()); self.fields.len()];
        for entry in &page.entries {
            self.push_line(text, |out, column, field| {
                let value = match field.value {
                    Value::Integer(get) => {
                        return out.extend_from_slice(itoa::Buffer::new().format(get(entry)).as_bytes());
                    }
                    Value::Float(get) => return push_eight_decimals(out, get(entry)),
                    Value::Id if entry.id.uuid().is_some() && self.separator != b'-' => {
                        return out.extend_from_slice(entry.id.text(&mut [0; 36]).as_bytes());
                    }
                    Value::Id => {
                        return push_cell(out, &entry.id.to_string(), self.separator, self.for_terminal);
                    }
                    Value::FileName => file_name,
                    Value::Text(get) => get(entry),
                };
                let (last, cell) = &mut recent[column];
                if !last.replace(value).is_some_and(|last| std::ptr::eq(last, value)) {
                    cell.clear();
                    push_cell(cell, value, self.separator, self.for_terminal);
                }
                out.extend_from_slice(cell);
            });
        }
    }

    #[inline]
    fn push_line(&self, out: &mut Vec<u8>, mut push: impl FnMut(&mut Vec<u8>, usize, &ViewField)) {
        for (column, field) in self.fields.iter().enumerate() {
            push(out, column, field);
            out.push(if column + 1 == self.fields.len() { b'\n' } else { self.separator });
        }
    }
}
