//! Reading modes 3 to 6.

use rayon::prelude::*;
use seqcask_cpu::Level;
use seqcask_entropy::RangeDecoder;
use seqcask_io::{Cursor, Error, Result};

use super::banks::CELLS_PER_LINE;
use super::context::{BaseContexts, History, Quantiser};
use super::model::{LOGISTIC, Model, with_cells};
use super::segments::{Segment, cut, cut_exactly};
use super::{ADAPTING, FROZEN, MAX_SEGMENTS, Mode};
use crate::quality::Header;
use crate::{PIECE, lengths, resize_for_overwrite};

/// With this many contexts, rows no longer stay in the cache.
const MANY_CONTEXTS: usize = 1 << 15;

/// A quality stream of mode 3, 4, 5 or 6 whose header has been read and checked.
#[derive(Debug)]
pub struct Stream<'a> {
    /// The length of each read.
    pub lengths: Vec<u32>,
    total: usize,
    alphabet: Vec<u8>,
    quantiser: Box<Quantiser>,
    is_frozen: bool,
    segments: Vec<(Segment, &'a [u8])>,
}

impl<'a> Stream<'a> {
    /// Reads all that comes before the coded qualities.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut cursor = Cursor::new(bytes);
        let Header { mode, alphabet, .. } = Header::read(&mut cursor)?;
        let mode = Mode::from_byte(mode)
            .ok_or_else(|| Error::invalid(format_args!("quality mode {mode} has no mixer")))?;
        let quantiser = Box::new(match mode.has_table {
            true => Quantiser::stored(cursor.take(2 * alphabet.len())?),
            false => Quantiser::fixed(&alphabet),
        });
        if !mode.has_segments {
            let (lengths, total) = lengths::read(&mut cursor)?;
            let segments = vec![(cut(&lengths, 1, total).remove(0), cursor.rest())];
            return Ok(Self { lengths, total, alphabet, quantiser, is_frozen: false, segments });
        }

        let variant = cursor.u8()?;
        if variant != ADAPTING && variant != FROZEN {
            return Err(Error::unsupported(format_args!(
                "quality segment variant {variant} needs a newer reader"
            )));
        }
        let (count, head) = (cursor.varint()?, cursor.varint()?);
        if !(2..=MAX_SEGMENTS).contains(&count) {
            return Err(Error::corrupt(format_args!(
                "{count} quality segments; 2 to {MAX_SEGMENTS} are possible"
            )));
        }
        let sizes: Vec<_> = (0..count).map(|_| cursor.varint()).collect::<Result<_>>()?;
        let (lengths, total) = lengths::read(&mut cursor)?;
        let segments = cut_exactly(&lengths, sizes.len(), head)?.into_iter().zip(sizes);
        let segments =
            segments.map(|(segment, size)| Ok((segment, cursor.take(size)?))).collect::<Result<_>>()?;
        if !cursor.is_empty() {
            return Err(Error::corrupt("bytes follow the last quality segment"));
        }
        Ok(Self { lengths, total, alphabet, quantiser, is_frozen: variant == FROZEN, segments })
    }

    /// Replaces `qualities` by those of all reads, end to end. Segments are decoded on the current rayon pool.
    pub fn decode(&self, bases: &[u8], qualities: &mut Vec<u8>) -> Result<()> {
        if bases.len() != self.total {
            return Err(Error::corrupt("the mixer needs a base for each quality"));
        }
        resize_for_overwrite(qualities, self.total)?;
        if let [only] = self.alphabet[..] {
            qualities.fill(only);
            return Ok(());
        }
        with_cells!(self.alphabet.len(), decode(self, bases, qualities))
    }
}

