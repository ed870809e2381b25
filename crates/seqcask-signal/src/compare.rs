//! The proof that some files hold all that their sources do.

use std::cell::RefCell;
use std::ops::ControlFlow;

use foldhash::HashMap;
use seqcask_io::{Error, Result};
use seqcask_model::{Batch, Loss, Page, Position, ReadId, Record, RunInfo, SignalFile, Time, Unit};

use crate::transfer::obstacle;
use crate::{Dataset, File, Remarks};

/// How a copy compares with its sources, read by read.
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The reads of the sources that the copy has with the same samples, calibration, metadata and run.
    pub equal: u64,
    /// The reads that the copy lacks.
    pub missing: Vec<Error>,
    /// The reads that the copy has in another form, or damaged.
    pub different: Vec<Error>,
    /// What the sources have that is unreadable, or that no copy could hold.
    pub beyond_reach: Vec<Loss>,
    /// The reads of the copy that no source has.
    pub extra: u64,
    /// What deleting the sources would lose even so.
    pub notices: Vec<String>,
}

#[derive(Default)]
struct Pair {
    source: Batch,
    copy: Batch,
    /// For each read of `source`: where the copy has it, and what is wrong.
    outcomes: Vec<(Option<Position>, Result<()>)>,
}

impl Comparison {
    /// Decodes both sides in full, on the current rayon pool. It takes about 60 bytes of memory per read.
    pub fn of(copy: &Dataset, sources: &Dataset) -> Result<Self> {
        if let Some(shared) = seqcask_io::first_shared_file(copy.paths(), sources.paths()) {
            return Err(Error::invalid("the file is among its own sources, which proves nothing")
                .in_file(shared.display()));
        }
        let mut places = HashMap::default();
        let note = |position, id| {
            places.entry(id).or_insert(position);
            ControlFlow::Continue(())
        };
        copy.scan().for_each_id(note, |loss| Err(loss.into()))?;

        let (remarks, result) = (Remarks::with_analyses(), RefCell::new(Self::default()));
        let mut matched = Vec::new();
        remarks.watch(sources).process(
            |page: &mut Page<File>, pair: &mut Pair| pair.compare(page, copy, &places),
            |page, pair| {
                let result = &mut *result.borrow_mut();
                for (entry, (place, outcome)) in pair.source.entries().iter().zip(pair.outcomes.drain(..)) {
                    let loss = |error| Loss::of_read(page.file.name(), &entry.id, error);
                    matched.extend(place);
                    match (place, outcome, obstacle(entry).filter(|_| page.file.pod5().is_err())) {
                        (Some(_), Ok(()), _) => result.equal += 1,
                        (Some(_), Err(error), _) => result.different.push(loss(error).error),
                        (None, _, Some(obstacle)) => {
                            result.beyond_reach.push(loss(Error::unsupported(obstacle)))
                        }
                        (None, _, None) => {
                            result.missing.push(loss(Error::invalid("it is missing from the copy")).error)
                        }
                    }
                }
                Ok(())
            },
            |loss| {
                result.borrow_mut().beyond_reach.push(loss);
                Ok(())
            },
        )?;
        matched.sort_unstable();
        matched.dedup();
        let mut result = Self {
            extra: (places.len() - matched.len()) as u64,
            notices: remarks.notices(),
            ..result.into_inner()
        };
        result.beyond_reach.extend(remarks.losses());
        Ok(result)
    }

    /// All that keeps this from being a proof. There is none only if every read of the sources is equal.
    pub fn faults(&self) -> impl Iterator<Item = &Error> {
        self.beyond_reach.iter().map(|loss| &loss.error).chain(&self.missing).chain(&self.different)
    }
}

impl Pair {
    fn compare(
        &mut self,
        page: &mut Page<File>,
        copy: &Dataset,
        places: &HashMap<ReadId, Position>,
    ) -> Result<()> {
        self.source.decode(page, Unit::Raw)?;
        let records = Vec::from_iter(self.source.records());
        let unread = Err(Error::corrupt("its copy cannot be read"));
        self.outcomes =
            records.iter().map(|record| (places.get(&record.read.id).copied(), unread.clone())).collect();
        let mut wanted = Vec::from_iter(
            self.outcomes.iter().zip(0usize..).filter_map(|((place, _), index)| Some(((*place)?, index))),
        );
        wanted.sort_unstable();
        let mut positions = Vec::from_iter(wanted.iter().map(|pair| pair.0));
        positions.dedup();
        let mut last_runs = (std::ptr::null(), std::ptr::null(), Vec::new());
        for mut theirs in copy.scan().at(positions).pages().flatten() {
            let decoded = self.copy.decode(&mut theirs, Unit::Raw);
            for twin in self.copy.records().filter(|_| decoded.is_ok()) {
                let place = Position { file: theirs.file_index, read: twin.read.position };
                let from = &wanted[wanted.partition_point(|pair| pair.0 < place)..];
                for &(_, index) in from.iter().take_while(|pair| pair.0 == place) {
                    let (run, twin_run) = (&*records[index].read.run, &*twin.read.run);
                    if (last_runs.0, last_runs.1) != (&raw const *run, &raw const *twin_run) {
                        last_runs = (
                            &raw const *run,
                            &raw const *twin_run,
                            run_differences(run, twin_run, page.file.pod5().is_ok()),
                        );
                    }
                    self.outcomes[index].1 = check(records[index], twin, &last_runs.2, theirs.file.name());
                }
            }
            // Another file's run could come to lie at the same address.
            last_runs.0 = std::ptr::null();
        }
        Ok(())
    }
}

fn check(source: Record, copy: Record, run_differences: &[&'static str], copy_name: &str) -> Result<()> {
    let mut differences = source.read.differences(copy.read);
    differences.extend((source.samples != copy.samples).then_some("samples"));
    differences.extend(run_differences);
    match differences.is_empty() {
        true => Ok(()),
        false => {
            Err(Error::invalid(format_args!("its copy in {copy_name} differs in {}", differences.join(", "))))
        }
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
