use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::os::fd::AsFd;
use std::path::Path;

use seqcask::Result;
use seqcask::io::{Destination, StagedFile};

/// Where a verb's data goes. It is not buffered: write large pieces.
pub(crate) enum Sink {
    Stdout(File),
    Staged(StagedFile),
}

impl Sink {
    /// A staged file, or standard output if there is no path or it is `-`.
    pub(crate) fn open(path: Option<&Path>, destination: &Destination) -> Result<Self> {
        match path.filter(|path| path.as_os_str() != "-") {
            Some(path) => destination.create(path).map(Self::Staged),
            // A descriptor of its own avoids the search for line ends that `Stdout` makes in all that it writes.
            None => Ok(Self::Stdout(io::stdout().as_fd().try_clone_to_owned()?.into())),
        }
    }

    pub(crate) fn is_terminal(&self) -> bool {
        matches!(self, Self::Stdout(file) if file.is_terminal())
    }

    /// Makes the output appear. Without this call, a staged file is discarded.
    pub(crate) fn finish(self) -> Result<()> {
        match self {
            Self::Stdout(_) => Ok(()),
            Self::Staged(file) => file.commit(),
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self {
            Self::Stdout(file) => file.write(bytes),
            Self::Staged(file) => file.write(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
