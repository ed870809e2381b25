use std::io::{self, Write};
use std::path::Path;

use crate::BgzfWriter;

/// An output that takes text as its name asks: as BGZF if that ends in `.gz` or `.bgz`, and else as it is.
#[derive(Debug)]
pub struct TextFile<W>(Kind<W>);

#[derive(Debug)]
enum Kind<W> {
    Plain(W),
    Bgzf(BgzfWriter<W>),
}

impl<W: Write> TextFile<W> {
    /// Wraps the output that is called `name`.
    pub fn new(output: W, name: &Path) -> Self {
        let ending = name.extension().unwrap_or_default();
        let is_gzip = ["gz", "bgz"].iter().any(|known| ending.eq_ignore_ascii_case(known));
        Self(if is_gzip { Kind::Bgzf(BgzfWriter::new(output)) } else { Kind::Plain(output) })
    }

    /// Writes what is still due, and returns the output.
    pub fn finish(self) -> io::Result<W> {
        match self.0 {
            Kind::Plain(output) => Ok(output),
            Kind::Bgzf(writer) => writer.finish(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.0 {
            Kind::Plain(output) => output,
            Kind::Bgzf(writer) => writer,
        }
    }
}

impl<W: Write> Write for TextFile<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
