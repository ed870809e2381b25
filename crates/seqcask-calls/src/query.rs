use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use seqcask_io::{Error, Result};

/// What to take from base calls. The default is every read.
#[derive(Clone, Debug, Default)]
pub struct Query {
    /// Which records count.
    pub alignments: Alignments,
    /// The tag whose values [`Calls::groups`](crate::Calls::groups) holds.
    pub group_by: Option<Tag>,
}

/// A choice among the records of SAM or BAM. A read is taken if any of its records is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Alignments {
    /// All records.
    #[default]
    All,
    /// Those that are aligned.
    Mapped,
    /// Those that are not.
    Unmapped,
    /// Those whose alignment overlaps one of these.
    Within(Vec<Region>),
}

/// `NAME`, `NAME:START` or `NAME:START-END`, counted from 1 with both ends included, as samtools has it.
///
/// It is kept as text, because names may hold colons and only a file's header can tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Region(pub String);

impl Region {
    /// The reference's index among `names`, and the positions from 0.
    pub(crate) fn resolve(&self, names: &[Vec<u8>]) -> Result<(usize, Range<i64>)> {
        let find = |name: &str| names.iter().position(|known| known == name.as_bytes());
        let text = self.0.trim();
        if let Some(index) = find(text) {
            return Ok((index, 0..i64::MAX));
        }
        let (name, span) = text.rsplit_once(':').unwrap_or((text, ""));
        let index =
            find(name).ok_or_else(|| match names.first().map(|name| String::from_utf8_lossy(name)) {
                Some(first) => {
                    Error::invalid(format_args!("there is no reference '{name}'; the first is '{first}'"))
                }
                None => Error::invalid("the header names no reference, so no region can be found"),
            })?;
        let (start, end) = span.split_once('-').unwrap_or((span, ""));
        let number = |text: &str, open| match text.trim() {
            "" => Some(open),
            digits => digits.replace(',', "").parse::<u32>().ok().map(i64::from),
        };
        let bounds = number(start, 1).zip(number(end, i64::MAX)).filter(|(start, end)| start <= end);
        let (start, end) = bounds
            .ok_or_else(|| Error::invalid(format_args!("'{text}' is not a region such as {name}:100-200")))?;
        Ok((index, start - 1..end))
    }
}

/// The two-character name of a SAM tag, such as `BC`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tag(pub(crate) [u8; 2]);

impl FromStr for Tag {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match *text.as_bytes() {
            [first, second] if first.is_ascii_alphabetic() && second.is_ascii_alphanumeric() => {
                Ok(Self([first, second]))
            }
            _ => Err(Error::invalid(format_args!("'{text}' is not a tag of two characters, such as BC"))),
        }
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

/// [`Alignments`], resolved against a file's references.
pub(crate) struct Sieve<'a> {
    choice: &'a Alignments,
    regions: Vec<(usize, Range<i64>)>,
}

impl<'a> Sieve<'a> {
    pub(crate) fn new(choice: &'a Alignments, references: &[Vec<u8>]) -> Result<Self> {
        let regions = if let Alignments::Within(regions) = choice { &regions[..] } else { &[] };
        Ok(Self {
            choice,
            regions: regions.iter().map(|region| region.resolve(references)).collect::<Result<_>>()?,
        })
    }

    /// `place` gives the reference, the first position from 0 and the length covered. It is called only if needed.
    pub(crate) fn passes(
        &self,
        flags: u16,
        place: impl FnOnce() -> Result<(Option<usize>, i64, i64)>,
    ) -> Result<bool> {
        let is_mapped = flags & 0x4 == 0;
        Ok(match self.choice {
            Alignments::All => true,
            Alignments::Unmapped => !is_mapped,
            Alignments::Within(_) if is_mapped => {
                let (reference, start, length) = place()?;
                self.regions.iter().any(|(index, span)| {
                    reference == Some(*index) && start < span.end && span.start < start + length.max(1)
                })
            }
            Alignments::Mapped | Alignments::Within(_) => is_mapped,
        })
    }
}
