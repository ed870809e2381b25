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
