mod fqxv;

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
    /// The folder to write to; each output has its input's name. A single archive can go to a FILE.fqxv
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    #[command(flatten)]
    profile: fqxv::Profile,
}

impl Args {
    pub(crate) fn run(self, console: &Console) -> Result<Status> {
        let transfer = Transfer { add_checksums: true, ..self.copying.transfer(None::<&Path>) };
        let inputs = &self.copying.inputs;
        if self.profile.applies_to(inputs) {
            return self.profile.repack(
                inputs,
                &self.output,
                transfer.destination,
                transfer.keep_going,
                console,
            );
        }
        self.copying.rewrite(&self.copying.dataset()?, &self.output, transfer, console)
    }
}
