//! Which codec codes a block's sequence and quality: the writer's choice, and the reader's dispatch.

use seqcask_fastq::Batch;
use seqcask_io::{Context, Error, Result};
use seqcask_streams::quality;
use seqcask_streams::sequence::{self, Effort};

use crate::Options;
use crate::header::later_addition;

const CONTEXT_MODEL: u8 = 0;

/// The reference frame of the plain layout, decoded.
#[derive(Debug)]
pub(crate) struct Reference;

impl Reference {
    pub(crate) fn parse(_content: &[u8]) -> Result<Self> {
        Err(Error::unsupported("a long-read reference is not supported"))
    }
}

/// The most FASTQ text that a block should hold, given its first reads.
pub(crate) fn block_text_size(_first_reads: &Batch, options: &Options) -> u64 {
    let megabytes = match options.level {
        ..=2 => 16,
        3 | 4 => 64,
        5..=7 => 220,
        _ => 440,
    };
    megabytes * 1_000_000
}

/// Appends the block's sequence stream, from its method byte on, and its quality stream.
pub(crate) fn encode(
    batch: &Batch,
    options: &Options,
    bases: &mut Vec<u8>,
    qualities: &mut Vec<u8>,
) -> Result<()> {
    let effort = match options.level {
        ..=2 => Effort::Small,
        3..=6 => Effort::Large,
        _ => Effort::Hashed,
    };
    bases.push(CONTEXT_MODEL);
    let (coded, ()) = rayon::join(
        || quality::encode(&batch.qualities, &batch.lengths, None, options.binning, qualities),
        || {
            sequence::encode(
                &batch.bases,
                &batch.lengths,
                sequence::choose_orders(&batch.bases, effort),
                bases,
            )
        },
    );
    coded
}

/// Whether a quality stream can be decoded only after the block's bases. Its first three bytes tell.
pub(crate) fn needs_bases(quality: &[u8]) -> bool {
    quality.get(2) != Some(&0)
}

/// Decodes a sequence stream into `bases`, and returns the read lengths.
pub(crate) fn decode_sequence(
    stream: &[u8],
    _reference: Option<&Reference>,
    bases: &mut Vec<u8>,
) -> Result<Vec<u32>> {
    match stream {
        [CONTEXT_MODEL, body @ ..] => {
            let stream = sequence::Stream::parse(body)?;
            stream.decode(bases).map(|()| stream.lengths)
        }
        [5, ..] => Err(later_addition("sequence method 5 (matchcm)")),
        [6, ..] => Err(later_addition("sequence method 6 (shared reference)")),
        [method, ..] => Err(Error::unsupported(format_args!("method {method} needs a newer reader"))),
        [] => Err(Error::corrupt("the stream is empty")),
    }
}

/// Decodes a quality stream into `qualities`, and returns the read lengths.
pub(crate) fn decode_quality(
    stream: &[u8],
    bases: Option<&[u8]>,
    qualities: &mut Vec<u8>,
) -> Result<Vec<u32>> {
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
    let ([CONTEXT_MODEL, body @ ..], false) = (sequence, needs_bases(quality)) else { return Ok(None) };
    let sequence = sequence::Stream::parse(body).at("sequence")?;
    sequence.decode_with(bases, &quality::Stream::parse(quality).at("quality")?, qualities)?;
    Ok(Some(sequence.lengths))
}
