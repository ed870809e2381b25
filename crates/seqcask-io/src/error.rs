use std::{fmt, io};

use crate::Printable;

/// The result of anything in seqcask that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operating system or the network failed, in this way.
    Io(io::ErrorKind),
    /// The input breaks the rules of its format.
    Corrupt,
    /// The input is of another format, or uses a feature that is not implemented.
    Unsupported,
    /// The input is beyond a documented limit.
    OverLimit,
    /// The caller asked for something that cannot be done.
    Invalid,
}

/// A failure with its place: `run.pod5: signal batch 3: the data ends early`.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    message: String,
}

impl Error {
    /// An error of any kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { kind, file: None, message: message.to_string() }))
    }

    /// An error of kind [`ErrorKind::Corrupt`].
    #[cold]
    pub fn corrupt(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Corrupt, message)
    }

    /// An error of kind [`ErrorKind::Unsupported`].
    #[cold]
    pub fn unsupported(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// An error of kind [`ErrorKind::OverLimit`].
    #[cold]
    pub fn over_limit(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::OverLimit, message)
    }

    /// An error of kind [`ErrorKind::Invalid`].
    #[cold]
    pub fn invalid(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    /// Adds the enclosing place, such as `block 3`.
    #[cold]
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    /// Names the file, unless the error already names one.
    #[cold]
    #[must_use]
    pub fn in_file(mut self, name: impl fmt::Display) -> Self {
        self.0.file.get_or_insert_with(|| name.to_string());
        self
    }

    /// Whose fault this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file that failed, if known.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The place and the cause, without the file.
    pub fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(f, "{}: ", Printable(file))?;
        }
        Printable(self.message()).fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    /// An [`Error`] that travelled through `Read` or `Write` comes back as it was.
    #[cold]
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| Self::new(ErrorKind::Io(error.kind()), error))
    }
}

impl From<std::collections::TryReserveError> for Error {
    #[cold]
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::over_limit("there is not enough memory")
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error.kind() {
            ErrorKind::Io(kind) => kind,
            ErrorKind::Invalid => io::ErrorKind::InvalidInput,
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}

/// [`Error::at`] and [`Error::in_file`] for results. Pass `format_args!`: it costs nothing on success.
pub trait Context<T> {
    /// Adds the enclosing place to an error.
    fn at(self, place: impl fmt::Display) -> Result<T>;

    /// Adds the file to an error that names none.
    fn in_file(self, name: impl fmt::Display) -> Result<T>;
}

impl<T, E: Into<Error>> Context<T> for Result<T, E> {
    #[inline]
    fn at(self, place: impl fmt::Display) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }

    #[inline]
    fn in_file(self, name: impl fmt::Display) -> Result<T> {
        self.map_err(|error| error.into().in_file(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_from_the_outside_in_and_survives_a_trip_through_io() {
        let error = Error::corrupt("bad\x07").at("row 1").in_file("a").at("batch 2").in_file("b");
        let error = Error::from(io::Error::from(error));
        assert_eq!(error.kind(), ErrorKind::Corrupt);
        assert_eq!(error.to_string(), r"a: batch 2: row 1: bad\u{7}");
    }
}
