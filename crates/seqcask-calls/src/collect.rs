//! From records to the reads behind them.

use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};
use seqcask_io::{Error, Result};
use seqcask_signal::ReadId;

use crate::{Calls, Tag};

/// The group of a read none of whose records has the tag, as base callers name it.
const NO_GROUP: &str = "unclassified";
const UUID_SIZE: usize = 36;
pub(crate) const LONGEST_RECORD: u64 = 512 << 20;

pub(crate) fn check_size(size: u64) -> Result<()> {
    match size {
        ..=LONGEST_RECORD => Ok(()),
        _ => Err(Error::over_limit("a line, record or header is over 512 MiB")),
    }
}

/// How the records of a file became read ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// All records.
    pub records: u64,
    /// Those that the query chose.
    pub chosen: u64,
    /// Chosen records that are a piece of a longer read.
    pub split: u64,
    /// Chosen records that were called from two reads.
    pub duplex: u64,
    /// The different reads behind the chosen records.
    pub reads: u64,
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { records, chosen, split, duplex, reads } = self;
        if chosen != records {
            write!(f, "{chosen} of ")?;
        }
        write!(f, "{records} records ({split} split, {duplex} duplex) come from {reads} reads")
    }
}

/// What matters of one record, in any format.
#[derive(Default)]
pub(crate) struct Record<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) parent: Option<&'a [u8]>,
    pub(crate) group: Option<&'a [u8]>,
    pub(crate) is_rejected: bool,
}

/// A read, and the index of a group that it is in.
type Member = (ReadId, Option<u32>);

#[derive(Default)]
pub(crate) struct Collector {
    pub(crate) group_by: Option<Tag>,
    counts: Counts,
    /// In order of appearance.
    members: IndexSet<Member, RandomState>,
    groups: IndexSet<Arc<str>, RandomState>,
    /// A duplex name or a secondary alignment may refer to a piece of a split read, whose own record can come anywhere.
    parents: HashMap<ReadId, ReadId>,
}

impl Collector {
    pub(crate) fn new(group_by: Option<Tag>) -> Self {
        Self { group_by, ..Self::default() }
    }

    pub(crate) fn next_place(&self) -> String {
        format!("record {}", self.counts.records + 1)
    }

    pub(crate) fn add(&mut self, record: Record) {
        self.counts.records += 1;
        let is_duplex = record.name.contains(&b';');
        let parent = record.parent.filter(|parent| !parent.is_empty() && !is_duplex).map(read_id);
        let split = parent.map(|parent| (read_id(record.name), parent)).filter(|(own, parent)| own != parent);
        let parent = split.as_ref().map(|(_, parent)| parent.clone());
        self.parents.extend(split);
        if record.is_rejected {
            return;
        }
        self.counts.chosen += 1;
        self.counts.split += u64::from(parent.is_some());
        self.counts.duplex += u64::from(is_duplex);
        let group = record.group.filter(|group| !group.is_empty()).map(|group| self.intern(group));
        for name in record.name.split(|&byte| byte == b';') {
            self.members.insert((parent.clone().unwrap_or_else(|| read_id(name)), group));
        }
    }

    fn intern(&mut self, group: &[u8]) -> u32 {
        let text = String::from_utf8_lossy(group);
        self.groups.get_index_of(&*text).unwrap_or_else(|| self.groups.insert_full(text.into()).0) as u32
    }

    pub(crate) fn finish(self) -> Result<Calls> {
        let Self { group_by, mut counts, mut members, groups, parents } = self;
        if members.iter().any(|(id, _)| parents.contains_key(id)) {
            let whole = |(id, group): Member| (parents.get(&id).cloned().unwrap_or(id), group);
            members = members.into_iter().map(whole).collect();
        }
        let (ids, groups) = match group_by {
            None => (Vec::from_iter(members.into_iter().map(|(id, _)| id)), Vec::new()),
            Some(tag) if groups.is_empty() && !members.is_empty() => {
                return Err(Error::invalid(format_args!("no record has the tag {tag}")));
            }
            Some(_) => name_groups(Vec::from_iter(members), &groups),
        };
        counts.reads = ids.len() as u64;
        let others = ids.iter().filter(|id| id.uuid().is_none());
        let notice = |first| format!("the name '{first:.80}' holds no UUID ({} such in all)", others.count());
        let notices = Vec::from_iter(ids.iter().find(|id| id.uuid().is_none()).map(notice));
        Ok(Calls { ids, groups, counts: Some(counts), notices })
    }
}

/// Gives each read once, and each with each of its groups.
fn name_groups(
    members: Vec<Member>,
    names: &IndexSet<Arc<str>, RandomState>,
) -> (Vec<ReadId>, Vec<(ReadId, Arc<str>)>) {
    // Secondary alignments often lack the tags of their primary, so only a read with no tag at all is unclassified.
    let mut is_tagged = IndexMap::with_capacity_and_hasher(members.len(), RandomState::default());
    members.iter().for_each(|(id, group)| *is_tagged.entry(id.clone()).or_default() |= group.is_some());
    let no_group = Arc::<str>::from(NO_GROUP);
    let name = |(id, group): Member| match group {
        Some(index) => Some((id, names[index as usize].clone())),
        None => is_tagged.get(&id).is_some_and(|&tagged: &bool| !tagged).then(|| (id, no_group.clone())),
    };
    let groups = members.into_iter().filter_map(name).collect();
    (is_tagged.into_keys().collect(), groups)
}

/// The UUID that a name starts with, since tools append things like `_Basecall_1D_template` or `/1`.
pub(crate) fn leading_uuid(name: &[u8]) -> Option<ReadId> {
    let (start, rest) = name.split_at(name.len().min(UUID_SIZE));
    ReadId::parse_uuid(
        str::from_utf8(start).ok().filter(|_| !rest.first().is_some_and(u8::is_ascii_alphanumeric))?,
    )
}

fn read_id(name: &[u8]) -> ReadId {
    leading_uuid(name).unwrap_or_else(|| ReadId::Other(String::from_utf8_lossy(name).into()))
}
