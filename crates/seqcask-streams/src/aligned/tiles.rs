//! Method 4: each read is a row of plain pieces and of scripts on earlier reads.

use rayon::prelude::*;
use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::nucleotide::complement;
use seqcask_overlap::{Index, Sequences, Workspace};

use super::field::{put_packed, take_count, take_packed};
use super::script_reader::{ClosingFields, Source};
use super::script_writer::ScriptWriter;
use super::{read_opening, write_body};
use crate::resize_for_overwrite;
use crate::varint::put_varint;

const MAGIC: [u8; 4] = *b"LRT\x01";

/// Reads are tiled this many at a time, so that only their edits are in memory.
const WAVE: usize = 1024;

/// Appends the body of `reads`, and patches them into `original`. Without their index, all pieces are plain.
pub(crate) fn encode(reads: &Sequences<'_>, original: &[u8], index: Option<&Index<'_>>, out: &mut Vec<u8>) {
    let mut scripts = ScriptWriter::new();
    let [mut backs, mut tile_lengths, mut strands, mut offsets, mut plain_lengths] =
        [const { Vec::new() }; 5];
    for first in (0..reads.len()).step_by(WAVE) {
        let wave = first..reads.len().min(first + WAVE);
        let tile = |workspace: &mut Workspace, read| {
            index.map(|index| index.tile(read, workspace)).unwrap_or_default()
        };
        let tiled: Vec<_> = wave.clone().into_par_iter().map_init(Workspace::default, tile).collect();
        for (number, tiles) in wave.zip(tiled) {
            let (read, mut made) = (reads.get(number), 0);
            for tile in tiles.iter().map(Some).chain([None]) {
                let plain = &read[made..tile.map_or(read.len(), |tile| tile.span.start)];
                if !plain.is_empty() {
                    backs.push(0);
                    put_varint(&mut plain_lengths, plain.len() as u64);
                    scripts.push_plain(plain);
                }
                let Some(tile) = tile else { break };
                put_varint(&mut backs, (number - tile.source) as u64);
                put_varint(&mut tile_lengths, tile.span.len() as u64);
                strands.push(u8::from(tile.is_reverse));
                put_varint(&mut offsets, tile.offset as u64);
                let source = reads.get(tile.source);
                scripts.push_script(&tile.edits, &read[tile.span.clone()], |at| match tile.offset + at {
                    at if tile.is_reverse => complement(source[source.len() - 1 - at]),
                    at => source[at],
                });
                made = tile.span.end;
            }
        }
    }
    write_body(MAGIC, reads, out, |out| {
        for field in [backs, tile_lengths, strands, offsets, plain_lengths] {
            put_packed(out, &field);
        }
        scripts.write(reads.bases(), original, out);
    });
}

pub(crate) fn decode(body: &[u8], count: usize, bases: &mut Vec<u8>, lengths: &mut Vec<u32>) -> Result<()> {
    let (mut cursor, total) = read_opening(body, MAGIC, count, lengths)?;
    let mut take = || take_packed(&mut cursor, total + count);
    let fields = [take()?, take()?, take()?, take()?, take()?];
    let [mut backs, mut tile_lengths, mut strands, mut offsets, mut plain_lengths] =
        fields.each_ref().map(|field| Cursor::new(field));
    let closing = ClosingFields::take(&mut cursor, total)?;
    let mut scripts = closing.reader();

    resize_for_overwrite(bases, total)?;
    let (mut built, mut unbuilt) = (Vec::<&[u8]>::new(), &mut bases[..]);
    built.try_reserve_exact(count)?;
    for &length in lengths.iter() {
        let read = unbuilt.split_off_mut(..length as usize).expect("the lengths sum to the total");
        let mut rest = &mut *read;
        while !rest.is_empty() {
            let back = take_count(&mut backs)?;
            let length = take_count(if back == 0 { &mut plain_lengths } else { &mut tile_lengths })?;
            let piece = rest
                .split_off_mut(..length)
                .ok_or_else(|| Error::corrupt("a piece is longer than its read"))?;
            if back == 0 {
                scripts.plain(piece)?;
                continue;
            }
            let source = built
                .len()
                .checked_sub(back)
                .ok_or_else(|| Error::corrupt("a tile lies before the first read"))?;
            match (strands.u8()?, take_count(&mut offsets)?) {
                (0, offset) => scripts.run(Source::<false>(built[source]), offset, piece)?,
                (_, offset) => scripts.run(Source::<true>(built[source]), offset, piece)?,
            }
        }
        built.push(read);
    }
    scripts.finish(bases)
}
