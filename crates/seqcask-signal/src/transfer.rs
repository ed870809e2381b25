//! Copying reads into new POD5 files: all that `merge`, `filter`, `subset`, `repack`, `update` and `convert` do.
//!
//! A first pass over the metadata finds whatever would make the job fail. A second pass copies.

mod account;
mod copy;
mod edit;
mod plan;
mod repeats;
mod router;
mod rows;
mod runs;

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use seqcask_io::{Destination, Error, Result};
use seqcask_model::{Loss, Selection};
use seqcask_pod5::WriterOptions;

pub use self::account::{Account, Observer};
pub use self::edit::RunEdit;
use self::plan::Plan;
pub(crate) use self::plan::obstacle;
pub use self::repeats::Repeats;
use self::router::Router;
pub use self::router::{Grouping, Split};
pub use self::rows::append_reads;
pub use self::runs::RunClash;
use crate::Dataset;

/// How reads are copied. Compressed rows are copied untouched and in file order; other signal becomes VBZ.
///
/// ```
/// use seqcask_signal::{Dataset, Selection, Transfer};
///
/// # let folder = tempfile::tempdir()?;
/// # let (input, output) = ("../../fixtures/pod5/generation-3.pod5", folder.path().join("channel-1.pod5"));
/// let selection = Selection { channels: vec![1..=1], ..Selection::default() };
/// let transfer = Transfer { selection, ..Transfer::default() };
/// let account = transfer.to_file(&Dataset::open(&[input], false)?, &output, &mut ())?;
/// assert_eq!(account.written, 18);
/// # Ok::<(), seqcask_signal::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Transfer {
    /// Which reads.
    pub selection: Selection,
    /// Whether outputs may replace files. The inputs are always protected.
    pub destination: Destination,
    /// Whether ids of the selection may be absent from the input.
    pub missing_ok: bool,
    /// Whether a bad file or read is left out, rather than failing the job. A job that saves nothing still fails.
    pub keep_going: bool,
    /// What to do about an id that occurs twice.
    pub repeats: Repeats,
    /// What to do about two different runs under one id.
    pub run_clash: RunClash,
    /// Changes to every run.
    pub run_edits: Vec<RunEdit>,
    /// Whether every row is decoded, and given zstd's checksum.
    pub add_checksums: bool,
    /// The most samples in a row that is compressed anew.
    pub row_samples: NonZeroU32,
}

impl Default for Transfer {
    fn default() -> Self {
        Self {
            selection: Selection::default(),
            destination: Destination::default(),
            missing_ok: false,
            keep_going: false,
            repeats: Repeats::Refuse,
            run_clash: RunClash::Refuse,
            run_edits: Vec::new(),
            add_checksums: false,
            row_samples: WriterOptions::default().row_samples,
        }
    }
}

impl Transfer {
    /// Copies the reads into one file.
    pub fn to_file(&self, dataset: &Dataset, path: &Path, observer: &mut dyn Observer) -> Result<Account> {
        self.protecting(dataset).run(dataset, Router::single(path), observer)
    }

    /// Copies the reads into files in a folder, in one pass. None appears unless all do.
    pub fn split(
        &self,
        dataset: &Dataset,
        split: &Split,
        folder: &Path,
        observer: &mut dyn Observer,
    ) -> Result<Account> {
        let mut this = self.protecting(dataset);
        if let Grouping::Routes(routes) = &split.grouping {
            let wanted =
                routes.ids().filter(|id| self.selection.ids.as_ref().is_none_or(|ids| ids.contains(id)));
            this.selection.ids = Some(Arc::new(wanted.collect()));
        }
        this.run(dataset, Router::split(split, folder), observer)
    }

    /// Copies each file to the output of the same index, with all its runs. Each output appears once it is done.
    pub fn one_to_one(
        &self,
        dataset: &Dataset,
        outputs: &[PathBuf],
        observer: &mut dyn Observer,
    ) -> Result<Account> {
        let this = self.protecting(dataset);
        check_distinct(dataset, outputs)?;
        outputs.iter().try_for_each(|output| this.destination.check(output))?;
        let (mut account, mut sound) = (Account::default(), Vec::new());
        for index in 0..outputs.len() {
            match dataset.file(index) {
                Ok(_) => sound.push(index),
                Err(error) => account.lose(&Loss { error, reads: None }, observer),
            }
        }
        this.check_losses(&account, sound.len() as u64)?;
        for index in sound {
            account += this.one(dataset, index, &outputs[index], observer)?;
        }
        this.check_losses(&account, account.outputs).map(|()| account)
    }

    /// One file of many, of which nothing need be saved if the job is to keep going.
    pub(crate) fn one(
        &self,
        dataset: &Dataset,
        index: usize,
        output: &Path,
        observer: &mut dyn Observer,
    ) -> Result<Account> {
        let part = dataset.part([index]);
        let router = Router::single(output);
        copy::run(self, &part, Plan::make(self, &part, &router, observer)?, router, true, observer)
    }

    pub(crate) fn protecting(&self, dataset: &Dataset) -> Self {
        Self { destination: self.destination.clone().protect(dataset.paths()), ..self.clone() }
    }

    fn run(&self, dataset: &Dataset, router: Router, observer: &mut dyn Observer) -> Result<Account> {
        router.paths().iter().try_for_each(|path| self.destination.check(path))?;
        let plan = Plan::make(self, dataset, &router, observer)?;
        let account = copy::run(self, dataset, plan, router, false, observer)?;
        self.check_losses(&account, account.written).map(|()| account)
    }

    /// Fails if there were losses, unless the job is to keep going and has something to show.
    pub(crate) fn check_losses(&self, account: &Account, saved: u64) -> Result<()> {
        let Account { lost_files, lost_reads, .. } = account;
        match (account.is_whole(), self.keep_going) {
            (true, _) => Ok(()),
            (false, true) if saved > 0 => Ok(()),
            (false, true) => Err(Error::corrupt("no read could be saved, so nothing was written")),
            (false, false) => Err(Error::corrupt(format_args!(
                "stopped, with nothing written: the input has bad files ({lost_files}) or reads ({lost_reads})"
            ))),
        }
    }
}

/// Fails if two inputs would have one output.
pub(crate) fn check_distinct(dataset: &Dataset, outputs: &[PathBuf]) -> Result<()> {
    if outputs.len() != dataset.paths().len() {
        return Err(Error::invalid("there must be one output for each input"));
    }
    let mut sources = HashMap::new();
    outputs.iter().enumerate().try_for_each(|(index, output)| match sources.insert(output, index) {
        Some(other) => Err(Error::invalid(format_args!(
            "both {} and {} would be written here",
            dataset.name(other),
            dataset.name(index)
        ))
        .in_file(output.display())),
        None => Ok(()),
    })
}
