use std::collections::HashSet;
use std::path::{Path, PathBuf};

use seqcask::fqxv::{Archive, Options};
use seqcask::io::{Context, Destination};
use seqcask::{Error, Format, Result};

use crate::Status;
use crate::args::Inputs;
use crate::console::Console;

#[derive(clap::Args)]
#[group(id = "profile", multiple = false)]
pub(super) struct Profile {
    /// Write FQXV archives in the fast profile, which only seqcask reads
    #[arg(long)]
    fast: bool,
    /// Write FQXV archives at this level, from 1 to 9 [default: 5]
    #[arg(short, long, value_parser = clap::value_parser!(u8).range(1..=9))]
    level: Option<u8>,
}

impl Profile {
    /// Whether the work is on archives: an option says so, or the inputs hold nothing else.
    pub(super) fn applies_to(&self, inputs: &Inputs) -> bool {
        let is_archive = |path: &PathBuf| {
            seqcask::connect(path).and_then(|source| Format::detect(&*source, &[Format::Fqxv])).is_ok()
        };
        let files = || inputs.files(&[Format::Pod5, Format::Fqxv]);
        self.fast || self.level.is_some() || files().is_ok_and(|files| files.iter().all(is_archive))
    }

    /// Writes each archive into the folder `output`, or a single one to `output` if that is an archive's name.
    pub(super) fn repack(
        &self,
        inputs: &Inputs,
        output: &Path,
        destination: Destination,
        keep_going: bool,
        console: &Console,
    ) -> Result<Status> {
        let paths = inputs.files(&[Format::Fqxv])?;
        let is_file =
            output.extension().is_some_and(|end| end.eq_ignore_ascii_case("fqxv")) && !output.is_dir();
        let output_of = |path: &PathBuf| match is_file {
            true => output.to_owned(),
            false => output.join(Path::new(&seqcask::public_name(path)).file_name().unwrap_or_default()),
        };
        let (outputs, destination) =
            (Vec::from_iter(paths.iter().map(output_of)), destination.protect(&paths));
        let mut taken = HashSet::new();
        for output in &outputs {
            if !taken.insert(output) {
                return Err(Error::invalid("two inputs would be written here").in_file(output.display()));
            }
            destination.check(output)?;
        }

        if !is_file {
            std::fs::create_dir_all(output).in_file(output.display())?;
        }

        let default = Options::default();
        let options = Options { fast: self.fast, level: self.level.unwrap_or(default.level), ..default };
        let repack = |path: &Path, output: &Path| -> Result<()> {
            let archive = Archive::open_shared(seqcask::connect(path)?)?;
            let mut file = destination.create(output)?;
            let size = archive.repack(&mut file, &options)?;
            file.commit()?;
            let reader = if self.fast { "; a fast archive needs seqcask to be read" } else { "" };
            console.note(format_args!("{}: {size} bytes from {}{reader}", output.display(), archive.size()));
            Ok(())
        };
        let mut status = Status::Done;
        for (path, output) in paths.iter().zip(&outputs) {
            match repack(path, output) {
                Err(error) if keep_going => {
                    console.warn(format_args!("{error}; the archive was skipped"));
                    status = Status::Partial;
                }
                result => result?,
            }
        }
        Ok(status)
    }
}
