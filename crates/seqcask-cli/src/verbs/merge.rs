use std::path::{Path, PathBuf};

use seqcask::Result;
use seqcask::signal::Transfer;

use crate::Status;
use crate::console::Console;
use crate::job::{Copying, Duplicates, watch};

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    copying: Copying,
    /// The POD5 file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    duplicates: Duplicates,
    /// Accepted as `pod5 merge` accepts it, and of no effect
    #[arg(short = 'R', long = "readers", value_name = "N", hide = true)]
    _readers: Option<u32>,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let dataset = self.copying.dataset()?;
        let transfer = Transfer { repeats: self.duplicates.policy(), ..self.copying.transfer(None::<&Path>) };
        watch(console, |observer| transfer.to_file(&dataset, &self.output, observer))
    }
}
