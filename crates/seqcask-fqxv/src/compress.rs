use seqcask_fastq::{Batch, Input, Style};
use seqcask_io::{Error, Result, pipeline};
use seqcask_streams::long::SharedContigs;

use crate::block::CodedBlock;
use crate::compare::Records;
use crate::cutter::Cutter;
use crate::{
    Fidelity, Fingerprint, Header, Layout, Options, Output, Writer, blocks_in_flight, groups, long_reads,
    reordered,
};

/// What [`compress`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The archive's header.
    pub header: Header,
    /// The number of reads, with mates counted separately.
    pub reads: u64,
    /// The size of the input, after inflating.
    pub text_size: u64,
    /// The size of the archive.
    pub archive_size: u64,
    /// How closely the archive gives the input back.
    pub fidelity: Fidelity,
    /// Why that is not byte for byte, and what else a user should know.
    pub notices: Vec<String>,
    /// What looks wrong with the input, though all of it was kept.
    pub warnings: Vec<String>,
    /// A hash of the input for [`crate::Archive::compare_with`], if the options asked for it.
    pub fingerprint: Option<Fingerprint>,
}

/// Archives one FASTQ input, or one for each member of a spot.
pub fn compress(inputs: Vec<Input<'_>>, mut output: impl Output, options: &Options) -> Result<Report> {
    let mut cutter = Cutter::new(inputs, options)?;
    let mut findings = Findings::default();
    let has_long_reads = cutter.has_long_reads();
    if options.reorder && has_long_reads {
        findings.notices.push("long reads are not reordered, so the archive has the plain layout".into());
    }
    let written = match options.reorder && !has_long_reads {
        true => reordered::write(&mut cutter, &mut findings, &mut output, options)?,
        false => write_plain(&mut cutter, Cutter::fill, &mut findings, &mut output, options)?,
    };
    conclude(&cutter, findings, written, output, options)
}

/// What was learned from the reads on their way to the coder.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub(crate) reads: u64,
    pub(crate) notices: Vec<String>,
    binning_changed: bool,
    out_of_step: Option<String>,
    records: Records,
}

impl Findings {
    /// Bins the batch's qualities and looks it over.
    pub(crate) fn prepare(batch: &mut Batch, group_size: u8, options: &Options) -> Self {
        let binning_changed = options.binning.apply(&mut batch.qualities);
        Self {
            reads: batch.len() as u64,
            notices: Vec::new(),
            binning_changed,
            out_of_step: groups::first_out_of_step(batch, group_size),
            records: if options.fingerprint { Records::of(batch) } else { Records::default() },
        }
    }

    /// Gets ready to see the same reads again, now with their qualities binned.
    pub(crate) fn forget_reads(&mut self) {
        (self.reads, self.records) = Default::default();
    }

    pub(crate) fn add(&mut self, later: Self) {
        self.reads += later.reads;
        self.binning_changed |= later.binning_changed;
        self.out_of_step = self.out_of_step.take().or(later.out_of_step);
        self.records.add(later.records);
    }
}

/// The header as it stands in the output, and the size of the archive.
pub(crate) struct Written {
    pub(crate) header: Header,
    pub(crate) size: u64,
}

/// The header of an input that may still show another style. That of a finished one needs no spare record.
pub(crate) fn opening_header(cutter: &Cutter<'_>) -> Header {
    let mut header = cutter.describe();
    if cutter.is_finished() && header.styles.iter().all(|style| *style == Style::default()) {
        header.styles.clear();
    }
    header
}