fn decode<const CELLS: usize>(stream: &Stream<'_>, bases: &[u8], mut out: &mut [u8]) -> Result<()> {
    let parts =
        stream.segments.iter().filter_map(|part| Some((part, out.split_off_mut(..part.0.bases.len())?)));
    let mut parts: Vec<_> = parts.collect();
    let (head, out) = parts.remove(0);
    let mut snapshot = Model::<CELLS>::new(&stream.quantiser, stream.total);
    decode_segment::<CELLS, true>(stream, &mut snapshot, head, bases, out)?;

    parts.retain(|(_, out)| !out.is_empty());
    if stream.is_frozen {
        // Looking up a row may add it, so even a frozen model is not shared. It can be reused, though.
        let share = parts.len().div_ceil(rayon::current_num_threads()).max(1);
        parts.par_chunks_mut(share).try_for_each(|parts| {
            let mut model = snapshot.clone();
            parts.iter_mut().try_for_each(|(part, out)| {
                decode_segment::<CELLS, false>(stream, &mut model, part, bases, out)
            })
        })
    } else {
        let decode =
            |(part, out)| decode_segment::<CELLS, true>(stream, &mut snapshot.clone(), part, bases, out);
        parts.into_par_iter().with_max_len(1).try_for_each(decode)
    }
}

fn decode_segment<const CELLS: usize, const LEARNS: bool>(
    stream: &Stream<'_>,
    model: &mut Model<CELLS>,
    (segment, coded): &(Segment, &[u8]),
    bases: &[u8],
    mut out: &mut [u8],
) -> Result<()> {
    let (logistic, quantiser, alphabet) = (&*LOGISTIC, &*stream.quantiser, &stream.alphabet[..]);
    let (mut bases, mut base_contexts) = (&bases[segment.bases.clone()], BaseContexts::default());
    let damaged = || Error::corrupt("the coded qualities are damaged");
    let last_classes = quantiser.last_classes();
    let is_large = quantiser.contexts() >= MANY_CONTEXTS;
    Level::current().specialize(
        #[inline(always)]
        |_| {
            let mut decoder = RangeDecoder::new(coded);
            for length in stream.lengths[segment.reads.clone()].iter().map(|&length| length as usize) {
                let contexts = base_contexts.of(bases.split_off(..length).ok_or_else(damaged)?);
                let read = out.split_off_mut(..length).ok_or_else(damaged)?;
                let Some(&first) = contexts.first() else { continue };
                let mut history = History::new(quantiser);
                let mut rows = model.banks().find(history.context(first));
                for (position, quality) in read.iter_mut().enumerate() {
                    // The last position looks up a context that is never used, which changes nothing.
                    let next = contexts.get(position + 1).copied().unwrap_or(first);
                    let partial = history.partial_next_context(next);
                    model.banks().prefetch_contexts(partial, last_classes);
                    let symbol = model.code(
                        &mut decoder,
                        logistic,
                        rows,
                        0,
                        #[inline(always)]
                        |banks, level, node| {
                            // The wait is for memory, so the next rows are asked for as soon as few symbols are left.
                            if level + 3 == Model::<CELLS>::DEPTH && is_large {
                                banks.prefetch_candidate(partial + quantiser.step((4 * node) % CELLS));
                                banks.prefetch_candidate(partial + quantiser.step((4 * node + 2) % CELLS));
                            }
                            if CELLS == 128 && level == 0 {
                                rows.into_iter()
                                    .for_each(|row| banks.prefetch_cell(row, CELLS_PER_LINE * node));
                            }
                        },
                    );
                    history.push(symbol);
                    let next_rows = model.banks().find(history.context(next));
                    next_rows.into_iter().for_each(|row| model.banks().prefetch_row(row));
                    if LEARNS {
                        model.learn(rows, symbol);
                    }
                    rows = next_rows;
                    *quality = *alphabet.get(symbol).ok_or_else(damaged)?;
                    if position % PIECE == PIECE - 1 && !decoder.is_valid() {
                        return Err(damaged());
                    }
                }
                if !decoder.is_valid() {
                    return Err(damaged());
                }
            }
            Ok(())
        },
    )
}
