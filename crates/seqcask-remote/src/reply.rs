use std::ops::Range;
use std::time::Duration;

use seqcask_io::Error;
use ureq::http::{Response, StatusCode};
use ureq::{Body, BodyReader};

use crate::failure::Failure;

/// What tells one state of a file from another.
#[derive(Clone, Debug)]
pub(crate) struct Version {
    pub(crate) size: Option<u64>,
    tag: Option<String>,
    modified: Option<String>,
}

impl Version {
    /// Whether a change that keeps the size would be noticed.
    pub(crate) fn is_identified(&self) -> bool {
        self.tag.is_some() || self.modified.is_some()
    }

    fn contradicts(&self, other: &Self) -> bool {
        fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> Option<bool> {
            Some(a.as_ref()? != b.as_ref()?)
        }
        // Mirrors agree on a tag more often than on a date.
        let content = differ(&self.tag, &other.tag).or_else(|| differ(&self.modified, &other.modified));
        [differ(&self.size, &other.size), content].contains(&Some(true))
    }
}

/// A reply that carries the file or a part of it.
pub(crate) struct Reply {
    pub(crate) version: Version,
    /// The part, unless the reply is the whole file.
    part: Option<Range<u64>>,
    pub(crate) body: BodyReader<'static>,
}

impl Reply {
    pub(crate) fn new(response: Response<Body>) -> Result<Self, Failure> {
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let (part, size) = match response.status() {
            StatusCode::OK => (None, response.body().content_length()),
            StatusCode::PARTIAL_CONTENT => header("content-range")
                .and_then(parse_content_range)
                .map(|(part, size)| (Some(part), Some(size)))
                .ok_or_else(|| Failure::lasting("the server's reply has no valid Content-Range"))?,
            // Ranges are asked for only within the size last seen, or from 0.
            StatusCode::RANGE_NOT_SATISFIABLE => (Some(0..0), Some(0)),
            status => {
                let seconds = header("retry-after").and_then(|text| text.parse().ok());
                return Err(Failure::of_status(status, Duration::from_secs(seconds.unwrap_or(0))));
            }
        };
        let [tag, modified] = ["etag", "last-modified"].map(|name| header(name).map(str::to_owned));
        Ok(Self { version: Version { size, tag, modified }, part, body: response.into_body().into_reader() })
    }

    /// Checks that this is the file seen before, from `start` on, and gives the end of what the reply holds.
    pub(crate) fn check(&self, start: u64, known: &Version) -> Result<u64, Failure> {
        match &self.part {
            _ if self.version.contradicts(known) => Err(Failure::changed()),
            Some(part) if part.start == start => Ok(part.end),
            Some(_) => Err(Failure::lasting("the server sent other bytes than those asked for")),
            None => Err(ranges_ignored()),
        }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.part.is_none()
    }
}

pub(crate) fn ranges_ignored() -> Failure {
    Failure::Lasting(Error::unsupported("the server ignores range requests; download the file first"))
}

/// The part and the file's size, from `bytes 0-99/1000`.
fn parse_content_range(text: &str) -> Option<(Range<u64>, u64)> {
    let (part, size) = text.get(6..).filter(|_| text[..6].eq_ignore_ascii_case("bytes "))?.split_once('/')?;
    let (first, last) = part.split_once('-')?;
    let (first, last, size): (u64, u64, u64) = (first.parse().ok()?, last.parse().ok()?, size.parse().ok()?);
    (first <= last && last < size).then(|| (first..last + 1, size))
}
