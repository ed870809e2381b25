use flatbuffers::{FlatBufferBuilder, WIPOffset};

use super::{DataType, Field, IntType, Metadata, Schema, StoredVector};
use crate::generated as fb;

pub(crate) fn write_schema<'a>(
    out: &mut FlatBufferBuilder<'a>,
    schema: &Schema,
) -> WIPOffset<fb::Schema<'a>> {
    let fields = Some(write_fields(out, &schema.fields));
    let metadata = Some(write_metadata(out, &schema.metadata));
    fb::Schema::create(out, &fb::SchemaArgs { endianness: 0, fields, metadata })
}

fn write_metadata<'a>(
    out: &mut FlatBufferBuilder<'a>,
    metadata: &Metadata,
) -> WIPOffset<StoredVector<'a, fb::Pair<'a>>> {
    let pairs = Vec::from_iter(metadata.iter().map(|(key, value)| {
        let args = fb::PairArgs { key: Some(out.create_string(key)), value: Some(out.create_string(value)) };
        fb::Pair::create(out, &args)
    }));
    out.create_vector(&pairs)
}

fn write_fields<'a>(
    out: &mut FlatBufferBuilder<'a>,
    fields: &[Field],
) -> WIPOffset<StoredVector<'a, fb::Field<'a>>> {
    let fields = Vec::from_iter(fields.iter().map(|field| {
        let mut args = fb::FieldArgs {
            name: Some(out.create_string(&field.name)),
            nullable: field.nullable,
            metadata: Some(write_metadata(out, &field.metadata)),
            ..Default::default()
        };
        write_type(out, &field.data_type, &mut args);
        fb::Field::create(out, &args)
    }));
    out.create_vector(&fields)
}

fn write_int<'a>(out: &mut FlatBufferBuilder<'a>, int: IntType) -> WIPOffset<fb::Int<'a>> {
    fb::Int::create(out, &fb::IntArgs { bits: i32::from(int.bytes) * 8, signed: int.signed })
}

fn write_type<'a>(out: &mut FlatBufferBuilder<'a>, data_type: &DataType, field: &mut fb::FieldArgs<'a>) {
    let mut plain = |kind| (kind, fb::Empty::create(out, &fb::EmptyArgs {}).as_union_value());
    let (kind, table) = match data_type {
        DataType::Dictionary { id, keys, values } => {
            let keys = Some(write_int(out, *keys));
            field.dictionary = Some(fb::Encoding::create(out, &fb::EncodingArgs { id: *id, keys }));
            return write_type(out, values, field);
        }
        DataType::Int(int) => (fb::Type::Int, write_int(out, *int).as_union_value()),
        DataType::Float32 | DataType::Float64 => {
            let precision = if *data_type == DataType::Float32 { 1 } else { 2 };
            (fb::Type::Float, fb::Float::create(out, &fb::FloatArgs { precision }).as_union_value())
        }
        DataType::Timestamp { unit, zone } => {
            let args = fb::TimestampArgs {
                unit: *unit as i16,
                zone: zone.as_ref().map(|zone| out.create_string(zone)),
            };
            (fb::Type::Timestamp, fb::Timestamp::create(out, &args).as_union_value())
        }
        DataType::FixedBinary(width) => {
            let args = fb::FixedBinaryArgs { width: *width as i32 };
            (fb::Type::FixedBinary, fb::FixedBinary::create(out, &args).as_union_value())
        }
        DataType::Bool => plain(fb::Type::Bool),
        DataType::Binary { large } => plain(if *large { fb::Type::LargeBinary } else { fb::Type::Binary }),
        DataType::Text { large } => plain(if *large { fb::Type::LargeText } else { fb::Type::Text }),
        DataType::List { large, .. } => plain(if *large { fb::Type::LargeList } else { fb::Type::List }),
        DataType::Map { .. } => plain(fb::Type::Map),
        DataType::Struct(_) => plain(fb::Type::Struct),
    };
    (field.kind_type, field.kind) = (kind, Some(table));
    field.children = Some(write_fields(out, data_type.children()));
}
