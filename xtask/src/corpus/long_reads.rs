//! The fqxv reader on our archives of long reads.

use std::path::Path;

use anyhow::Result;
use seqcask::fqxv::{Binning, Options};

use crate::simulate::long_reads::Kind;
use crate::{simulate, tools};

/// Calls `check` with inputs and options that between them reach every method and mode that we write.
pub(super) fn for_each_case(corpus: &Path, mut check: impl FnMut(&[&Path], String, Options)) -> Result<()> {
    let default = Options::default;
    for set in ["ont-r9-cdna", "ont-r9-lambda", "ont-r10-tags", "hifi", "hifi-sra-plus-name"] {
        let path = corpus.join(format!("fastq/{set}.fastq.gz"));
        for level in [1, 5, 9] {
            check(&[&path], format!("at level {level}"), Options { level, ..default() });
        }
        let binning = if set.starts_with("ont") { Binning::Ont } else { Binning::Hifi };
        check(
            &[&path],
            "binned, in small blocks".into(),
            Options { binning, block_reads: Some(77), ..default() },
        );
    }
    let (folder, genome) = (tools::work_folder("corpus")?, simulate::random_genome(1_000_000, 5));
    for (kind, bases, block_reads) in [
        (Kind::Hifi, 20_000_000, Some(1200)),
        (Kind::Amplicons, 2_000_000, None),
        (Kind::Repeated, 2_000_000, None),
        (Kind::Homopolymers, 2_000_000, None),
        (Kind::Giant, 3_000_000, None),
    ] {
        let path = folder.join(format!("{kind:?}.fastq"));
        kind.write(&genome, bases, &path)?;
        check(&[&path], "as simulated".into(), Options { block_reads, ..default() });
    }
    Ok(())
}
