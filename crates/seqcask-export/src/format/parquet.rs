use std::io::{self, Write};
use std::sync::Arc;

use bytemuck::cast_slice;
use bytes::Bytes;
use parquet::basic::{Compression, Encoding, LogicalType, Repetition, Type as Physical, ZstdLevel};
use parquet::column::writer::{ColumnCloseResult, ColumnWriter, get_column_writer};
use parquet::data_type::ByteArray;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{SchemaDescriptor, Type};
use seqcask_io::{Error, Result};

use super::{Assembler, Encoder, Target};
use crate::table::Nature;
use crate::{Column, Table, Values};

/// A row group: each column's pages, and their description.
type Chunks = Vec<(Bytes, ColumnCloseResult)>;

pub(super) struct RowGroups {
    schema: SchemaDescriptor,
    properties: Arc<WriterProperties>,
}

pub(super) struct File<'a>(SerializedFileWriter<&'a mut (dyn Write + Send)>);

pub(super) fn begin(Target { schema, metadata, out, .. }: Target) -> Result<(RowGroups, File)> {
    let metadata = metadata.into_iter().map(|(key, value)| KeyValue::new(key, value));
    let mut properties = WriterProperties::builder()
        .set_created_by(concat!("seqcask version ", env!("CARGO_PKG_VERSION")).into())
        .set_key_value_metadata(Some(metadata.collect()))
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        // An index of pages would stay in memory until the end, and grow with the file.
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_write_batch_size(8192)
        .set_data_page_row_count_limit(1 << 17)
        .set_dictionary_enabled(false);
    for Column { name, values, nature } in &schema.columns {
        let path = (*name).into();
        properties = match (nature, values) {
            (Nature::Repeating, _) => properties.set_column_dictionary_enabled(path, true),
            (Nature::Rising, Values::U32(_)) => {
                properties.set_column_encoding(path, Encoding::DELTA_BINARY_PACKED)
            }
            (Nature::Rising, _) => properties.set_column_encoding(path, Encoding::BYTE_STREAM_SPLIT),
            (Nature::Varied | Nature::Code, _) => properties,
        };
    }
    let properties = Arc::new(properties.build());
    let fields = schema.columns.iter().map(field).collect::<Result<_, _>>().map_err(convert)?;
    let root = Arc::new(Type::group_type_builder("schema").with_fields(fields).build().map_err(convert)?);
    let file = SerializedFileWriter::new(out, root.clone(), properties.clone()).map_err(convert)?;
    Ok((RowGroups { schema: SchemaDescriptor::new(root), properties }, File(file)))
}

fn field(column: &Column) -> Result<Arc<Type>, ParquetError> {
    let (physical, logical) = match column.values {
        Values::Bool(_) => (Physical::BOOLEAN, None),
        Values::U32(_) => (Physical::INT32, Some(LogicalType::integer(32, false))),
        Values::U64(_) => (Physical::INT64, Some(LogicalType::integer(64, false))),
        Values::F32(_) => (Physical::FLOAT, None),
        Values::F64(_) => (Physical::DOUBLE, None),
        Values::Text(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
    };
    let builder = Type::primitive_type_builder(column.name, physical).with_logical_type(logical);
    builder.with_repetition(Repetition::REQUIRED).build().map(Arc::new)
}

/// A failed write keeps its kind, so that a full disk and a closed pipe are known as such.
fn convert(error: ParquetError) -> Error {
    match error {
        ParquetError::External(cause) => {
            cause.downcast::<io::Error>().map_or_else(Error::invalid, |cause| (*cause).into())
        }
        other => Error::invalid(other),
    }
}

impl RowGroups {
    fn encode_column(
        &self,
        index: usize,
        values: &Values,
    ) -> Result<(Bytes, ColumnCloseResult), ParquetError> {
        let mut bytes = TrackedWrite::new(Vec::new());
        let pages = Box::new(SerializedPageWriter::new(&mut bytes));
        let mut writer = get_column_writer(self.schema.column(index), self.properties.clone(), pages);
        match (&mut writer, values) {
            (ColumnWriter::BoolColumnWriter(to), Values::Bool(from)) => to.write_batch(from, None, None),
            (ColumnWriter::Int32ColumnWriter(to), Values::U32(from)) => {
                to.write_batch(cast_slice(from), None, None)
            }
            (ColumnWriter::Int64ColumnWriter(to), Values::U64(from)) => {
                to.write_batch(cast_slice(from), None, None)
            }
            (ColumnWriter::FloatColumnWriter(to), Values::F32(from)) => to.write_batch(from, None, None),
            (ColumnWriter::DoubleColumnWriter(to), Values::F64(from)) => to.write_batch(from, None, None),
            (ColumnWriter::ByteArrayColumnWriter(to), Values::Text(from)) => {
                let joined = Bytes::copy_from_slice(from.joined.as_bytes());
                let text =
                    |&[start, end]: &[i32; 2]| ByteArray::from(joined.slice(start as usize..end as usize));
                to.write_batch(&Vec::from_iter(from.offsets.array_windows().map(text)), None, None)
            }
            _ => unreachable!("the schema was made from columns of these types"),
        }?;
        let description = writer.close()?;
        Ok((bytes.into_inner()?.into(), description))
    }
}

impl Encoder for RowGroups {
    type Piece = Chunks;

    fn encode(&self, table: &Table, chunks: &mut Chunks) -> Result<()> {
        let encode = |(index, column): (usize, &Column)| self.encode_column(index, &column.values);
        *chunks = table.columns.iter().enumerate().map(encode).collect::<Result<_, _>>().map_err(convert)?;
        Ok(())
    }
}

impl Assembler<Chunks> for File<'_> {
    fn append(&mut self, chunks: &mut Chunks) -> Result<()> {
        let mut group = self.0.next_row_group().map_err(convert)?;
        for (bytes, description) in chunks.drain(..) {
            group.append_column(&bytes, description).map_err(convert)?;
        }
        group.close().map(drop).map_err(convert)
    }

    fn finish(self) -> Result<()> {
        self.0.close().map(drop).map_err(convert)
    }
}
