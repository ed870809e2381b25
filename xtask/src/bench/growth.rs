//! Tables of how a job grows: on a tiny input, a usual one, and one ten times as large.

use std::process::Command;

use anyhow::Result;

use super::Bench;
use super::measure::{Cost, table};

pub(super) fn growth_table(title: &str) {
    table(
        title,
        "Work | Tiny: wall ms | Usual: wall s, CPU s, MB | Ten times: wall s, CPU s, MB | Growth in CPU",
    );
}

impl Bench {
    /// Prints a row. `command` gets the number of the size, from 0; the largest is run once, and last.
    pub(super) fn growth(&self, label: &str, command: impl Fn(usize) -> Command) -> Result<()> {
        let (tiny, usual, large) =
            (self.time(&command(0))?, self.time(&command(1))?, self.time_once(&command(2))?);
        let growth = large.cpu / usual.cpu;
        println!("| {label} | {:.0} | {} | {} | {growth:.1}x |", tiny.wall * 1e3, cells(usual), cells(large));
        Ok(())
    }

    /// The same for a peer, which would take minutes over the largest input.
    pub(super) fn peer_growth(&self, label: &str, command: impl Fn(usize) -> Command) -> Result<()> {
        let (tiny, usual) = (self.time(&command(0))?, self.time_once(&command(1))?);
        println!("| *{label}* | {:.0} | {} | | |", tiny.wall * 1e3, cells(usual));
        Ok(())
    }
}

fn cells(Cost { wall, cpu, memory }: Cost) -> String {
    let digits = if wall < 0.1 { 3 } else { 2 };
    format!("{wall:.digits$}, {cpu:.digits$}, {memory:.0}")
}

/// `command` with more arguments.
pub(super) fn with<S: AsRef<std::ffi::OsStr>>(
    mut command: Command,
    arguments: impl IntoIterator<Item = S>,
) -> Command {
    command.args(arguments);
    command
}
