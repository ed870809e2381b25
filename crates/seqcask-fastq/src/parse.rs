//! The grammar of one record.

use crate::style::Seen;
use crate::{Batch, Record};

/// Why no record was taken.
pub(crate) enum Stop {
    /// The text ends before the record can be told to be whole.
    NeedsMore,
    /// Only blank lines are left.
    End,
    Invalid(String),
}

/// The lines of some text, which may or may not be the end of its file.
pub(crate) struct Lines<'a> {
    pub(crate) rest: &'a [u8],
    pub(crate) is_last: bool,
    pub(crate) seen: Seen,
}

impl<'a> Lines<'a> {
    /// Appends the next record to `batch`. On failure neither has changed, save for skipped blank lines.
    #[inline]
    pub(crate) fn take_record(&mut self, batch: &mut Batch) -> Result<(), Stop> {
        while let [b'\n' | b'\r', rest @ ..] = self.rest {
            (self.rest, self.seen.irregular) = (rest, true);
        }
        let before = (self.rest, self.seen);
        self.record(batch).inspect_err(|_| (self.rest, self.seen) = before)
    }

    #[inline]
    fn record(&mut self, batch: &mut Batch) -> Result<(), Stop> {
        match self.rest.first() {
            Some(b'@') => {}
            Some(_) => return self.blank_line().and_then(|()| self.take_record(batch)),
            None => return Err(if self.is_last { Stop::End } else { Stop::NeedsMore }),
        }
        let name = &self.whole_line("name")?[1..];
        let mut bases = self.whole_line("sequence")?;
        let joined_bases;
        if self.rest.first() != Some(&b'+') {
            joined_bases = self.wrapped_sequence(bases)?;
            bases = &joined_bases;
        }
        self.plus_line(name)?;
        match self.plain_qualities(bases.len()) {
            Some(qualities) => batch.push(Record { name, bases, qualities }),
            None => batch.push(Record { name, bases, qualities: &self.other_qualities(bases.len())? }),
        }
        Ok(())
    }

