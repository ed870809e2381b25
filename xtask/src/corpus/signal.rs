//! The counts and hashes of SIGNAL.tsv.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use seqcask::signal::{File, Unit};
use sha2::{Digest, Sha256};

use super::{Tally, read_table};

pub(super) fn check(corpus: &Path, tally: &mut Tally) -> Result<()> {
    for row in read_table(&corpus.join("SIGNAL.tsv"))? {
        let (name, path) = (&row["file"], corpus.join(&row["file"]));
        tally.check(format_args!("hash {name}"), || {
            if name.contains("unfinished") {
                let error = File::open(&path).err().context("an unfinished file opened")?;
                ensure!(error.message().contains("unfinished"), "{error}");
                return Ok(());
            }
            let file = File::open(&path)?;
            let faults = file.verify().faults;
            ensure!(faults.is_empty() != name.contains("bulk"), "verify found {faults:?}");
            compare(&file, &row)
        });
    }
    Ok(())
}

/// The hash covers the samples of all reads, in the order of their ids' text.
pub(super) fn compare(file: &File, row: &HashMap<String, String>) -> Result<()> {
    let mut reads = Vec::new();
    file.scan().for_each_batch(Unit::Raw, |batch| {
        reads.extend(batch.records().map(|record| (record.read.id.to_string(), record.samples.to_vec())));
        Ok(())
    })?;
    reads.sort();
    let samples = Vec::from_iter(reads.iter().flat_map(|read| read.1.iter().copied()));
    let found = [reads.len().to_string(), samples.len().to_string(), sha256(&samples)];
    let expected = ["reads", "samples", "signal_sha256"].map(|column| row[column].clone());
    ensure!(found == expected, "found {found:?}, expected {expected:?}");
    Ok(())
}

pub(super) fn sha256<T: bytemuck::Pod>(values: &[T]) -> String {
    hex::encode(Sha256::digest(bytemuck::cast_slice::<T, u8>(values)))
}
