use std::path::Path;

use seqcask_io::{Error, Format, Result};

use crate::connect;

/// A file of any format.
#[non_exhaustive]
pub enum Opened {
    /// POD5 or FAST5.
    #[cfg(feature = "signal")]
    Signal(crate::signal::File),
    /// An FQXV archive.
    #[cfg(feature = "fqxv")]
    Fqxv(crate::fqxv::Archive),
}

/// Opens a file, whose content tells its format.
pub fn open(path: impl AsRef<Path>) -> Result<Opened> {
    let source = connect(path.as_ref())?;
    #[allow(unreachable_patterns, reason = "the last arm serves builds that leave a format out")]
    match Format::detect(&*source, &Format::ALL)? {
        #[cfg(feature = "signal")]
        Format::Pod5 | Format::Fast5 => crate::signal::File::new(source).map(Opened::Signal),
        #[cfg(feature = "fqxv")]
        Format::Fqxv => crate::fqxv::Archive::open_shared(source).map(Opened::Fqxv),
        other => {
            Err(Error::unsupported(format_args!("this build does not open {other}")).in_file(source.name()))
        }
    }
}

/// The signal files that these files and folders stand for, as one dataset.
#[cfg(feature = "signal")]
pub fn open_dataset(paths: &[impl AsRef<Path>], recursive: bool) -> Result<crate::signal::Dataset> {
    let paths = seqcask_io::collect_inputs(paths, recursive, &Format::SIGNAL)?;
    Ok(crate::signal::Dataset::with_sources(paths, connect))
}