    /// The next line without its end, or `None` if the file ends before the line does.
    #[inline]
    fn line(&mut self) -> Result<Option<&'a [u8]>, Stop> {
        let Some(end) = memchr::memchr(b'\n', self.rest) else {
            return if self.is_last { Ok(None) } else { Err(Stop::NeedsMore) };
        };
        let line = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        let stripped = line.strip_suffix(b"\r");
        self.seen.crlf |= stripped.is_some();
        self.seen.lf |= stripped.is_none();
        Ok(Some(stripped.unwrap_or(line)))
    }

    #[inline]
    fn whole_line(&mut self, what: &str) -> Result<&'a [u8], Stop> {
        self.line()?.ok_or_else(|| match self.rest.trim_ascii_end().contains(&b'\r') {
            true => invalid("lines end in CR alone, where LF or CR LF is needed"),
            false => invalid(format_args!("the file ends before the {what} line does; it may be cut short")),
        })
    }

    /// Skips white space that runs to the end of its line, or says what stands where a record should.
    #[cold]
    fn blank_line(&mut self) -> Result<(), Stop> {
        let blanks = self.rest.len() - self.rest.trim_ascii_start().len();
        let cause = match &self.rest[blanks..] {
            [] if !self.is_last => return Err(Stop::NeedsMore),
            [] => return Err(Stop::End),
            [b'@', ..] if self.rest[blanks - 1] == b'\n' => {
                (self.rest, self.seen.irregular) = (&self.rest[blanks..], true);
                return Ok(());
            }
            [b'>', ..] => "this is FASTA, which has no qualities",
            [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "this is UTF-16; save it as ASCII or UTF-8",
            [b'B', b'A', b'M', 1, ..] => "this is BAM",
            [b'B', b'Z', b'h', ..] => "this is bzip2; pipe it through bzcat",
            [0xFD, b'7', b'z', ..] => "this is xz; pipe it through xzcat",
            [b'F', b'Q', b'X', b'V', ..] => "this is an FQXV archive",
            _ => {
                let line = self.rest[..self.rest.len().min(24)].split(|&byte| byte == b'\n').next();
                &format!("the line starts with \"{}\"", line.unwrap_or_default().escape_ascii())
            }
        };
        Err(invalid(format_args!("a FASTQ record must start with '@', but {cause}")))
    }

    #[cold]
    fn wrapped_sequence(&mut self, first_line: &[u8]) -> Result<Vec<u8>, Stop> {
        let mut bases = first_line.to_vec();
        while self.rest.first() != Some(&b'+') {
            if self.rest.first() == Some(&b'@') {
                return Err(invalid("another name follows the sequence, where a '+' line is needed"));
            }
            bases.extend(self.whole_line("'+'")?);
            self.seen.irregular = true;
        }
        Ok(bases)
    }

    #[inline]
    fn plus_line(&mut self, name: &[u8]) -> Result<(), Stop> {
        let text = if let Some(rest) = self.rest.strip_prefix(b"+\n") {
            (self.rest, self.seen.lf) = (rest, true);
            &[]
        } else {
            &self.whole_line("'+'")?[1..]
        };
        if text.is_empty() {
            self.seen.bare_plus |= !name.is_empty();
        } else if text == name {
            self.seen.named_plus = true;
        } else if name.split(u8::is_ascii_whitespace).next() == Some(text) {
            self.seen.irregular = true;
        } else if text.trim_ascii_end().len() < text.len() {
            return Err(invalid("the '+' line ends in white space, which FASTQ does not allow"));
        } else {
            return Err(invalid("the text after '+' is not the record's name"));
        }
        Ok(())
    }

    /// The qualities, if they are all valid and on one whole line.
    #[inline]
    fn plain_qualities(&mut self, length: usize) -> Option<&'a [u8]> {
        let (qualities, rest) = self.rest.split_at_checked(length).filter(|(line, _)| are_qualities(line))?;
        match rest {
            [b'\n', rest @ ..] => (self.rest, self.seen.lf) = (rest, true),
            [b'\r', b'\n', rest @ ..] => (self.rest, self.seen.crlf) = (rest, true),
            _ => return None,
        }
        Some(qualities)
    }

    #[cold]
    fn other_qualities(&mut self, length: usize) -> Result<Vec<u8>, Stop> {
        let mismatch = |count: usize| format!("the sequence has {length} bases but {count} qualities");
        let (mut qualities, mut before_a_name) = (Vec::new(), None);
        for line_number in 0.. {
            let line = self.line()?.unwrap_or_else(|| {
                let line = std::mem::take(&mut self.rest);
                self.seen.unterminated = true;
                self.seen.irregular |= line.ends_with(b"\r");
                line.strip_suffix(b"\r").unwrap_or(line)
            });
            self.seen.irregular |= line_number > 0;
            // If the record turns out to be wrong, this line was most likely the next name.
            if line_number > 0 && line.starts_with(b"@") {
                before_a_name.get_or_insert(qualities.len());
            }
            qualities.extend(line);
            if let Some(byte) = line.iter().find(|byte| !byte.is_ascii_graphic()) {
                let cause = format!("the qualities hold byte 0x{byte:02X}, outside '!' to '~'");
                return Err(invalid(before_a_name.map_or(cause, mismatch)));
            }
            if qualities.len() > length {
                return Err(invalid(mismatch(before_a_name.unwrap_or(qualities.len()))));
            }
            if qualities.len() == length {
                break;
            }
            if self.is_last && self.rest.is_empty() {
                return Err(invalid(mismatch(qualities.len()) + "; the file may be cut short"));
            }
        }
        Ok(qualities)
    }
}

#[inline]
fn are_qualities(bytes: &[u8]) -> bool {
    const LANES: usize = 16;
    let Some(last) = bytes.last_chunk::<LANES>() else { return bytes.iter().all(u8::is_ascii_graphic) };
    let mut highest = last.map(|byte| byte.wrapping_sub(b'!'));
    for chunk in bytes.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            highest[lane] = highest[lane].max(chunk[lane].wrapping_sub(b'!'));
        }
    }
    highest.into_iter().fold(0, u8::max) <= b'~' - b'!'
}

#[cold]
fn invalid(cause: impl ToString) -> Stop {
    Stop::Invalid(cause.to_string())
}
