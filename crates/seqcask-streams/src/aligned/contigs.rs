//! Methods 1 and 2: each read is a script on one contig, or plain.

use rayon::prelude::*;
use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::nucleotide::{extend_oriented, reverse_complement};
use seqcask_overlap::{Index, Sequences, Workspace};

use super::field::{put_packed, put_varints, take_count, take_packed};
use super::reference::{put_table, take_table};
use super::script_reader::{ClosingFields, Source};
use super::script_writer::ScriptWriter;
use super::{MAX_VARINT_BYTES, Reference, read_opening, write_body};
use crate::resize_for_overwrite;
use crate::varint::{unzigzag, zigzag};

const SCRIPT: u8 = 0;
const PLAIN: u8 = 1;

/// Where a body's contigs are stored. The values are the sequence methods.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ContigSource {
    Block = 1,
    Frame = 2,
}

impl ContigSource {
    fn magic(self) -> [u8; 4] {
        [b'L', b'R', b'O', self as u8]
    }
}

/// Appends the body that places `reads` on `contigs`, and patches them into `original`.
pub(crate) fn encode(
    reads: &Sequences<'_>,
    original: &[u8],
    contigs: &Index<'_>,
    source: ContigSource,
    out: &mut Vec<u8>,
) {
    let place = |workspace: &mut Workspace, read: usize| (read, contigs.place(reads.get(read), workspace));
    let mut entries: Vec<_> = (0..reads.len()).into_par_iter().map_init(Workspace::default, place).collect();
    let contigs = contigs.sequences();
    entries.sort_by_key(|(_, placed)| {
        placed.as_ref().map_or((contigs.len(), 0), |placed| (placed.contig, placed.start))
    });

    let mut scripts = ScriptWriter::new();
    let mut group_sizes = vec![0; contigs.len() + 1];
    let (mut strands, mut start_steps, mut turned, mut start) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (read, placed) in &entries {
        let Some(placed) = placed else {
            group_sizes[contigs.len()] += 1;
            scripts.push_plain(reads.get(*read));
            continue;
        };
        let before = if group_sizes[placed.contig] == 0 { 0 } else { start };
        start = placed.start;
        group_sizes[placed.contig] += 1;
        start_steps.push(zigzag((start - before) as i64) as usize);
        strands.push(u8::from(placed.is_reverse));
        turned.clear();
        extend_oriented(&mut turned, reads.get(*read), placed.is_reverse);
        let contig = &contigs.get(placed.contig)[start..];
        scripts.push_script(&placed.edits, &turned, |at| contig[at]);
    }
    write_body(source.magic(), reads, out, |out| {
        if source == ContigSource::Block {
            put_table(out, contigs);
        }
        put_varints(out, group_sizes);
        put_varints(out, entries.iter().map(|(read, _)| *read));
        put_packed(
            out,
            &Vec::from_iter(entries.iter().map(|(_, placed)| if placed.is_some() { SCRIPT } else { PLAIN })),
        );
        put_packed(out, &strands);
        put_varints(out, start_steps);
        scripts.write(reads.bases(), original, out);
    });
}

/// Decodes a body of method 2 against `reference`, or without one a body of method 1.
pub(crate) fn decode(
    body: &[u8],
    count: usize,
    reference: Option<&Reference>,
    bases: &mut Vec<u8>,
    lengths: &mut Vec<u32>,
) -> Result<()> {
    let source = if reference.is_some() { ContigSource::Frame } else { ContigSource::Block };
    let (mut cursor, total) = read_opening(body, source.magic(), count, lengths)?;
    let contigs = match reference {
        Some(Reference(contigs)) => contigs,
        None => &take_table(&mut cursor)?,
    };
    let group_sizes = take_packed(&mut cursor, (contigs.len() + 1) * MAX_VARINT_BYTES)?;
    let mut take = |bytes_each: usize| take_packed(&mut cursor, count * bytes_each);
    let fields = [group_sizes, take(MAX_VARINT_BYTES)?, take(1)?, take(1)?, take(MAX_VARINT_BYTES)?];
    let [mut group_sizes, mut numbers, mut kinds, mut strands, mut start_steps] =
        fields.each_ref().map(|field| Cursor::new(field));
    let closing = ClosingFields::take(&mut cursor, total)?;
    let mut scripts = closing.reader();

    resize_for_overwrite(bases, total)?;
    let (mut unbuilt, mut rest) = (Vec::new(), &mut bases[..]);
    unbuilt.try_reserve_exact(count)?;
    unbuilt.extend(lengths.iter().map(|&length| rest.split_off_mut(..length as usize)));
    for group in 0..=contigs.len() {
        let mut start = 0i64;
        for _ in 0..group_sizes.varint()? {
            let read = unbuilt.get_mut(take_count(&mut numbers)?).and_then(Option::take);
            let read = read.ok_or_else(|| Error::corrupt("a read is listed twice, or does not exist"))?;
            if kinds.u8()? == PLAIN {
                scripts.plain(read)?;
                continue;
            }
            if group == contigs.len() {
                return Err(Error::corrupt("a read has a script but no contig"));
            }
            start = start.saturating_add(unzigzag(start_steps.varint()?));
            scripts.run(
                Source::<false>(contigs.get(group)),
                usize::try_from(start).unwrap_or(usize::MAX),
                read,
            )?;
            if strands.u8()? != 0 {
                reverse_complement(read);
            }
        }
    }
    if unbuilt.iter().flatten().any(|read| !read.is_empty()) {
        return Err(Error::corrupt("a read is not listed"));
    }
    scripts.finish(bases)
}
