use std::ops::{BitOr, Range};

use seqcask_fastq::Format;

/// Which parts of each read are wanted. Combine the constants with `|`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns {
    /// The header lines.
    pub names: bool,
    /// The sequences.
    pub bases: bool,
    /// The quality characters.
    pub qualities: bool,
}

impl Columns {
    /// Whole reads.
    pub const ALL: Self = Self { names: true, bases: true, qualities: true };
    /// Names alone.
    pub const NAMES: Self = Self { names: true, bases: false, qualities: false };
    /// Sequences alone.
    pub const BASES: Self = Self { names: false, bases: true, qualities: false };
    /// Qualities alone.
    pub const QUALITIES: Self = Self { names: false, bases: false, qualities: true };
}

impl BitOr for Columns {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            names: self.names || other.names,
            bases: self.bases || other.bases,
            qualities: self.qualities || other.qualities,
        }
    }
}

impl From<Format> for Columns {
    /// The columns that a text format shows.
    fn from(format: Format) -> Self {
        match format {
            Format::Fastq => Self::ALL,
            Format::Fasta => Self::NAMES | Self::BASES,
            Format::Names => Self::NAMES,
        }
    }
}

/// What to read of an archive. The default is everything.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selection {
    /// The columns to decode. Streams that none of them needs are skipped.
    pub columns: Columns,
    /// The reads, numbered from 0 with mates counted separately. The range may run past the last read.
    pub reads: Range<u64>,
}

impl Default for Selection {
    fn default() -> Self {
        Columns::ALL.into()
    }
}

impl From<Columns> for Selection {
    fn from(columns: Columns) -> Self {
        Self { columns, reads: 0..u64::MAX }
    }
}

impl Selection {
    pub(crate) fn overlaps(&self, reads: &Range<u64>) -> bool {
        reads.start.max(self.reads.start) < reads.end.min(self.reads.end)
    }
}
