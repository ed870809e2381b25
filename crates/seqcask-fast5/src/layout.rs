//! Where a file keeps its reads.

use std::fmt;
use std::sync::Arc;

use hdf5_pure::Group;
use seqcask_io::{Error, Result, Source};

use crate::attributes::{Attributes, as_text, children, optional};
use crate::guard::{self, damaged, guarded, with_read_names};

/// What the library may read for one read's metadata.
pub(crate) const READ_BUDGET: u64 = 64 << 20;

/// The structure of a FAST5 file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A group for each read.
    MultiRead,
    /// One read, whose groups are at the root.
    SingleRead,
    /// The unbroken signal of whole channels, and no reads.
    Bulk,
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::MultiRead => "multi-read",
            Self::SingleRead => "single-read",
            Self::Bulk => "bulk",
        })
    }
}

/// The groups of one read.
pub(crate) struct Home {
    /// What its group's name tells of its id.
    pub(crate) name: String,
    /// Holds `channel_id`, `tracking_id` and `context_tags`.
    pub(crate) group: Result<Option<Group>>,
    /// Single-read files: the group with `Signal`. Otherwise that is `Raw` in `group`.
    pub(crate) raw: Option<Group>,
}

pub(crate) struct Outline {
    pub(crate) layout: Layout,
    pub(crate) version: String,
    pub(crate) root: Group,
    /// In the order of their names.
    pub(crate) homes: Vec<Home>,
}

impl Outline {
    pub(crate) fn read(source: &Arc<dyn Source>) -> Result<Self> {
        let (root, version, (listed, mut seen)) = guarded(READ_BUDGET + 16 * source.size(), || {
            let root = guard::open(source)?.root();
            let version = Attributes::of(Some(&root))?.get("file_version").map(as_text).unwrap_or_default();
            let listing = with_read_names(|| children(&root));
            Ok((root, version, listing))
        })?;
        let groups = listed.as_deref().unwrap_or_default();
        let home = |name: &str, group| Home { name: name["read_".len()..].into(), group, raw: None };
        let reads = groups.iter().filter(|(name, _)| name.starts_with("read_"));
        let mut homes = Vec::from_iter(reads.map(|(name, group)| home(name, Ok(Some(group.clone())))));

        // One damaged group fails the listing, or drops out of it unnoticed, so the other names are looked up.
        const MOST_LOOKUPS: usize = 20_000;
        seen.retain(|name| groups.binary_search_by(|(listed, _)| listed.cmp(name)).is_err());
        seen.sort();
        seen.dedup();
        for name in seen.iter().take(MOST_LOOKUPS) {
            match guarded(READ_BUDGET, || optional(root.group(name))) {
                Ok(None) => {}
                group => homes.push(home(name, group)),
            }
        }
        homes.sort_by(|a, b| a.name.cmp(&b.name));
        let is_explained = seen.len() <= MOST_LOOKUPS && homes.iter().any(|home| home.group.is_err());
        if let Some(error) =
            listed.as_ref().err().filter(|_| !is_explained || homes.iter().all(|home| home.group.is_err()))
        {
            return Err(error.clone());
        }
        if !homes.is_empty() {
            return Ok(Self { layout: Layout::MultiRead, version, root, homes });
        }
        let (layout, homes) = guarded(READ_BUDGET, || without_read_groups(&root, groups))?;
        Ok(Self { layout, version, root, homes })
    }
}

fn without_read_groups(root: &Group, groups: &[(String, Group)]) -> Result<(Layout, Vec<Home>)> {
    let child = |wanted: &str| groups.iter().find(|(name, _)| name == wanted).map(|(_, group)| group);
    let in_raw = child("Raw").map(children).transpose()?.unwrap_or_default();
    if child("IntermediateData").is_some() || in_raw.iter().any(|(name, _)| name.starts_with("Channel_")) {
        return Ok((Layout::Bulk, Vec::new()));
    }
    let (shared, reads) = (child("UniqueGlobalKey"), in_raw.iter().find(|(name, _)| name == "Reads"));
    if shared.is_none() && reads.is_none() {
        return match groups.is_empty() && root.datasets().map_err(damaged)?.is_empty() {
            true => Ok((Layout::MultiRead, Vec::new())),
            false => Err(Error::unsupported(
                "this HDF5 file is not FAST5: it has no read groups and no /Raw/Reads",
            )),
        };
    }
    let reads = reads.map(|(_, reads)| children(reads)).transpose()?.unwrap_or_default();
    let home = |name, raw| Home { name, group: Ok(shared.cloned()), raw };
    let mut homes = Vec::from_iter(reads.into_iter().map(|(name, raw)| home(name, Some(raw))));
    homes.extend(homes.is_empty().then(|| home(String::new(), None)));
    Ok((Layout::SingleRead, homes))
}
