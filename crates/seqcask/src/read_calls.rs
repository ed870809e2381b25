use std::path::Path;

use seqcask_io::{Format, Result};

use crate::calls::{Calls, Query};
use crate::connect;
use crate::fqxv::Archive;

/// The reads that a list or a file of base calls names. `path` may be `-` for standard input, a pipe or a URL.
pub fn read_calls(path: &Path, query: &Query) -> Result<Calls> {
    if path.as_os_str() == "-" {
        return Calls::read("standard input", std::io::stdin(), query);
    }
    // Of an archive with random access, only the names need be fetched.
    let archive = connect(path).ok().filter(|source| Format::detect(&**source, &[Format::Fqxv]).is_ok());
    if let Some(source) = archive {
        return Calls::of_archive(&Archive::open_shared(source)?, query);
    }
    #[cfg(feature = "remote")]
    if let Some(url) = seqcask_remote::as_url(path) {
        let download = seqcask_remote::Download::open(url, Default::default())?;
        return Calls::read(&seqcask_remote::public_name(url), download, query);
    }
    Calls::open(path, query)
}
