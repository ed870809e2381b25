use std::sync::Arc;

use foldhash::HashMap;
use seqcask_io::{Error, Result, Source};
use seqcask_ipc::{Array, DataType, Table};
use seqcask_model::{Calibration, EndReason, RunInfo};

use super::runs;

/// The dictionaries of a reads table. Generations 0 to 2 keep structs in them, later ones plain text.
#[derive(Debug, Default)]
pub(crate) struct Dictionaries {
    pub(crate) pore_types: Vec<Arc<str>>,
    pub(crate) end_reasons: Vec<EndReason>,
    /// The run for each key, or its id if the run-info table lacks it.
    pub(crate) runs: Vec<Result<Arc<RunInfo>, String>>,
    /// Generations 0 to 2: channel and well, beside `pore_types`.
    pub(crate) pores: Vec<(u32, u8)>,
    /// Generations 0 to 2: beside `end_reasons`.
    pub(crate) forced: Vec<bool>,
    /// Generations 0 to 2.
    pub(crate) calibrations: Vec<Calibration>,
}

impl Dictionaries {
    /// Reads them all. `runs` holds the run-info table, and gets the runs of a file that has none.
    pub(crate) fn read(
        &mut self,
        source: &dyn Source,
        table: &Table,
        runs: &mut Vec<Arc<RunInfo>>,
    ) -> Result<()> {
        let by_id: HashMap<_, _> =
            runs.iter().rev().map(|run| (run.acquisition_id.clone(), run.clone())).collect();
        table.for_each_dictionary(source, |id, batch| {
            let values = batch.array();
            for field in table.fields() {
                let DataType::Dictionary { id: own, values: value_type, .. } = &field.data_type else {
                    continue;
                };
                match (*own == id, &*field.name, matches!(**value_type, DataType::Struct(_))) {
                    (false, ..) => {}
                    (_, "run_info", true) => {
                        let known = runs.len();
                        runs::append(values, runs)?;
                        self.runs.extend(runs[known..].iter().cloned().map(Ok));
                    }
                    (_, "run_info", false) => for_each_text(values, |id| {
                        self.runs.push(by_id.get(id).cloned().ok_or_else(|| id.to_owned()));
                    })?,
                    (_, "pore_type", false) => {
                        for_each_text(values, |name| self.pore_types.push(name.into()))?
                    }
                    (_, "end_reason", false) => {
                        for_each_text(values, |name| self.end_reasons.push(name.into()))?
                    }
                    (_, name, true) => self.append_structs(name, values)?,
                    _ => {}
                }
            }
            Ok(())
        })
    }

    fn append_structs(&mut self, column: &str, values: Array) -> Result<()> {
        let field = |name| values.field(name);
        (0..values.rows()).try_for_each(|row| {
            match column {
                "pore" => {
                    self.pores.push((field("channel")?.integer(row)?, field("well")?.integer(row)?));
                    self.pore_types.push(field("pore_type")?.text(row)?.into());
                }
                "end_reason" => {
                    self.forced.push(field("forced")?.boolean(row)?);
                    self.end_reasons.push(field("name")?.text(row)?.into());
                }
                "calibration" => {
                    let [offset, scale] =
                        [field("offset")?.float(row)? as f32, field("scale")?.float(row)? as f32];
                    self.calibrations.push(Calibration { offset, scale });
                }
                _ => {
                    return Err(Error::unsupported(format_args!(
                        "column {column} is a dictionary of structs"
                    )));
                }
            }
            Ok(())
        })
    }
}

fn for_each_text(values: Array, mut visit: impl FnMut(&str)) -> Result<()> {
    (0..values.rows()).try_for_each(|row| values.text(row).map(&mut visit))
}
