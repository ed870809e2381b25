use std::sync::Arc;

use seqcask_io::{Context, Result, Source};
use seqcask_ipc::{Array, Table};
use seqcask_model::{RunInfo, RunValue, Time};

pub(crate) fn read_table(source: &dyn Source, table: &Table) -> Result<Vec<Arc<RunInfo>>> {
    let (mut runs, mut buffer) = (Vec::new(), Vec::new());
    for index in 0..table.blocks().len() {
        append(table.batch(source, index, &mut buffer)?.array(), &mut runs)
            .at(format_args!("batch {index}"))?;
    }
    Ok(runs)
}

/// Adds the runs in a struct of the run-info columns. A null or absent value stays at its default.
pub(crate) fn append(columns: Array, runs: &mut Vec<Arc<RunInfo>>) -> Result<()> {
    for required in ["acquisition_id", "sample_rate"] {
        columns.field(required)?;
    }
    for row in 0..columns.rows() {
        let mut run = RunInfo::default();
        for (name, default) in run.fields() {
            let Some(column) = columns.optional_field(name).filter(|column| !column.is_null(row)) else {
                continue;
            };
            let value = match default {
                RunValue::Text(_) => RunValue::Text(text(column, row)?),
                RunValue::Time(_) => RunValue::Time(Time(column.milliseconds(row)?)),
                RunValue::Signed(_) => RunValue::Signed(column.integer(row)?),
                RunValue::Unsigned(_) => RunValue::Unsigned(column.integer(row)?),
                RunValue::Tags(_) => {
                    let entries = column.child(0)?;
                    let (keys, values) = (entries.child(0)?, entries.child(1)?);
                    let tags = column.items(row)?.map(|item| Ok((text(keys, item)?, text(values, item)?)));
                    RunValue::Tags(tags.collect::<Result<_>>()?)
                }
            };
            run.set(name, value)?;
        }
        runs.push(Arc::new(run));
    }
    Ok(())
}

fn text(column: Array, row: usize) -> Result<String> {
    Ok(if column.is_null(row) { "" } else { column.text(row)? }.to_owned())
}
