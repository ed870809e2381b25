//! The `seqcask` command.

fn main() -> std::process::ExitCode {
    seqcask_cli::run(std::env::args_os()).into()
}
