use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use seqcask::fqxv::{Archive, Batch, Columns, Header, Reader, Selection};
use seqcask::io::{BytesSource, Context, FileSource, Source};
use seqcask::remote::{Download, HttpSource, Options, as_url};
use seqcask::{Error, Result, public_name};

use crate::task::{Link, read_from};

/// Where bytes come from, as `seqcask.fqxv._sources` describes it.
#[derive(FromPyObject)]
pub(crate) enum Given {
    Bytes(PyBackedBytes),
    /// A path or URL, and the headers for its requests.
    Path(PathBuf, Vec<(String, String)>),
    File(Py<PyAny>),
}

impl Given {
    /// The part that any thread may use.
    pub(super) fn origin(&self, py: Python) -> Origin {
        match self {
            Self::Bytes(bytes) => Origin::Bytes(Arc::new(BytesSource::new("bytes", bytes.clone_ref(py)))),
            Self::Path(path, headers) => {
                Origin::Path(path.clone(), Options { headers: headers.clone(), ..Options::default() })
            }
            Self::File(_) => Origin::Supplied,
        }
    }

    pub(super) fn supply(&self, py: Python) -> PyResult<Vec<u8>> {
        if let Self::File(file) = self { read_from(py, file) } else { Ok(Vec::new()) }
    }
}

pub(super) enum Origin {
    Bytes(Arc<dyn Source>),
    Path(PathBuf, Options),
    /// A file object, which Python reads for us.
    Supplied,
}

pub(super) type Stream<'a> = Box<dyn Read + Send + 'a>;

impl Origin {
    pub(super) fn name(&self) -> String {
        match self {
            Self::Bytes(source) => source.name().into(),
            Self::Path(path, _) => public_name(path),
            Self::Supplied => "file object".into(),
        }
    }

    /// Whether opening it cannot wait for a network or another process.
    pub(super) fn is_at_hand(&self) -> bool {
        matches!(self, Self::Bytes(_)) || matches!(self, Self::Path(path, _) if path.is_file())
    }

    pub(super) fn connect(&self) -> Result<Arc<dyn Source>> {
        Ok(match self {
            Self::Bytes(source) => source.clone(),
            Self::Path(path, options) => match as_url(path) {
                Some(url) => Arc::new(HttpSource::open(url, options.clone())?),
                None => Arc::new(FileSource::open(path)?),
            },
            Self::Supplied => {
                return Err(Error::invalid("this needs a path, a URL or bytes, not a file object"));
            }
        })
    }

    /// The bytes from front to back. A file object is the task's input `number`.
    pub(super) fn stream<'a, T: Send>(&'a self, link: &'a Link<T>, number: usize) -> Result<Stream<'a>> {
        Ok(match self {
            Self::Bytes(source) => Box::new(link.guard(source.as_bytes().unwrap_or_default())),
            Self::Path(path, options) => match as_url(path) {
                Some(url) => Box::new(link.guard(Download::open(url, options.clone())?)),
                None => Box::new(link.guard(std::fs::File::open(path).in_file(self.name())?)),
            },
            Self::Supplied => Box::new(link.supplied(number)),
        })
    }

    /// Opens the archive in the way that fetches the least for this selection.
    pub(super) fn open<'a, T: Send>(
        &'a self,
        link: &'a Link<T>,
        selection: &Selection,
    ) -> Result<Opened<'a>> {
        let is_stream = match self {
            Self::Bytes(_) => false,
            Self::Path(path, _) if as_url(path).is_some() => *selection == Columns::ALL.into(),
            Self::Path(path, _) => path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir()),
            Self::Supplied => true,
        };
        Ok(match is_stream {
            true => Opened::Stream(Box::new(Reader::new(self.name(), self.stream(link, 0)?)?)),
            false => Opened::Archive(Box::new(Archive::open_shared(self.connect()?)?)),
        })
    }
}

pub(super) enum Opened<'a> {
    Archive(Box<Archive>),
    Stream(Box<Reader<Stream<'a>>>),
}

impl Opened<'_> {
    pub(super) fn header(&self) -> &Header {
        match self {
            Self::Archive(archive) => archive.header(),
            Self::Stream(reader) => reader.header(),
        }
    }

    pub(super) fn scan(
        self,
        selection: &Selection,
        visit: impl FnMut(&mut Batch) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Archive(archive) => archive.scan(selection, visit),
            Self::Stream(reader) => reader.scan(selection, visit),
        }
    }
}
