use std::io::Write;

use seqcask_io::Result;

use crate::{Batch, Record, Style};

const BUFFER_SIZE: usize = 128 << 10;

/// What is written of each read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Four lines.
    #[default]
    Fastq,
    /// `>` and the name, then the sequence on one line.
    Fasta,
    /// The name alone.
    Names,
}

struct Output<W> {
    sink: W,
    /// Always ends with the last record, so that its line end can still be dropped.
    text: Vec<u8>,
    last_style: Style,
}

/// Writes batches as text. With several outputs, read `i` goes to output `i` modulo their number.
pub struct Writer<W> {
    outputs: Vec<Output<W>>,
    format: Format,
    styles: Vec<Style>,
}

impl<W: Write> Writer<W> {
    /// A writer in the default style. It buffers by itself.
    ///
    /// # Panics
    /// If there is no output.
    pub fn new(outputs: Vec<W>, format: Format) -> Self {
        assert!(!outputs.is_empty(), "a FASTQ writer needs an output");
        let output = |sink| Output { sink, text: Vec::new(), last_style: Style::default() };
        Self { outputs: outputs.into_iter().map(output).collect(), format, styles: vec![Style::default()] }
    }

    /// Lays FASTQ out in these styles: read `i` takes style `i` modulo their number.
    #[must_use]
    pub fn with_styles(mut self, styles: &[Style]) -> Self {
        if self.format == Format::Fastq && !styles.is_empty() {
            self.styles = styles.to_vec();
        }
        self
    }

    /// Writes the reads of `batch`.
    pub fn write(&mut self, batch: &Batch) -> Result<()> {
        let turns = |count: usize| (0..count).cycle().skip((batch.first_read % count as u64) as usize);
        for ((record, output), style) in
            batch.iter().zip(turns(self.outputs.len())).zip(turns(self.styles.len()))
        {
            let (output, style) = (&mut self.outputs[output], self.styles[style]);
            if output.text.len() >= BUFFER_SIZE {
                output.sink.write_all(&output.text)?;
                output.text.clear();
            }
            append(&mut output.text, record, self.format, style);
            output.last_style = style;
        }
        Ok(())
    }

    /// Writes what is buffered and returns the outputs.
    ///
    /// `at_end` says that the last reads were the last of their file: only then is a line end left out.
    pub fn finish(self, at_end: bool) -> Result<Vec<W>> {
        let finish = |Output { mut sink, text, last_style }: Output<W>| {
            let dropped =
                if at_end && last_style.unterminated { 1 + usize::from(last_style.crlf) } else { 0 };
            sink.write_all(&text[..text.len() - dropped])?;
            Ok(sink)
        };
        self.outputs.into_iter().map(finish).collect()
    }
}

#[inline]
fn append(text: &mut Vec<u8>, record: Record<'_>, format: Format, style: Style) {
    let mut line = |mark: Option<u8>, content: &[u8]| {
        text.extend(mark);
        if !content.is_empty() {
            text.extend_from_slice(content);
        }
        if style.crlf {
            text.push(b'\r');
        }
        text.push(b'\n');
    };
    match format {
        Format::Fastq => {
            line(Some(b'@'), record.name);
            line(None, record.bases);
            line(Some(b'+'), if style.repeats_name { record.name } else { &[] });
            line(None, record.qualities);
        }
        Format::Fasta => {
            line(Some(b'>'), record.name);
            line(None, record.bases);
        }
        Format::Names => line(None, record.name),
    }
}
