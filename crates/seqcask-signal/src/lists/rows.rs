use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};
use seqcask_io::{Error, Result};
use seqcask_model::ReadId;

const LONGEST_LINE: u64 = 64 << 20;

/// A line of a table that is not blank.
pub(super) struct Row<'a> {
    /// Its number, from 1.
    pub(super) line: u64,
    record: &'a ByteRecord,
}

impl Row<'_> {
    pub(super) fn len(&self) -> usize {
        self.record.len()
    }

    /// A cell without the blanks and quotes around it. One that the line lacks is empty.
    pub(super) fn cell(&self, column: usize) -> Result<&str> {
        let text = str::from_utf8(self.record.get(column).unwrap_or_default());
        let text = text.map_err(|_| {
            Error::corrupt(format_args!("line {} is not UTF-8 text; save the file as UTF-8", self.line))
        })?;
        Ok(text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\u{FEFF}')))
    }

    pub(super) fn uuid(&self, column: usize) -> Option<ReadId> {
        ReadId::parse_uuid(self.cell(column).ok()?)
    }

    /// The column with this heading.
    pub(super) fn find(&self, name: &str) -> Option<usize> {
        let letters =
            |text: &str| String::from_iter(text.chars().filter(|c| c.is_alphanumeric())).to_lowercase();
        let position =
            |is_it: &dyn Fn(&str) -> bool| (0..self.len()).find(|&column| self.cell(column).is_ok_and(is_it));
        position(&|cell| cell == name).or_else(|| position(&|cell| letters(cell) == letters(name)))
    }

    pub(super) fn is_comment(&self) -> bool {
        self.record.get(0).is_some_and(|cell| cell.trim_ascii_start().starts_with(b"#"))
    }
}

/// Gives `visit` the lines that are not blank. The separator is a tab, comma, semicolon or bar, or else a space.
pub(super) fn for_each_row(input: impl Read, mut visit: impl FnMut(Row) -> Result<()>) -> Result<()> {
    let mut rest = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(input);
    let mut start = Vec::new();

    rest.by_ref().take(1 << 16).read_to_end(&mut start)?;
    let mut reader = ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator(&start))
        .from_reader(io::Cursor::new(start).chain(rest).take(LONGEST_LINE));
    let mut record = ByteRecord::new();
    loop {
        let is_row = reader.read_byte_record(&mut record).map_err(io::Error::from)?;
        let line = record.position().map_or(0, csv::Position::line);
        if reader.get_ref().limit() == 0 {
            return Err(Error::over_limit(format_args!("line {line} is over 64 MiB")));
        }
        if !is_row {
            return Ok(());
        }
        reader.get_mut().set_limit(LONGEST_LINE);
        if record.as_slice().contains(&0) {
            return Err(Error::corrupt(format_args!("line {line} is not text; save the file as UTF-8")));
        }
        if !record.as_slice().trim_ascii().is_empty() {
            visit(Row { line, record: &record })?;
        }
    }
}

/// The separator that sets an id apart in most lines. Titles have no say, since they hold no ids.
fn separator(start: &[u8]) -> u8 {
    let lines =
        Vec::from_iter(start.split(|byte| b"\r\n".contains(byte)).take(200).map(String::from_utf8_lossy));
    let is_id = |cell: &str| ReadId::parse_uuid(cell.trim_matches(['"', '\'', ' ', '\t'])).is_some();
    let votes = |separator: &char| {
        lines
            .iter()
            .filter(|line| line.trim().contains(*separator) && line.split(*separator).any(is_id))
            .count()
    };
    // The last of equals wins.
    let best = [' ', '|', ';', ',', '\t'].into_iter().max_by_key(votes).filter(|best| votes(best) > 0);
    best.map_or_else(|| if start.contains(&b'\t') { b'\t' } else { b',' }, |best| best as u8)
}
