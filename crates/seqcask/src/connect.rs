//! Paths and URLs alike.

use std::path::Path;
use std::sync::Arc;

use seqcask_io::{FileSource, Result, Source};

/// The bytes behind a path or, with the `remote` feature, a URL.
pub fn connect(path: &Path) -> Result<Arc<dyn Source>> {
    #[cfg(feature = "remote")]
    if let Some(url) = seqcask_remote::as_url(path) {
        return Ok(Arc::new(seqcask_remote::HttpSource::open(url, Default::default())?));
    }
    Ok(Arc::new(FileSource::open(path)?))
}

/// The reads that a list or a file of base calls names. `path` may be `-` for standard input, a pipe or a URL.
#[cfg(feature = "calls")]
pub fn read_calls(path: &Path, query: &crate::calls::Query) -> Result<crate::calls::Calls> {
    use seqcask_io::Format;

    use crate::calls::Calls;

    if path.as_os_str() == "-" {
        return Calls::read("standard input", std::io::stdin(), query);
    }
    // Of an archive with random access, only the names need be fetched.
    let archive = connect(path).ok().filter(|source| Format::detect(&**source, &[Format::Fqxv]).is_ok());
    if let Some(source) = archive {
        return Calls::of_archive(&crate::fqxv::Archive::open_shared(source)?, query);
    }
    #[cfg(feature = "remote")]
    if let Some(url) = seqcask_remote::as_url(path) {
        let download = seqcask_remote::Download::open(url, Default::default())?;
        return Calls::read(&seqcask_remote::public_name(url), download, query);
    }
    Calls::open(path, query)
}
