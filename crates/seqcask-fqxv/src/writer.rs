use std::io::Write;

use seqcask_fastq::Batch;
use seqcask_io::{Error, Result};

use crate::block::CodedBlock;
use crate::frame::{BLOCK_MARKER, Tally, write_frame};
use crate::header::{FAST_FEATURE, MAX_LABEL_SIZE};
use crate::{BlockEntry, Header, Index, Layout, Options};

/// Writes an archive in the plain layout, a block for each batch, and never seeks.
///
/// The archive is whole only after [`Writer::finish`]. To archive FASTQ text, use [`crate::compress`].
///
/// ```
/// use seqcask_fqxv::{Batch, Header, Options, Reader, Record, Writer};
///
/// let mut batch = Batch::default();
/// batch.push(Record { name: b"r1", bases: b"ACGT", qualities: b"IIII" });
/// let mut writer = Writer::new(Vec::new(), &Header::default(), &Options::default())?;
/// writer.write(&mut batch)?;
/// let bytes = writer.finish()?;
///
/// let mut again = Batch::default();
/// assert!(Reader::new("example", &bytes[..])?.read_batch(&Default::default(), &mut again)?);
/// assert_eq!(again, batch);
/// # Ok::<(), seqcask_io::Error>(())
/// ```
#[derive(Debug)]
pub struct Writer<W> {
    output: Tally<W>,
    options: Options,
    group_size: usize,
    blocks: Vec<BlockEntry>,
}

impl<W: Write> Writer<W> {
    /// Writes the header. Of `header`, the group size, platform, labels and styles are used.
    pub fn new(output: W, header: &Header, options: &Options) -> Result<Self> {
        Self::with_reference(output, header, None, options)
    }

    /// As [`Self::new`], and writes a reference frame with this content.
    pub(crate) fn with_reference(
        output: W,
        header: &Header,
        reference: Option<&[u8]>,
        options: &Options,
    ) -> Result<Self> {
        options.check()?;
        let group_size = usize::from(header.group_size);
        let labels_fit = header.labels.iter().all(|label| (1..=MAX_LABEL_SIZE).contains(&label.len()));
        let counts_fit =
            [header.labels.len(), header.styles.len()].iter().all(|n| [0, group_size].contains(n));
        if group_size == 0 || !labels_fit || !counts_fit {
            return Err(Error::invalid(
                "each member of a spot needs one style and one label of 1 to 15 bytes",
            ));
        }
        let mut output = Tally::new(output);
        output.write_all(&header.for_writing(Layout::Plain, reference.is_some(), options).to_bytes())?;
        reference.map_or(Ok(()), |content| write_frame(&mut output, content))?;
        Ok(Self { output, options: options.clone(), group_size, blocks: Vec::new() })
    }

    /// Writes whole spots as one block. Their qualities are binned in place if the options ask for it.
    pub fn write(&mut self, batch: &mut Batch) -> Result<()> {
        let total = |lengths: &[u32]| lengths.iter().map(|&length| length as usize).sum::<usize>();
        let bases = total(&batch.lengths);
        let has_names = batch.name_lengths.len() == batch.lengths.len()
            && total(&batch.name_lengths) == batch.names.len();
        if !has_names || batch.bases.len() != bases || batch.qualities.len() != bases {
            return Err(Error::invalid("the batch's columns do not match their lengths"));
        }
        if !batch.len().is_multiple_of(self.group_size) {
            return Err(Error::invalid(format_args!("a batch must hold whole spots of {}", self.group_size)));
        }
        if batch.is_empty() {
            return Ok(());
        }
        self.options.binning.apply(&mut batch.qualities);
        let mut block = CodedBlock::default();
        block.encode(batch, &self.options)?;
        self.write_coded(&block)
    }

    /// Writes the index and returns the output.
    pub fn finish(self) -> Result<W> {
        self.finish_counted().map(|(output, _)| output)
    }

    pub(crate) fn write_coded(&mut self, block: &CodedBlock) -> Result<()> {
        let (offset, first_read) =
            (self.output.position, self.blocks.last().map_or(0, |block| block.reads.end));
        self.blocks.push(block.write(&mut self.output, offset, first_read)?);
        Ok(())
    }

    /// As [`Self::finish`], with the size of the archive.
    pub(crate) fn finish_counted(mut self) -> Result<(W, u64)> {
        self.output.write_all(&[&BLOCK_MARKER[..], &[0; 8]].concat())?;
        self.output.write_all(&Index::bytes_for(&self.blocks, self.output.position, self.output.crc))?;
        self.output.flush()?;
        Ok((self.output.inner, self.output.position))
    }
}

impl Header {
    /// This description of the reads, with the fields that follow from how they are written.
    pub(crate) fn for_writing(&self, layout: Layout, has_reference: bool, options: &Options) -> Self {
        Self {
            minor_version: 0,
            features: if options.fast { FAST_FEATURE } else { 0 },
            sequence_order: (options.level + 6).min(11),
            binning: Some(options.binning),
            layout,
            has_reference,
            ..self.clone()
        }
    }
}
