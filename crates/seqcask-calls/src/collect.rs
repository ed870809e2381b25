//! From records to the reads behind them.

use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use seqcask_io::{Error, Result};
use seqcask_signal::{IdSet, ReadId};

use crate::{Calls, Tag};

/// The group of a read none of whose records has the tag, as base callers name it.
const NO_GROUP: &str = "unclassified";
const UUID_SIZE: usize = 36;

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

#[derive(Default)]
pub(crate) struct Collector {
    pub(crate) group_by: Option<Tag>,
    counts: Counts,
    /// Each pair once, in order of appearance.
    named: Vec<(ReadId, Option<Arc<str>>)>,
    seen: HashSet<(ReadId, Option<Arc<str>>)>,
    groups: HashSet<Arc<str>>,
    /// A duplex name may refer to a piece of a split read, whose own record can come anywhere.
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
        let is_split = split.is_some();
        self.parents.extend(split);
        if record.is_rejected {
            return;
        }
        self.counts.chosen += 1;
        self.counts.split += u64::from(is_split);
        self.counts.duplex += u64::from(is_duplex);
        let group = record.group.filter(|group| !group.is_empty()).map(|group| self.intern(group));
        for name in record.name.split(|&byte| byte == b';') {
            let pair = (read_id(name), group.clone());
            if self.seen.insert(pair.clone()) {
                self.named.push(pair);
            }
        }
    }

    fn intern(&mut self, group: &[u8]) -> Arc<str> {
        let text = String::from_utf8_lossy(group);
        self.groups.get(&*text).cloned().unwrap_or_else(|| {
            let group = Arc::<str>::from(text);
            self.groups.insert(group.clone());
            group
        })
    }

    pub(crate) fn finish(self) -> Result<Calls> {
        let Self { group_by, mut counts, mut named, mut seen, groups, parents } = self;
        seen.clear();
        named.retain_mut(|pair| {
            parents.get(&pair.0).inspect(|&parent| pair.0 = parent.clone());
            parents.is_empty() || seen.insert(pair.clone())
        });
        drop(seen);
        let mut known = IdSet::default();
        let ids = named.iter().map(|(id, _)| id.clone());
        let ids = Vec::from_iter(ids.filter(|id| group_by.is_none() || known.insert(id.clone())));
        counts.reads = ids.len() as u64;

        let others = ids.iter().filter(|id| id.uuid().is_none());
        let notice = |first| format!("the name '{first:.80}' holds no UUID ({} such in all)", others.count());
        let notices = Vec::from_iter(ids.iter().find(|id| id.uuid().is_none()).map(notice));
        let groups = match group_by {
            Some(tag) if groups.is_empty() && !ids.is_empty() => {
                return Err(Error::invalid(format_args!("no record has the tag {tag}")));
            }
            Some(_) => fill_groups(named),
            None => Vec::new(),
        };
        Ok(Calls { ids, groups, counts: Some(counts), notices })
    }
}

/// Secondary alignments often lack the tags of their primary, so only a read with no tag at all is unclassified.
fn fill_groups(named: Vec<(ReadId, Option<Arc<str>>)>) -> Vec<(ReadId, Arc<str>)> {
    let tagged =
        IdSet::from_iter(named.iter().filter(|(_, group)| group.is_some()).map(|(id, _)| id.clone()));
    let no_group = Arc::<str>::from(NO_GROUP);
    let fill = |(id, group): (ReadId, Option<Arc<str>>)| {
        group.or_else(|| (!tagged.contains(&id)).then(|| no_group.clone())).map(|group| (id, group))
    };
    named.into_iter().filter_map(fill).collect()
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