pub(crate) fn write_plain<'a>(
    cutter: &mut Cutter<'a>,
    mut fill: impl FnMut(&mut Cutter<'a>, &mut Batch) -> Result<bool>,
    findings: &mut Findings,
    output: impl Output,
    options: &Options,
) -> Result<Written> {
    let mut first = Batch::default();
    let mut first = fill(cutter, &mut first)?.then_some(first);
    let shared = match (cutter.path.take(), &first, cutter.reader.text_expected()) {
        (Some(path), Some(first), Some(size)) if !cutter.is_finished() => {
            long_reads::assemble(path, first, size, options)?
        }
        _ => None,
    };
    let header = opening_header(cutter).for_writing(Layout::Plain, shared.is_some(), options);
    let mut writer = Writer::with_reference(
        output,
        &header,
        shared.as_ref().map(SharedContigs::frame_content).as_deref(),
        options,
    )?;
    pipeline::ordered_within(
        blocks_in_flight(),
        |(batch, ..): &mut (Batch, CodedBlock, Findings)| match first.take() {
            Some(first) => {
                *batch = first;
                Ok(true)
            }
            None => fill(cutter, batch),
        },
        |(batch, block, found), (): &mut ()| {
            *found = Findings::prepare(batch, header.group_size, options);
            block.encode_against(batch, shared.as_ref(), options)
        },
        |(_, block, found)| {
            findings.add(std::mem::take(found));
            writer.write_coded(&std::mem::take(block))
        },
    )?;
    Ok(Written { size: writer.finish_counted()?.1, header })
}

/// Corrects the header by what the rest of the input showed, and judges the archive.
fn conclude(
    cutter: &Cutter<'_>,
    findings: Findings,
    Written { mut header, size }: Written,
    mut output: impl Output,
    options: &Options,
) -> Result<Report> {
    let Findings { reads, mut notices, binning_changed, out_of_step, records } = findings;
    let mut corrected = header.clone();
    if !header.styles.is_empty() {
        corrected.styles = cutter.describe().styles;
    }
    let is_ragged = !reads.is_multiple_of(header.group_size.into());
    if is_ragged {
        corrected.group_size = 1;
        corrected.styles.reverse();
    }
    // The file's checksum needs no correction: whatever bytes are followed by their own CRC have the same CRC.
    let is_current = corrected == header || output.rewrite_start(&corrected.to_bytes())?;
    if is_ragged && (options.interleaved.is_some() || !is_current) {
        let cause = format!(
            "{reads} records are not whole spots of {}; --interleaved 1 takes them singly",
            header.group_size
        );
        return Err(Error::corrupt(cause).in_file(cutter.reader.names().next().unwrap_or_default()));
    }
    if is_ragged {
        notices.push("the reads start as interleaved mates but do not end so, and are stored singly".into());
    }
    let mut fidelity = Fidelity::ByteIdentical;
    let mut fall_to = |lower: Fidelity, notice: String| {
        fidelity = fidelity.max(lower);
        notices.push(notice);
    };
    for (name, _) in cutter.reader.names().zip(cutter.reader.styles()).filter(|(_, style)| style.is_none()) {
        let notice = format!("{name}: wrapped, blank or mixed lines come back as four lines a record");
        fall_to(Fidelity::SameRecords, notice);
    }
    if is_current {
        header = corrected;
    } else {
        fall_to(
            Fidelity::SameRecords,
            "the output cannot seek, so the layout of the lines is not kept".into(),
        );
    }
    if binning_changed {
        fall_to(Fidelity::Lossy, format!("qualities were binned with {}", options.binning.name()));
    }
    match header.layout {
        Layout::Reordered { renumbered: true, .. } => {
            fall_to(Fidelity::Lossy, "names were renumbered".into())
        }
        Layout::Reordered { keeps_order: false, .. } => {
            fall_to(Fidelity::Reordered, "the order of the reads is not kept".into());
        }
        _ => {}
    }
    if header.is_fast() {
        notices.push(
            "a fast archive needs seqcask to be read; `repack` turns it into one that fqxv reads".into(),
        );
    }
    let texts = cutter.reader.text_hashes();
    Ok(Report {
        header,
        reads,
        text_size: cutter.reader.text_read(),
        archive_size: size,
        fidelity,
        notices,
        warnings: out_of_step.into_iter().collect(),
        fingerprint: options.fingerprint.then_some(Fingerprint { texts, records, binning_changed }),
    })
}
