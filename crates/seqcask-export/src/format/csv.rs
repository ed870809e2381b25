use std::io::Write;

use seqcask_io::Result;

use super::{Assembler, Encoder, Target};
use crate::table::Nature;
use crate::{Table, Values};

pub(super) struct Lines;

pub(super) struct File<'a>(&'a mut (dyn Write + Send));

pub(super) fn begin(Target { schema, out, .. }: Target) -> Result<(Lines, File)> {
    let headings = Vec::from_iter(schema.columns.iter().map(|column| column.name));
    out.write_all((headings.join(",") + "\n").as_bytes())?;
    Ok((Lines, File(out)))
}

impl Encoder for Lines {
    type Piece = Vec<u8>;

    fn encode(&self, table: &Table, out: &mut Vec<u8>) -> Result<()> {
        let (mut integer, mut float) = (itoa::Buffer::new(), zmij::Buffer::new());
        out.clear();
        for row in 0..table.rows() {
            for column in &table.columns {
                let cell = match &column.values {
                    Values::Bool(values) if values[row] => "true",
                    Values::Bool(_) => "false",
                    Values::U32(values) => integer.format(values[row]),
                    Values::U64(values) => integer.format(values[row]),
                    Values::F32(values) if !values[row].is_nan() => float.format(values[row]),
                    Values::F64(values) if !values[row].is_nan() => float.format(values[row]),
                    Values::F32(_) | Values::F64(_) => "",
                    Values::Text(texts) => {
                        push_text(texts.get(row), column.nature, out);
                        ""
                    }
                };
                out.extend_from_slice(cell.as_bytes());
                out.push(b',');
            }
            out.pop();
            out.push(b'\n');
        }
        Ok(())
    }
}

fn push_text(text: &str, nature: Nature, out: &mut Vec<u8>) {
    // A spreadsheet would run these as formulas, unless an apostrophe comes first.
    let is_formula = nature != Nature::Code && text.starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula || text.bytes().any(|byte| matches!(byte, b',' | b';' | b'\t' | b'"' | b'\n' | b'\r')) {
        let start: &[u8] = if is_formula { b"\"'" } else { b"\"" };
        for part in [start, text.replace('"', "\"\"").as_bytes(), b"\""] {
            out.extend_from_slice(part);
        }
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}

impl Assembler<Vec<u8>> for File<'_> {
    fn append(&mut self, lines: &mut Vec<u8>) -> Result<()> {
        Ok(self.0.write_all(lines)?)
    }

    fn finish(self) -> Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text_and_qualities_stay_exact() {
        for (text, nature, cell) in [
            ("read 1", Nature::Varied, "read 1"),
            ("a,\"b\"\n", Nature::Varied, "\"a,\"\"b\"\"\n\""),
            ("=1+1", Nature::Repeating, "\"'=1+1\""),
            ("@@II", Nature::Code, "@@II"),
        ] {
            let mut out = Vec::new();
            push_text(text, nature, &mut out);
            assert_eq!(out, cell.as_bytes());
        }
    }
}
