//! Chooses a block's sequence method from a sample of its reads.

use std::borrow::Cow;

use rayon::prelude::*;
use seqcask_io::{Error, Result};
use seqcask_overlap::nucleotide::{code, is_base, letter};
use seqcask_overlap::{Accuracy, Index, Sequences, Workspace};

use super::{Block, Effort, Reference, SharedContigs};
use crate::aligned::{self, ContigSource};
use crate::{lzma, sequence};

const CONTEXTS: u8 = 0;
const OWN_CONTIGS: u8 = ContigSource::Block as u8;
const SHARED_CONTIGS: u8 = ContigSource::Frame as u8;
const LZ: u8 = 3;
const TILES: u8 = 4;

/// What the tables of an aligned body cost, in bytes.
const ALIGNED_OVERHEAD: usize = 7000;

/// Replaces `bases` and `lengths` with the `count` reads of a sequence stream of any method.
pub fn decode_sequence(
    stream: &[u8],
    count: usize,
    reference: Option<&Reference>,
    bases: &mut Vec<u8>,
    lengths: &mut Vec<u32>,
) -> Result<()> {
    let newer = |what| Err(Error::unsupported(format_args!("sequence method {what} needs a newer reader")));
    match stream.split_first().ok_or_else(|| Error::corrupt("the sequence stream is empty"))? {
        (&CONTEXTS, body) => {
            let stream = sequence::Stream::parse(body)?;
            aligned::check_read_count(stream.lengths.len() as u64, count)?;
            stream.decode(bases)?;
            *lengths = stream.lengths;
            Ok(())
        }
        (&OWN_CONTIGS, body) => aligned::decode_contigs(body, count, None, bases, lengths),
        (&SHARED_CONTIGS, _) if reference.is_none() => {
            Err(Error::corrupt("the block needs a reference frame, and the archive has none"))
        }
        (&SHARED_CONTIGS, body) => aligned::decode_contigs(body, count, reference, bases, lengths),
        (&LZ, body) => lzma::decode_sequence(body, count, bases, lengths),
        (&TILES, body) => aligned::decode_tiles(body, count, bases, lengths),
        (5, _) => newer("5 (matchcm), written by fqxv 0.9,".to_string()),
        (6, _) => newer("6 (shared reference), written by fqxv 0.9,".to_string()),
        (method, _) => newer(method.to_string()),
    }
}

/// The bases as scripts build them: upper case, with `A` for anything else. Patches restore the rest.
pub(super) fn buildable(bases: &[u8]) -> Cow<'_, [u8]> {
    if bases.chunks(4096).all(|chunk| chunk.iter().fold(true, |all, &base| all & is_base(base))) {
        return Cow::Borrowed(bases);
    }
    Cow::Owned(bases.iter().map(|base| letter(code(base.to_ascii_uppercase()))).collect())
}

/// What aligning a sample of reads achieved.
#[derive(Clone, Copy, Debug, Default)]
struct Trial {
    bases: usize,
    aligned_bases: usize,
    saved_bits: usize,
}

