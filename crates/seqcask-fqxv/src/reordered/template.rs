//! Names that are made from a read's number.

use std::io::Write;
use std::ops::Range;

use seqcask_fastq::Batch;
use seqcask_io::{Cursor, Error, Result};
use seqcask_streams::varint::unzigzag;

const MAX_PARTS: u64 = 64;
const MAX_WIDTH: u64 = 1024;
/// The most bytes of names that one block may be given.
const MAX_NAMES_SIZE: usize = 1 << 31;

/// The template of the names 1, 2, 3 and so on.
pub(super) const COUNTER: &[u8] = &[1, 1, 2, 0];

enum Part {
    Text(Vec<u8>),
    Counter { first: i64, width: usize },
}

pub(super) struct Template(Vec<Part>);

impl Template {
    pub(super) fn parse(content: &[u8]) -> Result<Self> {
        let mut cursor = Cursor::new(content);
        let at_most = |value: u64, most: u64| {
            if value <= most {
                Ok(value as usize)
            } else {
                Err(Error::corrupt("a count is past the format's limit"))
            }
        };
        let count = at_most(cursor.varint()?, MAX_PARTS)?;
        let part = |_| match cursor.u8()? {
            0 => Ok(Part::Text(cursor.blob()?.to_vec())),
            1 => Ok(Part::Counter {
                first: unzigzag(cursor.varint()?),
                width: at_most(cursor.varint()?, MAX_WIDTH)?,
            }),
            tag => Err(Error::corrupt(format_args!("a part has tag {tag}"))),
        };
        (0..count).map(part).collect::<Result<_>>().map(Self)
    }

    /// Appends the names of these reads.
    pub(super) fn write(&self, reads: Range<usize>, batch: &mut Batch) -> Result<()> {
        let mut digits = Vec::new();
        for read in reads {
            let start = batch.names.len();
            for part in &self.0 {
                match part {
                    Part::Text(text) => {
                        batch.names.try_reserve(text.len()).map(|()| batch.names.extend(text))?
                    }
                    Part::Counter { first, width } => {
                        digits.clear();
                        write!(digits, "{}", first.wrapping_add(read as i64))?;
                        batch.names.try_reserve(digits.len().max(*width))?;
                        batch.names.extend(std::iter::repeat_n(b'0', width.saturating_sub(digits.len())));
                        batch.names.extend(&digits);
                    }
                }
            }
            if batch.names.len() > MAX_NAMES_SIZE {
                return Err(Error::over_limit("the names of one block take more than 2 GiB"));
            }
            batch.name_lengths.push((batch.names.len() - start) as u32);
        }
        Ok(())
    }
}
