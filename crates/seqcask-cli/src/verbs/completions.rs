use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use seqcask::Result;

use crate::{Cli, Status};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell whose script to print
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self) -> Result<Status> {
        // The generator would panic at a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "seqcask", &mut script);
        io::stdout().write_all(&script)?;
        Ok(Status::Done)
    }
}
