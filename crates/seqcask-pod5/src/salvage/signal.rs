//! Finding the signal rows, even in a batch that has lost its header or its end.

use std::ops::Range;

use seqcask_io::{Error, Gather, Result, Source};
use seqcask_ipc::Table;
use seqcask_model::Entry;

use super::tables::Remains;
use crate::Compression;
use crate::container::{HEAD_SIZE, SIGNATURE};
use crate::stored::DECODER;
use crate::tables::IDENTIFIER_KEY;
use crate::tables::signal::{RowLocation, SignalColumns};

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];
const END_OF_STREAM: [u8; 8] = [0xFF, 0xFF, 0xFF, 0xFF, 0, 0, 0, 0];

#[derive(Default)]
pub(super) struct FoundSignal {
    pub(super) identifier: Option<uuid::Uuid>,
    pub(super) compression: Compression,
    /// In file order. After any damage, their indices are not the numbers by which reads refer to them.
    pub(super) rows: Vec<RowLocation>,
    pub(super) unreadable_bytes: u64,
    /// The rows' indices, sorted by read id.
    by_id: Vec<usize>,
}

impl FoundSignal {
    pub(super) fn find(source: &dyn Source, remains: &Remains) -> Result<Self> {
        let readings =
            remains.signal.iter().filter_map(|(table, range)| Self::read(source, table, range).ok());
        let mut found =
            match readings.max_by_key(|found| (found.rows.len(), u64::MAX - found.unreadable_bytes)) {
                Some(found) => found,
                None if source.read_vec(0..source.size().min(8))? == SIGNATURE => {
                    let mut found = Self::default();
                    found.scavenge(source, HEAD_SIZE..remains.other_start.unwrap_or(source.size()))?;
                    found
                }
                None => return Err(Error::unsupported("there is no trace of POD5 signal in the file")),
            };
        found.by_id = (0..found.rows.len()).collect();
        found.by_id.sort_by_key(|&row| found.rows[row].id);
        Ok(found)
    }

    fn read(source: &dyn Source, table: &Table, range: &Range<u64>) -> Result<Self> {
        let columns = SignalColumns::of(table)?;
        let identifier = table.metadata(IDENTIFIER_KEY).and_then(|text| text.parse().ok());
        let mut found = Self { identifier, compression: columns.compression, ..Self::default() };
        // The first batch follows the magic and the schema, whose size is in its prefix.
        let schema_size =
            seqcask_io::Cursor::new(&source.read_vec(range.start + 12..range.start + 16)?).u32()?;
        let (mut covered, mut gather) = (range.start + 16 + u64::from(schema_size), Gather::default());
        table.for_each_layout(source, |block, layout| {
            let Ok(layout) = layout else { return Ok(()) };
            found.scavenge(source, covered..block.start)?;
            covered = block.body.end;
            let buffers = columns.buffers(block, &layout);
            let places = Vec::from_iter((0..layout.rows as u64).map(|row| (row, Ok((&buffers, row)))));
            for row in columns.locate(source, &places, &mut gather)? {
                match row {
                    Ok(row) => found.rows.push(row),
                    Err(_) => found.unreadable_bytes += (block.body.end - block.start) / layout.rows as u64,
                }
            }
            Ok(())
        })?;
        found.scavenge(source, covered..range.end)?;
        Ok(found)
    }

