//! One module per verb: its arguments, a call into the library, and printing.

mod completions;
mod compress;
mod convert;
mod decompress;
mod export;
mod filter;
mod info;
mod inspect;
mod man;
mod merge;
mod preview;
mod recover;
mod repack;
mod signal;
mod subset;
mod update;
mod verify;
mod view;

use clap::Subcommand;
use seqcask::Result;

use crate::Status;
use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Verb {
    /// Summarise files of any format
    Info(info::Args),
    /// Check that files are intact
    Verify(verify::Args),
    /// Print the reads table, as `pod5 view` does
    View(view::Args),
    /// Print reports on a POD5 file, as `pod5 inspect` does
    Inspect(inspect::Args),
    /// Write the samples of some or all reads
    Signal(signal::Args),
    /// Draw a read: as PNG, as SVG or in the terminal
    Preview(preview::Args),
    /// Write the reads table, all samples or an archive's sequences as Parquet, Arrow or CSV
    Export(export::Args),
    /// Convert FAST5 to POD5
    Convert(convert::Args),
    /// Join POD5 files into one
    Merge(merge::Args),
    /// Copy chosen reads into one POD5 file
    Filter(filter::Args),
    /// Split reads among POD5 files
    Subset(subset::Args),
    /// Rewrite POD5 with even batches and checksums on its signal, or FQXV in another profile or at another level
    Repack(repack::Args),
    /// Rewrite POD5 files in the newest generation, and edit their run info
    Update(update::Args),
    /// Salvage the reads of unfinished, cut or damaged POD5 files
    Recover(recover::Args),
    /// Archive FASTQ as FQXV
    Compress(compress::Args),
    /// Write the reads of an FQXV archive
    Decompress(decompress::Args),
    /// Print a script that completes verbs and options in a shell
    Completions(completions::Args),
    /// Print the man page
    Man,
}

impl Verb {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        match self {
            Self::Completions(args) => args.run(),
            Self::Man => man::run(),
            Self::Compress(args) => args.run(console),
            Self::Decompress(args) => args.run(console),
            Self::Export(args) => args.run(console),
            Self::Preview(args) => args.run(console),
            Self::Convert(args) => args.run(console),
            Self::Merge(args) => args.run(console),
            Self::Filter(args) => args.run(console),
            Self::Subset(args) => args.run(console),
            Self::Repack(args) => args.run(console),
            Self::Update(args) => args.run(console),
            Self::Recover(args) => args.run(console),
            Self::Info(args) => args.run(console),
            Self::Verify(args) => args.run(console),
            Self::View(args) => args.run(console),
            Self::Inspect(args) => args.run(),
            Self::Signal(args) => args.run(console),
        }
    }
}
