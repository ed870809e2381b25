//! Runs the edit scripts in the closing fields of a body.

use seqcask_cpu::Level;
use seqcask_entropy::{CountModel, RangeDecoder};
use seqcask_io::{Cursor, Error, Result};
use seqcask_overlap::nucleotide::{OTHER, code, complement, letter};

use super::field::{take_count, take_packed};

/// A copy of up to this many bases is done as one vector, spilling into bases that are built later.
const SPILL: usize = 32;

/// A block may hold this many operations for each base, and [`FREE_OPERATIONS`] more. Empty ones cost nearly no
/// bits, so without a limit a few bytes could keep a reader busy for hours.
const OPERATIONS_PER_BASE: usize = 4;
const FREE_OPERATIONS: usize = 1 << 16;

/// The closing fields, with the packed ones decoded.
pub(super) struct ClosingFields<'a> {
    operations: Ranged<'a>,
    copy_lengths: Vec<u8>,
    replacements: Ranged<'a>,
    insertions: Ranged<'a>,
    gap_lengths: Vec<u8>,
    plain: Vec<u8>,
    patch_steps: Vec<u8>,
    patch_bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Ranged<'a> {
    left: usize,
    decoder: RangeDecoder<'a>,
}

impl<'a> Ranged<'a> {
    fn take(cursor: &mut Cursor<'a>) -> Result<Self> {
        Ok(Self { left: take_count(cursor)?, decoder: RangeDecoder::new(cursor.blob()?) })
    }

    #[inline(always)]
    fn symbol(&mut self, level: Level, model: &mut CountModel<8>) -> Result<u8> {
        self.left = self.left.checked_sub(1).ok_or_else(|| corrupt("needs more symbols than it declares"))?;
        let symbol = model.decode(level, &mut self.decoder) as u8;
        if self.decoder.is_valid() { Ok(symbol) } else { Err(corrupt("has damaged symbols")) }
    }
}

#[cold]
fn corrupt(what: &str) -> Error {
    Error::corrupt(format_args!("an edit script {what}"))
}

impl<'a> ClosingFields<'a> {
    pub(super) fn take(cursor: &mut Cursor<'a>, total: usize) -> Result<Self> {
        let operations = Ranged::take(cursor)?;
        if operations.left > OPERATIONS_PER_BASE.saturating_mul(total).saturating_add(FREE_OPERATIONS) {
            return Err(Error::over_limit(format_args!("{} edits for {total} bases", operations.left)));
        }
        let length_bytes = operations.left.saturating_mul(5);
        Ok(Self {
            operations,
            copy_lengths: take_packed(cursor, length_bytes)?,
            replacements: Ranged::take(cursor)?,
            insertions: Ranged::take(cursor)?,
            gap_lengths: take_packed(cursor, length_bytes)?,
            plain: take_packed(cursor, total)?,
            patch_steps: take_packed(cursor, total)?,
            patch_bytes: take_packed(cursor, total)?,
        })
    }

    pub(super) fn reader(&self) -> ScriptReader<'_> {
        ScriptReader {
            fields: self,
            models: Models::new(),
            state: State {
                history: 0,
                operations: self.operations,
                replacements: self.replacements,
                insertions: self.insertions,
                copy_lengths: Cursor::new(&self.copy_lengths),
                gap_lengths: Cursor::new(&self.gap_lengths),
            },
            plain: &self.plain,
        }
    }
}

/// The models of the three ranged fields.
pub(super) struct Models {
    /// By the last three operations.
    pub(super) operations: [CountModel<8>; 64],
    /// By the code of the base replaced.
    pub(super) replacements: [CountModel<8>; 5],
    /// By the code of the base before.
    pub(super) insertions: [CountModel<8>; 5],
}

impl Models {
    pub(super) fn new() -> Self {
        let bases = [CountModel::new(5); 5];
        Self { operations: [CountModel::new(4); 64], replacements: bases, insertions: bases }
    }
}

/// What a script reads from: the bases of a contig or read, on either strand, without turning them first.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, const IS_REVERSE: bool>(pub(super) &'a [u8]);

