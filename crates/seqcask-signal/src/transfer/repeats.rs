//! Telling the same read twice from two reads under one id.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use seqcask_io::{Error, Result};
use seqcask_model::{Batch, Page, Position, Read, ReadId, SignalFile, Unit};
use xxhash_rust::xxh3::xxh3_128;

use super::plan::keep_writable;
use super::{Observer, Transfer};
use crate::{Dataset, File};

/// What to do about a read id that occurs more than once. Copies that do not pass are always an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeats {
    /// Fail.
    Refuse,
    /// Write the first copy, if all have the same samples and calibration.
    SameSignal,
    /// Write the first copy, if all have the same samples and the same values in all their own fields.
    Identical,
    /// Write every copy.
    Keep,
}

/// The positions to skip.
pub(super) fn resolve(
    transfer: &Transfer,
    dataset: &Dataset,
    repeated: BTreeMap<ReadId, Vec<Position>>,
    observer: &mut dyn Observer,
) -> Result<HashSet<Position>> {
    let count = repeated.len();
    // Read by read, so that a refusal comes at once and each first copy can soon be forgotten.
    let mut groups = Vec::from_iter(repeated.into_values());
    groups.sort_unstable();
    let (mut skipped, mut differing, mut bad) =
        (HashSet::default(), BTreeMap::<&str, u64>::new(), Vec::new());
    let mut rest = &groups[..];
    for size in std::iter::once(1).chain(std::iter::repeat(1 << 14)) {
        let Some(groups) = rest.split_off(..size.min(rest.len())).filter(|groups| !groups.is_empty()) else {
            break;
        };
        let mut positions = groups.concat();
        positions.sort_unstable();
        let mut firsts = HashMap::<ReadId, (Read, u128, usize)>::default();
        dataset.scan().select(transfer.selection.clone()).at(positions).process(
            |page: &mut Page<File>, (batch, digests): &mut (Batch, Vec<u128>)| {
                keep_writable(page, &HashSet::default());
                batch.decode(page, Unit::Raw)?;
                *digests =
                    batch.records().map(|record| xxh3_128(bytemuck::cast_slice(record.samples))).collect();
                Ok(())
            },
            |page, (batch, digests)| {
                for (entry, &digest) in batch.entries().iter().zip(&*digests) {
                    let Some((first, first_digest, file)) = firsts.get(&entry.id) else {
                        firsts.insert(entry.id.clone(), (entry.read.clone(), digest, page.file_index));
                        continue;
                    };
                    let mut differences = first.differences(entry);
                    differences.extend((digest != *first_digest).then_some("samples"));

                    if let Some(verdict) = objection(transfer.repeats, &differences) {
                        let (id, first, second) = (&entry.id, dataset.name(*file), page.file.name());
                        return Err(Error::invalid(format_args!(
                            "read {id} is in both {first} and {second}{verdict} (ids repeated: {count})"
                        )));
                    }
                    differences.extend(first.run.differences(&entry.run).first().map(|_| "run info"));
                    differences.into_iter().for_each(|field| *differing.entry(field).or_default() += 1);
                    skipped.insert(Position { file: page.file_index, read: entry.position });
                }
                observer.progress(0, 0)
            },
            |loss| {
                bad.push(loss);
                Ok(())
            },
        )?;
        // A copy that does not decode cannot be compared, and copying it untouched would not notice.
        let decodes_all = transfer.add_checksums || transfer.repeats == Repeats::Identical;
        if let Some(loss) = bad.pop().filter(|_| !decodes_all) {
            return Err(loss.error.at("a repeated id cannot be compared"));
        }
    }
    for (field, copies) in differing {
        observer.notice(&format!(
            "{copies} repeated reads differ from their first copy in {field}; the first is kept"
        ));
    }
    Ok(skipped)
}

fn objection(policy: Repeats, differences: &[&str]) -> Option<String> {
    let matters = |field: &&str| {
        policy == Repeats::Identical || *field == "samples" || field.starts_with("calibration")
    };
    if differences.iter().any(matters) {
        Some(format!(", and the two conflict: they differ in {}", differences.join(", ")))
    } else if policy == Repeats::Refuse {
        Some(" with identical signal; --merge-duplicate-reads writes such reads once".into())
    } else {
        None
    }
}
