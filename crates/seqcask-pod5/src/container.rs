//! The signatures, markers and footer around the three tables.

use std::fmt;
use std::ops::Range;

use seqcask_io::{Cursor, Error, Format, Result, Source};

use crate::generated as fb;

pub(crate) const SIGNATURE: &[u8] = Format::Pod5.signature();
pub(crate) const FOOTER_MAGIC: &[u8] = b"FOOTER\0\0";
pub(crate) const MARKER_SIZE: u64 = 16;
/// The signature and the first marker.
pub(crate) const HEAD_SIZE: u64 = 24;
/// The footer's length, the last marker and the signature.
const TAIL_SIZE: u64 = 32;
const LARGEST_FOOTER: u64 = 1 << 20;

/// What a file says of its origin.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileInfo {
    /// The file's own UUID.
    pub identifier: String,
    /// The program that wrote it.
    pub software: String,
    /// The POD5 version that it claims, which does not always tell its generation.
    pub version: String,
}

/// A table, by its content type in the footer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableKind {
    Reads = 0,
    Signal = 1,
    Runs = 4,
}

impl fmt::Display for TableKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reads => "reads table",
            Self::Signal => "signal table",
            Self::Runs => "run-info table",
        })
    }
}

#[derive(Debug)]
pub(crate) struct Footer {
    pub(crate) info: FileInfo,
    pub(crate) tables: Vec<(TableKind, Range<u64>)>,
    /// The offset of the flatbuffer.
    pub(crate) start: u64,
}

impl Footer {
    pub(crate) fn read(source: &dyn Source) -> Result<Self> {
        let unfinished = || {
            Error::corrupt(
                "the file has no POD5 footer: it is unfinished (its writer was stopped, or is still at work) \
                 or was cut short; `seqcask recover` salvages its reads",
            )
        };
        let damaged = || Error::corrupt("the POD5 footer is damaged; `seqcask recover` salvages the reads");
        let end =
            source.size().checked_sub(TAIL_SIZE).filter(|&end| end >= HEAD_SIZE).ok_or_else(unfinished)?;
        let tail = source.read_vec(end..source.size())?;
        if !tail.ends_with(SIGNATURE) {
            return Err(unfinished());
        }
        let size = Cursor::new(&tail).u64()?;
        let start = end.checked_sub(size).filter(|_| size <= LARGEST_FOOTER).ok_or_else(damaged)?;
        let bytes = source.read_vec(start..end)?;
        let stored = flatbuffers::root::<fb::Footer>(&bytes).map_err(|_| damaged())?;

        let mut tables = Vec::new();
        for embedded in stored.contents().iter().flatten() {
            let kinds = [TableKind::Reads, TableKind::Signal, TableKind::Runs];
            // The other content types are indices, which nothing depends on.
            let Some(kind) = kinds.into_iter().find(|&kind| kind as i16 == embedded.content()) else {
                continue;
            };
            let offset = embedded.offset() as u64;
            let table_end = offset.checked_add(embedded.size() as u64).filter(|&end| end <= start);
            if embedded.format() != 0 || tables.iter().any(|(other, _)| *other == kind) {
                return Err(damaged());
            }
            tables.push((kind, offset..table_end.ok_or_else(damaged)?));
        }
        let [identifier, software, version] = [stored.identifier(), stored.software(), stored.version()]
            .map(|text| text.unwrap_or_default().to_owned());
        Ok(Self { info: FileInfo { identifier, software, version }, tables, start })
    }

    /// Appends all that follows the last table's marker.
    pub(crate) fn encode(&self, marker: &[u8; 16], out: &mut Vec<u8>) {
        let mut builder = flatbuffers::FlatBufferBuilder::new();
        let tables = Vec::from_iter(self.tables.iter().map(|(kind, range)| {
            let (offset, size) = (range.start as i64, (range.end - range.start) as i64);
            fb::Embedded::create(
                &mut builder,
                &fb::EmbeddedArgs { offset, size, format: 0, content: *kind as i16 },
            )
        }));
        let FileInfo { identifier, software, version } = &self.info;
        let [identifier, software, version] =
            [identifier, software, version].map(|text| Some(builder.create_string(text)));
        let args =
            fb::FooterArgs { identifier, software, version, contents: Some(builder.create_vector(&tables)) };
        let footer = fb::Footer::create(&mut builder, &args);
        builder.finish_minimal(footer);
        let mut footer = builder.finished_data().to_vec();
        footer.resize(footer.len().next_multiple_of(8), 0);
        out.extend([FOOTER_MAGIC, &footer, &(footer.len() as u64).to_le_bytes(), marker, SIGNATURE].concat());
    }

    pub(crate) fn table(&self, wanted: TableKind) -> Option<Range<u64>> {
        self.tables.iter().find(|(kind, _)| *kind == wanted).map(|(_, range)| range.clone())
    }
}
