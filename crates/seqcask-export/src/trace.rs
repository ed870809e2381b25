//! The table with a row for each sample.

use std::io::Write;
use std::ops::Range;

use seqcask_io::{Error, Result};
use seqcask_signal::{Batch, Calibration, Dataset, File, Loss, Pages, Scan, SignalFile, Unit};

use crate::format::{Rows, Sink, Target};
use crate::reads::Sweeps;
use crate::table::Nature;
use crate::{Column, Format, Table, Values, facts};

/// Writes a row for each sample of the reads that `scan`, which is over `dataset`, selects.
///
/// `sweep` is the read's number in the dataset, `time` is seconds from the read's start, and `current` picoamperes.
pub fn write_trace(
    dataset: &Dataset,
    scan: &Scan<File>,
    format: Format,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let piece_rows = match format {
        // Each row group is described in the footer, so they must be few.
        Format::Parquet => 1 << 20,
        Format::Arrow | Format::Csv => 1 << 16,
    };
    let (pages, sweeps) = (scan.pages(), Sweeps::new(dataset));
    let trace = Trace { pages, sweeps, piece_rows, batch: Batch::default(), taken: 0, left: Vec::new() };
    Target { format, schema: schema(), metadata: facts::of(scan, format)?, out }.write(trace)
}

fn schema() -> Table {
    let columns = vec![
        Column::new("sweep", Nature::Rising, Values::U32(Vec::new())),
        Column::new("time", Nature::Rising, Values::F64(Vec::new())),
        Column::new("current", Nature::Repeating, Values::F32(Vec::new())),
    ];
    Table { columns }
}

/// Consecutive samples of one read.
#[derive(Clone)]
struct Stretch {
    sweep: u32,
    indices: Range<u32>,
    sample_rate: f64,
    calibration: Calibration,
}

/// The samples of one piece of the output, which may start and end within reads.
#[derive(Default)]
struct Piece {
    stretches: Vec<Stretch>,
    samples: Vec<i16>,
}

struct Trace {
    pages: Pages<File>,
    sweeps: Sweeps,
    piece_rows: usize,
    batch: Batch,
    /// How many of the batch's samples have gone into pieces.
    taken: usize,
    /// The rest of the batch, last first.
    left: Vec<Stretch>,
}

impl Trace {
    fn fill(&mut self, piece: &mut Piece) -> Result<bool> {
        piece.stretches.clear();
        piece.samples.clear();
        while piece.samples.len() < self.piece_rows {
            let Some(rest) = self.left.last_mut() else { if self.decode_page()? { continue } else { break } };
            let count = rest.indices.len().min(self.piece_rows - piece.samples.len());
            let indices = rest.indices.start..rest.indices.start + count as u32;
            rest.indices.start = indices.end;
            piece.stretches.push(Stretch { indices, ..*rest });
            piece.samples.extend_from_slice(&self.batch.samples()[self.taken..][..count]);
            self.taken += count;
            self.left.pop_if(|rest| rest.indices.is_empty());
        }
        Ok(!piece.samples.is_empty())
    }

    fn decode_page(&mut self) -> Result<bool> {
        let Some(mut page) = self.pages.next().transpose()? else { return Ok(false) };
        self.batch.decode(&mut page, Unit::Raw)?;
        page.losses.drain(..).try_for_each(Err)?;
        self.taken = 0;
        for read in self.batch.entries().iter().rev().filter(|read| read.num_samples > 0) {
            let known = match read.run.sample_rate {
                0 => Err(Error::unsupported("its run has no sample rate, so its times are unknown")),
                _ => read.calibration.apply(&[], &mut []),
            };
            known.map_err(|error| Loss::of_read(page.file.name(), &read.id, error))?;
            self.left.push(Stretch {
                sweep: self.sweeps.of(page.file_index, read)?,
                indices: 0..read.num_samples as u32,
                sample_rate: read.run.sample_rate.into(),
                calibration: read.calibration,
            });
        }
        Ok(true)
    }
}

impl Rows for Trace {
    fn pour(mut self, sink: &mut impl Sink) -> Result<()> {
        sink.write(|piece| self.fill(piece), tabulate)
    }
}

fn tabulate(piece: &Piece, table: &mut Table) -> Result<()> {
    if table.columns.is_empty() {
        *table = schema();
    }
    let mut columns = table.columns.iter_mut().map(|column| &mut column.values);
    let [Some(Values::U32(sweeps)), Some(Values::F64(times)), Some(Values::F32(current))] =
        [(); 3].map(|()| columns.next())
    else {
        unreachable!("the table has the trace's schema")
    };
    sweeps.clear();
    times.clear();
    current.resize(piece.samples.len(), 0.0);
    for Stretch { sweep, indices, sample_rate, calibration } in &piece.stretches {
        let rows = sweeps.len()..sweeps.len() + indices.len();
        sweeps.resize(rows.end, *sweep);
        times.extend(indices.clone().map(|index| f64::from(index) / sample_rate));
        calibration.apply(&piece.samples[rows.clone()], &mut current[rows])?;
    }
    Ok(())
}
