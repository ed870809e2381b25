//! Which codec codes each stream of a block: the writer's choice, and the reader's dispatch.

use seqcask_fastq::Batch;
use seqcask_io::{Context, Result};
use seqcask_streams::long::{self, Reference, SharedContigs};
use seqcask_streams::sequence::{self, Effort};
use seqcask_streams::{fast, mixer, names, quality};

use crate::{Options, Platform};

const CONTEXT_MODEL: u8 = 0;

pub(crate) fn long_block(batch: &Batch) -> long::Block<'_> {
    long::Block { bases: &batch.bases, qualities: &batch.qualities, lengths: &batch.lengths }
}

pub(crate) fn short_effort(options: &Options) -> Effort {
    match options.level {
        ..=2 => Effort::Small,
        3..=6 => Effort::Large,
        _ => Effort::Hashed,
    }
}

fn long_effort(options: &Options) -> long::Effort {
    match options.level {
        ..=2 => long::Effort::Quick,
        3..=8 => long::Effort::Balanced,
        _ => long::Effort::Max,
    }
}

pub(crate) fn searches_overlaps(options: &Options) -> bool {
    !options.fast && long_effort(options) != long::Effort::Quick
}

/// Whether the search for overlaps wants all the reads that fit in one block, and spreads that over threads itself.
pub(crate) fn wants_whole_block(first_reads: &Batch, options: &Options) -> bool {
    long_block(first_reads).has_long_reads() && searches_overlaps(options)
}

/// The most FASTQ text that a block should hold, given its first reads.
pub(crate) fn block_text_size(first_reads: &Batch, platform: Platform, options: &Options) -> u64 {
    let megabytes = match options.level {
        _ if options.fast => 4,
        ..=2 => 16,
        3 | 4 => 64,
        // Two bytes for each of 2^26 bases. Noisy reads take the most memory to search, so Nanopore stays there.
        5 | 6 if long_block(first_reads).has_long_reads() => 134,
        7 | 8 if long_block(first_reads).has_long_reads() && platform == Platform::Nanopore => 134,
        5..=7 => 220,
        _ => 440,
    };
    megabytes * 1_000_000
}

pub(crate) fn encode_names(batch: &Batch, options: &Options, out: &mut Vec<u8>) {
    let encode = if options.fast { fast::encode_names } else { names::encode };
    encode(&batch.names, &batch.name_lengths, out);
}

pub(crate) fn decode_names(
    stream: &[u8],
    reads: usize,
    text: &mut Vec<u8>,
    lengths: &mut Vec<u32>,
) -> Result<()> {
    let decode = if fast::is_fast(stream) { fast::decode_names } else { names::decode };
    decode(stream, reads, text, lengths)
}

/// Appends the block's sequence stream, from its method byte on, and its quality stream.
pub(crate) fn encode(
    batch: &Batch,
    options: &Options,
    shared: Option<&SharedContigs>,
    bases: &mut Vec<u8>,
    qualities: &mut Vec<u8>,
) -> Result<()> {
    if options.fast {
        fast::encode_sequence(&batch.bases, &batch.lengths, bases);
        fast::encode_quality(&batch.qualities, &batch.lengths, qualities);
        return Ok(());
    }
    let block = long_block(batch);
    if block.has_long_reads() {
        let effort = long_effort(options);
        let encode_quality = || block.encode_quality(effort, options.binning, qualities);
        return rayon::join(encode_quality, || block.encode_sequence(effort, shared, bases)).0;
    }
    let effort = short_effort(options);
    bases.push(CONTEXT_MODEL);
    let (coded, ()) = rayon::join(
        || quality::encode(&batch.qualities, &batch.lengths, None, options.binning, qualities),
        || {
            let fixed = options.sequence_order.map(|order| sequence::fixed_order(batch.bases.len(), order));
            let orders = fixed.unwrap_or_else(|| sequence::choose_orders(&batch.bases, effort));
            sequence::encode(&batch.bases, &batch.lengths, orders, bases)
        },
    );
    coded
}

/// Whether a quality stream can be decoded only after the block's bases. Its first three bytes tell.
pub(crate) fn needs_bases(quality: &[u8]) -> bool {
    !fast::is_fast(quality) && quality.get(2) != Some(&0)
}

/// Decodes the sequence stream of `reads` reads into `bases`, and returns their lengths.
pub(crate) fn decode_sequence(
    stream: &[u8],
    reads: usize,
    reference: Option<&Reference>,
    bases: &mut Vec<u8>,
) -> Result<Vec<u32>> {
    if fast::is_fast(stream) {
        return fast::decode_sequence(stream, reads, bases);
    }
    let mut lengths = Vec::new();
    long::decode_sequence(stream, reads, reference, bases, &mut lengths).map(|()| lengths)
}

/// Decodes a quality stream into `qualities`, and returns the read lengths.
pub(crate) fn decode_quality(
    stream: &[u8],
    reads: usize,
    bases: Option<&[u8]>,
    qualities: &mut Vec<u8>,
) -> Result<Vec<u32>> {
    if fast::is_fast(stream) {
        return fast::decode_quality(stream, reads, qualities);
    }
    if let Some(3..=6) = stream.get(2) {
        let stream = mixer::Stream::parse(stream)?;
        return stream.decode(bases.unwrap_or_default(), qualities).map(|()| stream.lengths);
    }
    let stream = quality::Stream::parse(stream)?;
    stream.decode(bases, qualities).map(|()| stream.lengths)
}

/// Decodes both streams on this thread, if they are of the kinds that share one loop. Returns the read lengths.
pub(crate) fn decode_together(
    sequence: &[u8],
    quality: &[u8],
    bases: &mut Vec<u8>,
    qualities: &mut Vec<u8>,
) -> Result<Option<Vec<u32>>> {
    let ([CONTEXT_MODEL, body @ ..], false) = (sequence, needs_bases(quality) || fast::is_fast(quality))
    else {
        return Ok(None);
    };
    let sequence = sequence::Stream::parse(body).at("sequence")?;
    sequence.decode_with(bases, &quality::Stream::parse(quality).at("quality")?, qualities)?;
    Ok(Some(sequence.lengths))
}
