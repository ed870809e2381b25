use std::io::Read;
use std::sync::{Mutex, PoisonError};
use std::thread;

use seqcask_io::{Error, Result, Source};

use crate::Options;
use crate::client::Client;
use crate::failure::Failure;
use crate::reply::{Version, ranges_ignored};

/// The first request learns the size and brings the signature and header that every reader starts with.
const HEAD_SIZE: u64 = 4096;

/// A file on a server that honours range requests.
pub struct HttpSource {
    client: Client,
    version: Version,
    size: u64,
    head: Vec<u8>,
}

impl HttpSource {
    /// Makes the first request. It is a GET, since presigned URLs allow no HEAD.
    pub fn open(url: &str, options: Options) -> Result<Self> {
        let client = Client::new(url, options)?;
        let (version, size, head) = client.retrying(|| {
            let mut reply = client.get(Some(0..HEAD_SIZE))?;
            let end = match reply.version.size {
                Some(size @ ..=HEAD_SIZE) if reply.is_whole() => size,
                _ => reply.check(0, &reply.version)?,
            };
            let mut head = vec![0; end.min(HEAD_SIZE) as usize];
            reply.body.read_exact(&mut head)?;
            release(reply.body);
            let size = reply.version.size.ok_or_else(ranges_ignored)?;
            Ok((reply.version, size, head))
        })?;
        Ok(Self { client, version, size, head })
    }

    /// Fills `rest` from `offset` and leaves both at what is still missing, so that another try can go on there.
    fn fill(&self, offset: &mut u64, rest: &mut &mut [u8]) -> Result<(), Failure> {
        // A server may send less than was asked for, and say so.
        while !rest.is_empty() {
            let wanted_end = *offset + rest.len() as u64;
            let mut reply = self.client.get(Some(*offset..wanted_end))?;
            let end = reply.check(*offset, &self.version)?.min(wanted_end);
            while *offset < end {
                let count = reply.body.read(&mut rest[..(end - *offset) as usize])?;
                rest.split_off_mut(..count).filter(|_| count > 0).ok_or_else(Failure::ends_early)?;
                *offset += count as u64;
            }
            release(reply.body);
        }
        Ok(())
    }
}

/// A connection is used again only once its reply has been seen to end.
fn release(mut body: impl Read) {
    let _ = body.read(&mut [0]);
}

impl Source for HttpSource {
    fn name(&self) -> &str {
        &self.client.name
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn read_at(&self, mut offset: u64, mut buffer: &mut [u8]) -> Result<()> {
        if offset.checked_add(buffer.len() as u64).is_none_or(|end| end > self.size) {
            let cause = format!("{} bytes at {offset} lie outside the file's {}", buffer.len(), self.size);
            return Err(Error::corrupt(cause).in_file(self.name()));
        }
        let mut held =
            usize::try_from(offset).ok().and_then(|start| self.head.get(start..)).unwrap_or_default();
        let count = held.read(buffer)?;
        (offset, buffer) = (offset + count as u64, &mut buffer[count..]);
        self.client.retrying(|| self.fill(&mut offset, &mut buffer))
    }

    fn read_many(&self, requests: &mut [(u64, &mut [u8])]) -> Result<()> {
        let workers = requests.len().min(self.client.options.connections);
        // An error takes the place of the queue, which stops the other workers.
        let queue = Mutex::new(Ok(requests.iter_mut()));
        let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || lock().as_mut().ok().and_then(Iterator::next);
        let work = || {
            while let Some((offset, buffer)) = next() {
                if let Err(error) = self.read_at(*offset, buffer) {
                    *lock() = Err(error);
                }
            }
        };
        // These threads only wait, so they are no part of the pool that computes.
        thread::scope(|scope| {
            (1..workers).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, work));
            work();
        });
        lock().as_ref().map(drop).map_err(Clone::clone)
    }

    fn request_cost(&self) -> u64 {
        64 << 10
    }
}
