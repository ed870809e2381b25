//! Salvaging a POD5 file into a new one beside it.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use seqcask_io::{Context, Destination, Error, Result, StagedFile};
use seqcask_pod5::{Reader, Salvage, Salvaged, Writer, WriterOptions};

/// How files are recovered.
#[derive(Clone, Debug, Default)]
pub struct Recovery {
    /// Whether outputs may replace files. The input is always protected.
    pub destination: Destination,
    /// Where outputs go, if not beside their inputs.
    pub folder: Option<PathBuf>,
    /// Whether samples that have lost their metadata are written to `STEM_orphans.raw` and `STEM_orphans.tsv`.
    pub export_orphans: bool,
    /// Whether an input is deleted, with its hidden files, once all that it holds is in the synced output.
    pub cleanup: bool,
}

/// What the recovery of one file did.
#[derive(Clone, Debug)]
pub struct Recovered {
    /// What was saved and what was not.
    pub account: Salvaged,
    /// `STEM_recovered.pod5`, unless no read was saved.
    pub output: Option<PathBuf>,
    /// The file of samples without metadata, if one was written.
    pub orphans: Option<PathBuf>,
    /// Whether the input was deleted.
    pub deleted: bool,
}

impl Recovery {
    /// Recovers a file. Gives `None`, and does nothing, if it passes `verify`.
    pub fn run(&self, path: &Path) -> Result<Option<Recovered>> {
        let stamp = |path: &Path| {
            path.metadata().and_then(|found| Ok((found.len(), found.modified()?))).in_file(path.display())
        };
        let before = stamp(path)?;
        if Reader::open(path).is_ok_and(|reader| reader.verify().faults.is_empty()) {
            return Ok(None);
        }
        let mut salvage = Salvage::open(path)?;
        let inputs =
            Vec::from_iter([path.to_owned()].into_iter().chain(salvage.companions().iter().cloned()));
        let destination = self.destination.clone().protect(&inputs);
        let create = |ending| destination.create(self.output(path, ending));

        let options = WriterOptions { compression: salvage.compression(), ..WriterOptions::default() };
        let mut writer = Writer::new(create("_recovered.pod5")?, options)?;
        let account = salvage.write(&mut writer)?;
        let mut files = if account.reads > 0 { vec![writer.into_staged()?] } else { Vec::new() };
        let output = files.first().map(|file| file.path().to_owned());
        let mut orphans = None;
        if self.export_orphans && !account.is_complete() {
            let exported = export(&salvage, create("_orphans.raw")?, create("_orphans.tsv")?)?;
            orphans = exported.first().map(|file| file.path().to_owned());
            files.extend(exported);
        }
        StagedFile::commit_all(files)?;

        let deleted = self.cleanup && output.is_some() && account.is_complete();
        if deleted && stamp(path)? != before {
            return Err(Error::invalid(
                "the file changed meanwhile, so it is kept: is its writer still at work?",
            )
            .in_file(path.display()));
        }
        inputs
            .iter()
            .filter(|_| deleted)
            .try_for_each(|input| std::fs::remove_file(input).in_file(input.display()))?;
        Ok(Some(Recovered { account, output, orphans, deleted }))
    }

    fn output(&self, input: &Path, ending: &str) -> PathBuf {
        let stem = input.file_stem().unwrap_or_default().to_string_lossy();
        // What comes of a hidden file must not be hidden.
        let name = format!("{}{ending}", stem.trim_start_matches('.'));
        self.folder.as_ref().map_or_else(|| input.with_file_name(&name), |folder| folder.join(&name))
    }
}

/// The two files, or none if there was nothing to put in them.
fn export(salvage: &Salvage, samples: StagedFile, index: StagedFile) -> Result<Vec<StagedFile>> {
    let [mut raw, mut table] = [samples, index].map(|file| BufWriter::with_capacity(1 << 20, file));
    writeln!(table, "read_id\tfirst_sample\tsamples")?;
    let mut first = 0;
    salvage.for_each_orphan(|id, samples| {
        writeln!(table, "{id}\t{first}\t{}", samples.len())?;
        first += samples.len();
        Ok(raw.write_all(bytemuck::cast_slice(samples))?)
    })?;
    let files = [raw, table].into_iter().filter(|_| first > 0);
    files.map(|file| Ok(file.into_inner().map_err(std::io::IntoInnerError::into_error)?)).collect()
}
