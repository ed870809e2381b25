use std::io::{self, Read};

use seqcask_io::Result;
use ureq::BodyReader;

use crate::Options;
use crate::client::Client;
use crate::failure::Failure;
use crate::reply::Version;

/// A whole file, read from front to back in one request. It needs ranges only to resume a reply that broke off.
pub struct Download {
    client: Client,
    version: Version,
    position: u64,
    body: Option<BodyReader<'static>>,
}

impl Download {
    /// Makes the request.
    pub fn open(url: &str, options: Options) -> Result<Self> {
        let client = Client::new(url, options)?;
        let reply = client.retrying(|| {
            let reply = client.get(None)?;
            if !reply.is_whole() {
                reply.check(0, &reply.version)?;
            }
            Ok(reply)
        })?;
        Ok(Self { client, version: reply.version, position: 0, body: Some(reply.body) })
    }

    /// The URL without its credentials and query.
    pub fn name(&self) -> &str {
        &self.client.name
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { client, version, position, body } = self;
        if buffer.is_empty() || version.size == Some(*position) {
            return Ok(0);
        }
        let count = client.retrying(|| {
            let mut open = match (body.take(), version.size.filter(|_| version.is_identified())) {
                (Some(open), _) => open,
                (None, Some(size)) => {
                    let reply = client.get(Some(*position..size))?;
                    if reply.is_whole() {
                        return Err(cannot_resume());
                    }
                    reply.check(*position, version)?;
                    reply.body
                }
                (None, None) => return Err(cannot_resume()),
            };
            let count = open.read(buffer)?;
            if count == 0 && version.size.is_some() {
                return Err(Failure::ends_early());
            }
            *body = Some(open);
            Ok(count)
        })?;
        *position += count as u64;
        Ok(count)
    }
}

fn cannot_resume() -> Failure {
    Failure::lasting("the server's reply broke off, and the server cannot resume it")
}
