//! Records out of one input, through a buffer that stays in the cache.

use std::io::Read;

use seqcask_io::{Context, Error, Result};
use xxhash_rust::xxh3::Xxh3Default;

use crate::parse::{Lines, Stop};
use crate::style::Seen;
use crate::{Batch, Input};

const BUFFER_SIZE: usize = 128 << 10;
/// The most text that one record may take.
const MAX_RECORD_SIZE: usize = 512 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub(crate) struct Splitter<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) seen: Seen,
    pub(crate) hasher: Option<Box<Xxh3Default>>,
    pub(crate) records: u64,
    buffer: Vec<u8>,
    unread: std::ops::Range<usize>,
    /// How much text the input has given.
    received: u64,
    is_drained: bool,
}

impl<'a> Splitter<'a> {
    pub(crate) fn new(input: Input<'a>) -> Self {
        let (seen, buffer) = (Seen::default(), vec![0; BUFFER_SIZE]);
        Self { input, seen, hasher: None, records: 0, buffer, unread: 0..0, received: 0, is_drained: false }
    }

    /// Appends `count` records, or as many as are left, and returns how many.
    pub(crate) fn read(&mut self, batch: &mut Batch, count: usize) -> Result<usize> {
        let mut taken = 0;
        loop {
            let rest = &self.buffer[self.unread.clone()];
            let mut lines = Lines { rest, is_last: self.is_drained, seen: self.seen };
            let stop = (taken..count).try_for_each(|_| lines.take_record(batch).map(|()| taken += 1));
            (self.unread.start, self.seen) = (self.unread.end - lines.rest.len(), lines.seen);
            let failure = match stop {
                Ok(()) => break,
                Err(Stop::End) => {
                    self.seen.irregular |= !self.unread.is_empty();
                    self.unread.start = self.unread.end;
                    break;
                }
                Err(Stop::Invalid(cause)) => Err(Error::corrupt(cause)),
                Err(Stop::NeedsMore) => self.refill(),
            };
            let record = self.records + taken as u64 + 1;
            failure.at(format_args!("record {record}")).in_file(self.input.name())?;
        }
        self.records += taken as u64;
        Ok(taken)
    }

    /// Whether all text is known to have been split.
    pub(crate) fn is_finished(&self) -> bool {
        self.is_drained && self.unread.is_empty()
    }

    /// The text that has been split, and a forecast of all there is.
    pub(crate) fn progress(&self) -> (u64, Option<u64>) {
        let total = if self.is_drained { Some(self.received) } else { self.input.forecast(self.received) };
        (self.received - self.unread.len() as u64, total)
    }

    fn refill(&mut self) -> Result<()> {
        self.buffer.copy_within(self.unread.clone(), 0);
        self.unread = 0..self.unread.len();
        if self.unread.end >= MAX_RECORD_SIZE {
            return Err(Error::over_limit(format_args!("it is longer than {} MiB", MAX_RECORD_SIZE >> 20)));
        }
        // A record is parsed afresh after each refill, so a refill must at least double it.
        if self.unread.end > self.buffer.len() / 4 {
            self.buffer.resize((2 * self.buffer.len()).min(MAX_RECORD_SIZE), 0);
        }
        let kept = self.unread.end;
        while self.unread.end < self.buffer.len() && !self.is_drained {
            match self.input.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => self.is_drained = true,
                Ok(count) => self.unread.end += count,
                Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
        let fresh = &self.buffer[kept..self.unread.end];
        if self.received == 0 && fresh.starts_with(BYTE_ORDER_MARK) {
            (self.unread.start, self.seen.irregular) = (BYTE_ORDER_MARK.len(), true);
        }
        self.received += fresh.len() as u64;
        if let Some(hasher) = &mut self.hasher {
            hasher.update(fresh);
        }
        Ok(())
    }
}
