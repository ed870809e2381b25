//! Reads from a file that is unfinished, cut or damaged.

mod signal;
mod tables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use seqcask_io::{Context, Error, FileSource, Result, Source, pipeline};
use seqcask_model::{Entry, Loss, ReadId, RunInfo};

use self::signal::FoundSignal;
use self::tables::{FoundReads, Remains};
use crate::stored::{check_cells, decode_rows};
use crate::tables::columns::Columns;
use crate::tables::signal::RowLocation;
use crate::tables::signal_index::{check_rows, samples_in};
use crate::{Compression, StoredSignal, Writer};

/// What is left of a POD5 file.
pub struct Salvage {
    source: Arc<dyn Source>,
    signal: FoundSignal,
    reads: Option<FoundReads>,
    companions: Vec<PathBuf>,
    /// Which signal rows have been written.
    written: Vec<bool>,
}

/// The account of a salvage.
#[derive(Clone, Debug, Default)]
pub struct Salvaged {
    /// The reads that were written.
    pub reads: u64,
    /// The reads that the reads table lists and whose signal is missing or damaged, and parts of that table.
    pub losses: Vec<Loss>,
    /// The runs whose run info is lost. Their reads were written under a run with nothing but its id.
    pub runs_without_info: Vec<String>,
    /// The reads of which there is signal but no row in the reads table, and so no calibration.
    pub orphans: u64,
    /// The bytes of the signal table that make no sense.
    pub unreadable_bytes: u64,
}

impl Salvaged {
    /// Whether everything in the input is in the output.
    pub fn is_complete(&self) -> bool {
        self.losses.is_empty()
            && self.runs_without_info.is_empty()
            && self.orphans == 0
            && self.unreadable_bytes == 0
    }
}

#[derive(Default)]
struct Job {
    entries: Vec<(Entry, Result<Vec<usize>>)>,
    stored: StoredSignal,
}

