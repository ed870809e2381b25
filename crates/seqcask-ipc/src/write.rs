//! Encoding of messages and footers. Everything is appended to byte vectors; the caller does the I/O.

use flatbuffers::{FlatBufferBuilder, UnionWIPOffset, WIPOffset};

use crate::message::{CONTINUATION, V5};
use crate::schema::write_schema;
use crate::{Column, MAGIC, Schema, generated as fb};

/// The size of an encoded message.
#[derive(Clone, Copy, Debug)]
pub struct MessageSize {
    header: usize,
    body: u64,
}

impl MessageSize {
    /// The bytes of header and body together.
    pub fn total(self) -> u64 {
        self.header as u64 + self.body
    }
}

/// The arrays and buffers of a batch, for a caller that writes the body itself.
#[derive(Clone, Debug, Default)]
pub struct BatchShape {
    nodes: Vec<fb::Node>,
    buffers: Vec<fb::Buffer>,
    body: u64,
}

impl BatchShape {
    /// Starts the next array, which has no nulls. Parents come before their children.
    pub fn array(&mut self, rows: usize) -> &mut Self {
        self.nodes.push(fb::Node::new(rows as i64, 0));
        self.buffer(0, 0)
    }

    /// Adds the array's next buffer: `size` bytes at the start of `room` bytes, a multiple of 8.
    pub fn buffer(&mut self, size: usize, room: usize) -> &mut Self {
        self.buffers.push(fb::Buffer::new(self.body as i64, size as i64));
        self.body += room as u64;
        self
    }

    /// Appends the header of a record batch. Its size depends only on the numbers of arrays and buffers.
    pub fn encode_header(&self, out: &mut Vec<u8>) -> MessageSize {
        let mut builder = builder();
        let batch = self.build(&mut builder).as_union_value();
        encode_header(builder, fb::Header::Batch, batch, self.body, out)
    }

    fn build<'a>(&self, builder: &mut FlatBufferBuilder<'a>) -> WIPOffset<fb::Batch<'a>> {
        let args = fb::BatchArgs {
            rows: self.nodes.first().map_or(0, fb::Node::rows),
            nodes: Some(builder.create_vector(&self.nodes)),
            buffers: Some(builder.create_vector(&self.buffers)),
            compression: None,
        };
        fb::Batch::create(builder, &args)
    }
}

fn builder<'a>() -> FlatBufferBuilder<'a> {
    let mut builder = FlatBufferBuilder::with_capacity(512);
    builder.force_defaults(true);
    builder
}

fn encode_header(
    mut builder: FlatBufferBuilder,
    header_type: fb::Header,
    header: WIPOffset<UnionWIPOffset>,
    body: u64,
    out: &mut Vec<u8>,
) -> MessageSize {
    let args = fb::MessageArgs { version: V5, header_type, header: Some(header), body_size: body as i64 };
    let message = fb::Message::create(&mut builder, &args);
    builder.finish_minimal(message);
    let size = builder.finished_data().len().next_multiple_of(8);
    out.extend(CONTINUATION);
    out.extend((size as u32).to_le_bytes());
    extend_padded(out, builder.finished_data());
    MessageSize { header: 8 + size, body }
}

fn extend_padded(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend_from_slice(bytes);
    out.extend_from_slice(&[0; 8][..bytes.len().wrapping_neg() % 8]);
}

fn encode_columns(
    columns: &[Column],
    out: &mut Vec<u8>,
    encode_header: impl FnOnce(&BatchShape, &mut Vec<u8>) -> MessageSize,
) -> MessageSize {
    let (mut shape, mut body) = (BatchShape::default(), Vec::new());
    for column in columns {
        column.walk(&mut |rows, buffers| {
            shape.array(rows);
            for buffer in buffers.into_iter().flatten() {
                shape.buffer(buffer.len(), buffer.len().next_multiple_of(8));
                body.push(buffer);
            }
        });
    }
    let size = encode_header(&shape, out);
    body.into_iter().for_each(|buffer| extend_padded(out, buffer));
    size
}

/// Appends a record batch.
pub fn encode_batch(columns: &[Column], out: &mut Vec<u8>) -> MessageSize {
    encode_columns(columns, out, BatchShape::encode_header)
}

/// Appends the whole of dictionary `id`.
pub fn encode_dictionary(id: i64, values: &Column, out: &mut Vec<u8>) -> MessageSize {
    encode_columns(std::slice::from_ref(values), out, |shape, out| {
        let mut builder = builder();
        let values = Some(shape.build(&mut builder));
        let dictionary =
            fb::Dictionary::create(&mut builder, &fb::DictionaryArgs { id, values, delta: false });
        encode_header(builder, fb::Header::Dictionary, dictionary.as_union_value(), shape.body, out)
    })
}

/// The start and the end of a file, and the record of the messages that the caller writes between them.
#[derive(Clone, Debug)]
pub struct Framing {
    schema: Schema,
    size: u64,
    dictionaries: Vec<fb::Block>,
    batches: Vec<fb::Block>,
}

impl Framing {
    /// Appends the magic and the schema.
    pub fn begin(schema: Schema, out: &mut Vec<u8>) -> Self {
        out.extend(MAGIC);
        let mut builder = builder();
        let header = write_schema(&mut builder, &schema).as_union_value();
        let size = MAGIC.len() as u64 + encode_header(builder, fb::Header::Schema, header, 0, out).total();
        Self { schema, size, dictionaries: Vec::new(), batches: Vec::new() }
    }

    /// Records that a dictionary comes next in the file.
    pub fn add_dictionary(&mut self, size: MessageSize) {
        let block = self.advance(size);
        self.dictionaries.push(block);
    }

    /// Records that a record batch comes next in the file.
    pub fn add_batch(&mut self, size: MessageSize) {
        let block = self.advance(size);
        self.batches.push(block);
    }

    fn advance(&mut self, size: MessageSize) -> fb::Block {
        let block = fb::Block::new(self.size as i64, size.header as i32, size.body as i64);
        self.size += size.total();
        block
    }

    /// Appends the end mark and the footer.
    pub fn finish(self, out: &mut Vec<u8>) {
        let mut builder = builder();
        let args = fb::FooterArgs {
            version: V5,
            schema: Some(write_schema(&mut builder, &self.schema)),
            dictionaries: Some(builder.create_vector(&self.dictionaries)),
            batches: Some(builder.create_vector(&self.batches)),
        };
        let footer = fb::Footer::create(&mut builder, &args);
        builder.finish_minimal(footer);
        let footer = builder.finished_data();
        out.extend(
            [&CONTINUATION, &[0; 4][..], footer, &(footer.len() as u32).to_le_bytes(), &MAGIC[..6]].concat(),
        );
    }
}
