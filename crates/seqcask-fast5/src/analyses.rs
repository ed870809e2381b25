use hdf5_pure::Group;
use seqcask_io::Result;

use crate::attributes::{children, optional};
use crate::guard::damaged;

/// How many reads have results of analyses beside their signal. POD5 has no place for any of these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Analyses {
    /// The reads with base calls.
    pub base_calls: u64,
    /// The reads with tables of events or moves.
    pub events: u64,
    /// The reads with anything at all under `Analyses`, those included.
    pub any: u64,
}

impl Analyses {
    /// Of the one read whose `Analyses` are in `parent`.
    pub(crate) fn of_read(parent: &Group) -> Result<Self> {
        let mut found = Self::default();
        for (name, analysis) in
            optional(parent.group("Analyses"))?.as_ref().map(children).transpose()?.unwrap_or_default()
        {
            found.any = 1;
            found.events |= u64::from(name.starts_with("EventDetection"));
            for (_, strand) in children(&analysis)?.iter().filter(|(name, _)| name.starts_with("BaseCalled_"))
            {
                let tables = strand.datasets().map_err(damaged)?;
                found.base_calls |= u64::from(tables.iter().any(|table| table == "Fastq"));
                found.events |=
                    u64::from(tables.iter().any(|table| matches!(&**table, "Events" | "Move" | "Trace")));
            }
        }
        Ok(found)
    }
}

impl std::ops::Add for Analyses {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            base_calls: self.base_calls + other.base_calls,
            events: self.events + other.events,
            any: self.any + other.any,
        }
    }
}
