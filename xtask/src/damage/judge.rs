//! What must hold of a run on a damaged file.

use std::collections::HashSet;
use std::io::Read;

use anyhow::{Result, bail, ensure};
use seqcask::fastq::Input;
use seqcask::fqxv::Archive;
use seqcask::io::BytesSource;

use crate::trial::Outcome;

/// It ended by itself with a status of its own, said why unless that is 0, and left no partial output.
pub(super) fn ended_well(outcome: &Outcome) -> Result<()> {
    let Outcome { status, stderr, files, cpu_seconds, .. } = outcome;
    let excerpt = format!("{:.300}", stderr.trim().escape_debug().to_string());
    ensure!(!stderr.contains("panicked"), "a panic: {excerpt}");
    ensure!(!stderr.contains(|letter: char| letter.is_control() && letter != '\n'), "raw text: {excerpt}");
    match status.code() {
        Some(0) => {}
        Some(1 | 3) => {
            ensure!(stderr.contains("error: ") || stderr.contains("warning: "), "{status} in silence")
        }
        _ => bail!("{status} after {cpu_seconds:.1} CPU s: {excerpt}"),
    }
    for path in files.keys() {
        let is_whole = status.code() != Some(1) && path.extension().is_none_or(|ending| ending != "partial");
        ensure!(is_whole, "{status}, and {} is left", path.display());
    }
    Ok(())
}

/// What `decompress` gave is what the sound archive gives or, with status 3, some of its lines.
pub(super) fn gave_the_same(outcome: &Outcome, sound: &Outcome) -> Result<()> {
    match outcome.status.code() {
        Some(0) => {
            ensure!(outcome.stdout == sound.stdout && outcome.files == sound.files, "wrong reads with exit 0")
        }
        Some(3) => {
            let is_end = |&byte: &u8| byte == b'\n';
            let known = HashSet::<&[u8]>::from_iter(sound.stdout.split(is_end).chain([&[][..]]));
            ensure!(outcome.stdout.split(is_end).all(|line| known.contains(line)), "wrong reads with exit 3");
        }
        _ => {}
    }
    Ok(())
}

/// An archive that `compress` made holds the records of `text`, and its very bytes if `compress` said so.
pub(super) fn archived(outcome: &Outcome, text: &[u8]) -> Result<()> {
    let Some(bytes) = outcome.files.values().next() else { return Ok(()) };
    let archive = Archive::open(BytesSource::new("the new archive", bytes.clone()))?;
    archive.compare(vec![Input::new("the source", text)?])?;
    if outcome.stderr.contains("byte-identical") {
        let mut writer = archive.header().text_writer(vec![Vec::new()], seqcask::fastq::Format::Fastq);
        archive.scan(&Default::default(), |batch| writer.write(batch))?;
        let mut inflated = Vec::new();
        Input::new("the source", text)?.read_to_end(&mut inflated)?;
        ensure!(writer.finish(true)?.concat() == inflated, "byte-identical, but other bytes come back");
    }
    Ok(())
}
