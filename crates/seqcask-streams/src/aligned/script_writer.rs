//! Collects edit scripts into the closing fields of a body.

use seqcask_entropy::{CountModel, RangeEncoder};
use seqcask_overlap::nucleotide::{OTHER, code_of_base};
use seqcask_overlap::{Edit, Operation};

use super::field::put_packed;
use super::script_reader::Models;
use crate::varint::{put_blob, put_varint};

struct Ranged {
    count: u64,
    encoder: RangeEncoder,
}

impl Ranged {
    fn new() -> Self {
        Self { count: 0, encoder: RangeEncoder::appending_to(Vec::new()) }
    }

    #[inline(always)]
    fn push(&mut self, model: &mut CountModel<8>, symbol: u8) {
        self.count += 1;
        model.encode(&mut self.encoder, symbol.into());
    }

    fn write(self, out: &mut Vec<u8>) {
        put_varint(out, self.count);
        put_blob(out, &self.encoder.finish());
    }
}

/// All bases that it is given are `A`, `C`, `G` or `T`.
pub(super) struct ScriptWriter {
    models: Models,
    history: usize,
    operations: Ranged,
    replacements: Ranged,
    insertions: Ranged,
    copy_lengths: Vec<u8>,
    gap_lengths: Vec<u8>,
    plain: Vec<u8>,
}

impl ScriptWriter {
    pub(super) fn new() -> Self {
        Self {
            models: Models::new(),
            history: 0,
            operations: Ranged::new(),
            replacements: Ranged::new(),
            insertions: Ranged::new(),
            copy_lengths: Vec::new(),
            gap_lengths: Vec::new(),
            plain: Vec::new(),
        }
    }

    pub(super) fn push_plain(&mut self, bases: &[u8]) {
        self.plain.extend(bases.iter().map(|&base| code_of_base(base)));
    }

    /// `source` gives the base at each distance from where the edits start.
    #[inline]
    pub(super) fn push_script(&mut self, edits: &[Edit], read: &[u8], source: impl Fn(usize) -> u8) {
        let (mut made, mut passed) = (0usize, 0);
        for edit in edits {
            let operation = edit.operation();
            self.operations.push(&mut self.models.operations[self.history % 64], operation as u8);
            self.history = (4 * self.history + operation as usize) % 64;
            match operation {
                Operation::Copy => put_varint(&mut self.copy_lengths, edit.length() as u64),
                Operation::Replace => {
                    let model = &mut self.models.replacements[usize::from(code_of_base(source(passed)))];
                    self.replacements.push(model, code_of_base(read[made]));
                }
                Operation::Insert => {
                    put_varint(&mut self.gap_lengths, edit.length() as u64);
                    let mut previous = made.checked_sub(1).map_or(OTHER, |last| code_of_base(read[last]));
                    for code in read[made..][..edit.length()].iter().map(|&base| code_of_base(base)) {
                        self.insertions.push(&mut self.models.insertions[usize::from(previous)], code);
                        previous = code;
                    }
                }
                Operation::Skip => put_varint(&mut self.gap_lengths, edit.length() as u64),
            }
            (made, passed) = (made + edit.read_bases(), passed + edit.source_bases());
        }
    }

    /// Appends the fields, with a patch wherever the `built` bases differ from the `original` ones.
    pub(super) fn write(self, built: &[u8], original: &[u8], out: &mut Vec<u8>) {
        const CHUNK: usize = 256;
        let (mut steps, mut bytes, mut last) = (Vec::new(), Vec::new(), 0);
        let chunks = built.chunks(CHUNK).zip(original.chunks(CHUNK)).enumerate();
        for (index, (built, original)) in chunks.filter(|(_, (built, original))| built != original) {
            for at in (0..built.len()).filter(|&at| built[at] != original[at]) {
                put_varint(&mut steps, (index * CHUNK + at - last) as u64);
                bytes.push(original[at]);
                last = index * CHUNK + at;
            }
        }
        self.operations.write(out);
        put_packed(out, &self.copy_lengths);
        self.replacements.write(out);
        self.insertions.write(out);
        for field in [self.gap_lengths, self.plain, steps, bytes] {
            put_packed(out, &field);
        }
    }
}
