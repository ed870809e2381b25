//! The formats that are lines of text: FASTQ and FASTA headers, and SAM.

use std::io::{BufRead, Read};

use foldhash::HashMap;
use seqcask_io::{Context, Error, Result};

use crate::collect::{Collector, LONGEST_RECORD, Record, check_size, leading_uuid};
use crate::query::Sieve;
use crate::{Alignments, Tag};

/// The value of a field such as `BC:Z:barcode01`, if it has this tag.
fn tag_value(field: &[u8], tag: [u8; 2]) -> Option<&[u8]> {
    match field.strip_prefix(&tag)? {
        [b':', _, b':', value @ ..] => Some(value),
        _ => None,
    }
}

/// Adds a header line without its `@`. Dorado writes SAM tags there, and MinKNOW and Guppy `key=value`.
pub(crate) fn add_header(header: &[u8], collector: &mut Collector) {
    let words = || header.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let find = |tag, key: Option<&str>| {
        words().skip(1).find_map(|word| tag_value(word, tag).or_else(|| word.strip_prefix(key?.as_bytes())))
    };
    // The sequence archives put an accession before the read's own name.
    let name = words().take(2).find(|word| leading_uuid(word).is_some()).or_else(|| words().next());
    let group = collector.group_by.and_then(|Tag(tag)| find(tag, (tag == *b"BC").then_some("barcode=")));
    let parent = find(*b"pi", Some("parent_read_id="));
    collector.add(Record { name: name.unwrap_or_default(), parent, group, is_rejected: false });
}

fn for_each_line(mut input: impl BufRead, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut line = Vec::new();
    for number in 1u64.. {
        line.clear();
        if input.by_ref().take(LONGEST_RECORD + 1).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        check_size(line.len() as u64).at(format_args!("line {number}"))?;
        let line = line.trim_ascii_end();
        if memchr::memchr(b'\r', line).is_some() {
            let error = Error::corrupt("lines end in CR alone, where LF or CR LF is needed");
            return Err(error.at(format_args!("line {number}")));
        }
        if !line.is_empty() {
            visit(line).at(format_args!("line {number}"))?;
        }
    }
    Ok(())
}

pub(crate) fn read_fasta(input: impl BufRead, collector: &mut Collector) -> Result<()> {
    for_each_line(input, |line| {
        line.strip_prefix(b">").inspect(|header| add_header(header, collector));
        Ok(())
    })
}

/// The columns of an alignment line that matter here.
pub(crate) struct SamLine<'a> {
    name: &'a [u8],
    flags: u16,
    reference: &'a [u8],
    position: u32,
    cigar: &'a [u8],
    tags: &'a [u8],
}

impl<'a> SamLine<'a> {
    pub(crate) fn parse(line: &'a [u8]) -> Option<Self> {
        let mut fields = fields(line);
        let [name, flags, reference, position, quality, cigar] =
            [(); 6].map(|()| fields.next().unwrap_or_default());
        let ends_as_cigar = cigar.last().is_some_and(|last| b"*MIDNSHP=X".contains(last));
        number::<u8>(quality).filter(|_| ends_as_cigar)?;
        let tags = memchr::memchr_iter(b'\t', line).nth(10).map_or(&[][..], |tab| &line[tab + 1..]);
        Some(Self { name, flags: number(flags)?, reference, position: number(position)?, cigar, tags })
    }

    fn reference_length(&self) -> Result<i64> {
        let operations =
            self.cigar.split_inclusive(|byte| !byte.is_ascii_digit()).filter_map(<[u8]>::split_last);
        let lengths =
            operations.filter(|(kind, _)| b"MDN=X".contains(kind)).map(|(_, digits)| number::<u32>(digits));
        let sum = lengths.map(|length| length.map(i64::from)).sum::<Option<i64>>();
        sum.ok_or_else(|| Error::corrupt("the CIGAR is malformed"))
    }
}

fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\t', line).chain([line.len()]);
    ends.map(move |end| &line[std::mem::replace(&mut start, end + 1)..end])
}

fn number<T: std::str::FromStr>(digits: &[u8]) -> Option<T> {
    str::from_utf8(digits).ok()?.parse().ok()
}

pub(crate) fn read_sam(input: impl BufRead, choice: &Alignments, collector: &mut Collector) -> Result<()> {
    let (mut references, mut indices, mut sieve) = (Vec::new(), HashMap::default(), None);
    for_each_line(input, |line| {
        if line.starts_with(b"@") {
            let name = fields(line).find_map(|field| field.strip_prefix(b"SN:"));
            if let Some(name) = name.filter(|_| line.starts_with(b"@SQ\t")) {
                indices.entry(name.to_vec()).or_insert(references.len());
                references.push(name.to_vec());
            }
            return Ok(());
        }
        let sam = SamLine::parse(line).filter(|_| fields(line).nth(10).is_some());
        let sam = sam.ok_or_else(|| Error::corrupt("this is not a SAM record of 11 columns"))?;
        let sieve = match &sieve {
            Some(sieve) => sieve,
            None => sieve.insert(Sieve::new(choice, &references)?),
        };
        let place = || {
            Ok((indices.get(sam.reference).copied(), i64::from(sam.position) - 1, sam.reference_length()?))
        };
        let find = |tag| fields(sam.tags).find_map(|field| tag_value(field, tag));
        let (parent, group) = (find(*b"pi"), collector.group_by.and_then(|Tag(tag)| find(tag)));
        collector.add(Record {
            name: sam.name,
            parent,
            group,
            is_rejected: !sieve.passes(sam.flags, place)?,
        });
        Ok(())
    })
}
