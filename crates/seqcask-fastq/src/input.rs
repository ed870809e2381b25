use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flate2::bufread::MultiGzDecoder;
use seqcask_io::{Context, Error, Result};

use crate::bgzf::{self, BgzfReader};

const COMPRESSED_BUFFER_SIZE: usize = 32 << 10;
/// `zstd --long=31` is common for large FASTQ files.
const MAX_ZSTD_WINDOW_LOG: u32 = 31;

type Watcher<'a> = Box<dyn FnMut(u64) + Send + 'a>;

/// The text of a file or pipe, inflated if its first bytes say gzip, BGZF or zstd.
pub struct Input<'a> {
    name: String,
    text: Box<dyn Read + Send + 'a>,
    compression: Option<&'static str>,
    size: Option<u64>,
    path: Option<PathBuf>,
    /// How many bytes lie behind the text given so far.
    consumed: Arc<AtomicU64>,
    /// With the count that it was last told of.
    watcher: Option<(Watcher<'a>, u64)>,
}

impl<'a> Input<'a> {
    /// Opens a file or a named pipe.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let name = path.as_ref().display().to_string();
        let mut file = File::open(&path).in_file(&name)?;
        let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        // Where `/dev/fd` holds no links, opening one of its files again shares the position of the first.
        let path =
            path.as_ref().canonicalize().ok().filter(|path| size.is_some() && !path.starts_with("/dev/fd"));
        let promised = size.zip(file.stream_position().ok()).map_or(0, |(size, at)| size.saturating_sub(at));
        Ok(Self { size, path, ..Self::new(name, Unshrunk { file, promised })? })
    }

    /// Reads from anything, which messages call `name`.
    pub fn new(name: impl Into<String>, mut bytes: impl Read + Send + 'a) -> Result<Self> {
        let (name, mut start) = (name.into(), Vec::new());
        bytes.by_ref().take(bgzf::HEADER_SIZE as u64).read_to_end(&mut start).in_file(&name)?;
        let consumed = Arc::<AtomicU64>::default();
        let bytes = io::Cursor::new(start.clone()).chain(bytes);
        let counted = |inner| Counted { inner, count: consumed.clone() };
        let buffered = |inner| BufReader::with_capacity(COMPRESSED_BUFFER_SIZE, counted(inner));
        let (compression, text): (_, Box<dyn Read + Send>) = match start[..] {
            _ if bgzf::block_size(&start).is_some() => {
                (Some("BGZF"), Box::new(BgzfReader::new(bytes, consumed.clone())))
            }
            [0x1F, 0x8B, ..] => (Some("gzip"), Box::new(MultiGzDecoder::new(buffered(bytes)))),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                let mut decoder = zstd::Decoder::with_buffer(buffered(bytes)).in_file(&name)?;
                decoder.window_log_max(MAX_ZSTD_WINDOW_LOG).in_file(&name)?;
                (Some("zstd"), Box::new(decoder))
            }
            _ => (None, Box::new(counted(bytes))),
        };
        Ok(Self { name, text, compression, size: None, path: None, consumed, watcher: None })
    }

    /// Tells `watcher` how many more bytes of the file have been read, whenever some have.
    #[must_use]
    pub fn watched(self, watcher: impl FnMut(u64) + Send + 'a) -> Self {
        Self { watcher: Some((Box::new(watcher), 0)), ..self }
    }

    /// What messages call this input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where the input can be opened a second time, if it is a regular file.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The size of all the text, if the rest inflates as the first `received` bytes did.
    pub(crate) fn forecast(&self, received: u64) -> Option<u64> {
        let consumed = self.consumed.load(Ordering::Relaxed).max(1);
        Some(((u128::from(self.size?) * u128::from(received) / u128::from(consumed)) as u64).max(received))
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some((watcher, told)) = &mut self.watcher {
            let consumed = self.consumed.load(Ordering::Relaxed);
            watcher(consumed - std::mem::replace(told, consumed));
        }
        self.text.read(buffer).map_err(|error| match self.compression {
            Some(format) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Error::corrupt(format_args!("the {format} data ends early; the file is cut short")).into()
            }
            Some(format)
                if error.raw_os_error().is_none()
                    && !error.get_ref().is_some_and(|inner| inner.is::<Error>()) =>
            {
                Error::corrupt(format_args!("the {format} data is damaged: {error}")).into()
            }
            _ => error,
        })
    }
}

/// A file that must not end before the size that it had when it was opened.
struct Unshrunk {
    file: File,
    promised: u64,
}

impl Read for Unshrunk {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.promised = self.promised.saturating_sub(count as u64);
        if count == 0 && self.promised > 0 && !buffer.is_empty() {
            return Err(Error::corrupt("the file shrank while it was being read").into());
        }
        Ok(count)
    }
}

struct Counted<R> {
    inner: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| _ = self.count.fetch_add(count as u64, Ordering::Relaxed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_shrinks_to_a_sound_end_is_an_error() {
        let record = b"@read\nACGT\n+\nIIII\n";
        for member in [record.to_vec(), zstd::bulk::compress(record, 1).unwrap()] {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, member.repeat(10)).unwrap();
            let mut input = Input::open(&file).unwrap();
            file.as_file().set_len(5 * member.len() as u64).unwrap();
            let error = input.read_to_end(&mut Vec::new()).unwrap_err();
            assert_eq!(error.to_string(), "the file shrank while it was being read");
        }
    }
}
