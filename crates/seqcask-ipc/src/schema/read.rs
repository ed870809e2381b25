use seqcask_io::{Context, Error, Result};

use super::{DataType, Field, IntType, Metadata, Schema, StoredVector, TimeUnit};
use crate::generated as fb;

pub(crate) fn read_schema(stored: fb::Schema) -> Result<Schema> {
    if stored.endianness() != 0 {
        return Err(Error::unsupported("big-endian Arrow data is not supported"));
    }
    Ok(Schema { fields: read_fields(stored.fields())?, metadata: read_metadata(stored.metadata()) })
}

fn read_metadata(stored: Option<StoredVector<fb::Pair>>) -> Metadata {
    let text = |text: Option<&str>| text.unwrap_or_default().to_owned();
    stored.iter().flatten().map(|pair| (text(pair.key()), text(pair.value()))).collect()
}

fn read_fields(stored: Option<StoredVector<fb::Field>>) -> Result<Vec<Field>> {
    let read_field = |stored: fb::Field| {
        let name = stored.name().unwrap_or_default().to_owned();
        let mut data_type = read_type(stored).at(format_args!("column {name}"))?;
        if let Some(encoding) = stored.dictionary() {
            let keys = encoding.keys().map_or(Ok(IntType { bytes: 4, signed: true }), read_int)?;
            data_type = DataType::Dictionary { id: encoding.id(), keys, values: Box::new(data_type) };
        }
        Ok(Field { name, data_type, nullable: stored.nullable(), metadata: read_metadata(stored.metadata()) })
    };
    stored.iter().flatten().map(read_field).collect()
}

fn read_int(stored: fb::Int) -> Result<IntType> {
    match stored.bits() {
        bits @ (8 | 16 | 32 | 64) => Ok(IntType { bytes: bits as u8 / 8, signed: stored.signed() }),
        bits => Err(Error::corrupt(format_args!("an integer type has {bits} bits"))),
    }
}

fn read_type(stored: fb::Field) -> Result<DataType> {
    let malformed = || Error::corrupt("the type is malformed");
    let only_child = || match <[Field; 1]>::try_from(read_fields(stored.children())?) {
        Ok([child]) => Ok(Box::new(child)),
        Err(_) => Err(malformed()),
    };
    let kind = stored.kind_type();
    Ok(match kind {
        fb::Type::Int => DataType::Int(read_int(stored.kind_as_int().ok_or_else(malformed)?)?),
        fb::Type::Float => match stored.kind_as_float().ok_or_else(malformed)?.precision() {
            0 => return Err(unsupported_type("Float16")),
            1 => DataType::Float32,
            2 => DataType::Float64,
            _ => return Err(malformed()),
        },
        fb::Type::Bool => DataType::Bool,
        fb::Type::Timestamp => {
            use TimeUnit::{Microsecond, Millisecond, Nanosecond, Second};
            let stored = stored.kind_as_timestamp().ok_or_else(malformed)?;
            let unit = [Second, Millisecond, Microsecond, Nanosecond].get(stored.unit() as usize);
            DataType::Timestamp { unit: *unit.ok_or_else(malformed)?, zone: stored.zone().map(str::to_owned) }
        }
        fb::Type::FixedBinary => {
            let width = stored.kind_as_fixed_binary().and_then(|stored| stored.width().try_into().ok());
            DataType::FixedBinary(width.ok_or_else(malformed)?)
        }
        fb::Type::Binary | fb::Type::LargeBinary => DataType::Binary { large: kind == fb::Type::LargeBinary },
        fb::Type::Text | fb::Type::LargeText => DataType::Text { large: kind == fb::Type::LargeText },
        fb::Type::List | fb::Type::LargeList => {
            DataType::List { large: kind == fb::Type::LargeList, item: only_child()? }
        }
        fb::Type::Map => DataType::Map { entries: only_child()? },
        fb::Type::Struct => DataType::Struct(read_fields(stored.children())?),
        fb::Type(number) => {
            return Err(unsupported_type(match number {
                1 => "Null",
                7 => "Decimal",
                8 => "Date",
                9 => "Time",
                11 => "Interval",
                14 => "Union",
                16 => "FixedSizeList",
                18 => "Duration",
                22 => "RunEndEncoded",
                23 => "BinaryView",
                24 => "Utf8View",
                25 => "ListView",
                26 => "LargeListView",
                _ => return Err(unsupported_type(&format!("number {number}"))),
            }));
        }
    })
}

fn unsupported_type(name: &str) -> Error {
    Error::unsupported(format_args!("Arrow type {name} is not supported"))
}
