//! Exports as pyarrow and DuckDB read them, and selection from a real BAM as htslib reads it.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::Tally;
use crate::tools::{self, Venv, fresh_folder, output};

const EXPORTED: [&str; 8] = [
    "pod5/v0_0.0.23_delta_dicts.pod5",
    "pod5/v3_0.2.4_two_runs.pod5",
    "pod5/v4_0.3.34_rna004.pod5",
    "pod5/v7_edge_values.pod5",
    "pod5/v7_empty.pod5",
    "pod5/v7_r10_5khz_ultralong.pod5",
    "fqxv/plain-paired-blocks.fqxv",
    "fqxv/real-ont-r10-tags.fqxv",
];

/// Prints the names of the records on one reference, or of all.
const LIST_NAMES: &str = "import pysam, sys
for record in pysam.AlignmentFile(sys.argv[1]):
    if sys.argv[2:] in ([], [record.reference_name]): print(record.query_name)";

pub(super) fn check_with_oracle(corpus: &Path, tally: &mut Tally) -> Result<()> {
    let (venv, seqcask) = (Venv::peers()?, tools::seqcask()?);
    for name in EXPORTED {
        tally.check(format_args!("pyarrow and DuckDB read the export of {name}"), || {
            output(venv.script("check_export.py").arg(&seqcask).arg(corpus.join(name))).map(drop)
        });
    }
    let (bam, signal) = (corpus.join("bam/rna004.bam"), corpus.join("pod5/v4_0.3.34_rna004.pod5"));
    for region in [None, Some("tRNA-Ala-AGC-1-1-uncharged")] {
        tally.check(
            format_args!("rna004.bam selects its reads in {}", region.unwrap_or("all regions")),
            || {
                let chosen = fresh_folder("calls")?.join("chosen.pod5");
                let mut filter = Command::new(&seqcask);
                filter.arg("filter").arg(&signal).arg("--ids").arg(&bam).arg("-o").arg(&chosen);
                output(filter.args(region.iter().flat_map(|region| ["--region", region])))?;
                let ours = output(venv.command("pod5").args(["view", "--ids", "--no-header"]).arg(&chosen))?;
                let theirs = output(venv.command("python").args(["-c", LIST_NAMES]).arg(&bam).args(region))?;
                let [ours, theirs] = [ours, theirs].map(|text| {
                    let mut ids = Vec::from_iter(String::from_utf8_lossy(&text).lines().map(str::to_owned));
                    ids.sort();
                    ids
                });
                ensure!(
                    !ours.is_empty() && ours == theirs,
                    "{} reads against htslib's {}",
                    ours.len(),
                    theirs.len()
                );
                Ok(())
            },
        );
    }
    Ok(())
}
