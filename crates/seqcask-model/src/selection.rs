use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::{EndReason, IdSet, Read, ReadId};

/// Which reads are wanted: those that pass every condition that is set. The default takes all.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Only these ids.
    pub ids: Option<Arc<IdSet>>,
    /// None of these ids.
    pub excluded_ids: Option<Arc<IdSet>>,
    /// Only these channels, unless empty.
    pub channels: Vec<RangeInclusive<u32>>,
    /// Only these runs, by acquisition id or protocol run id, unless empty.
    pub runs: Vec<String>,
    /// Only these end reasons, unless empty.
    pub end_reasons: Vec<EndReason>,
    /// Only reads of at least so many samples.
    pub min_samples: u64,
    /// Only reads of at most so many samples.
    pub max_samples: Option<u64>,
}

impl Selection {
    /// Whether the read is wanted.
    pub fn matches(&self, read: &Read) -> bool {
        self.matches_id(&read.id) && self.matches_fields(read)
    }

    pub(crate) fn goes_by_id(&self) -> bool {
        self.ids.is_some() || self.excluded_ids.is_some()
    }

    pub(crate) fn matches_id(&self, id: &ReadId) -> bool {
        self.ids.as_ref().is_none_or(|ids| ids.contains(id))
            && self.excluded_ids.as_ref().is_none_or(|ids| !ids.contains(id))
    }

    pub(crate) fn matches_fields(&self, read: &Read) -> bool {
        let names_run = |name: &String| {
            name.eq_ignore_ascii_case(&read.run.acquisition_id)
                || name.eq_ignore_ascii_case(&read.run.protocol_run_id)
        };
        (self.min_samples..=self.max_samples.unwrap_or(u64::MAX)).contains(&read.num_samples)
            && (self.channels.is_empty() || self.channels.iter().any(|range| range.contains(&read.channel)))
            && (self.runs.is_empty() || self.runs.iter().any(names_run))
            && (self.end_reasons.is_empty() || self.end_reasons.contains(&read.end_reason))
    }
}
