//! The two framings of the format: marked blocks, and bare frames of a size, a checksum and content.

use std::io::{self, Read, Write};

use seqcask_io::{Cursor, Error, Result};

pub(crate) const BLOCK_MARKER: &[u8; 4] = b"FQXB";
/// A marker and a size. With size 0 this is the terminator.
pub(crate) const BLOCK_START_SIZE: usize = 12;
/// A marker, a size and a checksum.
pub(crate) const BLOCK_HEAD_SIZE: usize = 16;
pub(crate) const MAX_FRAME_SIZE: u64 = 1 << 31;

/// Appends up to `count` bytes, and returns whether all came. Memory grows only as they arrive.
pub(crate) fn read_up_to(input: impl Read, count: usize, bytes: &mut Vec<u8>) -> Result<bool> {
    Ok(input.take(count as u64).read_to_end(bytes)? == count)
}

pub(crate) fn cut_short() -> Error {
    Error::corrupt("the archive ends early; it is cut short")
}

pub(crate) fn read_array<const N: usize>(mut input: impl Read) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    match input.read_exact(&mut bytes) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(cut_short()),
        other => Ok(other.map(|()| bytes)?),
    }
}

pub(crate) fn check_crc(bytes: &[u8], expected: u32) -> Result<()> {
    if crc32c::crc32c(bytes) == expected { Ok(()) } else { Err(Error::corrupt("the checksum is wrong")) }
}

fn checked_size(size: u64) -> Result<usize> {
    if size > MAX_FRAME_SIZE {
        return Err(Error::corrupt(format_args!("a frame of {size} bytes is larger than the format allows")));
    }
    Ok(size as usize)
}

/// The payload size that a block's first bytes give.
pub(crate) fn payload_size(start: &[u8]) -> Result<usize> {
    let mut cursor = Cursor::new(start);
    if cursor.array()? != *BLOCK_MARKER {
        return Err(Error::corrupt("the block marker is missing"));
    }
    checked_size(cursor.u64()?)
}

/// The payload of a whole block frame, with its checksum checked.
pub(crate) fn checked_payload(frame: &[u8]) -> Result<&[u8]> {
    let mut cursor = Cursor::new(frame);
    let size = payload_size(cursor.take(BLOCK_START_SIZE)?)?;
    let crc = cursor.u32()?;
    if cursor.rest().len() != size {
        return Err(Error::corrupt("the block's size is not the one in the index"));
    }
    check_crc(cursor.rest(), crc).map(|()| cursor.rest())
}

/// Replaces `content` by that of the next bare frame.
pub(crate) fn read_frame(mut input: impl Read, content: &mut Vec<u8>) -> Result<()> {
    let size = checked_size(u32::from_le_bytes(read_array(&mut input)?).into())?;
    let crc = u32::from_le_bytes(read_array(&mut input)?);
    content.clear();
    if !read_up_to(input, size, content)? {
        return Err(cut_short());
    }
    check_crc(content, crc)
}

pub(crate) fn write_frame(mut output: impl Write, content: &[u8]) -> Result<()> {
    let size = checked_size(content.len() as u64)? as u32;
    output.write_all([size, crc32c::crc32c(content)].map(u32::to_le_bytes).as_flattened())?;
    Ok(output.write_all(content)?)
}

/// Counts and checksums the bytes that pass through, in either direction.
#[derive(Debug)]
pub(crate) struct Tally<T> {
    pub(crate) inner: T,
    pub(crate) position: u64,
    pub(crate) crc: u32,
}

impl<T> Tally<T> {
    pub(crate) fn new(inner: T) -> Self {
        Self { inner, position: 0, crc: 0 }
    }

    fn add(&mut self, bytes: &[u8]) {
        self.position += bytes.len() as u64;
        self.crc = crc32c::crc32c_append(self.crc, bytes);
    }
}

impl<R: Read> Read for Tally<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).inspect(|&count| self.add(&buffer[..count]))
    }
}

impl<W: Write> Write for Tally<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner.write(bytes).inspect(|&count| self.add(&bytes[..count]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
