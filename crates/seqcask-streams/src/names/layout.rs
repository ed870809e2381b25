//! Learns, from a sample of a block's names, which part of a name goes to which column and in what form.
//!
//! A layout only steers the cut. A name that does not fit it is still coded exactly, in more bytes.

use std::ops::Range;

use seqcask_entropy::{cost, rans};

use super::{COLUMNS, cut};
use crate::varint::zigzag;

/// The sample is this many runs of neighbouring names, spread over the block.
const SAMPLE_RUNS: usize = 12;

/// A multiple of every group size, so that each run starts with a first mate.
const RUN_NAMES: usize = 84;

/// A word that falls into more atoms is a list, such as an `ML` tag, and stays one text.
const MAX_ATOMS: usize = 40;

/// So is a word that comes in more lengths. A few are just runs of several instruments in one file.
const MAX_SHAPES: usize = 10;

/// One word of the names, found by its key.
#[derive(Debug)]
pub(super) struct Word<'a> {
    /// Empty for the first word.
    pub(super) key: &'a [u8],
    /// One column each. In all words but the first, the first is text and starts with the key.
    pub(super) fields: Vec<Field>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Field {
    /// The given atoms as one text. A steady one is nearly always the same as above.
    Text { atoms: Range<usize>, is_steady: bool },
    /// All that is left of the word.
    Rest,
    /// One number. Where it equals the one above it is copied, except in every `stride`th name: a column that
    /// changes often costs less as a regular pattern of operations, with steps of 0.
    Number { is_stepped: bool, stride: Option<usize> },
}

/// The atoms of one word in the sampled names that have it.
struct Observed<'a> {
    key: &'a [u8],
    rows: Vec<(usize, Vec<&'a [u8]>)>,
}

/// The words of `names`, with a column left over for whatever follows them.
pub(super) fn learn<'a>(names: impl Iterator<Item = &'a [u8]>, count: usize) -> Vec<Word<'a>> {
    let spacing = (count / SAMPLE_RUNS).next_multiple_of(RUN_NAMES).max(RUN_NAMES);
    // Cutting the sample is slow, so it stays a small share of the block.
    let run = (count / 16 / SAMPLE_RUNS).next_multiple_of(12).clamp(24, RUN_NAMES);
    let mut observed = vec![Observed { key: &[], rows: Vec::new() }];
    let (mut sampled, mut place) = (0, 0);
    for (row, name) in names.enumerate() {
        if place < run {
            observe(&mut observed, row, name);
            sampled += 1;
        }
        place = if place + 1 == spacing { 0 } else { place + 1 };
    }

    let mut room = COLUMNS - 1;
    let mut words = Vec::new();
    for (index, word) in observed.iter().enumerate() {
        let mut fields = word.fields(count * word.rows.len() / sampled.max(1));
        // Each later word keeps a column of its own.
        let share = room - (observed.len() - index - 1);
        if fields.len() > share {
            fields.truncate(share - 1);
            fields.push(Field::Rest);
        }
        room -= fields.len();
        words.push(Word { key: word.key, fields });
    }
    words
}

fn observe<'a>(observed: &mut Vec<Observed<'a>>, row: usize, name: &'a [u8]) {
    let (mut at, mut next) = (0, 0);
    while next == 0 || at < name.len() {
        let key = if next == 0 { &[] } else { cut::key(&name[at..]) };
        match observed[next..].iter().position(|word| word.key == key) {
            Some(offset) => next += offset,
            None if observed.len() < COLUMNS - 1 => observed.insert(next, Observed { key, rows: Vec::new() }),
            None => return,
        }
        at += key.len();
        let end = cut::word_end(name, at);
        let mut atoms = Vec::new();
        while at < end && atoms.len() <= MAX_ATOMS {
            let atom = &name[at..cut::atom_end(name, at, atoms.len())];
            at += atom.len();
            atoms.push(atom);
        }
        observed[next].rows.push((row, atoms));
        (at, next) = (end, next + 1);
    }
}

