use std::path::{Path, PathBuf};

use seqcask::Result;
use seqcask::signal::Transfer;

use crate::Status;
use crate::console::Console;
use crate::job::Copying;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    copying: Copying,
    /// The folder to write to; each output has its input's name
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let transfer = Transfer { add_checksums: true, ..self.copying.transfer(None::<&Path>) };
        self.copying.rewrite(&self.copying.dataset()?, &self.output, transfer, console)
    }
}
