use std::sync::Arc;

use indicatif::ProgressBar;
use seqcask::fqxv::{Archive, Depth, Fidelity, Layout};
use seqcask::io::Source;
use seqcask::{Error, Format, Result};

use super::{Args, Checked};
use crate::verbs::compress::open_fastq;

pub(super) fn check(source: Arc<dyn Source>, args: &Args) -> Result<Checked> {
    let archive = Archive::open_shared(source)?;
    let is_plain = archive.header().layout == Layout::Plain;
    let (depth, checked) = match (args.quick, args.full) {
        _ if !is_plain => (Depth::Full, "all decoded to their digest"),
        (true, _) => (Depth::Quick, "the checksum of each block is right"),
        (_, true) => (Depth::Full, "all checksums are right, and all reads decode to their digests"),
        _ => (Depth::File, "the checksum of the whole file is right"),
    };
    // A comparison decodes everything anyway.
    let damage = match args.against.is_empty() {
        true => archive.verify(depth)?,
        false if is_plain => archive.verify(Depth::File)?,
        false => Vec::new(),
    };
    let fault = |cause: String| Error::corrupt(cause).in_file(archive.name());
    let mut faults = Vec::from_iter(damage.iter().map(|damage| fault(damage.to_string())));
    let reads = archive.reads()?;
    let sound = reads - damage.iter().map(|damage| damage.reads.end - damage.reads.start).sum::<u64>();
    let summary = if !damage.is_empty() {
        format!("{sound} of {reads} reads are in sound blocks, which `decompress --recover` saves")
    } else if args.against.is_empty() {
        format!("{reads} reads; {checked}")
    } else {
        let fidelity = archive.compare(open_fastq(&args.against, &ProgressBar::hidden())?)?;
        if fidelity == Fidelity::Lossy {
            faults.push(fault("lossy: qualities were binned or names renumbered, so keep the source".into()));
        }
        format!("{reads} reads; {fidelity}")
    };
    Ok(Checked { format: Some(Format::Fqxv), reads: Some(sound), summary, faults, ..Checked::default() })
}
