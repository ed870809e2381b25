//! The reports of `pod5 inspect`, for POD5 files.

use std::io::Write;
use std::sync::Arc;

use seqcask_io::{Error, Printable, Result};
use seqcask_model::{Entry, Page, ReadId, RunInfo, Scaling, Scan, SignalFile};
use seqcask_pod5::{Compression, Reader};

use super::push_cell;
use super::python::{Float, run_value};
use crate::File;

/// Writes a file's version, its compression, and the number of reads in each batch.
pub fn summary(reader: &Reader, out: &mut dyn Write) -> Result<()> {
    let version = Printable(&reader.info().version);
    writeln!(out, "File version on disk {version}, read table version {}.", reader.generation())?;
    match reader.compression() {
        Compression::Vbz => writeln!(out, "File uses VBZ compression.")?,
        Compression::None => writeln!(out, "File is uncompressed.")?,
    }
    for (number, reads) in (1..).zip(reader.batch_sizes()) {
        writeln!(out, "Batch {number}, {reads} reads")?;
    }
    Ok(writeln!(out, "Found {} batches, {} reads", reader.batch_sizes().len(), reader.read_count())?)
}

/// Writes a line of CSV for each read. `for_terminal` escapes control characters in text.
pub fn reads(scan: &Scan<File>, for_terminal: bool, out: &mut dyn Write) -> Result<()> {
    let mut header: &[u8] =
        b"read_id,channel,well,pore_type,read_number,start_sample,end_reason,median_before,\
        num_samples,byte_count,signal_compression_ratio,num_minknow_events,tracked_scaling,predicted_scaling,\
        num_reads_since_mux_change,time_since_mux_change,open_pore_level,expected_open_pore_level,\
        selected_read_level\r\n";
    scan.clone().page_samples(u64::MAX).process(
        |page: &mut Page<File>, text: &mut Vec<u8>| {
            text.clear();
            let sizes = page.file.pod5()?.stored_sizes(&page.entries)?;
            page.entries
                .iter()
                .zip(sizes)
                .try_for_each(|(read, bytes)| push_read(text, read, bytes?, for_terminal))
        },
        |_, text| Ok(out.write_all(std::mem::take(&mut header)).and_then(|()| out.write_all(text))?),
        |loss| Err(loss.into()),
    )?;
    Ok(out.write_all(header)?)
}

fn push_read(text: &mut Vec<u8>, read: &Entry, bytes: u64, for_terminal: bool) -> Result<()> {
    let push_text = |text: &mut Vec<u8>, cell: &str| {
        if !cell.is_empty() {
            push_cell(text, cell, b',', for_terminal);
        }
    };
    write!(text, "{},{},{},", read.id, read.channel, read.well)?;
    push_text(text, &read.pore_type);
    write!(text, ",{},{},", read.read_number, read.start)?;
    push_text(text, read.end_reason.name());
    let (samples, events) = (read.num_samples, read.num_minknow_events);
    write!(
        text,
        ",{:.1},{samples},{bytes},{:.3},{events}",
        float(read.median_before),
        ratio(bytes, samples)
    )?;
    for Scaling { shift, scale } in [read.tracked_scaling, read.predicted_scaling] {
        write!(text, ",({:.1} {:.1})", float(shift), float(scale))?;
    }
    write!(text, ",{}", read.num_reads_since_mux_change)?;
    for value in [
        read.time_since_mux_change,
        read.open_pore_level,
        read.expected_open_pore_level,
        read.selected_read_level,
    ] {
        write!(text, ",{}", float(value))?;
    }
    Ok(write!(text, "\r\n")?)
}

/// Writes one read and its run, as `name: value` lines.
pub fn read(reader: &Reader, id: &ReadId, out: &mut dyn Write) -> Result<()> {
    let missing = || Error::invalid(format_args!("read {id} is not in the file")).in_file(reader.name());
    let read = reader.find(id)?.ok_or_else(missing)?;
    let bytes = reader.stored_sizes(std::slice::from_ref(&read))?.remove(0)?;
    writeln!(out, "read_id: {id}\nread_number:\t{}\nstart_sample:\t{}", read.read_number, read.start)?;
    writeln!(out, "median_before:\t{}", float(read.median_before))?;
    writeln!(out, "open_pore_level:\t{}", float(read.open_pore_level))?;
    writeln!(out, "expected_open_pore_level:\t{}", float(read.expected_open_pore_level))?;
    writeln!(out, "selected_read_level:\t{}", float(read.selected_read_level))?;
    writeln!(out, "channel data:\n\tchannel: {}\n\twell: {}", read.channel, read.well)?;
    writeln!(out, "\tpore_type: {}", Printable(&read.pore_type))?;
    let forced = if read.end_reason_forced { "True" } else { "False" };
    writeln!(out, "end reason:\n\tname: {}\n\tforced: {forced}", Printable(&read.end_reason))?;
    let (offset, scale) = (float(read.calibration.offset), float(read.calibration.scale));
    writeln!(out, "calibration:\n\toffset: {offset}\n\tscale: {scale}")?;
    writeln!(out, "samples:\n\tsample_count: {}\n\tbyte_count: {bytes}", read.num_samples)?;
    writeln!(out, "\tcompression ratio: {:.3}\nrun info:", ratio(bytes, read.num_samples))?;
    write_run(&read.run, out)
}

/// Writes a file's batch sizes, its span of samples, its compression ratio and its runs.
pub fn debug(reader: &Reader, out: &mut dyn Write) -> Result<()> {
    let (mut first, mut last, mut samples, mut bytes) = (u64::MAX, 0, 0, 0);
    let mut used = foldhash::HashSet::default();
    for page in reader.scan().page_samples(u64::MAX).pages() {
        let entries = page?.entries;
        bytes += reader.stored_sizes(&entries)?.into_iter().sum::<Result<u64>>()?;
        for read in &entries {
            (first, last) = (first.min(read.start), last.max(read.start.saturating_add(read.num_samples)));
            samples += read.num_samples;
            used.insert(Arc::as_ptr(&read.run));
        }
    }
    let sizes = Vec::from_iter(reader.batch_sizes());
    writeln!(out, "Contains {} reads, in {} batches: {sizes:?}", reader.read_count(), sizes.len())?;
    writeln!(out, "Reads span from sample {} to {last}", first.min(last))?;
    let percent = Float(100.0 * ratio(bytes, samples).0);
    writeln!(out, "{samples} samples, {bytes} bytes: {percent:.1} % signal compression ratio")?;
    for (index, run) in reader.runs().iter().enumerate().filter(|(_, run)| used.contains(&Arc::as_ptr(run))) {
        writeln!(out, "Run info {index}:")?;
        write_run(run, out)?;
    }
    Ok(())
}

fn write_run(run: &RunInfo, out: &mut dyn Write) -> Result<()> {
    Ok(run.fields().iter().try_for_each(|(name, value)| writeln!(out, "\t{name}: {}", run_value(value)))?)
}

fn float(value: f32) -> Float {
    Float(value.into())
}

fn ratio(bytes: u64, samples: u64) -> Float {
    Float(bytes as f64 / (2 * samples) as f64)
}
