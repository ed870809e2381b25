use std::ops::Range;

use seqcask_io::{Error, Result, Source};

use super::{Block, Table};
use crate::{MAGIC, generated as fb, message};

impl Table {
    /// The offset of the next file that starts within `range`.
    pub fn find_start(source: &dyn Source, range: Range<u64>) -> Result<Option<u64>> {
        source.find(&[&MAGIC[..], &message::CONTINUATION].concat(), range)
    }

    /// What is left of a file that starts `range`, found by walking its messages, with no need of a footer.
    ///
    /// After a damaged message it goes on with the next sound record batch. It takes no more dictionary batches
    /// then, because the lost message may have been a delta, and later values would get the wrong keys.
    pub fn salvage(source: &dyn Source, range: Range<u64>) -> Result<Self> {
        let mut buffer = Vec::new();
        let (first, header) = message_at(source, range.start + MAGIC.len() as u64, &mut buffer)?;
        let mut table =
            Self::empty(header.header_as_schema().ok_or_else(|| Error::corrupt("the schema is missing"))?)?;
        let (mut at, mut is_unbroken) = (first.body.start, true);
        while at < range.end {
            let found =
                message_at(source, at, &mut buffer).ok().filter(|(block, _)| block.body.end <= range.end);
            at = match found.map(|(block, header)| (header.header_type(), block.body.end, block)) {
                Some((fb::Header::Dictionary, end, block)) if is_unbroken => {
                    table.dictionaries.push(block);
                    end
                }
                Some((fb::Header::Batch, end, block))
                    if table.layout(source.fetch(at..block.body.start, &mut buffer)?, &block).is_ok() =>
                {
                    table.batches.push(block);
                    end
                }
                _ => {
                    is_unbroken = false;
                    next_candidate(source, at + 8..range.end, &mut buffer)?
                }
            };
        }
        Ok(table)
    }
}

/// Where the next message might start, or the end of `range`. Messages lie a multiple of 8 bytes apart.
fn next_candidate(source: &dyn Source, range: Range<u64>, buffer: &mut Vec<u8>) -> Result<u64> {
    const WINDOW: u64 = 1 << 14;
    for start in range.clone().step_by(WINDOW as usize) {
        let words = source.fetch(start..range.end.min(start + WINDOW), buffer)?.as_chunks().0;
        if let Some(index) = words.iter().position(|&word| header_size(word).is_some()) {
            return Ok(start + 8 * index as u64);
        }
    }
    Ok(range.end)
}

fn header_size(prefix: [u8; 8]) -> Option<u64> {
    const PLAUSIBLE: Range<u64> = 32..1 << 16;
    let size =
        prefix.starts_with(&message::CONTINUATION).then(|| message::header_size(prefix).ok()).flatten();
    size.filter(|size| PLAUSIBLE.contains(size))
}

fn message_at<'a>(
    source: &'a dyn Source,
    start: u64,
    buffer: &'a mut Vec<u8>,
) -> Result<(Block, fb::Message<'a>)> {
    let mut prefix = [0; 8];
    source.read_at(start, &mut prefix)?;
    let body = start + header_size(prefix).ok_or_else(|| Error::corrupt("no Arrow message starts here"))?;
    let header = message::parse(source.fetch(start..body, buffer)?)?;
    let size = u64::try_from(header.body_size()).map_err(|_| Error::corrupt("a body has a negative size"))?;
    Ok((Block { start, body: body..body + size }, header))
}
