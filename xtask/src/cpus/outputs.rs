//! Runs every verb on every sound sample with several programs, which must all write the same bytes.

use std::ffi::OsString;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use seqcask::Format;

use crate::samples::{self, Kind, Sample};
use crate::trial::Trial;

const OTHER_CODECS: [&str; 4] = [
    "compress IN -l 1 -o out/reads.fqxv",
    "compress IN -l 7 --quality-bin bin4 -o out/reads.fqxv",
    "compress IN --order shuffle -o out/reads.fqxv",
    "compress IN --block-reads 48 -o out/reads.fqxv",
];

pub(super) fn compare(programs: &[Vec<OsString>]) -> Result<()> {
    let samples = samples::of_fixtures(usize::MAX)?;
    let verdicts =
        samples.par_iter().enumerate().map(|(number, sample)| compare_on(programs, number, sample));
    let verdicts = verdicts.collect::<Result<Vec<_>>>()?.concat();
    let differing = Vec::from_iter(verdicts.iter().filter(|(_, is_same)| !is_same).map(|(name, _)| &**name));
    ensure!(differing.is_empty(), "the outputs differ:\n{}", differing.join("\n"));
    let levels = Vec::from_iter(programs.iter().map(|words| words[1].to_string_lossy()));
    println!(
        "{} commands on {} files give the same bytes with {}",
        verdicts.len(),
        samples.len(),
        levels.join(", ")
    );
    Ok(())
}

fn compare_on(programs: &[Vec<OsString>], number: usize, sample: &Sample) -> Result<Vec<(String, bool)>> {
    let Sample { name, kind, packing, content } = sample;
    let mut verdicts = Vec::new();
    for arguments in kind.commands().iter().chain(OTHER_CODECS.iter().filter(|_| *kind == Kind::Fastq)) {
        let run = |program: &Vec<OsString>| {
            let trial = Trial::new(program, &format!("cpus/{number}"), *kind, name, &packing.pack(content)?)?;
            let mut outcome = trial.run(arguments)?;
            ensure!(matches!(outcome.status.code(), Some(0..=3)), "{name}: {arguments}: {}", outcome.stderr);
            outcome.files.values_mut().for_each(|bytes| blank_fresh_identifiers(bytes));
            Ok((outcome.status, outcome.stdout, outcome.files))
        };
        let results = programs.iter().map(run).collect::<Result<Vec<_>>>()?;
        verdicts.push((format!("{name}: {arguments}"), results.iter().all(|result| *result == results[0])));
    }
    Ok(verdicts)
}

/// Every POD5 file gets a random section marker and a random identifier.
fn blank_fresh_identifiers(bytes: &mut [u8]) {
    let source = seqcask::io::BytesSource::new("output", bytes.to_vec());
    if Format::detect(&source, &[Format::Pod5]).is_err() {
        return;
    }
    let Ok(reader) = seqcask::pod5::Reader::new(std::sync::Arc::new(source)) else { return };
    for fresh in [bytes[8..24].to_vec(), reader.info().identifier.to_string().into_bytes()] {
        for start in Vec::from_iter(memchr::memmem::find_iter(bytes, &fresh)) {
            bytes[start..][..fresh.len()].fill(0);
        }
    }
}
