//! The framing and verified metadata of one message.

use flatbuffers::{Follow, Verifiable, VerifierOptions};
use seqcask_io::{Cursor, Error, Result};

use crate::generated as fb;

/// Stands before the length of every message's metadata.
pub(crate) const CONTINUATION: [u8; 4] = [0xFF; 4];
/// The stored number of metadata version V5.
pub(crate) const V5: i16 = 4;
const V4: i16 = 3;

/// The root of a flatbuffer, which may not look much larger than it is by sharing its parts.
pub(crate) fn verified<'a, T: Follow<'a> + Verifiable + 'a>(bytes: &'a [u8]) -> Result<T::Inner> {
    let options = VerifierOptions { max_apparent_size: bytes.len().saturating_mul(16), ..Default::default() };
    flatbuffers::root_with_opts::<T>(&options, bytes)
        .map_err(|_| Error::corrupt("the Arrow metadata is damaged"))
}

/// The size of a message's prefix and metadata, from its first eight bytes.
pub(crate) fn header_size(prefix: [u8; 8]) -> Result<u64> {
    let mut cursor = Cursor::new(&prefix);
    if cursor.array()? != CONTINUATION {
        return Err(Error::corrupt("no Arrow message starts here"));
    }
    Ok(8 + u64::from(cursor.u32()?))
}

/// The metadata of the message that `bytes` start with.
pub(crate) fn parse(bytes: &[u8]) -> Result<fb::Message<'_>> {
    let mut cursor = Cursor::new(bytes);
    let size = header_size(cursor.array()?)?;
    let message = verified::<fb::Message>(cursor.take(size - 8)?)?;
    match message.version() {
        V4 | V5 => Ok(message),
        other => {
            Err(Error::unsupported(format_args!("Arrow metadata V{} is not supported", i32::from(other) + 1)))
        }
    }
}
