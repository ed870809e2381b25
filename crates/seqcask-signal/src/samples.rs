//! Samples as text, raw bytes or a NumPy array.

use std::io::Write;

use seqcask_io::{Error, Printable, Result};
use seqcask_model::{Batch, Page, Record, Scan, SignalFile, Unit};

/// How [`write_samples`] lays its output out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFormat {
    /// A header, then a line for each sample: the read's id, the sample's index in the read, and its value.
    Tsv,
    /// Little-endian `int16`, or `float32` for picoamperes, with nothing between reads.
    Raw,
    /// The same bytes as one flat array in NumPy's `.npy` format.
    Npy,
}

/// Writes the samples of all that a scan selects. A bad read stops it.
pub fn write_samples<F: SignalFile>(
    scan: &Scan<F>,
    unit: Unit,
    format: SampleFormat,
    out: &mut dyn Write,
) -> Result<()> {
    let (column, dtype) = if unit == Unit::Raw { ("raw", "<i2") } else { ("pa", "<f4") };
    let mut header = match format {
        SampleFormat::Tsv => return write_text(scan, unit, column, out),
        SampleFormat::Raw => Vec::new(),
        SampleFormat::Npy => npy_header(dtype, count_samples(scan)?),
    };
    scan.for_each_batch(unit, |batch| {
        out.write_all(&std::mem::take(&mut header))?;
        Ok(out.write_all(match unit {
            Unit::Raw => bytemuck::cast_slice(batch.samples()),
            Unit::Picoamperes => bytemuck::cast_slice(batch.picoamperes()),
        })?)
    })?;
    Ok(out.write_all(&header)?)
}

fn count_samples<F: SignalFile>(scan: &Scan<F>) -> Result<u64> {
    let pages = scan.clone().page_samples(u64::MAX).pages();
    pages.map(|page| Ok(page?.entries.iter().map(|entry| entry.num_samples).sum::<u64>())).sum()
}

fn npy_header(dtype: &str, len: u64) -> Vec<u8> {
    // With the 10 bytes before it, the text fills 128: the format wants a multiple of 64.
    let text =
        format!("{:117}\n", format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({len},), }}"));
    [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
}

fn write_text<F: SignalFile>(scan: &Scan<F>, unit: Unit, column: &str, out: &mut dyn Write) -> Result<()> {
    // Text is 25 times the size of samples: short reads are formatted in parallel, and long ones in pieces.
    const PIECE: usize = 1 << 16;
    let is_short = |batch: &Batch| batch.samples().len() <= PIECE;
    writeln!(out, "read_id\tsample\t{column}")?;
    scan.clone().page_samples(PIECE as u64).process(
        |page: &mut Page<F>, (batch, text): &mut (Batch, Vec<u8>)| {
            batch.decode(page, unit)?;
            text.clear();
            batch.records().filter(|_| is_short(batch)).for_each(|record| push_lines(record, 0..PIECE, text));
            Ok(())
        },
        |_, (batch, text)| {
            out.write_all(text)?;
            for record in batch.records().filter(|_| !is_short(batch)) {
                for start in (0..record.samples.len()).step_by(PIECE) {
                    text.clear();
                    push_lines(record, start..start + PIECE, text);
                    out.write_all(text)?;
                }
            }
            Ok(())
        },
        |loss| Err(Error::from(loss)),
    )
}

fn push_lines(record: Record, indices: std::ops::Range<usize>, text: &mut Vec<u8>) {
    let prefix = format!("{}\t", Printable(&record.read.id));
    let (mut integer, mut float) = (itoa::Buffer::new(), ryu::Buffer::new());
    for index in indices.start..indices.end.min(record.samples.len()) {
        text.extend_from_slice(prefix.as_bytes());
        text.extend_from_slice(integer.format(index).as_bytes());
        text.push(b'\t');
        let value = match record.picoamperes.get(index) {
            Some(&current) => float.format(current),
            None => integer.format(record.samples[index]),
        };
        text.extend_from_slice(value.as_bytes());
        text.push(b'\n');
    }
}
