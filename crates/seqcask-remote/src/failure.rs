use std::fmt::Display;
use std::io;
use std::time::Duration;

use seqcask_io::{Error, ErrorKind};
use ureq::http::StatusCode;

/// Why one request failed.
pub(crate) enum Failure {
    /// Another try may work, after at least `wait`.
    Passing {
        error: Error,
        wait: Duration,
    },
    Lasting(Error),
}

impl Failure {
    pub(crate) fn lasting(cause: impl Display) -> Self {
        Self::Lasting(Error::new(ErrorKind::Io(io::ErrorKind::Other), cause))
    }

    pub(crate) fn ends_early() -> Self {
        Self::passing(io::ErrorKind::UnexpectedEof, "the server's reply ends early")
    }

    pub(crate) fn changed() -> Self {
        Self::lasting("the file changed on the server while it was being read")
    }

    pub(crate) fn of_status(status: StatusCode, wait: Duration) -> Self {
        let error =
            |kind, hint| Error::new(ErrorKind::Io(kind), format_args!("the server says {status}{hint}"));
        match status.as_u16() {
            408 | 429 | 500 | 502..=504 => Self::Passing { error: error(io::ErrorKind::Other, ""), wait },
            401 | 403 => {
                Self::Lasting(error(io::ErrorKind::PermissionDenied, "; a signed URL may have expired"))
            }
            404 | 410 => Self::Lasting(error(io::ErrorKind::NotFound, "")),
            _ => Self::Lasting(error(io::ErrorKind::Other, "")),
        }
    }

    fn passing(kind: io::ErrorKind, cause: impl Display) -> Self {
        Self::Passing { error: Error::new(ErrorKind::Io(kind), cause), wait: Duration::ZERO }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        ureq::Error::from(error).into()
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        use ureq::Error::*;
        // Several of ureq's own messages quote the URL, so only those known not to are passed on.
        match error {
            Timeout(_) => Self::passing(io::ErrorKind::TimedOut, "the server does not answer"),
            Io(error) => match error.kind() {
                io::ErrorKind::UnexpectedEof => Self::ends_early(),
                io::ErrorKind::InvalidData => {
                    Self::lasting(format_args!("the secure connection failed: {error}"))
                }
                // A broken pipe would pass for the reader of our output having left.
                io::ErrorKind::BrokenPipe => {
                    Self::passing(io::ErrorKind::ConnectionReset, "the server hung up")
                }
                kind => Self::passing(kind, error),
            },
            ConnectionFailed | HostNotFound => Self::passing(io::ErrorKind::HostUnreachable, error),
            Rustls(_) | Tls(_) => Self::lasting(format_args!("the secure connection failed: {error}")),
            TooManyRedirects | RedirectFailed | InvalidProxyUrl | LargeResponseHeader(..) => {
                Self::lasting(error)
            }
            RequireHttpsOnly(_) => Self::lasting("the server redirects from https to plain http"),
            ConnectProxyFailed(_) => Self::lasting("the proxy refuses the connection"),
            BadUri(_) | Http(_) => Self::lasting("the URL, a header or a redirect is malformed"),
            _ => Self::lasting("the server's reply is not valid HTTP"),
        }
    }
}
