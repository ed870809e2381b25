#![doc = include_str!("../README.md")]

mod args;
mod console;
mod each_file;
mod interrupt;
mod job;
mod picks;
mod report;
mod sink;
mod verbs;

use std::ffi::OsString;
use std::io;

use clap::Parser;
use seqcask::{Error, ErrorKind, Result};

use crate::console::Console;

/// Read, check, convert and archive the files that sequencers leave behind: POD5, FAST5 and FASTQ.
#[derive(Parser)]
#[command(
    name = "seqcask",
    version,
    after_help = "Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but reads or files were lost."
)]
struct Cli {
    #[command(subcommand)]
    verb: verbs::Verb,
    /// Use at most N threads [default: all cores]
    #[arg(short, long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(..=4096))]
    threads: Option<u16>,
    /// Print only errors and warnings
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Say more about the work
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

/// How a verb ended. The worst of several is the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Done,
    /// The output is whole and valid, but reads or files were skipped or lost.
    Partial,
    /// The arguments make no sense, and the cause has been printed.
    Usage,
    /// The cause has been printed.
    Failed,
}

/// Runs the command, whose first argument is the program's name, and returns its exit status.
///
/// It takes over the process's thread pool and its handling of signals.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Vec::from_iter(arguments);
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => {
            // The message quotes arguments, so it is made again from ones without a URL's secrets.
            let error =
                Cli::try_parse_from(arguments.iter().map(seqcask::public_name)).err().unwrap_or(error);
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let console = Console::new(cli.quiet, cli.verbose > 0, &arguments);
    let status = match start_threads(cli.threads).and_then(|()| cli.verb.run(&console)) {
        Ok(status) => status,
        Err(error) if error.kind() == ErrorKind::Io(io::ErrorKind::BrokenPipe) => Status::Done,
        Err(error) => console.fail(&error),
    };
    match status {
        Status::Done => 0,
        Status::Failed => 1,
        Status::Usage => 2,
        Status::Partial => 3,
    }
}

fn start_threads(threads: Option<u16>) -> Result<()> {
    interrupt::discard_outputs_on_signal()?;
    // The main thread is one of the workers, so that `--threads` bounds the whole process.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0).into()).use_current_thread();
    pool.build_global().map_err(|error| Error::invalid(format_args!("cannot start the threads: {error}")))
}
