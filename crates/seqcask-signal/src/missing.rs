use std::fmt;

use seqcask_io::{Error, Result};
use seqcask_model::ReadId;

/// The ids that were asked for and are not in the input.
#[derive(Clone, Debug)]
pub struct Missing {
    /// The ids.
    pub ids: Vec<ReadId>,
    /// How many were asked for in all.
    pub asked: usize,
}

impl Missing {
    /// `None` if no id is missing.
    pub fn of(ids: impl IntoIterator<Item = ReadId>, asked: usize) -> Option<Self> {
        Some(Self { ids: ids.into_iter().collect(), asked }).filter(|missing| !missing.ids.is_empty())
    }

    /// An error, unless missing ids are `allowed`.
    pub fn allow(self, allowed: bool) -> Result<Self> {
        if allowed { Ok(self) } else { Err(Error::invalid(format_args!("{self}; -M goes on without them"))) }
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NAMED: usize = 10;
        let names = Vec::from_iter(self.ids.iter().take(NAMED).map(ReadId::to_string)).join(", ");
        let more = if self.ids.len() > NAMED { ", ..." } else { "" };
        write!(
            f,
            "{} of the {} ids asked for are missing from the input: {names}{more}",
            self.ids.len(),
            self.asked
        )
    }
}