impl Observed<'_> {
    /// `uses` is how many names of the block are likely to have this word.
    fn fields(&self, uses: usize) -> Vec<Field> {
        let mut depths: Vec<usize> = self.rows.iter().map(|(_, atoms)| atoms.len()).collect();
        depths.sort_unstable();
        let depth_at = |tenths: usize| depths.get(depths.len() * tenths / 10).copied().unwrap_or(0);
        let is_list = depth_at(9) > MAX_ATOMS || depths.chunk_by(usize::eq).count() > MAX_SHAPES;
        let depth = if is_list { 0 } else { depth_at(9) };

        let mut fields = Vec::new();
        if !self.key.is_empty() {
            fields.push(Field::Text { atoms: 0..0, is_steady: true });
        }
        for index in 0..depth {
            let column: Vec<_> = self
                .rows
                .iter()
                .map(|(row, atoms)| (*row, atoms.get(index).copied().unwrap_or(&[])))
                .collect();
            let changes = column.array_windows().filter(|[before, after]| before.1 != after.1).count();
            let neighbour_changes = neighbours(&column).filter(|(_, above, atom)| above != atom).count();
            let is_steady = neighbour_changes == 0 && changes <= 2;
            if cut::is_number_atom(index) && !is_steady {
                fields.push(number_field(&column, uses));
            } else if let Some(Field::Text { atoms, is_steady: true }) = fields.last_mut()
                && is_steady
            {
                atoms.end += 1;
            } else {
                fields.push(Field::Text { atoms: index..index + 1, is_steady });
            }
        }
        if is_list || depths.last().is_some_and(|&deepest| deepest > depth) {
            fields.push(Field::Rest);
        }
        fields
    }
}

/// Each atom that has a sampled name directly above it: its row, the atom above, and itself.
fn neighbours<'a>(column: &[(usize, &'a [u8])]) -> impl Iterator<Item = (usize, &'a [u8], &'a [u8])> {
    column.array_windows().filter_map(|&[(previous, before), (read, after)]| {
        (previous + 1 == read).then_some((read, before, after))
    })
}

fn number_field(column: &[(usize, &[u8])], uses: usize) -> Field {
    let value = |atom| cut::number(atom, 0).1;
    let changes: Vec<_> = neighbours(column).filter(|(_, above, atom)| above != atom).collect();
    // Mates repeat the coordinates of their group's first read.
    let period = (2..=4).rev().find(|period| changes.iter().all(|(row, ..)| row % period == 0)).unwrap_or(1);
    let is_busy = 16 * period * changes.len() >= column.len();

    let (mut planes, mut varint_bytes) = ([[0; 256]; 8], [0; 256]);
    let mut width = 1;
    for &(_, above, atom) in &changes {
        let step = zigzag(value(atom) as i64 - value(above) as i64);
        width = width.max(step.checked_ilog2().unwrap_or(0) as usize / 8 + 1);
        planes.iter_mut().zip(step.to_le_bytes()).for_each(|(plane, byte)| plane[usize::from(byte)] += 1);
        let mut rest = value(atom);
        while rest >= 128 {
            varint_bytes[rest as usize & 127 | 128] += 1;
            rest >>= 7;
        }
        varint_bytes[rest as usize] += 1;
    }
    // Steps get tables of their own. Whole numbers share one with all other columns, which costs them some bits.
    let for_block = |sample: u64| sample / column.len() as u64 * uses as u64 / cost::BYTE;
    let stepped = for_block(planes.iter().map(|plane| cost::entropy(plane)).sum());
    let sharing = u64::from(varint_bytes.iter().sum::<u32>()) * cost::BIT;
    let whole = for_block(cost::entropy(&varint_bytes) + sharing);
    let is_stepped = stepped + (width * rans::ORDER0_OVERHEAD) as u64 <= whole;
    Field::Number { is_stepped, stride: is_busy.then_some(period) }
}