impl Salvage {
    /// Looks for the tables in a file, and in the hidden files that the official writer keeps beside it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let source: Arc<dyn Source> = Arc::new(FileSource::open(path)?);
        let mut remains = Remains::default();
        remains.search(&source)?;
        let signal = FoundSignal::find(&*source, &remains).in_file(source.name())?;
        let companions = signal.identifier.iter().flat_map(|identifier| {
            ["tmp-run-info", "tmp-reads"].map(|ending| path.with_file_name(format!(".{identifier}.{ending}")))
        });
        let companions = Vec::from_iter(companions.filter(|companion| companion.exists()));
        for companion in &companions {
            remains.search(&(Arc::new(FileSource::open(companion)?) as Arc<dyn Source>))?;
        }
        let written = vec![false; signal.rows.len()];
        Ok(Self { source, signal, reads: remains.into_reads(), companions, written })
    }

    /// The hidden files that were used.
    pub fn companions(&self) -> &[PathBuf] {
        &self.companions
    }

    /// How the signal is stored, which the writer must match.
    pub fn compression(&self) -> Compression {
        self.signal.compression
    }

    /// Writes every read whose row in the reads table is there and whose signal decodes.
    pub fn write(&mut self, writer: &mut Writer) -> Result<Salvaged> {
        let mut account = Salvaged { unreadable_bytes: self.signal.unreadable_bytes, ..Salvaged::default() };
        let (mut written, mut listed) = (vec![false; self.signal.rows.len()], foldhash::HashSet::default());
        let mut buffer = Vec::new();
        for (reads, index) in self
            .reads
            .iter()
            .flat_map(|reads| (0..reads.table.blocks().len()).map(move |index| (reads, index)))
        {
            let entries = reads.table.batch(&*reads.source, index, &mut buffer).and_then(|batch| {
                let columns = Columns::new(batch.array(), &reads.dictionaries)?;
                Ok(Vec::from_iter(
                    (0..batch.array().rows()).map(|row| columns.entry(self.source.name(), row, 0)),
                ))
            });
            let entries = entries.in_file(self.source.name()).unwrap_or_else(|error| vec![Err(error)]);
            let lost = entries.iter().filter_map(|entry| entry.as_ref().err());
            account.losses.extend(lost.map(|error| Loss { error: error.clone(), reads: Some(1) }));
            self.for_each_checked(
                entries.into_iter().flatten(),
                reads.has_sample_counts,
                |entry, rows, stored, index| {
                    match rows.and_then(|rows| writer.add_run(&entry.run).map(|()| rows)) {
                        Ok(rows) => {
                            writer.push_stored(entry, stored.rows(index)?)?;
                            rows.iter().for_each(|&row| written[row] = true);
                            account.reads += 1;
                            let run = &entry.run.acquisition_id;
                            if is_placeholder(&entry.run) && !account.runs_without_info.contains(run) {
                                account.runs_without_info.push(run.clone());
                            }
                        }
                        Err(error) => {
                            listed.insert(entry.id.clone());
                            account.losses.push(Loss::of_read(self.source.name(), &entry.id, error));
                        }
                    }
                    Ok(())
                },
            )?;
        }
        self.written = written;
        account.orphans = self.unwritten().filter(|(id, _)| !listed.contains(id)).count() as u64;
        Ok(account)
    }

    /// Finds and decodes the rows of each read in parallel, and visits the reads in order.
    fn for_each_checked(
        &self,
        entries: impl Iterator<Item = Entry>,
        has_sample_counts: bool,
        mut visit: impl FnMut(&Entry, Result<&[usize]>, &StoredSignal, usize) -> Result<()>,
    ) -> Result<()> {
        let mut located = entries.map(|mut entry| {
            let rows = self.signal.rows_of(&entry).and_then(|rows| {
                let locations = self.locations(&rows);
                if !has_sample_counts {
                    entry.read.num_samples = samples_in(&locations);
                }
                check_rows(&entry, &locations, true).map(|()| rows)
            });
            (entry, rows)
        });
        pipeline::ordered(
            |job: &mut Job| {
                job.entries.clear();
                let mut samples = 0;
                while let Some(next) = (samples < 1 << 20).then(|| located.next()).flatten() {
                    samples += next.0.num_samples;
                    job.entries.push(next);
                }
                Ok(!job.entries.is_empty())
            },
            |Job { entries, stored }, (): &mut ()| {
                let reads = entries.iter().map(|(_, rows)| rows.clone().map(|rows| self.locations(&rows)));
                stored.load(&self.source, self.compression(), reads.collect())?;
                for (index, (_, rows)) in entries.iter_mut().enumerate() {
                    if let Err(error) = stored.rows(index).and_then(check_cells) {
                        *rows = Err(error);
                    }
                }
                Ok(())
            },
            |Job { entries, stored }| {
                let mut numbered = entries.iter().enumerate();
                numbered.try_for_each(|(index, (entry, rows))| {
                    visit(entry, rows.as_deref().map_err(Error::clone), stored, index)
                })
            },
        )
    }

    fn locations(&self, rows: &[usize]) -> Vec<RowLocation> {
        rows.iter().map(|&row| self.signal.rows[row].clone()).collect()
    }

    /// The rows that were not written, read by read.
    fn unwritten(&self) -> impl Iterator<Item = (ReadId, Vec<usize>)> {
        self.signal.reads().filter_map(|(id, rows)| {
            let left = Vec::from_iter(rows.iter().copied().filter(|&row| !self.written[row]));
            (!left.is_empty()).then_some((ReadId::Uuid(id), left))
        })
    }

    /// Gives `visit` the samples that [`Salvage::write`] had to leave out and that decode, read by read.
    /// Nothing tells whether such a read is whole.
    pub fn for_each_orphan(&self, mut visit: impl FnMut(&ReadId, &[i16]) -> Result<()>) -> Result<()> {
        let (mut stored, mut buffer) = (StoredSignal::default(), Vec::new());
        for (id, rows) in self.unwritten() {
            let rows = self.locations(&rows);
            let len = samples_in(&rows);
            if seqcask_model::check_read_length(len).is_ok() {
                let samples = seqcask_io::grow_zeroed(&mut buffer, len as usize)?;
                stored.load(&self.source, self.compression(), vec![Ok(rows)])?;
                if decode_rows(stored.rows(0)?, samples).is_ok() {
                    visit(&id, samples)?;
                }
            }
        }
        Ok(())
    }
}

fn is_placeholder(run: &RunInfo) -> bool {
    run.sample_rate == 0 && *run == placeholder(&run.acquisition_id)
}

fn placeholder(id: &str) -> RunInfo {
    RunInfo { acquisition_id: id.into(), ..RunInfo::default() }
}
