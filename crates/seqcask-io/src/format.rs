use std::fmt;

use crate::{Error, Result, Source};

/// The formats that seqcask opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Nanopore signal in Arrow tables.
    Pod5,
    /// Nanopore signal in HDF5.
    Fast5,
    /// An archive of FASTQ.
    Fqxv,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 3] = [Self::Pod5, Self::Fast5, Self::Fqxv];
    /// The formats that hold signal.
    pub const SIGNAL: [Self; 2] = [Self::Pod5, Self::Fast5];

    /// The bytes that its files start with.
    pub const fn signature(self) -> &'static [u8] {
        match self {
            Self::Pod5 => b"\x8BPOD\r\n\x1A\n",
            Self::Fast5 => b"\x89HDF\r\n\x1A\n",
            Self::Fqxv => b"FQXV",
        }
    }

    /// The usual ending of its files' names, without the dot.
    pub const fn extension(self) -> &'static str {
        match self {
            Self::Pod5 => "pod5",
            Self::Fast5 => "fast5",
            Self::Fqxv => "fqxv",
        }
    }

    /// The format of a source, from its first bytes. Unless it is one of `wanted`, the error says what it is.
    pub fn detect(source: &dyn Source, wanted: &[Self]) -> Result<Self> {
        let start = source.read_vec(0..source.size().min(8))?;
        let found = Self::ALL.into_iter().find(|format| start.starts_with(format.signature()));
        if let Some(format) = found.filter(|format| wanted.contains(format)) {
            return Ok(format);
        }
        let wanted = Vec::from_iter(wanted.iter().map(Self::to_string)).join(" or ");
        let error = match (found, &start[..]) {
            (Some(other), _) => Error::unsupported(format_args!("this file is {other}, not {wanted}")),
            (None, []) => Error::corrupt("the file is empty"),
            (None, [0x1F, 0x8B, ..]) => Error::unsupported(format_args!("this file is gzip, not {wanted}")),
            (None, _) => Error::unsupported(format_args!("not a {wanted} file: it lacks the signature")),
        };
        Err(error.in_file(source.name()))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.extension().to_ascii_uppercase())
    }
}
