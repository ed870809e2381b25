//! The `seqcask` command, for the tests to run.

fn main() -> std::process::ExitCode {
    seqcask_cli::run(std::env::args_os()).into()
}
