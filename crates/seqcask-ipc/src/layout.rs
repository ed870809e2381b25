use std::ops::Range;

use flatbuffers::VectorIter;
use seqcask_io::{Error, Result};

use crate::{DataType, generated as fb};

/// Where an array's buffers lie in the body of its message. Each is large enough for `rows` rows.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The number of rows.
    pub rows: usize,
    /// The validity bitmap. Empty unless there are nulls.
    pub validity: Range<usize>,
    /// The offsets of a variable-length type.
    pub offsets: Range<usize>,
    /// The values, or the keys of a dictionary.
    pub values: Range<usize>,
    /// The layouts of [`DataType::children`].
    pub children: Vec<Layout>,
}

impl Layout {
    /// A batch as one struct, whose fields have the given types.
    pub(crate) fn of_batch<'t>(
        batch: fb::Batch,
        types: impl Iterator<Item = &'t DataType>,
        body_size: u64,
    ) -> Result<Self> {
        if let Some(compression) = batch.compression() {
            let codec = if compression.codec() == 0 { "LZ4" } else { "zstd" };
            return Err(Error::unsupported(format_args!(
                "Arrow bodies compressed with {codec} are not supported"
            )));
        }
        let (nodes, buffers) =
            (batch.nodes().unwrap_or_default().iter(), batch.buffers().unwrap_or_default().iter());
        let mut walk = Walk { nodes, buffers, body_size };
        let rows = batch.rows().try_into().map_err(|_| misfit())?;
        let children: Vec<_> = types.map(|data_type| walk.array(data_type)).collect::<Result<_>>()?;
        if children.iter().any(|column| column.rows != rows) || walk.nodes.len() + walk.buffers.len() > 0 {
            return Err(misfit());
        }
        Ok(Self { rows, children, ..Self::default() })
    }
}

struct Walk<'a> {
    nodes: VectorIter<'a, fb::Node>,
    buffers: VectorIter<'a, fb::Buffer>,
    body_size: u64,
}

impl Walk<'_> {
    fn array(&mut self, data_type: &DataType) -> Result<Layout> {
        let node = self.nodes.next().ok_or_else(misfit)?;
        let rows = usize::try_from(node.rows()).map_err(|_| misfit())?;
        let mut layout = Layout { rows, ..Layout::default() };
        if node.nulls() == 0 {
            self.buffer(0)?;
        } else {
            layout.validity = self.buffer(rows.div_ceil(8))?;
        }
        if let Some(width) = data_type.offset_width() {
            layout.offsets = self.buffer(if rows == 0 { 0 } else { (rows + 1).saturating_mul(width) })?;
        }
        if data_type.has_values() {
            layout.values = self.buffer(match data_type {
                DataType::Bool => rows.div_ceil(8),
                _ => rows.saturating_mul(data_type.value_width().unwrap_or(0)),
            })?;
        }
        for child in data_type.children() {
            layout.children.push(self.array(&child.data_type)?);
        }
        if matches!(data_type, DataType::Struct(_)) && layout.children.iter().any(|child| child.rows < rows) {
            return Err(misfit());
        }
        Ok(layout)
    }

    fn buffer(&mut self, least: usize) -> Result<Range<usize>> {
        let buffer = self.buffers.next().ok_or_else(misfit)?;
        match (usize::try_from(buffer.offset()), usize::try_from(buffer.size())) {
            (Ok(start), Ok(size)) if size >= least && start as u64 + size as u64 <= self.body_size => {
                Ok(start..start + size)
            }
            _ => Err(misfit()),
        }
    }
}

fn misfit() -> Error {
    Error::corrupt("the batch's buffers do not fit its columns and rows")
}

#[cfg(test)]
mod tests {
    use seqcask_io::ErrorKind;

    use super::*;

    #[test]
    fn a_compressed_body_is_refused_by_name() {
        for (codec, name) in [(0, "LZ4"), (1, "zstd")] {
            let mut builder = flatbuffers::FlatBufferBuilder::new();
            let compression = Some(fb::Compression::create(&mut builder, &fb::CompressionArgs { codec }));
            let batch = fb::Batch::create(&mut builder, &fb::BatchArgs { compression, ..Default::default() });
            builder.finish_minimal(batch);
            let batch = crate::message::verified::<fb::Batch>(builder.finished_data()).unwrap();
            let error = Layout::of_batch(batch, std::iter::empty(), 0).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Unsupported);
            assert_eq!(error.to_string(), format!("Arrow bodies compressed with {name} are not supported"));
        }
    }
}
