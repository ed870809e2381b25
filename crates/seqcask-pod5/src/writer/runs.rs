use std::sync::Arc;

use seqcask_ipc::{Column, DataType, Field, Framing, IntType, TimeUnit, encode_batch};
use seqcask_model::{RunInfo, RunValue};

use super::schema::{TEXT, schema};
use crate::FileInfo;

/// The whole run-info table, with a batch for each run.
pub(super) fn encode_table(info: &FileInfo, runs: &[Arc<RunInfo>]) -> Vec<u8> {
    let fields =
        RunInfo::default().fields().into_iter().map(|(name, value)| Field::new(name, data_type(&value)));
    let mut table = Vec::new();
    let mut framing = Framing::begin(schema(info, fields.collect()), &mut table);
    for run in runs {
        let columns = Vec::from_iter(run.fields().iter().map(|(_, value)| column(value)));
        framing.add_batch(encode_batch(&columns, &mut table));
    }
    framing.finish(&mut table);
    table
}

fn data_type(value: &RunValue) -> DataType {
    match value {
        RunValue::Text(_) => TEXT,
        RunValue::Time(_) => DataType::Timestamp { unit: TimeUnit::Millisecond, zone: Some("UTC".into()) },
        RunValue::Signed(_) => DataType::Int(IntType { bytes: 2, signed: true }),
        RunValue::Unsigned(_) => DataType::uint(2),
        RunValue::Tags(_) => {
            let required = |name, data_type| Field { nullable: false, ..Field::new(name, data_type) };
            let pair = DataType::Struct(vec![required("key", TEXT), Field::new("value", TEXT)]);
            DataType::Map { entries: Box::new(required("entries", pair)) }
        }
    }
}

fn column(value: &RunValue) -> Column {
    let mut column = Column::new(&data_type(value));
    match value {
        RunValue::Text(text) => column.push_bytes(text.as_bytes()),
        RunValue::Time(time) => column.push_fixed(time.0.to_le_bytes()),
        RunValue::Signed(number) => column.push_fixed(number.to_le_bytes()),
        RunValue::Unsigned(number) => column.push_fixed(number.to_le_bytes()),
        RunValue::Tags(tags) => column.push_nested(|entries| {
            for (key, value) in tags {
                entries[0].push_nested(|pair| {
                    pair[0].push_bytes(key.as_bytes());
                    pair[1].push_bytes(value.as_bytes());
                });
            }
        }),
    }
    column
}
