use crate::{Error, Result};

/// Checked reads from the front of a slice. Integers are little-endian and need no alignment.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    rest: &'a [u8],
    len: usize,
}

macro_rules! integer_readers {
    ($($name:ident)*) => {$(
        #[doc = concat!("Takes a `", stringify!($name), "`.")]
        #[inline]
        pub fn $name(&mut self) -> Result<$name> {
            self.array().map($name::from_le_bytes)
        }
    )*};
}

impl<'a> Cursor<'a> {
    /// A cursor at the start of `bytes`.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, len: bytes.len() }
    }

    /// How many bytes have been taken.
    #[inline]
    pub fn position(&self) -> usize {
        self.len - self.rest.len()
    }

    /// The bytes not yet taken.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// Whether every byte has been taken.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// Takes `count` bytes. The count may come straight from a file, in any integer type.
    #[inline]
    pub fn take(&mut self, count: impl TryInto<usize>) -> Result<&'a [u8]> {
        let split = count.try_into().ok().and_then(|count| self.rest.split_at_checked(count));
        let (taken, rest) = split.ok_or_else(|| self.ended())?;
        self.rest = rest;
        Ok(taken)
    }

    /// Takes `N` bytes.
    #[inline]
    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(|| self.ended())?;
        self.rest = rest;
        Ok(*taken)
    }

    integer_readers!(u8 u16 u32 u64 i32 i64);

    /// Takes an unsigned LEB128 number of at most 10 bytes, modulo 2^64.
    #[inline]
    pub fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..70).step_by(7) {
            let byte = self.u8()?;
            value |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(Error::corrupt("a varint is longer than 10 bytes"))
    }

    /// Takes a varint, then that many bytes.
    #[inline]
    pub fn blob(&mut self) -> Result<&'a [u8]> {
        let count = self.varint()?;
        self.take(count)
    }

    #[cold]
    fn ended(&self) -> Error {
        Error::corrupt(format_args!("the data ends early, at byte {} of {}", self.position(), self.len))
    }
}

/// The unsigned little-endian number in `bytes`, modulo 2^64.
#[inline]
pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_varints_of_every_length() {
        let mut cursor = Cursor::new(&[0, 0x7F, 0xAC, 2, 0x80, 0x80, 0x80, 0x80, 0x10]);
        assert_eq!([0; 4].map(|_| cursor.varint().unwrap()), [0, 127, 300, 1 << 32]);
        assert!(cursor.varint().is_err());
        assert!(Cursor::new(&[0x80; 11]).varint().is_err());
    }

    #[test]
    fn a_refused_take_takes_nothing() {
        let mut cursor = Cursor::new(&[1, 2, 3]);
        assert!(cursor.take(u64::MAX).is_err() && cursor.take(-1).is_err() && cursor.u32().is_err());
        assert_eq!(cursor.u16().unwrap(), 0x0201);
        assert_eq!((cursor.position(), cursor.rest()), (2, &[3][..]));
    }
}