impl<const IS_REVERSE: bool> Source<'_, IS_REVERSE> {
    #[inline(always)]
    fn code_at(self, at: usize) -> u8 {
        match self.0.len().checked_sub(at.saturating_add(1)) {
            Some(mirrored) if IS_REVERSE => code(complement(self.0[mirrored])),
            Some(_) => code(self.0[at]),
            None => OTHER,
        }
    }

    /// Fills `out` with the bases from `at` on, if there are enough.
    #[inline(always)]
    fn copy(self, at: usize, out: &mut [u8]) -> Option<()> {
        let after = self.0.len().checked_sub(at)?.checked_sub(out.len())?;
        if IS_REVERSE {
            let bases = &self.0[after..][..out.len()];
            out.iter_mut().zip(bases.iter().rev()).for_each(|(to, &from)| *to = complement(from));
        } else {
            out.copy_from_slice(&self.0[at..][..out.len()]);
        }
        Some(())
    }
}

#[derive(Clone)]
struct State<'a> {
    history: usize,
    operations: Ranged<'a>,
    replacements: Ranged<'a>,
    insertions: Ranged<'a>,
    copy_lengths: Cursor<'a>,
    gap_lengths: Cursor<'a>,
}

pub(super) struct ScriptReader<'a> {
    fields: &'a ClosingFields<'a>,
    models: Models,
    state: State<'a>,
    plain: &'a [u8],
}

impl ScriptReader<'_> {
    /// Fills `out` with unaligned bases.
    pub(super) fn plain(&mut self, out: &mut [u8]) -> Result<()> {
        let codes = self.plain.split_off(..out.len()).ok_or_else(|| corrupt("runs out of plain bases"))?;
        out.iter_mut().zip(codes).for_each(|(base, &code)| *base = letter(code));
        Ok(())
    }

    /// Fills `out` by the next script, run on `source` from `start`.
    pub(super) fn run<const IS_REVERSE: bool>(
        &mut self,
        source: Source<'_, IS_REVERSE>,
        start: usize,
        out: &mut [u8],
    ) -> Result<()> {
        if start > source.0.len() {
            return Err(corrupt("starts past the end of its source"));
        }
        Level::current().specialize(
            #[inline(always)]
            |level| self.run_at(level, source, start, out),
        )
    }

    #[inline(always)]
    fn run_at<const IS_REVERSE: bool>(
        &mut self,
        level: Level,
        source: Source<'_, IS_REVERSE>,
        mut at: usize,
        mut out: &mut [u8],
    ) -> Result<()> {
        let (state, models) = (&mut self.state, &mut self.models);
        let too_long = || corrupt("yields more bases than its read has");
        let mut previous = OTHER;
        while !out.is_empty() {
            let operation = state.operations.symbol(level, &mut models.operations[state.history % 64])?;
            state.history = (4 * state.history + usize::from(operation)) % 64;
            match operation {
                0 => {
                    let length = take_count(&mut state.copy_lengths)?;
                    let spill = out.first_chunk_mut::<SPILL>().filter(|_| length <= SPILL);
                    if spill.and_then(|spill| source.copy(at, spill)).is_none() {
                        let part = out.get_mut(..length).ok_or_else(too_long)?;
                        source.copy(at, part).ok_or_else(|| corrupt("copies past the end of its source"))?;
                    }
                    at += length;
                    if length > 0 {
                        previous = source.code_at(at - 1);
                    }
                    out = &mut out[length..];
                }
                1 => {
                    let model = &mut models.replacements[usize::from(source.code_at(at))];
                    previous = state.replacements.symbol(level, model)?;
                    out[0] = letter(previous);
                    (out, at) = (&mut out[1..], at.saturating_add(1));
                }
                2 => {
                    let length = take_count(&mut state.gap_lengths)?;
                    for base in out.split_off_mut(..length).ok_or_else(too_long)? {
                        previous =
                            state.insertions.symbol(level, &mut models.insertions[usize::from(previous)])?;
                        *base = letter(previous);
                    }
                }
                _ => at = at.saturating_add(take_count(&mut state.gap_lengths)?),
            }
        }
        Ok(())
    }

    /// Checks that every symbol was used, and applies the patches to the block's bases.
    pub(super) fn finish(self, bases: &mut [u8]) -> Result<()> {
        let ranged = [self.state.operations, self.state.replacements, self.state.insertions];
        if ranged.iter().any(|field| field.left > 0) {
            return Err(corrupt("does not match its coded symbols"));
        }
        let (mut steps, mut position) = (Cursor::new(&self.fields.patch_steps), 0usize);
        for &byte in &self.fields.patch_bytes {
            position = position.saturating_add(take_count(&mut steps)?);
            *bases.get_mut(position).ok_or_else(|| Error::corrupt("a patch lies past the last base"))? = byte;
        }
        Ok(())
    }
}
