//! One man page for the command and all its verbs.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use seqcask::Result;

use crate::{Cli, Status};

pub(crate) fn run() -> Result<Status> {
    let (command, mut page) = (Cli::command(), Vec::new());
    let man = Man::new(command.clone());
    for render in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
        Man::render_extra_section,
    ] {
        render(&man, &mut page)?;
    }
    describe_verbs(&command, "seqcask", &mut page)?;
    io::stdout()
        .write_all(String::from_utf8_lossy(&page).replace(".SH EXTRA", ".SH \"EXIT STATUS\"").as_bytes())?;
    Ok(Status::Done)
}

/// Gives each verb one section, in the place of the three that a page of its own would have.
fn describe_verbs(command: &Command, path: &str, page: &mut Vec<u8>) -> io::Result<()> {
    for verb in command.get_subcommands() {
        let path = format!("{path} {}", verb.get_name());
        let (man, mut sections) =
            (Man::new(verb.clone().bin_name(&path).disable_help_flag(true)), Vec::new());
        for render in
            [Man::render_description_section, Man::render_synopsis_section, Man::render_options_section]
        {
            render(&man, &mut sections)?;
        }
        writeln!(page, ".SH \"{}\"", path.to_uppercase())?;
        for line in String::from_utf8_lossy(&sections).lines() {
            writeln!(page, "{}", if line.starts_with(".SH") { ".PP" } else { line })?;
        }
        describe_verbs(verb, &path, page)?;
    }
    Ok(())
}
