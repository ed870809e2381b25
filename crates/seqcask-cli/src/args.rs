//! Arguments that several verbs share.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use seqcask::io::{Destination, collect_inputs};
use seqcask::signal::Dataset;
use seqcask::{Format, Result};

use crate::sink::Sink;

#[derive(Args)]
pub(crate) struct Inputs {
    /// Files, folders or URLs
    #[arg(required = true, value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Look inside the folders' folders too
    #[arg(short, long)]
    pub(crate) recursive: bool,
}

impl Inputs {
    /// The files, with each folder replaced by its files of these formats.
    pub(crate) fn files(&self, formats: &[Format]) -> Result<Vec<PathBuf>> {
        collect_inputs(&self.paths, self.recursive, formats)
    }

    /// The POD5 and FAST5 files.
    pub(crate) fn dataset(&self) -> Result<Dataset> {
        seqcask::open_dataset(&self.paths, self.recursive)
    }

    /// The files of one format.
    pub(crate) fn dataset_of(&self, format: Format) -> Result<Dataset> {
        Ok(Dataset::with_sources(self.files(&[format])?, seqcask::connect))
    }
}

#[derive(Args)]
pub(crate) struct Force {
    /// Replace outputs that exist
    #[arg(short = 'f', long, visible_alias = "force-overwrite")]
    pub(crate) force: bool,
}

impl Force {
    /// The rules for outputs, none of which may be one of `inputs`.
    pub(crate) fn destination<P: AsRef<Path>>(&self, inputs: impl IntoIterator<Item = P>) -> Destination {
        Destination::new(self.force).protect(inputs)
    }
}

/// The output of a verb that writes to standard output by default.
#[derive(Args)]
pub(crate) struct Output {
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) force: Force,
}

impl Output {
    pub(crate) fn extension(&self) -> Option<&str> {
        self.output.as_ref()?.extension()?.to_str()
    }

    pub(crate) fn format_by_extension<F: ValueEnum>(&self) -> Option<F> {
        F::from_str(self.extension()?, true).ok()
    }

    pub(crate) fn open<P: AsRef<Path>>(&self, inputs: impl IntoIterator<Item = P>) -> Result<Sink> {
        Sink::open(self.output.as_deref(), &self.force.destination(inputs))
    }
}
