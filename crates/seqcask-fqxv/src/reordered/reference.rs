//! The reference frame of the reordered layout.

use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::short::{Assembly, Packed};
use seqcask_streams::lzma;
use seqcask_streams::sequence::{self, Effort};
use seqcask_streams::varint::{put_blob, put_varint};

const ONE_STREAM: u8 = 0;
const SEVERAL_STREAMS: u8 = 1;
const PACKED_LZMA: u8 = 4;
/// The assembly's contigs are joined into stretches of about this many bases, which code and decode in parallel.
const STRETCH: usize = 1 << 24;

/// The shortest LZMA match that pays, in bytes of four bases.
const MIN_MATCH: usize = 5;

/// Contigs, end to end.
#[derive(Default)]
pub(super) struct Reference {
    pub(super) letters: Vec<u8>,
    /// Where each contig starts, and then where the last ends.
    pub(super) bounds: Vec<usize>,
}

impl Reference {
    pub(super) fn parse(content: &[u8]) -> Result<Self> {
        let mut cursor = Cursor::new(content);
        let (letters, lengths) = match cursor.u8()? {
            ONE_STREAM => decode_streams(&mut cursor, 1)?,
            SEVERAL_STREAMS => cursor.varint().and_then(|count| decode_streams(&mut cursor, count))?,
            PACKED_LZMA => decode_packed(&mut cursor)?,
            method => return Err(Error::unsupported(format_args!("method {method} needs a newer reader"))),
        };
        let mut bounds = vec![0];
        bounds.try_reserve_exact(lengths.len())?;
        lengths.iter().for_each(|&length| bounds.push(bounds[bounds.len() - 1] + length as usize));
        Ok(Self { letters, bounds })
    }
}

fn decode_streams(cursor: &mut Cursor<'_>, count: u64) -> Result<(Vec<u8>, Vec<u32>)> {
    let groups = (0..count).map(|_| Ok((cursor.varint()?, cursor.blob()?))).collect::<Result<Vec<_>>>()?;
    let decode = |&(contigs, bytes): &(u64, &[u8])| {
        let (stream, mut letters) = (sequence::Stream::parse(bytes)?, Vec::new());
        if stream.lengths.len() as u64 != contigs {
            return Err(Error::corrupt("the number of contigs is wrong"));
        }
        stream.decode(&mut letters).map(|()| (letters, stream.lengths))
    };
    let (mut letters, mut lengths) = (Vec::new(), Vec::new());
    for groups in groups.chunks(2 * rayon::current_num_threads()) {
        for group in groups.par_iter().map(decode).collect::<Result<Vec<_>>>()? {
            letters.try_reserve(group.0.len())?;
            lengths.try_reserve(group.1.len())?;
            letters.extend(group.0);
            lengths.extend(group.1);
        }
    }
    Ok((letters, lengths))
}

fn decode_packed(cursor: &mut Cursor<'_>) -> Result<(Vec<u8>, Vec<u32>)> {
    let size = |value: u64| usize::try_from(value).unwrap_or(usize::MAX);
    let (contigs, table_size, mut table) = (cursor.varint()?, cursor.varint()?, Vec::new());
    lzma::decode(cursor.blob()?, size(table_size), &mut table)?;
    let mut table = Cursor::new(&table);
    let length = |_| u32::try_from(table.varint()?).map_err(|_| Error::corrupt("a contig is too long"));
    let lengths = (0..contigs).map(length).collect::<Result<Vec<_>>>()?;
    let total = cursor.varint()?;
    if total != lengths.iter().copied().map(u64::from).sum() {
        return Err(Error::corrupt("the contigs' lengths do not add up"));
    }
    let patches =
        (0..cursor.varint()?).map(|_| Ok((cursor.varint()?, cursor.u8()?))).collect::<Result<Vec<_>>>()?;
    let mut packed = Vec::new();
    lzma::decode(cursor.rest(), size(total.div_ceil(4)), &mut packed)?;
    let quad = |byte: &u8| [0, 2, 4, 6].map(|shift| b"ACGT"[usize::from(byte >> shift & 3)]);
    let mut quads = Vec::new();
    quads.try_reserve_exact(packed.len())?;
    seqcask_cpu::prefer_huge_pages(&quads);
    quads.extend(packed.iter().map(quad));
    let (mut letters, mut position) = (quads.into_flattened(), 0usize);
    letters.truncate(size(total));
    for (step, byte) in patches {
        position = position.saturating_add(size(step));
        *letters.get_mut(position).ok_or_else(|| Error::corrupt("a patch lies past the last base"))? = byte;
    }
    Ok((letters, lengths))
}

/// The frame's content, and the bounds of the contigs that it holds.
pub(super) fn encode(assembly: &Assembly, effort: Effort) -> (Vec<u8>, Vec<usize>) {
    let total = assembly.reference.len();
    let (stretch, mut bounds) = (total.div_ceil(total.div_ceil(STRETCH).max(1)), vec![0]);
    for &end in &assembly.contig_ends {
        if end < total && end - bounds[bounds.len() - 1] >= stretch {
            bounds.push(end);
        }
    }
    bounds.push(total);
    let (streams, packed) = rayon::join(
        || encode_streams(&assembly.reference, &bounds, effort),
        || (bounds.len() == 2).then(|| encode_packed(&assembly.reference)),
    );

    // A lone stream is decoded on one thread, where LZMA is much faster.
    (packed.filter(|packed| packed.len() <= streams.len() + streams.len() / 64).unwrap_or(streams), bounds)
}

fn encode_streams(bases: &Packed, bounds: &[usize], effort: Effort) -> Vec<u8> {
    let encode = |&[start, end]: &[usize; 2]| {
        let (mut letters, mut coded) = (Vec::new(), Vec::new());
        bases.unpack(start..end, &mut letters);
        sequence::encode(
            &letters,
            &[letters.len() as u32],
            sequence::choose_orders(&letters, effort),
            &mut coded,
        );
        coded
    };
    let mut content = vec![SEVERAL_STREAMS];
    put_varint(&mut content, bounds.len() as u64 - 1);
    for coded in Vec::from_iter(bounds.array_windows().copied()).par_iter().map(encode).collect::<Vec<_>>() {
        put_varint(&mut content, 1);
        put_blob(&mut content, &coded);
    }
    content
}

/// A single contig, at two bits a base.
fn encode_packed(bases: &Packed) -> Vec<u8> {
    let (mut table, mut coded_table, mut content) = (Vec::new(), Vec::new(), vec![PACKED_LZMA, 1]);
    put_varint(&mut table, bases.len() as u64);
    lzma::encode(&table, MIN_MATCH, &mut coded_table);
    put_varint(&mut content, table.len() as u64);
    put_blob(&mut content, &coded_table);
    put_varint(&mut content, bases.len() as u64);
    content.push(0);
    lzma::encode(bases.as_bytes(), MIN_MATCH, &mut content);
    content
}