impl Trial {
    /// `align` gives the aligned bases and the saved bits of a read.
    fn run(reads: &Sequences<'_>, align: impl Fn(usize, &mut Workspace) -> (usize, usize) + Sync) -> Self {
        // Huge reads are few, and a trial of many would be the whole work.
        let mut sample = reads.sample(48);
        let budget = (reads.bases().len() / 16).max(1 << 18);
        let sampled: usize = sample.iter().map(|&read| reads.span(read).len()).sum();
        let stride = sampled.div_ceil(budget).clamp(1, sample.len().max(1));
        sample = sample.into_iter().skip(stride / 2).step_by(stride).collect();
        let results =
            sample.par_iter().map_init(Workspace::default, |workspace, &read| align(read, workspace));
        let (aligned_bases, saved_bits) = results.reduce(|| (0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Self { bases: sample.iter().map(|&read| reads.span(read).len()).sum(), aligned_bases, saved_bits }
    }

    fn aligned_percent(self) -> usize {
        100 * self.aligned_bases / self.bases.max(1)
    }

    /// Whether most bases were seen before, so that there is the depth to vote errors out of a contig.
    fn is_deep(self) -> bool {
        self.aligned_percent() >= 70
    }

    /// Whether edits cost over 0.4 bits a base. A contig halves them, which below that is not worth its time.
    fn is_noisy(self) -> bool {
        5 * self.saved_bits < 8 * self.aligned_bases
    }

    /// The likely size of a body of `total` bases.
    fn bytes(self, total: usize) -> usize {
        let bits = (2 * self.bases).saturating_sub(self.saved_bits);
        ALIGNED_OVERHEAD + scale(bits, total, 8 * self.bases)
    }
}

fn scale(value: usize, numerator: usize, denominator: usize) -> usize {
    (value as u64 * numerator as u64 / denominator.max(1) as u64) as usize
}

impl Block<'_> {
    /// Appends the sequence stream, method byte included. The work is spread over the current rayon pool.
    pub fn encode_sequence(&self, effort: Effort, shared: Option<&SharedContigs>, out: &mut Vec<u8>) {
        let built = buildable(self.bases);
        let (reads, total) = (Sequences::new(&built[..], self.lengths), self.bases.len());
        if effort == Effort::Quick {
            out.push(TILES);
            return aligned::encode_tiles(&reads, self.bases, None, out);
        }
        let (unaligned_method, unaligned_bytes) = self.best_unaligned();
        let patches = built.iter().zip(self.bases).step_by(97).filter(|(built, base)| built != base).count();
        // A stretch does not show what large context tables gain on the whole block, so they get some credit.
        let pays =
            |trial: Trial| trial.bytes(total) + patches * 97 / 3 < unaligned_bytes - unaligned_bytes / 32;

        let on_shared = shared.map(|shared| {
            let trial = Trial::run(&reads, |read, workspace| {
                shared
                    .index
                    .place(reads.get(read), workspace)
                    .map_or((0, 0), |placed| (placed.aligned_bases(), placed.saved_bits))
            });
            (&shared.index, trial)
        });
        let use_shared = |index, out: &mut Vec<u8>| {
            out.push(SHARED_CONTIGS);
            aligned::encode_contigs(&reads, self.bases, index, ContigSource::Frame, out);
        };
        let on_shared = on_shared.filter(|&(_, trial)| pays(trial));
        if let Some((index, _)) = on_shared.filter(|(_, trial)| trial.aligned_percent() >= 75) {
            return use_shared(index, out);
        }

        let accuracy = Accuracy::from_qualities(self.qualities);
        let index = Index::new(reads.clone(), accuracy);
        let tiling = Trial::run(&reads, |read, workspace| {
            index
                .tile(read, workspace)
                .iter()
                .fold((0, 0), |sum, tile| (sum.0 + tile.span.len(), sum.1 + tile.saved_bits))
        });
        let tiled = |index: &Index<'_>| {
            let mut out = vec![TILES];
            aligned::encode_tiles(&reads, self.bases, Some(index), &mut out);
            out
        };
        if let Some((index, _)) = on_shared.filter(|(_, trial)| trial.saved_bits > tiling.saved_bits) {
            use_shared(index, out);
        } else if pays(tiling) && tiling.is_deep() && (tiling.is_noisy() || effort == Effort::Max) {
            let rival = (effort == Effort::Max).then(|| tiled(&index));
            let contigs = Index::new(index.assemble(total), accuracy);
            let mut placed = vec![OWN_CONTIGS];
            aligned::encode_contigs(&reads, self.bases, &contigs, ContigSource::Block, &mut placed);
            out.extend(rival.filter(|rival| rival.len() < placed.len()).unwrap_or(placed));
        } else if pays(tiling) {
            out.extend(tiled(&index));
        } else {
            drop(index);
            out.push(unaligned_method);
            if unaligned_method == LZ {
                lzma::encode_sequence(self.bases, self.lengths, out);
            } else {
                let tables =
                    if effort == Effort::Max { sequence::Effort::Hashed } else { sequence::Effort::Large };
                sequence::encode(self.bases, self.lengths, sequence::choose_orders(self.bases, tables), out);
            }
        }
    }

    /// The better of the two methods that need no overlaps, and its likely size, by a stretch of the bases.
    fn best_unaligned(&self) -> (u8, usize) {
        let total = self.bases.len();
        let length = (total / 128).clamp(1 << 15, 1 << 18).min(total);
        let stretch = &self.bases[(total - length) / 2..][..length];
        let (mut by_contexts, mut by_matches) = (Vec::new(), Vec::new());
        let orders = sequence::choose_orders(stretch, sequence::Effort::Small);
        sequence::encode(stretch, &[length as u32], orders, &mut by_contexts);
        lzma::encode_sequence(stretch, &[length as u32], &mut by_matches);
        // Literals are slow, so matches must win clearly.
        if 4 * by_matches.len() < 3 * by_contexts.len() {
            (LZ, scale(by_matches.len(), total, length))
        } else {
            (CONTEXTS, scale(by_contexts.len(), total, length))
        }
    }
}

/// The number of reads that a sequence stream says it holds.
pub fn stored_count(stream: &[u8]) -> Result<u64> {
    let start = match stream.first() {
        Some(&LZ) => 1,
        Some(&(CONTEXTS | OWN_CONTIGS | SHARED_CONTIGS | TILES)) => 5,
        _ => return Err(Error::unsupported("this stream cannot be decoded without its block")),
    };
    seqcask_io::Cursor::new(stream.get(start..).unwrap_or_default()).varint()
}
