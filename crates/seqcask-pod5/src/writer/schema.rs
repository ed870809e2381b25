//! What the three tables' schemas have in common.

use seqcask_ipc::{DataType, Field, Schema};

use crate::FileInfo;
use crate::tables::IDENTIFIER_KEY;

pub(super) const TEXT: DataType = DataType::Text { large: false };

pub(super) fn schema(info: &FileInfo, fields: Vec<Field>) -> Schema {
    let metadata = [
        (IDENTIFIER_KEY, &info.identifier),
        ("MINKNOW:software", &info.software),
        ("MINKNOW:pod5_version", &info.version),
    ];
    Schema { fields, metadata: metadata.map(|(key, value)| (key.into(), value.clone())).into() }
}

pub(super) fn extension(name: &str, storage: DataType, extension: &str) -> Field {
    let metadata = [("ARROW:extension:name", extension), ("ARROW:extension:metadata", "")];
    Field {
        metadata: metadata.map(|(key, value)| (key.into(), value.into())).into(),
        ..Field::new(name, storage)
    }
}

pub(super) fn read_id() -> Field {
    extension("read_id", DataType::FixedBinary(16), "minknow.uuid")
}

pub(super) fn list(item: DataType, large: bool) -> DataType {
    DataType::List { large, item: Box::new(Field::new("item", item)) }
}
