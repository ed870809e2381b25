use std::ops::Range;

use seqcask_io::{Cursor, Error, Gather, Result, Source};
use seqcask_ipc::{Block, DataType, IntType, Layout, Table};

use super::column;
use crate::Compression;

/// Where the three columns are in the signal table's schema, and how the signal is stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SignalColumns {
    id: usize,
    signal: usize,
    samples: usize,
    offset_width: usize,
    pub(crate) compression: Compression,
}

/// One row of the signal table.
#[derive(Clone, Debug)]
pub(crate) struct RowLocation {
    pub(crate) id: [u8; 16],
    pub(crate) samples: u32,
    pub(crate) cell: Range<u64>,
}

/// Where the buffers of a batch are in the source.
#[derive(Debug)]
pub(crate) struct Buffers {
    pub(crate) rows: usize,
    ids: u64,
    offsets: u64,
    samples: u64,
    cells: Range<u64>,
}

/// A batch, and one of its rows.
pub(crate) type Place<'a> = Result<(&'a Buffers, u64)>;

impl SignalColumns {
    pub(crate) fn of(table: &Table) -> Result<Self> {
        let holds_signal = |found: &DataType| match found {
            DataType::List { item, .. } => {
                item.data_type == DataType::Int(IntType { bytes: 2, signed: true })
            }
            other => matches!(other, DataType::Binary { .. }),
        };
        let signal = column(table, "signal", holds_signal)?;
        let data_type = &table.fields()[signal].data_type;
        Ok(Self {
            id: column(table, "read_id", |found| *found == DataType::FixedBinary(16))?,
            signal,
            samples: column(table, "samples", |found| *found == DataType::uint(4))?,
            offset_width: data_type.offset_width().unwrap_or(8),
            compression: if data_type.children().is_empty() { Compression::Vbz } else { Compression::None },
        })
    }

    pub(crate) fn buffers(self, block: &Block, layout: &Layout) -> Buffers {
        let at = |offset: usize| block.body.start + offset as u64;
        let signal = &layout.children[self.signal];
        let cells = &signal.children.first().unwrap_or(signal).values;
        Buffers {
            rows: layout.rows,
            ids: at(layout.children[self.id].values.start),
            offsets: at(signal.offsets.start),
            samples: at(layout.children[self.samples].values.start),
            cells: at(cells.start)..at(cells.end),
        }
    }

    /// Finds each row with three small reads, which neighbouring rows share. The numbers are for messages.
    pub(crate) fn locate(
        self,
        source: &dyn Source,
        rows: &[(u64, Place)],
        gather: &mut Gather,
    ) -> Result<Vec<Result<RowLocation>>> {
        let width = self.offset_width as u64;
        // Column by column, so that the ranges of neighbouring rows come nearly sorted.
        let ranges = (0..3).flat_map(|column| {
            rows.iter().map(move |(_, place)| {
                let Ok((batch, row)) = *place else { return 0..0 };
                let (start, stride, size) =
                    [(batch.ids, 16, 16), (batch.offsets, width, 2 * width), (batch.samples, 4, 4)][column];
                start + row * stride..start + row * stride + size
            })
        });
        gather.fetch(source, ranges).map(drop)?;
        let location = |(index, (number, place)): (usize, &(u64, Place))| {
            let (batch, _) = place.clone()?;
            let [mut id, mut offsets, mut samples] =
                [0, 1, 2].map(|column| Cursor::new(gather.piece(source, column * rows.len() + index)));
            let mut offset = || if width == 8 { offsets.u64() } else { offsets.u32().map(u64::from) };
            let (start, end, samples) = (offset()?, offset()?, samples.u32()?);
            let unit = if self.compression == Compression::None { 2 } else { 1 };
            if start > end
                || end > (batch.cells.end - batch.cells.start) / unit
                || !self.compression.can_hold(samples, (end - start) * unit)
            {
                return Err(Error::corrupt(format_args!(
                    "signal row {number} has a damaged offset or sample count"
                )));
            }
            Ok(RowLocation {
                id: id.array()?,
                samples,
                cell: batch.cells.start + start * unit..batch.cells.start + end * unit,
            })
        };
        Ok(rows.iter().enumerate().map(location).collect())
    }
}
