use std::io;

use pyo3::{PyErr, PyResult, import_exception};
use seqcask::{Error, ErrorKind, Result};

import_exception!(seqcask.errors, FormatError);
import_exception!(seqcask.errors, RequestError);

/// Turns our errors into Python's.
pub(crate) trait Raise<T> {
    fn raise(self) -> PyResult<T>;
}

impl<T> Raise<T> for Result<T> {
    fn raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

pub(crate) fn exception(error: Error) -> PyErr {
    let message = error.to_string().replace("; -f replaces it", "; overwrite=True replaces it");
    match error.kind() {
        ErrorKind::Io(kind) => io::Error::new(kind, message).into(),
        ErrorKind::Invalid => RequestError::new_err(message),
        _ => FormatError::new_err(message),
    }
}
