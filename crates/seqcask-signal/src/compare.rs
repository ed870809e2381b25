//! The proof that some files hold all that their sources do.

mod pair;

use std::cell::RefCell;
use std::ops::ControlFlow;

use foldhash::HashMap;
use seqcask_io::{Error, Result, pipeline};
use seqcask_model::{Loss, Page, Position, SignalFile, Verdict};

use self::pair::{Copies, Pair};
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
    /// For each file of the copy, what [`File::verify`] finds besides. Its counts may leave out the reads that are equal.
    pub verdicts: Vec<Verdict>,
    /// The reads of the copy that no source has.
    pub extra: u64,
    /// What deleting the sources would lose even so.
    pub notices: Vec<String>,
}

impl Comparison {
    /// Compares every read and verifies the copy, on the current rayon pool. It takes about 80 bytes of memory per read.
    pub fn of(copy: &Dataset, sources: &Dataset) -> Result<Self> {
        if let Some(shared) = seqcask_io::first_shared_file(copy.paths(), sources.paths()) {
            return Err(Error::invalid("the file is among its own sources, which proves nothing")
                .in_file(shared.display()));
        }
        // Each page of a source may have reads in every file of a copy that was split, and opening one is not free.
        let copy = &copy.keeping_open(128);
        let mut copies = Copies { dataset: copy, places: HashMap::default() };
        let note = |position, id| {
            copies.places.entry(id).or_insert(position);
            ControlFlow::Continue(())
        };
        copy.scan().for_each_id(note, |loss| Err(loss.into()))?;

        let (remarks, result) = (Remarks::with_analyses(), RefCell::new(Self::default()));
        let (mut equal, mut unequal) = (Vec::new(), Vec::new());
        remarks.watch(sources).process(
            |page: &mut Page<File>, pair: &mut Pair| pair.compare(page, &copies),
            |page, pair| {
                let result = &mut *result.borrow_mut();
                equal.append(&mut pair.same);
                for (entry, (place, outcome)) in pair.source.entries().iter().zip(pair.outcomes.drain(..)) {
                    let loss = |error| Loss::of_read(page.file.name(), &entry.id, error);
                    match (place, outcome, obstacle(entry, &page.file)) {
                        (Some(place), Ok(()), _) => equal.push(place),
                        (Some(place), Err(error), _) => {
                            unequal.push(place);
                            result.different.push(loss(error).error);
                        }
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
        let mut result =
            Self { equal: equal.len() as u64, notices: remarks.notices(), ..result.into_inner() };
        result.beyond_reach.extend(remarks.losses());
        for places in [&mut equal, &mut unequal] {
            places.sort_unstable();
            places.dedup();
        }
        unequal.retain(|place| equal.binary_search(place).is_err());
        result.extra = (copies.places.len() - equal.len() - unequal.len()) as u64;
        drop(copies);
        Ok(Self { verdicts: verify_rest(copy, &equal)?, ..result })
    }

    /// All that keeps this from being a proof. There is none only if the copy is sound and every read of the sources
    /// is equal.
    pub fn faults(&self) -> impl Iterator<Item = &Error> {
        let own = self.verdicts.iter().flat_map(|verdict| &verdict.faults);
        own.chain(self.beyond_reach.iter().map(|loss| &loss.error))
            .chain(&self.missing)
            .chain(&self.different)
    }
}

/// Verifies each file without decoding again the reads at these positions, which are sorted.
fn verify_rest(copy: &Dataset, decoded: &[Position]) -> Result<Vec<Verdict>> {
    let (mut files, mut verdicts) = (0..copy.paths().len(), Vec::new());
    pipeline::ordered(
        |(file, _): &mut (usize, Verdict)| Ok(files.next().map(|next| *file = next).is_some()),
        |(file, verdict), (): &mut ()| {
            *verdict = match copy.file(*file)? {
                File::Pod5(reader) => reader
                    .verify_except(|read| decoded.binary_search(&Position { file: *file, read }).is_ok()),
                other => other.verify(),
            };
            Ok(())
        },
        |(_, verdict)| {
            verdicts.push(std::mem::take(verdict));
            Ok(())
        },
    )?;
    Ok(verdicts)
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroU64;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};

    use seqcask_io::{FileSource, Format, collect_inputs};

    use super::*;
    use crate::{Split, Transfer};

    #[test]
    fn the_files_of_a_split_copy_are_opened_once() {
        let (folder, source) = (tempfile::tempdir().unwrap(), "../../fixtures/pod5/generation-7.pod5");
        let source = Dataset::open(&[source], false).unwrap();
        let split = Split { max_reads: NonZeroU64::new(3), ..Split::default() };
        Transfer::default().split(&source, &split, folder.path(), &mut ()).unwrap();
        let (paths, opened) =
            (collect_inputs(&[&folder], false, &Format::SIGNAL).unwrap(), Arc::new(AtomicUsize::new(0)));
        let count = opened.clone();
        let copy = Dataset::with_sources(paths, move |path| {
            count.fetch_add(1, Ordering::Relaxed);
            Ok(Arc::new(FileSource::open(path)?))
        });
        let found = Comparison::of(&copy, &source).unwrap();
        assert_eq!((found.equal, found.faults().count(), opened.load(Ordering::Relaxed)), (120, 0, 40));
    }
}