    /// Takes the VBZ rows from bytes that no sound header accounts for.
    ///
    /// The offsets end where the first frame starts, and the ids end where the offsets start. The sample counts
    /// come after the frames and may be lost, but a frame fits only one count.
    fn scavenge(&mut self, source: &dyn Source, mut gap: Range<u64>) -> Result<()> {
        const LONGEST_HEAD: u64 = 1 << 18;
        const LONGEST_ROW: usize = 1 << 26;
        let (mut buffer, mut search_from) = (Vec::new(), gap.start);
        if gap.is_empty()
            || END_OF_STREAM.starts_with(source.fetch(gap.start..gap.end.min(gap.start + 8), &mut buffer)?)
        {
            return Ok(());
        }
        while self.compression == Compression::Vbz
            && let Some(cells) = source.find(&ZSTD_MAGIC, search_from..gap.end)?
        {
            let head = source.read_vec(search_from.max(cells.saturating_sub(LONGEST_HEAD))..cells)?;
            search_from = cells + 1;
            let Some(rows) = rows_before(&head) else { continue };
            self.unreadable_bytes +=
                (cells - gap.start).saturating_sub(LONGEST_HEAD / 16 + 24 * rows.len() as u64);
            gap.start = cells;
            for (id, cell) in rows {
                let cell = cells.saturating_add(cell.start)..cells.saturating_add(cell.end);
                let Some(bytes) =
                    (cell.end <= gap.end).then(|| source.fetch(cell.clone(), &mut buffer)).transpose()?
                else {
                    self.unreadable_bytes += gap.end - gap.start;
                    return Ok(());
                };
                (gap.start, search_from) = (cell.end, search_from.max(cell.end));
                match DECODER.with_borrow_mut(|decoder| decoder.count_samples(bytes, LONGEST_ROW)) {
                    Ok(samples) => self.rows.push(RowLocation { id, samples: samples as u32, cell }),
                    Err(_) => self.unreadable_bytes += bytes.len() as u64,
                }
            }
            // What follows the last frame is sample counts, and perhaps the table's end.
            if source.find(&ZSTD_MAGIC, search_from..gap.end)?.is_none() {
                return Ok(());
            }
        }
        self.unreadable_bytes += gap.end - gap.start;
        Ok(())
    }

    /// Each read id with the indices of its rows.
    pub(super) fn reads(&self) -> impl Iterator<Item = ([u8; 16], &[usize])> {
        self.by_id
            .chunk_by(|&a, &b| self.rows[a].id == self.rows[b].id)
            .map(|rows| (self.rows[rows[0]].id, rows))
    }

    /// The indices of a read's rows: by the numbers that it gives, or else by its id.
    pub(super) fn rows_of(&self, entry: &Entry) -> Result<Vec<usize>> {
        let (id, numbers) = (entry.id.uuid().unwrap_or_default(), &entry.signal_rows);
        let own = &self.by_id[self.by_id.partition_point(|&row| self.rows[row].id < id)..];
        let own = &own[..own.partition_point(|&row| self.rows[row].id == id)];
        let mut sorted = numbers.clone();
        sorted.sort_unstable();
        sorted.dedup();
        let index = |&number: &u64| match own.len() == sorted.len() {
            true => sorted.binary_search(&number).ok().map(|rank| own[rank]),
            false => own.binary_search(&(number as usize)).ok().map(|rank| own[rank]),
        };
        let rows =
            numbers.iter().map(index).collect::<Option<Vec<_>>>().filter(|rows| rows.len() == sorted.len());
        rows.ok_or_else(|| Error::corrupt("its signal is missing"))
    }
}

/// The ids and cells that the end of `head` describes. Zeros may pad either buffer.
fn rows_before(head: &[u8]) -> Option<Vec<([u8; 16], Range<u64>)>> {
    let words = head.as_rchunks::<8>().1;
    let end = words.iter().rposition(|&word| word != [0; 8])? + 1;
    let start = words[..end].iter().rposition(|&word| word == [0; 8])?;
    let offsets = Vec::from_iter(words[start..end].iter().map(|&word| u64::from_le_bytes(word)));
    let ids = words[..start].as_flattened().as_rchunks::<16>().1;
    let ids = &ids[..=ids.iter().rposition(|&id| id != [0; 16])?];
    let ids = &ids[ids.len().checked_sub(offsets.len() - 1)?..];
    offsets.is_sorted().then(|| {
        ids.iter().zip(offsets.array_windows()).map(|(&id, &[start, end])| (id, start..end)).collect()
    })
}
