use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use uuid::Uuid;

/// A set of read ids.
pub type IdSet = foldhash::HashSet<ReadId>;

/// The name of a read. Ids sort as their text does, UUIDs first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReadId {
    /// A UUID, as in every real file: its bytes in the order of the text form.
    Uuid([u8; 16]),
    /// Any other text, which some made-up FAST5 files use and POD5 cannot hold.
    Other(Arc<str>),
}

impl ReadId {
    /// The id, if `text` is a UUID in either case, with or without hyphens.
    pub fn parse_uuid(text: &str) -> Option<Self> {
        Uuid::try_parse(text).ok().map(|uuid| Self::Uuid(uuid.into_bytes()))
    }

    /// The bytes of the UUID, if this is one.
    pub fn uuid(&self) -> Option<[u8; 16]> {
        match self {
            Self::Uuid(bytes) => Some(*bytes),
            Self::Other(_) => None,
        }
    }

    /// The text form, without allocating.
    pub fn text<'a>(&'a self, buffer: &'a mut [u8; 36]) -> &'a str {
        match self {
            Self::Uuid(bytes) => Uuid::from_bytes_ref(bytes).as_hyphenated().encode_lower(buffer),
            Self::Other(text) => text,
        }
    }
}

impl From<&str> for ReadId {
    fn from(text: &str) -> Self {
        Self::parse_uuid(text).unwrap_or_else(|| Self::Other(text.into()))
    }
}

impl Hash for ReadId {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Uuid(bytes) => state.write_u128(u128::from_le_bytes(*bytes)),
            Self::Other(text) => text.hash(state),
        }
    }
}

impl fmt::Display for ReadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.text(&mut [0; 36]))
    }
}

impl fmt::Debug for ReadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
