//! Arguments that name reads.

use std::path::{Path, PathBuf};

use clap::Args;
use seqcask::calls::{self, Calls, Query, Region, Tag};
use seqcask::signal::{Dataset, File, Missing, ReadId, Scan};
use seqcask::{Result, public_name};

use crate::console::Console;
use crate::job::scan_all;

/// Which records count when `--ids` names SAM or BAM.
#[derive(Args, Default)]
#[group(multiple = false, requires = "ids")]
pub(crate) struct Alignments {
    /// Of SAM or BAM, take only the reads that are aligned
    #[arg(long)]
    mapped: bool,
    /// Of SAM or BAM, take only the reads that are not aligned
    #[arg(long)]
    unmapped: bool,
    /// Of SAM or BAM, take only the reads aligned within NAME[:START[-END]]; may be given several times
    #[arg(long)]
    region: Vec<String>,
}

impl Alignments {
    /// The reads that a list or a file of base calls names, once its counts and notices are printed.
    pub(crate) fn read(&self, path: &Path, group_by: Option<Tag>, console: &Console) -> Result<Calls> {
        let alignments = match self {
            Self { mapped: true, .. } => calls::Alignments::Mapped,
            Self { unmapped: true, .. } => calls::Alignments::Unmapped,
            Self { region, .. } if region.is_empty() => calls::Alignments::All,
            Self { region, .. } => calls::Alignments::Within(region.iter().cloned().map(Region).collect()),
        };
        let (calls, name) = (seqcask::read_calls(path, &Query { alignments, group_by })?, public_name(path));
        calls.counts.iter().for_each(|counts| console.note(format_args!("{name}: {counts}")));
        calls.notices.iter().for_each(|notice| console.warn(format_args!("{name}: {notice}")));
        if calls.ids.is_empty() && calls.counts.is_none() {
            console.warn(format_args!("{name}: the list names no read"));
        }
        Ok(calls)
    }
}

/// Some reads in the order given, or else all.
#[derive(Args)]
pub(crate) struct Picks {
    /// Take the reads that this list, FASTQ, FQXV, SAM or BAM names, in its order
    #[arg(long, value_name = "FILE")]
    pub(crate) ids: Option<PathBuf>,
    #[command(flatten)]
    alignments: Alignments,
    /// Take this read; may be given several times
    #[arg(long, conflicts_with = "ids")]
    id: Vec<String>,
    /// Take read number N, counting from 0; may be given several times
    #[arg(long, value_name = "N", conflicts_with_all = ["ids", "id"])]
    sweep: Vec<u64>,
    /// Go on if some of the ids are not found
    #[arg(short = 'M', long)]
    missing_ok: bool,
}

impl Picks {
    pub(crate) fn takes_all(&self) -> bool {
        self.ids.is_none() && self.id.is_empty() && self.sweep.is_empty()
    }

    /// Gives `work` a scan of the reads.
    pub(crate) fn with_scan(
        &self,
        dataset: &Dataset,
        console: &Console,
        work: impl FnOnce(&Scan<File>) -> Result<()>,
    ) -> Result<()> {
        let ids = match &self.ids {
            _ if self.takes_all() => return scan_all(dataset, console, work),
            Some(path) => self.alignments.read(path, None, console)?.ids,
            None if self.sweep.is_empty() => self.id.iter().map(|id| ReadId::from(id.trim())).collect(),
            None => {
                let positions = self.sweep.iter().map(|&number| dataset.position(number));
                return work(&dataset.scan().at(positions.collect::<Result<Vec<_>>>()?));
            }
        };
        let positions = dataset.scan().locate(&ids)?;
        let missing =
            ids.iter().zip(&positions).filter(|(_, position)| position.is_none()).map(|(id, _)| id.clone());
        if let Some(missing) = Missing::of(missing, ids.len()) {
            console.warn(missing.allow(self.missing_ok)?);
        }
        work(&dataset.scan().at(Vec::from_iter(positions.into_iter().flatten())))
    }
}
