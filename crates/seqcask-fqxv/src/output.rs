use std::fs::{File, OpenOptions};
use std::io::{self, Seek, Write};

use seqcask_io::StagedFile;

/// Where an archive is written, from its first byte.
///
/// How the input's lines were laid out is known only at its end, so the header may have to be corrected.
pub trait Output: Write {
    /// Overwrites the first bytes, and returns whether this output can.
    fn rewrite_start(&mut self, bytes: &[u8]) -> io::Result<bool>;
}

impl Output for Vec<u8> {
    fn rewrite_start(&mut self, bytes: &[u8]) -> io::Result<bool> {
        Ok(self.get_mut(..bytes.len()).map(|start| start.copy_from_slice(bytes)).is_some())
    }
}

impl Output for File {
    fn rewrite_start(&mut self, bytes: &[u8]) -> io::Result<bool> {
        if !self.metadata()?.is_file() {
            return Ok(false);
        }
        self.rewind()?;
        self.write_all(bytes)?;
        self.seek(io::SeekFrom::End(0)).map(|_| true)
    }
}

impl Output for StagedFile {
    fn rewrite_start(&mut self, bytes: &[u8]) -> io::Result<bool> {
        let Some(path) = self.staged_path() else { return Ok(false) };
        OpenOptions::new().write(true).open(path)?.rewrite_start(bytes)
    }
}

impl<O: Output + ?Sized> Output for &mut O {
    fn rewrite_start(&mut self, bytes: &[u8]) -> io::Result<bool> {
        (**self).rewrite_start(bytes)
    }
}

/// Any writer as an [`Output`] that only appends.
#[derive(Debug)]
pub struct Unseekable<W>(pub W);

impl<W: Write> Write for Unseekable<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl<W: Write> Output for Unseekable<W> {
    fn rewrite_start(&mut self, _: &[u8]) -> io::Result<bool> {
        Ok(false)
    }
}
