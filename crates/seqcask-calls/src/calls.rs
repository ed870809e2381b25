use std::io::{BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use seqcask_fastq::{Batch, Input};
use seqcask_fqxv::{Archive, Columns};
use seqcask_io::{Context, Error, Format, Result};
use seqcask_signal::{IdList, ReadId, Routes, RoutesBuilder, escape_for_path};

use crate::collect::Collector;
use crate::text::{SamLine, add_header, read_fasta, read_sam};
use crate::{Alignments, Counts, Query, Tag, bam};

/// Enough for the first six columns of SAM, even with the CIGAR of a very long read.
const START_SIZE: u64 = 1 << 20;

/// The reads that a file names.
#[derive(Clone, Debug, Default)]
pub struct Calls {
    /// The ids in the file's order, each once.
    pub ids: Vec<ReadId>,
    /// If the query has a tag: each id with each value that its records have, or with `unclassified`.
    pub groups: Vec<(ReadId, Arc<str>)>,
    /// How records became ids. A plain list has none.
    pub counts: Option<Counts>,
    /// What the user should know of how the file was read.
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Bam,
    Sam,
    Fastq,
    Fasta,
    Fqxv,
    List,
}

impl Kind {
    fn of(start: &[u8]) -> Result<Self> {
        let text = start.trim_ascii_start();
        let first_line = text.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let sam_headers = [b"@HD\t", b"@SQ\t", b"@RG\t", b"@PG\t", b"@CO\t"];
        Ok(match text {
            _ if start.starts_with(bam::SIGNATURE) => Self::Bam,
            _ if start.starts_with(Format::Fqxv.signature()) => Self::Fqxv,
            [b'C', b'R', b'A', b'M', 1..=4, ..] => {
                return Err(Error::unsupported("CRAM is not read; pipe it through `samtools view -h`"));
            }
            _ if Format::SIGNAL.iter().any(|format| start.starts_with(format.signature())) => {
                return Err(Error::unsupported(
                    "this is a signal file; `seqcask view --ids` lists its reads",
                ));
            }
            _ if sam_headers.iter().any(|header| text.starts_with(*header)) => Self::Sam,
            [b'@', ..] => Self::Fastq,
            [b'>', ..] => Self::Fasta,
            _ if SamLine::parse(first_line).is_some() => Self::Sam,
            _ => Self::List,
        })
    }

    fn check(self, query: &Query) -> Result<()> {
        if query.alignments != Alignments::All && !matches!(self, Self::Bam | Self::Sam) {
            return Err(Error::invalid("choosing reads by alignment needs SAM or BAM"));
        }
        if query.group_by.is_some() && self == Self::List {
            return Err(Error::invalid("a list of ids has no tags; give SAM, BAM, FASTQ or FQXV"));
        }
        Ok(())
    }
}

impl Calls {
    /// Reads any of the formats, plain or compressed, from something that messages call `name`.
    pub fn read(name: &str, bytes: impl Read + Send, query: &Query) -> Result<Self> {
        Self::read_input(Input::new(name, bytes)?, query).in_file(name)
    }

    /// Reads a file or a named pipe.
    pub fn open(path: impl AsRef<Path>, query: &Query) -> Result<Self> {
        Self::read_input(Input::open(&path)?, query).in_file(path.as_ref().display())
    }

    /// Reads an archive, of which only the names are fetched and decoded.
    pub fn of_archive(archive: &Archive, query: &Query) -> Result<Self> {
        Kind::Fqxv.check(query).in_file(archive.name())?;
        let mut collector = Collector::new(query.group_by);
        archive.scan(&Columns::NAMES.into(), |batch| add_batch(batch, &mut collector))?;
        collector.finish().in_file(archive.name())
    }

    /// Sends each read to a file named as `BC-barcode01.pod5` is, for each of its [`Calls::groups`].
    pub fn routes(&self, tag: Tag) -> Result<Routes> {
        let (mut routes, mut names) = (RoutesBuilder::default(), HashMap::default());
        for (id, group) in &self.groups {
            routes.add(
                id,
                names.entry(group).or_insert_with(|| format!("{tag}-{}.pod5", escape_for_path(group))),
            )?;
        }
        Ok(routes.finish())
    }

    fn read_input(mut input: Input, query: &Query) -> Result<Self> {
        let (name, mut start) = (input.name().to_owned(), Vec::new());
        input.by_ref().take(START_SIZE).read_to_end(&mut start)?;
        if start.starts_with("\u{FEFF}".as_bytes()) {
            start.drain(..3);
        }
        let kind = Kind::of(&start)?;
        kind.check(query)?;
        let input = BufReader::with_capacity(1 << 18, Cursor::new(start).chain(input));
        let mut collector = Collector::new(query.group_by);
        match kind {
            Kind::List => {
                let IdList { ids, notices } = IdList::read(input)?;
                return Ok(Self { ids, notices, ..Self::default() });
            }
            Kind::Bam => bam::read(input, &query.alignments, &mut collector)?,
            Kind::Sam => read_sam(input, &query.alignments, &mut collector)?,
            Kind::Fasta => read_fasta(input, &mut collector)?,
            Kind::Fqxv => seqcask_fqxv::Reader::new(name, input)?
                .scan(&Columns::NAMES.into(), |batch| add_batch(batch, &mut collector))?,
            Kind::Fastq => {
                let mut reader = seqcask_fastq::Reader::new(vec![Input::new(name, input)?]);
                let mut batch = Batch::default();
                while reader.read_more(&mut batch, usize::MAX)? {
                    add_batch(&mut batch, &mut collector)?;
                }
            }
        }
        collector.finish()
    }
}

fn add_batch(batch: &mut Batch, collector: &mut Collector) -> Result<()> {
    batch.iter().for_each(|record| add_header(record.name, collector));
    batch.clear();
    Ok(())
}
