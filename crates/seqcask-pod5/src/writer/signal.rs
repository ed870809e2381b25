use seqcask_io::{BulkFile, Result};
use seqcask_ipc::{BatchShape, DataType, Field, Framing, IntType};

use super::{pad, schema};
use crate::{Compression, FileInfo, StoredRow};

const BATCH_ROWS: usize = 100;
const IDS_ROOM: usize = 16 * BATCH_ROWS;
const OFFSETS_ROOM: usize = 8 * (BATCH_ROWS + 1);

/// Writes cells straight to their place in the file, and fills in the room before them when the batch is full.
/// So a batch under way takes a few kilobytes, however large its cells are.
pub(super) struct SignalWriter {
    framing: Framing,
    compression: Compression,
    rows: u64,
    batch_start: u64,
    cell_bytes: usize,
    ids: Vec<u8>,
    offsets: Vec<u8>,
    samples: Vec<u8>,
}

impl SignalWriter {
    pub(super) fn begin(info: &FileInfo, compression: Compression, out: &mut BulkFile) -> Result<Self> {
        let signal = match compression {
            Compression::Vbz => schema::extension("signal", DataType::Binary { large: true }, "minknow.vbz"),
            Compression::None => {
                Field::new("signal", schema::list(DataType::Int(IntType { bytes: 2, signed: true }), true))
            }
        };
        let fields = vec![schema::read_id(), signal, Field::new("samples", DataType::uint(4))];
        let mut head = Vec::new();
        let framing = Framing::begin(schema::schema(info, fields), &mut head);
        out.append(&head)?;
        let (ids, offsets, samples) = Default::default();
        Ok(Self { framing, compression, rows: 0, batch_start: 0, cell_bytes: 0, ids, offsets, samples })
    }

    /// The rows so far.
    pub(super) fn rows(&self) -> u64 {
        self.rows
    }

    pub(super) fn push(&mut self, id: [u8; 16], row: StoredRow, out: &mut BulkFile) -> Result<()> {
        if self.ids.is_empty() {
            let mut room = Vec::new();
            self.shape().encode_header(&mut room);
            self.batch_start = out.position();
            out.append(&vec![0; room.len() + IDS_ROOM + OFFSETS_ROOM])?;
            self.offsets.extend(0u64.to_le_bytes());
        }
        out.append(row.bytes)?;
        self.rows += 1;
        self.cell_bytes += row.bytes.len();
        self.ids.extend(id);
        self.offsets.extend((self.items() as u64).to_le_bytes());
        self.samples.extend(row.samples.to_le_bytes());
        if self.ids.len() == IDS_ROOM { self.end_batch(out) } else { Ok(()) }
    }

    /// What the offsets count: bytes of VBZ, or samples.
    fn items(&self) -> usize {
        if self.compression == Compression::None { self.cell_bytes / 2 } else { self.cell_bytes }
    }

    fn shape(&self) -> BatchShape {
        let (rows, mut shape) = (self.ids.len() / 16, BatchShape::default());
        shape.array(rows).buffer(self.ids.len(), IDS_ROOM);
        shape.array(rows).buffer(self.offsets.len(), OFFSETS_ROOM);
        if self.compression == Compression::None {
            shape.array(self.items());
        }
        shape.buffer(self.cell_bytes, self.cell_bytes.next_multiple_of(8));
        shape.array(rows).buffer(self.samples.len(), self.samples.len().next_multiple_of(8));
        shape
    }

    fn end_batch(&mut self, out: &mut BulkFile) -> Result<()> {
        pad(out)?;
        out.append(&self.samples)?;
        pad(out)?;
        let mut head = Vec::new();
        self.framing.add_batch(self.shape().encode_header(&mut head));
        self.ids.resize(IDS_ROOM, 0);
        head.append(&mut self.ids);
        head.append(&mut self.offsets);
        self.samples.clear();
        self.cell_bytes = 0;
        out.patch(self.batch_start, &head)
    }

    pub(super) fn finish(mut self, out: &mut BulkFile) -> Result<()> {
        if !self.ids.is_empty() {
            self.end_batch(out)?;
        }
        let mut tail = Vec::new();
        self.framing.finish(&mut tail);
        out.append(&tail)
    }
}
