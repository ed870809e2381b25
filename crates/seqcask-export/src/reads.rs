//! The table with a row for each read.

use std::io::Write;

use seqcask_io::{Error, Result};
use seqcask_signal::{Dataset, Entry, File, Pages, Scan, SignalFile};

use crate::format::{Rows, Sink, Target};
use crate::table::Nature::{Repeating, Rising, Varied};
use crate::{Column, Format, Table, Texts, Values, facts};

const BATCH_READS: usize = 1 << 15;

/// Writes a row for each read that `scan`, which is over `dataset`, selects.
pub fn write_reads(
    dataset: &Dataset,
    scan: &Scan<File>,
    format: Format,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let target = Target { format, schema: ReadsTable::schema(), metadata: facts::of(scan, format)?, out };
    target.write(ReadsTable::new(dataset, scan))
}

/// Numbers reads from 0 through all the files of a dataset.
pub(crate) struct Sweeps {
    dataset: Dataset,
    /// The number of the first read of each file reached so far.
    firsts: Vec<u64>,
}

impl Sweeps {
    pub(crate) fn new(dataset: &Dataset) -> Self {
        Self { dataset: dataset.clone(), firsts: vec![0] }
    }

    pub(crate) fn of(&mut self, file: usize, entry: &Entry) -> Result<u32> {
        for known in self.firsts.len() - 1..file {
            self.firsts.push(self.firsts[known] + self.dataset.file(known)?.read_count());
        }
        let sweep = u32::try_from(self.firsts[file] + entry.position);
        sweep.map_err(|_| Error::over_limit(format_args!("an export numbers at most {} reads", u32::MAX)))
    }
}

/// The rows of [`write_reads`], a batch at a time.
pub struct ReadsTable {
    pages: Pages<File>,
    sweeps: Sweeps,
}

type Numbered = Vec<(u32, Entry)>;

impl ReadsTable {
    /// The table of the reads that `scan`, which is over `dataset`, selects.
    pub fn new(dataset: &Dataset, scan: &Scan<File>) -> Self {
        Self { pages: scan.clone().page_samples(u64::MAX).pages(), sweeps: Sweeps::new(dataset) }
    }

    /// The columns, with no rows.
    pub fn schema() -> Table {
        tabulate(&[]).expect("no text is not too much")
    }

    /// Replaces `reads` by the next ones, and returns whether there were any.
    fn fill(&mut self, reads: &mut Numbered) -> Result<bool> {
        reads.clear();
        while reads.len() < BATCH_READS {
            let Some(page) = self.pages.next().transpose()? else { break };
            for entry in page.entries {
                reads.push((self.sweeps.of(page.file_index, &entry)?, entry));
            }
        }
        Ok(!reads.is_empty())
    }
}

impl Iterator for ReadsTable {
    type Item = Result<Table>;

    fn next(&mut self) -> Option<Result<Table>> {
        let mut reads = Vec::new();
        self.fill(&mut reads).and_then(|any| any.then(|| tabulate(&reads)).transpose()).transpose()
    }
}

impl Rows for ReadsTable {
    fn pour(mut self, sink: &mut impl Sink) -> Result<()> {
        sink.write(|reads| self.fill(reads), |reads, table| tabulate(reads).map(|rows| *table = rows))
    }
}

fn tabulate(numbered: &[(u32, Entry)]) -> Result<Table> {
    let reads = || numbered.iter().map(|(_, entry)| entry);
    let texts = |get: for<'a> fn(&'a Entry, &'a mut [u8; 36]) -> &'a str| {
        let mut texts = Texts::default();
        reads().try_for_each(|read| texts.push(get(read, &mut [0; 36]))).map(|()| Values::Text(texts))
    };
    let integers = |get: fn(&Entry) -> u32| Values::U32(reads().map(get).collect());
    let floats = |get: fn(&Entry) -> f32| Values::F32(reads().map(get).collect());
    let seconds = |get: fn(&Entry) -> f64| {
        Values::F64(
            reads().map(|read| if read.run.sample_rate == 0 { f64::NAN } else { get(read) }).collect(),
        )
    };
    let columns = vec![
        Column::new("read_id", Varied, texts(|read, buffer| read.id.text(buffer))?),
        Column::new("channel", Repeating, integers(|read| read.channel)),
        Column::new("well", Repeating, integers(|read| read.well.into())),
        Column::new("read_number", Varied, integers(|read| read.read_number)),
        Column::new("start", Varied, seconds(|read| read.start_seconds())),
        Column::new("duration", Varied, seconds(|read| read.duration_seconds())),
        Column::new("samples", Varied, Values::U64(reads().map(|read| read.num_samples).collect())),
        Column::new("median_before", Varied, floats(|read| read.median_before)),
        Column::new("open_pore_level", Varied, floats(|read| read.open_pore_level)),
        Column::new("end_reason", Repeating, texts(|read, _| read.end_reason.name())?),
        Column::new(
            "end_reason_forced",
            Varied,
            Values::Bool(reads().map(|read| read.end_reason_forced).collect()),
        ),
        Column::new("calibration_offset", Repeating, floats(|read| read.calibration.offset)),
        Column::new("calibration_scale", Repeating, floats(|read| read.calibration.scale)),
        Column::new("run", Repeating, texts(|read, _| &read.run.acquisition_id)?),
        Column::new("sweep", Rising, Values::U32(numbered.iter().map(|(sweep, _)| *sweep).collect())),
    ];
    Ok(Table { columns })
}
