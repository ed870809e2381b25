use std::ops::Range;

use seqcask_fastq::Batch;
use seqcask_io::{Context, Cursor, Error, ErrorKind, Result, pipeline};

use crate::block::{PAYLOAD_HEAD_SIZE, Payload};
use crate::frame::{BLOCK_HEAD_SIZE, BLOCK_MARKER, BLOCK_START_SIZE, checked_payload, payload_size};
use crate::{Archive, Columns, Damage, Layout, blocks_in_flight};

const SEARCH_WINDOW: u64 = 64 << 10;

/// What [`Archive::recover`] saved and lost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Recovery {
    /// The number of reads saved.
    pub reads: u64,
    /// The blocks that were lost, where the index could name them.
    pub lost_blocks: Vec<Damage>,
    /// Without an index: the stretches of the file that gave no reads. How many they held is not known.
    pub lost_bytes: Vec<Range<u64>>,
    /// Without an index: whether the archive's last block was never reached.
    pub is_cut_short: bool,
}

impl Recovery {
    /// Whether every read was saved.
    pub fn is_complete(&self) -> bool {
        self.lost_blocks.is_empty() && self.lost_bytes.is_empty() && !self.is_cut_short
    }
}

impl Archive {
    /// Hands every sound block to `visit`, searching for them if the index is lost.
    pub fn recover(&self, mut visit: impl FnMut(&mut Batch) -> Result<()>) -> Result<Recovery> {
        if self.header().layout != Layout::Plain {
            let cause = "the reordered layout has no index and no separate blocks, so it cannot be recovered";
            return Err(Error::unsupported(cause).in_file(self.name()));
        }
        let (mut recovery, mut reads) = (Recovery::default(), 0);
        let has_index = unless_corrupt(self.index())?.is_some();
        let visit = |batch: &mut Batch| {
            batch.first_read = if has_index { batch.first_read } else { reads };
            reads += batch.len() as u64;
            visit(batch)
        };
        if has_index {
            self.salvage(visit, &mut recovery.lost_blocks)?;
        } else {
            self.search(visit, &mut recovery)?;
        }
        Ok(Recovery { reads, ..recovery })
    }

    fn search(&self, mut visit: impl FnMut(&mut Batch) -> Result<()>, recovery: &mut Recovery) -> Result<()> {
        let decoder = self.decoder()?;
        let mut accounted = self.header_size;
        if self.header().has_reference {
            accounted += 8 + u64::from(Cursor::new(&self.read_vec(accounted..accounted + 4)?).u32()?);
        }
        let mut position = accounted;
        pipeline::ordered_within(
            blocks_in_flight(),
            |(place, frame, _): &mut (u64, Vec<u8>, Option<Batch>)| {
                let Some(found) = self.next_frame(position)? else { return Ok(false) };
                (*place, *frame) = found;
                position = *place + frame.len() as u64;
                Ok(true)
            },
            |(_, frame, decoded), (): &mut ()| {
                let mut batch = decoded.take().unwrap_or_default();
                let payload = Payload::parse(&frame[BLOCK_HEAD_SIZE..]);
                let outcome =
                    payload.and_then(|payload| decoder.decode(&payload, Columns::ALL, false, &mut batch));
                let is_sound = unless_corrupt(outcome).in_file(self.name())?.is_some();
                *decoded = (is_sound && batch.len().is_multiple_of(self.header().group_size.into()))
                    .then_some(batch);
                Ok(())
            },
            |(place, frame, decoded)| {
                let Some(batch) = decoded else { return Ok(()) };
                recovery.lost_bytes.extend((accounted < *place).then_some(accounted..*place));
                accounted = *place + frame.len() as u64;
                visit(batch)
            },
        )?;
        let next = self.read_vec(accounted..(accounted + BLOCK_START_SIZE as u64).min(self.size()))?;
        if !matches!(payload_size(&next), Ok(0)) {
            recovery.is_cut_short = true;
            recovery.lost_bytes.extend((accounted < self.size()).then_some(accounted..self.size()));
        }
        Ok(())
    }

    /// The first frame from `position` on whose checksum is right, and its offset.
    fn next_frame(&self, mut position: u64) -> Result<Option<(u64, Vec<u8>)>> {
        while position + (BLOCK_HEAD_SIZE as u64) < self.size() {
            let window = self.read_vec(position..(position + SEARCH_WINDOW).min(self.size()))?;
            for offset in memchr::memmem::find_iter(&window, BLOCK_MARKER).map(|hit| position + hit as u64) {
                if let Some(frame) = unless_corrupt(self.frame_at(offset))? {
                    return Ok(Some((offset, frame)));
                }
            }
            position += SEARCH_WINDOW - BLOCK_MARKER.len() as u64 + 1;
        }
        Ok(None)
    }

    fn frame_at(&self, offset: u64) -> Result<Vec<u8>> {
        let size = payload_size(&self.read_vec(offset..offset + BLOCK_START_SIZE as u64)?)?;
        // Three small reads rule a false marker out before the size that it claims is read.
        let mut end = offset + (BLOCK_HEAD_SIZE + PAYLOAD_HEAD_SIZE) as u64;
        for _ in 0..3 {
            end += 4 + u64::from(Cursor::new(&self.read_vec(end..end + 4)?).u32()?);
        }
        if end - offset != (BLOCK_HEAD_SIZE + size) as u64 {
            return Err(Error::corrupt("the payload is not three streams"));
        }
        let frame = self.read_vec(offset..end)?;
        checked_payload(&frame)?;
        Ok(frame)
    }
}

fn unless_corrupt<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::Corrupt => Ok(None),
        other => other.map(Some),
    }
}
