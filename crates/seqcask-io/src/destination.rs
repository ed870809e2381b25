use std::collections::HashSet;
use std::io;
use std::path::Path;

use file_id::{FileId, get_file_id};

use crate::{Context, Error, ErrorKind, Result, StagedFile};

/// The rules for a job's outputs: whether they may replace files, and which files they must never replace.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("out.txt");
/// let mut file = seqcask_io::Destination::new(false).create(&path)?;
/// file.write_all(b"whole")?;
/// assert!(!path.exists());
/// file.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"whole");
/// # Ok::<(), seqcask_io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Destination {
    overwrite: bool,
    inputs: HashSet<FileId>,
}

impl Destination {
    /// Rules under which existing files are replaced only if `overwrite` is set.
    pub fn new(overwrite: bool) -> Self {
        Self { overwrite, inputs: HashSet::new() }
    }

    /// Forbids replacing these files under any name, hard and symbolic links included.
    #[must_use]
    pub fn protect<P: AsRef<Path>>(mut self, inputs: impl IntoIterator<Item = P>) -> Self {
        self.inputs.extend(inputs.into_iter().filter_map(|path| get_file_id(path).ok()));
        self
    }

    /// Fails if [`Destination::create`] would refuse this path.
    pub fn check(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let Ok(metadata) = path.metadata() else { return Ok(()) };
        let refusal = if metadata.is_dir() {
            Error::invalid("the output is a folder, and a file name is needed")
        } else if !metadata.is_file() {
            return Ok(());
        } else if get_file_id(path).is_ok_and(|id| self.inputs.contains(&id)) {
            Error::invalid("the output is one of the inputs")
        } else if !self.overwrite {
            Error::new(ErrorKind::Io(io::ErrorKind::AlreadyExists), "the output exists; -f replaces it")
        } else {
            return Ok(());
        };
        Err(refusal.in_file(path.display()))
    }

    /// Starts an output under a hidden name beside `path`. A device or named pipe is written directly.
    pub fn create(&self, path: impl AsRef<Path>) -> Result<StagedFile> {
        let path = path.as_ref();
        self.check(path)?;
        StagedFile::create(path, self.overwrite).in_file(path.display())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    fn write(destination: &Destination, path: &Path, text: &str) -> Result<()> {
        let mut file = destination.create(path)?;
        for byte in text.bytes() {
            file.write_all(&[byte])?;
            file.park();
        }
        file.commit()
    }

    #[test]
    fn an_abandoned_output_leaves_the_older_file_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        write(&Destination::new(false), &path, "old").unwrap();
        assert!(write(&Destination::new(false), &path, "new").unwrap_err().to_string().contains("exists"));
        Destination::new(true).create(&path).unwrap().write_all(b"half").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        write(&Destination::new(true), &path, "new").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }

    #[test]
    fn an_input_is_refused_through_links() {
        let folder = tempfile::tempdir().unwrap();
        let [input, hard, soft] = ["input", "hard", "soft"].map(|name| folder.path().join(name));
        fs::write(&input, "precious").unwrap();
        fs::hard_link(&input, &hard).unwrap();
        std::os::unix::fs::symlink(&input, &soft).unwrap();
        for path in [&input, &hard, &soft] {
            let error = Destination::new(true).protect([&input]).create(path).unwrap_err();
            assert!(error.to_string().contains("one of the inputs"));
        }
    }

    #[test]
    fn a_file_that_appears_meanwhile_is_not_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        let file = Destination::new(false).create(&path).unwrap();
        fs::write(&path, "other").unwrap();
        assert!(file.commit().is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), "other");
    }
}
