use std::ops::Range;

use seqcask_io::{Cursor, Error, Gather, Result, Source};
use seqcask_ipc::{Block, DataType, IntType, Layout, Table};

use super::{BatchRows, column};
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
}

/// Where the buffers of a batch are in the source.
#[derive(Debug)]
struct Buffers {
    ids: u64,
    offsets: u64,
    samples: u64,
    cells: Range<u64>,
}

/// One row of the signal table.
#[derive(Clone, Debug)]
pub(crate) struct RowLocation {
    pub(crate) id: [u8; 16],
    pub(crate) samples: u32,
    pub(crate) cell: Range<u64>,
}

/// Finds any row of the signal table with three small reads, which neighbouring rows share.
#[derive(Debug)]
pub(crate) struct SignalIndex {
    columns: SignalColumns,
    pub(crate) batch_rows: BatchRows,
    batches: Vec<Buffers>,
}

impl SignalIndex {
    pub(crate) fn new(columns: SignalColumns) -> Self {
        Self { columns, batch_rows: BatchRows::default(), batches: Vec::new() }
    }

    pub(crate) fn push(&mut self, block: &Block, layout: &Layout) {
        let at = |offset: usize| block.body.start + offset as u64;
        let signal = &layout.children[self.columns.signal];
        let cells = &signal.children.first().unwrap_or(signal).values;
        self.batch_rows.push(layout.rows);
        self.batches.push(Buffers {
            ids: at(layout.children[self.columns.id].values.start),
            offsets: at(signal.offsets.start),
            samples: at(layout.children[self.columns.samples].values.start),
            cells: at(cells.start)..at(cells.end),
        });
    }

    /// One result for each of `rows`.
    pub(crate) fn locate(
        &self,
        source: &dyn Source,
        rows: &[u64],
        gather: &mut Gather,
    ) -> Result<Vec<Result<RowLocation>>> {
        let width = self.columns.offset_width as u64;
        let place = |&row: &u64| {
            self.batch_rows.find(row).map(|(index, rows)| (&self.batches[index], row - rows.start))
        };
        let places = Vec::from_iter(rows.iter().map(place));
        // Column by column, so that the ranges of neighbouring rows come nearly sorted.
        let ranges = (0..3).flat_map(|column| {
            places.iter().map(move |place| {
                let Some((batch, row)) = *place else { return 0..0 };
                let (start, stride, size) =
                    [(batch.ids, 16, 16), (batch.offsets, width, 2 * width), (batch.samples, 4, 4)][column];
                start + row * stride..start + row * stride + size
            })
        });
        gather.fetch(source, ranges).map(drop)?;
        let location = |(index, &row): (usize, &u64)| {
            let Some((batch, _)) = places[index] else {
                let total = self.batch_rows.total();
                return Err(Error::corrupt(format_args!(
                    "it refers to signal row {row}, and the table has {total}"
                )));
            };
            let [mut id, mut offsets, mut samples] =
                [0, 1, 2].map(|column| Cursor::new(gather.piece(source, column * rows.len() + index)));
            let mut offset = || if width == 8 { offsets.u64() } else { offsets.u32().map(u64::from) };
            let (start, end, samples) = (offset()?, offset()?, samples.u32()?);
            let compression = self.columns.compression;
            let unit = if compression == Compression::None { 2 } else { 1 };
            if start > end
                || end > (batch.cells.end - batch.cells.start) / unit
                || !compression.can_hold(samples, (end - start) * unit)
            {
                return Err(Error::corrupt(format_args!(
                    "signal row {row} has a damaged offset or sample count"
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
