//! One page of a source beside its reads in the copy.

use std::sync::Arc;

use foldhash::HashMap;
use seqcask_io::{Error, Result};
use seqcask_model::{Batch, Entry, Page, Position, ReadId, RunInfo, SignalFile, Time, Unit};
use seqcask_pod5::StoredSignal;

use crate::{Dataset, File};

/// The copy, and where each id first occurs in it.
pub(super) struct Copies<'a> {
    pub(super) dataset: &'a Dataset,
    pub(super) places: HashMap<ReadId, Position>,
}

#[derive(Default)]
pub(super) struct Pair {
    /// Where the copy has the reads that are equal as they are stored. These are taken out of the page.
    pub(super) same: Vec<Position>,
    /// The other reads.
    pub(super) source: Batch,
    /// For each read of `source`: where the copy has it, and what is wrong.
    pub(super) outcomes: Vec<(Option<Position>, Result<()>)>,
    copy: Batch,
    stored: [StoredSignal; 2],
    runs: RunMemo,
}

impl Pair {
    pub(super) fn compare(&mut self, page: &mut Page<File>, copy: &Copies) -> Result<()> {
        self.same.clear();
        self.compare_stored(page, copy)?;
        self.source.decode(page, Unit::Raw)?;
        let records = Vec::from_iter(self.source.records());
        let unread = Err(Error::corrupt("its copy cannot be read"));
        self.outcomes = records
            .iter()
            .map(|record| (copy.places.get(&record.read.id).copied(), unread.clone()))
            .collect();
        let twins = Twins::of(self.source.entries(), copy);
        for mut theirs in twins.pages(copy) {
            let decoded = self.copy.decode(&mut theirs, Unit::Raw);
            for twin in self.copy.records().filter(|_| decoded.is_ok()) {
                for index in twins.at(Position { file: theirs.file_index, read: twin.read.position }) {
                    let mut differences = records[index].read.differences(twin.read);
                    differences.extend((records[index].samples != twin.samples).then_some("samples"));
                    differences.extend(self.runs.differences(records[index].read, twin.read, &page.file));
                    self.outcomes[index].1 = match differences.is_empty() {
                        true => Ok(()),
                        false => Err(Error::invalid(format_args!(
                            "its copy in {} differs in {}",
                            theirs.file.name(),
                            differences.join(", ")
                        ))),
                    };
                }
            }
        }
        Ok(())
    }

    /// Rows that were copied untouched need be decoded only once. Whatever is in doubt is left in the page.
    fn compare_stored(&mut self, page: &mut Page<File>, copy: &Copies) -> Result<()> {
        let Ok(reader) = page.file.pod5() else { return Ok(()) };
        let [ours, stored] = &mut self.stored;
        reader.load_stored(&page.entries, ours)?;
        let (twins, mut is_same) = (Twins::of(&page.entries, copy), vec![false; page.entries.len()]);
        for theirs in twins.pages(copy) {
            if theirs.file.pod5().and_then(|reader| reader.load_stored(&theirs.entries, stored)).is_err() {
                continue;
            }
            for (twin_index, twin) in theirs.entries.iter().enumerate() {
                let place = Position { file: theirs.file_index, read: twin.position };
                for index in twins.at(place) {
                    let (Ok(originals), Ok(rows)) = (ours.rows(index), stored.rows(twin_index)) else {
                        continue;
                    };
                    is_same[index] = page.entries[index].differences(twin).is_empty()
                        && self.runs.differences(&page.entries[index], twin, &page.file).is_empty()
                        && rows.len() == originals.len()
                        && rows
                            .zip(originals)
                            .all(|(row, original)| row.is_copy_of(&original) && row.check().is_ok());
                    self.same.extend(is_same[index].then_some(place));
                }
            }
        }
        let mut is_same = is_same.into_iter();
        page.entries.retain(|_| is_same.next() == Some(false));
        Ok(())
    }
}

/// The places in the copy of some reads, sorted, each with the read's index.
struct Twins(Vec<(Position, usize)>);

impl Twins {
    fn of(reads: &[Entry], copy: &Copies) -> Self {
        let places =
            reads.iter().zip(0..).filter_map(|(read, index)| Some((*copy.places.get(&read.id)?, index)));
        let mut places = Vec::from_iter(places);
        places.sort_unstable();
        Self(places)
    }

    /// The copy's reads, as far as they can be read.
    fn pages(&self, copy: &Copies) -> impl Iterator<Item = Page<File>> {
        let mut positions = Vec::from_iter(self.0.iter().map(|pair| pair.0));
        positions.dedup();
        copy.dataset.scan().at(positions).pages().flatten()
    }

    fn at(&self, place: Position) -> impl Iterator<Item = usize> {
        let from = &self.0[self.0.partition_point(|pair| pair.0 < place)..];
        from.iter().take_while(move |pair| pair.0 == place).map(|pair| pair.1)
    }
}

/// The last two runs that were compared, and how they differ. Holding them keeps their addresses their own.
#[derive(Default)]
struct RunMemo(Option<([Arc<RunInfo>; 2], Vec<&'static str>)>);

impl RunMemo {
    /// The fields in which the run of a read of `file` differs from that of its copy.
    fn differences(&mut self, source: &Entry, copy: &Entry, file: &File) -> &[&'static str] {
        self.0.take_if(|([ours, theirs], _)| {
            !Arc::ptr_eq(ours, &source.run) || !Arc::ptr_eq(theirs, &copy.run)
        });
        let (_, of_runs) = self.0.get_or_insert_with(|| {
            let is_pod5 = matches!(file, File::Pod5(_));
            ([source.run.clone(), copy.run.clone()], run_differences(&source.run, &copy.run, is_pod5))
        });
        of_runs
    }
}

/// FAST5 has no `software`, and keeps its times among the tags, which are compared. `convert` may number a run's id.
fn run_differences(source: &RunInfo, copy: &RunInfo, is_pod5: bool) -> Vec<&'static str> {
    let number =
        copy.acquisition_id.strip_prefix(&source.acquisition_id).and_then(|rest| rest.strip_prefix('.'));
    let is_harmless = |field: &&str| match *field {
        "software" => true,
        "acquisition_id" => number.is_some_and(|number| number.parse::<u16>().is_ok()),
        "acquisition_start_time" => copy.acquisition_start_time == Time(0),
        _ => false,
    };
    source.differences(copy).into_iter().filter(|field| is_pod5 || !is_harmless(field)).collect()
}
