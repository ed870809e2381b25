//! Passes over nothing but the ids.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::ops::ControlFlow;

use foldhash::HashMap;
use seqcask_io::Result;

use super::{Position, Scan};
use crate::file::pages;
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
            for page in pages(&file) {
                let reads = Some(page.end - page.start);
                let ids = file
                    .ids(page.clone())
                    .or_else(|error| lost(Loss { error, reads }).map(|()| Vec::new()))?;
                if page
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

    /// The ids that the selection allows and that occur more than once, with their positions in file order.
    /// What cannot be read is passed over. It takes 8 bytes of memory per read.
    pub fn repeated_ids(&self) -> Result<BTreeMap<ReadId, Vec<Position>>> {
        let hasher = foldhash::quality::RandomState::default();
        let for_each_hash = |visit: &mut dyn FnMut(Position, ReadId, u64)| {
            let visit = |position, id| {
                if self.selection.matches_id(&id) {
                    let hash = hasher.hash_one(&id);
                    visit(position, id, hash);
                }
                ControlFlow::Continue(())
            };
            self.for_each_id(visit, |_| Ok(()))
        };
        let mut hashes = Vec::new();
        for_each_hash(&mut |_, _, hash| hashes.push(hash))?;
        hashes.sort_unstable();
        let suspects =
            Vec::from_iter(hashes.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]));
        let mut repeats = BTreeMap::<_, Vec<_>>::new();
        if !suspects.is_empty() {
            for_each_hash(&mut |position, id, hash| {
                if suspects.binary_search(&hash).is_ok() {
                    repeats.entry(id).or_default().push(position);
                }
            })?;
        }
        repeats.retain(|_, positions| positions.len() > 1);
        Ok(repeats)
    }
}
