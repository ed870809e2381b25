//! FAST5 to POD5.

use std::path::{Path, PathBuf};

use seqcask_io::{Destination, Error, ErrorKind, Result};
use seqcask_model::Loss;

use crate::transfer::check_distinct;
use crate::{Account, Comparison, Dataset, Observer, Repeats, RunClash, Transfer};

impl Transfer {
    /// The settings for converting FAST5: a bad read or file loses only itself, a read given twice is written once,
    /// and runs that share an id are kept apart.
    pub fn for_conversion() -> Self {
        Self {
            keep_going: true,
            repeats: Repeats::Identical,
            run_clash: RunClash::Renumber,
            ..Self::default()
        }
    }

    /// Converts each file below `root` to a POD5 file at the same place below `folder`, and can be run again.
    ///
    /// An output that exists and may not be replaced is compared with its source. It is left as it is if it holds
    /// every read that can be converted, and completed if it holds some of them and nothing else. Otherwise its
    /// source counts as lost.
    pub fn mirror(
        &self,
        dataset: &Dataset,
        root: &Path,
        folder: &Path,
        observer: &mut dyn Observer,
    ) -> Result<Account> {
        let outputs = (dataset.paths().iter().enumerate())
            .map(|(index, input)| {
                mirrored(input, root, folder).map_err(|error| error.in_file(dataset.name(index)))
            })
            .collect::<Result<Vec<_>>>()?;
        check_distinct(dataset, &outputs)?;
        let this = self.protecting(dataset);
        let replacing = Self { destination: Destination::new(true), ..self.clone() }.protecting(dataset);
        let (mut account, mut saved) = (Account::default(), 0);
        for (index, output) in outputs.iter().enumerate() {
            let exists = match this.destination.check(output) {
                Err(error) if error.kind() == ErrorKind::Io(std::io::ErrorKind::AlreadyExists) => true,
                other => other.map(|()| false)?,
            };
            let step = match exists.then(|| examine(output, &dataset.part([index]))) {
                None => this.one(dataset, index, output, observer),
                Some(Ok(found)) if !found.missing.is_empty() => {
                    replacing.one(dataset, index, output, observer)
                }
                Some(Ok(found)) => {
                    let mut step = Account { kept: found.equal, ..Account::default() };
                    found.beyond_reach.iter().for_each(|loss| step.lose(loss, observer));
                    found.notices.iter().for_each(|notice| observer.notice(notice));
                    this.check_losses(&step, 1).map(|()| step)
                }
                Some(Err(error)) => Err(error),
            };
            match step {
                Ok(step) => {
                    saved += step.outputs + step.kept;
                    account += step;
                }
                Err(error) if self.keep_going && !matches!(error.kind(), ErrorKind::Io(_)) => {
                    account.lose(&Loss { error: error.in_file(output.display()), reads: None }, observer);
                }
                Err(error) => return Err(error),
            }
        }
        self.check_losses(&account, saved).map(|()| account)
    }
}

/// Fails unless the output is sound and holds nothing but reads of the source.
fn examine(output: &Path, source: &Dataset) -> Result<Comparison> {
    let refusal = |why: &str| Error::invalid(format_args!("the output exists and {why}; -f replaces it"));
    let copy = Dataset::new([output.to_owned()]);
    let found = Comparison::of(&copy, source)
        .map_err(|error| refusal(&format!("cannot be read ({})", error.message())))?;
    // The reads of a source that has since been damaged cannot be told from foreign ones.
    let is_source_whole = found.beyond_reach.is_empty();
    let is_sound =
        found.different.is_empty() && found.verdicts.iter().all(|verdict| verdict.faults.is_empty());
    match (is_sound, found.extra == 0 || (!is_source_whole && found.missing.is_empty())) {
        (true, true) => Ok(found),
        (false, _) => Err(refusal("has reads that are damaged, or differ from the source's")),
        (_, false) => Err(refusal("has reads that the source has not")),
    }
}

fn mirrored(input: &Path, root: &Path, folder: &Path) -> Result<PathBuf> {
    let plain = |path: &Path| {
        Some(std::path::absolute(input).ok()?.strip_prefix(std::path::absolute(path).ok()?).ok()?.to_owned())
    };
    let plain = plain(root)
        .filter(|below| below.components().all(|part| matches!(part, std::path::Component::Normal(_))));
    let resolved =
        || Some(input.canonicalize().ok()?.strip_prefix(root.canonicalize().ok()?).ok()?.to_owned());
    let below = plain.or_else(resolved).filter(|below| below.file_name().is_some());
    let below = below.ok_or_else(|| Error::invalid(format_args!("the file is not below {}", root.display())));
    Ok(folder.join(below?).with_extension("pod5"))
}
