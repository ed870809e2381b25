use std::ops::ControlFlow;

use seqcask_io::Result;

use super::{Position, Scan};
use crate::{IdSet, ReadId, SignalFile};

/// Where reads are, by id, for many lookups. It takes 40 bytes for each read that it holds.
#[derive(Clone, Debug, Default)]
pub struct IdIndex(Vec<(ReadId, Position)>);

impl IdIndex {
    /// An index of the reads of a scan's files, whatever is selected: those with these ids, or else all.
    pub fn of<F: SignalFile>(scan: &Scan<F>, only: Option<&IdSet>) -> Result<Self> {
        let mut reads = Vec::new();
        let visit = |position, id| {
            if only.is_none_or(|ids| ids.contains(&id)) {
                reads.push((id, position));
            }
            ControlFlow::Continue(())
        };
        scan.for_each_id(visit, |loss| Err(loss.into()))?;
        reads.sort_unstable_by(|a, b| order(&a.0, &b.0).then(a.1.cmp(&b.1)));
        Ok(Self(reads))
    }

    /// The reads with this id, in file order.
    pub fn find(&self, id: &ReadId) -> impl Iterator<Item = Position> {
        let first = self.0.partition_point(|read| order(&read.0, id).is_lt());
        self.0[first..].iter().take_while(move |read| read.0 == *id).map(|read| read.1)
    }

    /// Whether any id is there twice.
    pub fn has_repeats(&self) -> bool {
        self.0.array_windows().any(|[first, second]| first.0 == second.0)
    }
}

/// The order of ids, without a call of `memcmp` for each pair of UUIDs.
#[inline]
fn order(a: &ReadId, b: &ReadId) -> std::cmp::Ordering {
    match (a, b) {
        (ReadId::Uuid(a), ReadId::Uuid(b)) => u128::from_be_bytes(*a).cmp(&u128::from_be_bytes(*b)),
        _ => a.cmp(b),
    }
}
