//! The table with a row for each FASTQ record.

use std::io::Write;

use seqcask_fqxv::{Archive, Record, Selection};
use seqcask_io::{Context, Error, Result};

use crate::format::{Rows, Sink, Target};
use crate::table::Nature;
use crate::{Column, Format, Table, Texts, Values};

/// About how much text goes into one piece of the output.
const PIECE_SIZE: usize = 8 << 20;

/// Writes the `name`, `sequence` and `quality` of each read of some archives, with mates on consecutive rows.
pub fn write_sequences(
    archives: impl Iterator<Item = Result<Archive>>,
    format: Format,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    Target { format, schema: tabulate(0, &[])?, metadata: Vec::new(), out }.write(Sequences(archives))
}

struct Sequences<I>(I);

impl<I: Iterator<Item = Result<Archive>>> Rows for Sequences<I> {
    fn pour(self, sink: &mut impl Sink) -> Result<()> {
        for archive in self.0 {
            let archive = archive?;
            archive.scan(&Selection::default(), |batch| {
                let (mut records, mut next_read) = (batch.iter(), batch.first_read);
                let cut = |(first, piece): &mut (u64, Vec<_>)| {
                    let mut size = 0;
                    piece.clear();
                    for record in records.by_ref() {
                        piece.push(record);
                        size += size_of::<Record>() + record.name.len() + 2 * record.bases.len();
                        if size >= PIECE_SIZE {
                            break;
                        }
                    }
                    (*first, next_read) = (next_read, next_read + piece.len() as u64);
                    Ok(!piece.is_empty())
                };
                sink.write(cut, |(first, piece), table| {
                    tabulate(*first, piece).map(|rows| *table = rows).in_file(archive.name())
                })
            })?;
        }
        Ok(())
    }
}

fn tabulate(first_read: u64, records: &[Record]) -> Result<Table> {
    let column = |name, nature, get: for<'a> fn(&Record<'a>) -> &'a [u8]| {
        let mut texts = Texts::default();
        for (number, record) in (first_read..).zip(records) {
            let not_text =
                |_| Error::unsupported(format_args!("read {number}: its {name} is not UTF-8 text"));
            texts.push(str::from_utf8(get(record)).map_err(not_text)?)?;
        }
        Ok::<_, Error>(Column::new(name, nature, Values::Text(texts)))
    };
    let columns = vec![
        column("name", Nature::Varied, |record| record.name)?,
        column("sequence", Nature::Varied, |record| record.bases)?,
        column("quality", Nature::Code, |record| record.qualities)?,
    ];
    Ok(Table { columns })
}
