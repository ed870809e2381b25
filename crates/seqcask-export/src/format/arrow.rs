use std::io::Write;

use seqcask_io::Result;
use seqcask_ipc::{BatchShape, DataType, Field, Framing, MessageSize, Schema};

use super::{Assembler, Encoder, Target};
use crate::{Column, Table, Values};

pub(super) struct Batches;

pub(super) struct File<'a> {
    framing: Framing,
    out: &'a mut (dyn Write + Send),
}

pub(super) fn begin(Target { schema, metadata, out, .. }: Target) -> Result<(Batches, File)> {
    let field = |column: &Column| {
        let data_type = match column.values {
            Values::Bool(_) => DataType::Bool,
            Values::U32(_) => DataType::uint(4),
            Values::U64(_) => DataType::uint(8),
            Values::F32(_) => DataType::Float32,
            Values::F64(_) => DataType::Float64,
            Values::Text(_) => DataType::Text { large: false },
        };
        Field { nullable: false, ..Field::new(column.name, data_type) }
    };
    let mut start = Vec::new();
    let framing =
        Framing::begin(Schema { fields: schema.columns.iter().map(field).collect(), metadata }, &mut start);
    out.write_all(&start)?;
    Ok((Batches, File { framing, out }))
}

impl Encoder for Batches {
    type Piece = (Vec<u8>, Option<MessageSize>);

    fn encode(&self, table: &Table, (bytes, size): &mut Self::Piece) -> Result<()> {
        let (mut shape, mut body) = (BatchShape::default(), Vec::new());
        for column in &table.columns {
            shape.array(table.rows());
            for buffer in column.values.arrow_buffers() {
                shape.buffer(buffer.len(), buffer.len().next_multiple_of(8));
                body.push(buffer);
            }
        }
        bytes.clear();
        *size = Some(shape.encode_header(bytes));
        for buffer in body {
            bytes.extend_from_slice(&buffer);
            bytes.resize(bytes.len().next_multiple_of(8), 0);
        }
        Ok(())
    }
}

impl Assembler<(Vec<u8>, Option<MessageSize>)> for File<'_> {
    fn append(&mut self, (bytes, size): &mut (Vec<u8>, Option<MessageSize>)) -> Result<()> {
        size.iter().for_each(|&size| self.framing.add_batch(size));
        Ok(self.out.write_all(bytes)?)
    }

    fn finish(self) -> Result<()> {
        let mut end = Vec::new();
        self.framing.finish(&mut end);
        Ok(self.out.write_all(&end)?)
    }
}
