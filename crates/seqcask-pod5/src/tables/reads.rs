use std::cell::Cell;
use std::ops::Range;

use seqcask_io::{Error, Gather, Result, Source};
use seqcask_ipc::{DataType, Table};
use seqcask_model::{Entry, ReadId};

use super::BatchRows;
use super::columns::Columns;
use super::dictionaries::Dictionaries;

#[derive(Debug)]
pub(crate) struct ReadsTable {
    pub(crate) table: Table,
    pub(crate) dictionaries: Dictionaries,
    pub(crate) batch_rows: BatchRows,
    /// Where each batch's ids start in the source.
    id_starts: Vec<u64>,
}

impl ReadsTable {
    pub(crate) fn open(source: &dyn Source, table: Table, dictionaries: Dictionaries) -> Result<Self> {
        let id_column = super::column(&table, "read_id", |found| *found == DataType::FixedBinary(16))?;
        let (mut batch_rows, mut id_starts) = (BatchRows::default(), Vec::new());
        table.for_each_layout(source, |block, layout| {
            let layout = layout?;
            batch_rows.push(layout.rows);
            id_starts.push(block.body.start + layout.children[id_column].values.start as u64);
            Ok(())
        })?;
        Ok(Self { table, dictionaries, batch_rows, id_starts })
    }

    fn column(&self, name: &str) -> Option<&DataType> {
        self.table.fields().iter().find(|field| field.name == name).map(|field| &field.data_type)
    }

    /// Before generation 2, only the signal rows tell how long a read is.
    pub(crate) fn has_sample_counts(&self) -> bool {
        self.column("num_samples").is_some()
    }

    pub(crate) fn generation(&self) -> u8 {
        let has = |name| self.column(name).is_some();
        let signs = [
            has("num_minknow_events"),
            has("num_samples"),
            has("channel"),
            has("open_pore_level"),
            has("expected_open_pore_level"),
            self.column("channel") == Some(&DataType::uint(4)),
            has("channel_32bit"),
        ];
        signs.iter().rposition(|&sign| sign).map_or(0, |index| index as u8 + 1)
    }

    pub(crate) fn ids(&self, source: &dyn Source, reads: Range<u64>) -> Result<Vec<ReadId>> {
        let (mut ranges, mut next) = (Vec::new(), reads.start);
        while next < reads.end {
            let (index, rows) =
                self.batch_rows.find(next).ok_or_else(|| Error::invalid("there are no such reads"))?;
            let offset = |position: u64| self.id_starts[index] + 16 * (position - rows.start);
            ranges.push(offset(next)..offset(rows.end.min(reads.end)));
            next = rows.end;
        }
        let (mut gather, mut ids) = (Gather::default(), Vec::new());
        for piece in gather.fetch(source, ranges)? {
            ids.extend(piece.as_chunks().0.iter().map(|&id| ReadId::Uuid(id)));
        }
        Ok(ids)
    }

    pub(crate) fn entries(&self, source: &dyn Source, positions: &[u64]) -> Result<Vec<Result<Entry>>> {
        let batch = positions.first().and_then(|&first| self.batch_rows.find(first));
        let batch = batch.filter(|(_, rows)| positions.iter().all(|position| rows.contains(position)));
        let (index, rows) = batch.ok_or_else(|| Error::invalid("the positions are not those of one page"))?;
        thread_local!(static BUFFER: Cell<Vec<u8>> = Cell::default());
        let mut buffer = BUFFER.take();
        let batch = self.table.batch(source, index, &mut buffer)?;
        let columns = Columns::new(batch.array(), &self.dictionaries)?;
        let entry =
            |&position: &u64| columns.entry(source.name(), (position - rows.start) as usize, position);
        let entries = positions.iter().map(entry).collect();
        BUFFER.set(buffer);
        Ok(entries)
    }
}
