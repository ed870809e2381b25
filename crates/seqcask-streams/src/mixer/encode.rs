//! Writing modes 3 to 6.

use rayon::prelude::*;
use seqcask_cpu::Level;
use seqcask_entropy::RangeEncoder;

use super::context::{BaseContexts, History, Quantiser};
use super::model::{LOGISTIC, Model, with_cells};
use super::segments::{Segment, cut};
use super::{ADAPTING, Mode};
use crate::lengths;
use crate::long::Block;
use crate::quality::Header;
use crate::varint::put_varint;

/// A position's context is fetched twice this far ahead of its coding, and its rows this far.
const AHEAD: usize = 8;

/// The choices that modes 3 to 6 leave to a writer.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// The quantiser to store: two bytes for each symbol.
    pub(crate) table: Option<Vec<u8>>,
    /// Segments of about equal size; 1 for none.
    pub(crate) segments: usize,
}

/// Appends the stream of a block's qualities, under `header` but for its mode.
pub(crate) fn encode(block: &Block<'_>, header: &Header, settings: &Settings, out: &mut Vec<u8>) {
    let mode = Mode { has_table: settings.table.is_some(), has_segments: settings.segments > 1 };
    let quantiser =
        settings.table.as_deref().map_or_else(|| Quantiser::fixed(&header.alphabet), Quantiser::stored);
    let segments = cut(block.lengths, settings.segments, block.bases.len() / settings.segments);
    let coder = Coder { block, symbols: header.symbols(), quantiser };
    let coded = with_cells!(header.alphabet.len(), encode_segments(&coder, &segments));

    Header { mode: mode.byte(), ..header.clone() }.write(out);
    out.extend(settings.table.iter().flatten());
    if mode.has_segments {
        out.push(ADAPTING);
        let sizes = [segments.len(), segments[0].bases.end].into_iter().chain(coded.iter().map(Vec::len));
        sizes.for_each(|size| put_varint(out, size as u64));
    }
    lengths::write(block.lengths, out);
    coded.iter().for_each(|segment| out.extend(segment));
}

struct Coder<'a> {
    block: &'a Block<'a>,
    symbols: [u8; 256],
    quantiser: Quantiser,
}

fn encode_segments<const CELLS: usize>(coder: &Coder<'_>, segments: &[Segment]) -> Vec<Vec<u8>> {
    let mut snapshot = Model::<CELLS>::new(&coder.quantiser, coder.block.bases.len());
    let mut coded = vec![coder.encode(&mut snapshot, &segments[0])];
    coded.par_extend(
        segments[1..].par_iter().with_max_len(1).map(|segment| coder.encode(&mut snapshot.clone(), segment)),
    );
    coded
}

impl Coder<'_> {
    fn encode<const CELLS: usize>(&self, model: &mut Model<CELLS>, segment: &Segment) -> Vec<u8> {
        let (logistic, mut base_contexts, mut start) =
            (&*LOGISTIC, BaseContexts::default(), segment.bases.start);
        let mut positions = Vec::new();
        Level::current().specialize(
            #[inline(always)]
            |_| {
                let mut encoder = RangeEncoder::appending_to(Vec::new());
                for length in self.block.lengths[segment.reads.clone()].iter().map(|&length| length as usize)
                {
                    let bases = base_contexts.of(&self.block.bases[start..][..length]);
                    self.list_positions(&self.block.qualities[start..][..length], bases, &mut positions);
                    let mut upcoming = [[0; 3]; AHEAD];
                    for at in 0..length + AHEAD {
                        if let Some(far) = positions.get(at + AHEAD) {
                            model.banks().prefetch_contexts(far >> 8, 1);
                        }
                        let rows = upcoming[at % AHEAD];
                        if let Some(&near) = positions.get(at) {
                            upcoming[at % AHEAD] = model.banks().find(near >> 8);
                            let leaf = CELLS + near as usize % CELLS;
                            for row in upcoming[at % AHEAD] {
                                model.banks().prefetch_cell(row, 0);
                                for level in 5..Model::<CELLS>::DEPTH {
                                    model.banks().prefetch_cell(row, leaf >> (Model::<CELLS>::DEPTH - level));
                                }
                            }
                        }
                        if let Some(&now) = positions.get(at.wrapping_sub(AHEAD)) {
                            model.code(&mut encoder, logistic, rows, now as usize % CELLS, |_, _, _| {});
                            model.learn(rows, now as usize % CELLS);
                        }
                    }
                    start += length;
                }
                encoder.finish()
            },
        )
    }

    /// Replaces `positions` with those of a read, each its context above eight bits of symbol.
    fn list_positions(&self, qualities: &[u8], bases: &[u16], positions: &mut Vec<u32>) {
        let mut history = History::new(&self.quantiser);
        positions.resize(bases.len(), 0);
        for ((position, &quality), &bases) in positions.iter_mut().zip(qualities).zip(bases) {
            let symbol = self.symbols[usize::from(quality)];
            *position = history.context(bases) << 8 | u32::from(symbol);
            history.push(symbol.into());
        }
    }
}
