//! Passes over nothing but the ids.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::ControlFlow;

use foldhash::HashMap;
use seqcask_io::{Error, Result};

use super::{Position, Scan};
use crate::file::id_spans;
use crate::{Loss, ReadId, SignalFile};

impl<F: SignalFile> Scan<F> {
    /// Gives `visit` the id of every read of the files, whatever is selected, until it breaks.
    pub fn for_each_id(
        &self,
        mut visit: impl FnMut(Position, ReadId) -> ControlFlow<()>,
        mut lost: impl FnMut(Loss) -> Result<()>,
    ) -> Result<()> {
        for index in 0..self.file_count {
            let file = match (self.open)(index) {
                Ok(file) => file,
                Err(error) => {
                    lost(Loss { error, reads: None })?;
                    continue;
                }
            };
            for span in id_spans(&file) {
                let reads = Some(span.end - span.start);
                let ids = file
                    .ids(span.clone())
                    .or_else(|error| lost(Loss { error, reads }).map(|()| Vec::new()))?;
                if span
                    .zip(ids)
                    .try_for_each(|(read, id)| visit(Position { file: index, read }, id))
                    .is_break()
                {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Where each id first occurs. The files are read only as far as needed.
    pub fn locate(&self, ids: &[ReadId]) -> Result<Vec<Option<Position>>> {
        let mut found: HashMap<ReadId, Option<Position>> = ids.iter().map(|id| (id.clone(), None)).collect();
        let mut missing = found.len();
        let visit = |position, id| {
            if let Some(slot @ None) = found.get_mut(&id) {
                *slot = Some(position);
                missing -= 1;
            }
            if missing == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.for_each_id(visit, |loss| Err(loss.into()))?;
        Ok(ids.iter().map(|id| found[id]).collect())
    }
}

/// Finds the ids that occur more than once, in 8 bytes of memory per read.
#[derive(Debug, Default)]
pub struct RepeatFinder {
    hasher: foldhash::quality::RandomState,
    hashes: Vec<u64>,
}

impl RepeatFinder {
    /// Notes one occurrence.
    #[inline]
    pub fn add(&mut self, id: &ReadId) {
        self.hashes.push(self.hasher.hash_one(id));
    }

    /// The number of different ids so far, or very rarely less.
    pub fn distinct(&mut self) -> usize {
        self.hashes.sort_unstable();
        self.hashes.chunk_by(u64::eq).count()
    }

    /// An error for each id that was added more than once.
    pub fn faults<F: SignalFile>(self, scan: &Scan<F>) -> Result<Vec<Error>> {
        let fault = |(id, positions): (_, Vec<_>)| {
            Error::corrupt(format_args!("read {id}: the id occurs {} times", positions.len()))
        };
        Ok(self.finish(scan)?.into_iter().map(fault).collect())
    }

    /// Each id that was added more than once, with all its positions in the scan's files, in order.
    /// The files are read again only if there seem to be any; what cannot be read is passed over.
    pub fn finish<F: SignalFile>(mut self, scan: &Scan<F>) -> Result<BTreeMap<ReadId, Vec<Position>>> {
        self.hashes.sort_unstable();
        let suspects = Vec::from_iter(
            self.hashes.array_windows().filter_map(|&[hash, next]| (hash == next).then_some(hash)),
        );
        let mut repeats = BTreeMap::<_, Vec<_>>::new();
        if !suspects.is_empty() {
            let visit = |position, id| {
                if suspects.binary_search(&self.hasher.hash_one(&id)).is_ok() {
                    repeats.entry(id).or_default().push(position);
                }
                ControlFlow::Continue(())
            };
            scan.for_each_id(visit, |_| Ok(()))?;
        }
        repeats.retain(|_, positions| positions.len() > 1);
        Ok(repeats)
    }
}
