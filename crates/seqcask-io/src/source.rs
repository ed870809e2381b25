use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;

use crate::{Context, Error, ErrorKind, Result, grow_zeroed};

/// Bytes that can be read at any offset, from any thread.
pub trait Source: Send + Sync {
    /// What messages call this source.
    fn name(&self) -> &str;

    /// The size in bytes when the source was opened.
    fn size(&self) -> u64;

    /// Fills `buffer` from `offset`, or fails.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()>;

    /// Fills each buffer from its offset. A source with slow requests makes them at once.
    fn read_many(&self, requests: &mut [(u64, &mut [u8])]) -> Result<()> {
        requests.iter_mut().try_for_each(|(offset, buffer)| self.read_at(*offset, buffer))
    }

    /// All the bytes, if they are in memory.
    fn as_bytes(&self) -> Option<&[u8]> {
        None
    }

    /// How many unwanted bytes cost as much as one more request. Readers join ranges that are closer.
    fn request_cost(&self) -> u64 {
        8 << 10
    }

    /// The bytes of `range`: borrowed from the source if it is in memory, else read into `buffer`.
    ///
    /// The range may come straight from a file, since it is checked before anything is allocated.
    /// `buffer` only grows, so reusing it costs nothing.
    fn fetch<'a>(&'a self, range: Range<u64>, buffer: &'a mut Vec<u8>) -> Result<&'a [u8]> {
        let len = checked_len(self.name(), self.size(), &range)?;
        if let Some(bytes) = self.as_bytes() {
            return Ok(&bytes[range.start as usize..][..len]);
        }
        let buffer = grow_zeroed(buffer, len).in_file(self.name())?;
        self.read_at(range.start, buffer)?;
        Ok(buffer)
    }

    /// The offset of the first `pattern` that lies within `range`.
    fn find(&self, pattern: &[u8], range: Range<u64>) -> Result<Option<u64>> {
        let (mut start, end, mut step, mut buffer) =
            (range.start, range.end.min(self.size()), 1 << 12, Vec::new());
        while start < end {
            let window = self.fetch(start..end.min(start + step + pattern.len() as u64), &mut buffer)?;
            if let Some(index) = memchr::memmem::find(window, pattern) {
                return Ok(Some(start + index as u64));
            }
            (start, step) = (start + step, (2 * step).min(1 << 18));
        }
        Ok(None)
    }

    /// The bytes of `range` in a vector of their own, checked as in [`Source::fetch`].
    fn read_vec(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let (len, mut bytes) = (checked_len(self.name(), self.size(), &range)?, Vec::new());
        self.read_at(range.start, grow_zeroed(&mut bytes, len).in_file(self.name())?)?;
        bytes.truncate(len);
        Ok(bytes)
    }
}

pub(crate) fn checked_len(name: &str, size: u64, range: &Range<u64>) -> Result<usize> {
    let Range { start, end } = *range;
    let len = end.checked_sub(start).filter(|_| end <= size).and_then(|len| len.try_into().ok());
    len.ok_or_else(|| {
        Error::corrupt(format_args!("bytes {start} to {end} lie outside the file's {size}")).in_file(name)
    })
}

/// A file, read with positioned reads: quick on network storage, and safe if the file shrinks.
#[derive(Debug)]
pub struct FileSource {
    pub(crate) file: File,
    name: String,
    size: u64,
}

impl FileSource {
    /// Opens a file. Folders and pipes are refused.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        // Checked before opening, which would block on a pipe that has no writer.
        let metadata = path.metadata().in_file(&name)?;
        if !metadata.is_file() {
            let what = if metadata.is_dir() { "a folder" } else { "a pipe or device" };
            return Err(Error::invalid(format_args!("this is {what}, and a file is needed")).in_file(name));
        }
        let file = File::open(path).in_file(&name)?;
        Ok(Self { file, name, size: metadata.len() })
    }
}

impl Source for FileSource {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        checked_len(&self.name, self.size, &(offset..offset.saturating_add(buffer.len() as u64)))?;
        let result = std::os::unix::fs::FileExt::read_exact_at(&self.file, buffer, offset);
        result
            .map_err(|error| match error.kind() {
                kind @ io::ErrorKind::UnexpectedEof => {
                    Error::new(ErrorKind::Io(kind), "the file shrank while it was being read")
                }
                _ => error.into(),
            })
            .in_file(&self.name)
    }
}

/// Bytes in memory: a `Vec<u8>`, a static slice, or anything else that lends a slice.
#[derive(Debug)]
pub struct BytesSource<B = Vec<u8>> {
    name: String,
    bytes: B,
}

impl<B: AsRef<[u8]>> BytesSource<B> {
    /// A source that messages call `name`.
    pub fn new(name: impl Into<String>, bytes: B) -> Self {
        Self { name: name.into(), bytes }
    }
}

impl<B: AsRef<[u8]> + Send + Sync> Source for BytesSource<B> {
    fn name(&self) -> &str {
        &self.name
    }

    fn size(&self) -> u64 {
        self.bytes.as_ref().len() as u64
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let range = offset..offset.saturating_add(buffer.len() as u64);
        buffer.copy_from_slice(self.fetch(range, &mut Vec::new())?);
        Ok(())
    }

    fn as_bytes(&self) -> Option<&[u8]> {
        Some(self.bytes.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_gives_the_same_bytes_and_refuses_the_same_ranges() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, b"0123456789").unwrap();
        let sources: [&dyn Source; 3] = [
            &FileSource::open(&file).unwrap(),
            &FileSource::open(&file).unwrap().into_mapped().unwrap(),
            &BytesSource::new("bytes", b"0123456789"),
        ];
        for source in sources {
            assert_eq!(source.fetch(2..5, &mut vec![9; 20]).unwrap(), b"234");
            assert_eq!(source.read_vec(10..10).unwrap(), b"");
            assert_eq!(source.read_vec(3..u64::MAX).unwrap_err().kind(), ErrorKind::Corrupt);
            assert_eq!(source.read_at(8, &mut [0; 3]).unwrap_err().kind(), ErrorKind::Corrupt);
        }
    }

    #[test]
    fn a_file_that_shrinks_gives_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, [0; 100]).unwrap();
        let source = FileSource::open(&file).unwrap();
        file.as_file().set_len(10).unwrap();
        assert!(source.read_vec(0..50).unwrap_err().to_string().contains("shrank"));
    }
}
