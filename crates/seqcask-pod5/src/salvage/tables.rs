//! Finding the tables, by the footers where they are sound and by walking the messages too.

use std::ops::Range;
use std::sync::Arc;

use seqcask_io::{Result, Source};
use seqcask_ipc::Table;
use seqcask_model::RunInfo;

use crate::container::Footer;
use crate::tables::columns::Columns;
use crate::tables::dictionaries::Dictionaries;
use crate::tables::runs;

/// Every reading of every table. One table may be here twice, and the reading that gives more wins.
#[derive(Default)]
pub(super) struct Remains {
    pub(super) signal: Vec<(Table, Range<u64>)>,
    /// Where the first table that is not signal starts.
    pub(super) other_start: Option<u64>,
    reads: Vec<(Arc<dyn Source>, Table)>,
    runs: Vec<Arc<RunInfo>>,
}

pub(super) struct FoundReads {
    pub(super) source: Arc<dyn Source>,
    pub(super) table: Table,
    pub(super) dictionaries: Dictionaries,
    pub(super) has_sample_counts: bool,
}

impl Remains {
    pub(super) fn search(&mut self, source: &Arc<dyn Source>) -> Result<()> {
        let mut starts = Vec::new();
        while let Some(start) =
            Table::find_start(&**source, starts.last().map_or(0, |last| last + 1)..source.size())?
        {
            starts.push(start);
        }
        let ends = starts.iter().skip(1).copied().chain([source.size()]);
        for range in starts.iter().zip(ends).map(|(&start, end)| start..end) {
            self.add(source, Table::salvage(&**source, range.clone()), range);
        }
        for (_, range) in Footer::read(&**source).map(|footer| footer.tables).unwrap_or_default() {
            self.add(source, Table::open(&**source, range.clone()), range);
        }
        Ok(())
    }

    fn add(&mut self, source: &Arc<dyn Source>, table: Result<Table>, range: Range<u64>) {
        let Ok(table) = table else { return };
        let has = |name| table.fields().iter().any(|field| field.name == name);
        if has("samples") {
            return self.signal.push((table, range));
        }
        self.other_start.get_or_insert(range.start);
        if !has("acquisition_id") {
            return self.reads.push((source.clone(), table));
        }
        let (mut buffer, mut found) = (Vec::new(), Vec::new());
        for index in 0..table.blocks().len() {
            // The runs of a damaged batch stay unknown, which the account tells.
            let _ = table
                .batch(&**source, index, &mut buffer)
                .and_then(|batch| runs::append(batch.array(), &mut found));
        }
        self.runs.append(&mut found);
    }

    pub(super) fn into_reads(self) -> Option<FoundReads> {
        let readings = self.reads.into_iter().map(|(source, table)| {
            let mut dictionaries = Dictionaries::default();
            // Reads that need the values after a damaged dictionary batch fail one by one.
            let _ = dictionaries.read(&*source, &table, &mut self.runs.clone());
            for run in &mut dictionaries.runs {
                if let Err(id) = run {
                    *run = Ok(Arc::new(super::placeholder(id)));
                }
            }
            let has_sample_counts = table.fields().iter().any(|field| field.name == "num_samples");
            FoundReads { source, table, dictionaries, has_sample_counts }
        });
        readings.max_by_key(|reads| (reads.usable_rows(), reads.table.fields().len()))
    }
}

impl FoundReads {
    /// The rows of the batches whose last read makes sense.
    fn usable_rows(&self) -> usize {
        let mut buffer = Vec::new();
        let rows = |index| {
            let batch = self.table.batch(&*self.source, index, &mut buffer).ok()?;
            let last = batch.array().rows().checked_sub(1)?;
            Columns::new(batch.array(), &self.dictionaries).ok()?.entry("", last, 0).ok().map(|_| last + 1)
        };
        (0..self.table.blocks().len()).filter_map(rows).sum()
    }
}
