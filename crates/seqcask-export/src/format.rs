mod arrow;
mod csv;
mod parquet;

use std::io::Write;

use seqcask_io::{Result, pipeline};
use seqcask_ipc::Metadata;

use crate::Table;

/// The most pieces that exist at once, which bounds memory on any number of cores.
const MOST_PIECES: usize = 8;

/// The formats that tables are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Parquet, compressed with zstd.
    Parquet,
    /// An Arrow IPC file, also known as Feather 2, not compressed.
    Arrow,
    /// Comma-separated text with a line of headings. It has no place for metadata.
    Csv,
}

/// Where a table goes, with what is known before its first row.
pub(crate) struct Target<'a> {
    pub(crate) format: Format,
    pub(crate) schema: Table,
    pub(crate) metadata: Metadata,
    pub(crate) out: &'a mut (dyn Write + Send),
}

/// Turns rows into a piece of a file, on any thread.
trait Encoder: Sync {
    type Piece: Default + Send;

    fn encode(&self, table: &Table, piece: &mut Self::Piece) -> Result<()>;
}

/// Puts the pieces together, in order.
trait Assembler<Piece> {
    fn append(&mut self, piece: &mut Piece) -> Result<()>;

    fn finish(self) -> Result<()>;
}

/// The rows of a table, as jobs.
pub(crate) trait Rows {
    /// Gives `sink` all the rows, in one or more calls.
    fn pour(self, sink: &mut impl Sink) -> Result<()>;
}

/// A file that is being written.
pub(crate) trait Sink {
    /// Takes jobs from `produce` until it returns false, and has `fill` make each one's rows in parallel.
    /// `fill` gets a table that it filled before, or an empty one.
    fn write<Job: Default + Send>(
        &mut self,
        produce: impl FnMut(&mut Job) -> Result<bool>,
        fill: impl Fn(&Job, &mut Table) -> Result<()> + Sync,
    ) -> Result<()>;
}

impl<E: Encoder, A: Assembler<E::Piece>> Sink for (E, A) {
    fn write<Job: Default + Send>(
        &mut self,
        mut produce: impl FnMut(&mut Job) -> Result<bool>,
        fill: impl Fn(&Job, &mut Table) -> Result<()> + Sync,
    ) -> Result<()> {
        let (encoder, assembler) = (&self.0, &mut self.1);
        pipeline::ordered_within(
            (2 * rayon::current_num_threads()).min(MOST_PIECES),
            |(job, _): &mut (Job, E::Piece)| produce(job),
            |(job, piece), table: &mut Table| fill(job, table).and_then(|()| encoder.encode(table, piece)),
            |(_, piece)| assembler.append(piece),
        )
    }
}

impl Target<'_> {
    pub(crate) fn write(self, rows: impl Rows) -> Result<()> {
        fn run<E: Encoder>(mut sink: (E, impl Assembler<E::Piece>), rows: impl Rows) -> Result<()> {
            rows.pour(&mut sink)?;
            sink.1.finish()
        }
        match self.format {
            Format::Parquet => run(parquet::begin(self)?, rows),
            Format::Arrow => run(arrow::begin(self)?, rows),
            Format::Csv => run(csv::begin(self)?, rows),
        }
    }
}
