use std::io::Read;
use std::path::Path;

use seqcask_io::{Context, Error, Result};
use seqcask_model::{IdSet, ReadId};

use super::rows::{Row, for_each_row};

/// The read ids in a text file.
///
/// The file is a list of ids in either letter case, or a table with a `read_id` column. Any line ends, a byte
/// order mark, quotes, blank lines, `#` comments and title lines are accepted.
#[derive(Clone, Debug, Default)]
pub struct IdList {
    /// The ids in the file's order, each once. What stands in an id's place but is no UUID is kept as text.
    pub ids: Vec<ReadId>,
    /// What the user should know of how the file was read.
    pub notices: Vec<String>,
}

impl IdList {
    /// Reads a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        let list = match path.to_str() {
            Some("-") => Self::read(std::io::stdin().lock()),
            _ => std::fs::File::open(path).map_err(Error::from).and_then(Self::read),
        };
        list.in_file(path.display())
    }

    /// Reads a list.
    pub fn read(input: impl Read) -> Result<Self> {
        let mut parser = Parser::default();
        for_each_row(input, |row| parser.take(&row))?;
        let Parser { mut ids, titles, mut malformed, column } = parser;
        let mut notices = Vec::new();
        if column.is_none() && ids.is_empty() {
            // With no id after them, these were no titles.
            ids.extend(titles.iter().map(|(_, text)| ReadId::from(&**text)));
            malformed = titles;
        } else if let Some((line, text)) = titles.first() {
            notices.push(format!("line {line} ('{text}') is taken as a title, not a read id"));
        }
        if let Some((line, text)) = malformed.first() {
            let count = malformed.len();
            notices.push(format!("line {line}: '{text}' is not a UUID ({count} such in all)"));
        }
        let mut seen = IdSet::default();
        seen.reserve(ids.len());
        ids.retain(|id| seen.insert(id.clone()));
        Ok(Self { ids, notices })
    }
}

#[derive(Default)]
struct Parser {
    /// Known once a heading or an id has been seen.
    column: Option<Column>,
    ids: Vec<ReadId>,
    titles: Vec<(u64, String)>,
    malformed: Vec<(u64, String)>,
}

#[derive(Clone, Copy)]
enum Column {
    One(usize),
    /// The lines hold nothing but ids.
    All,
}

impl Parser {
    fn take(&mut self, row: &Row) -> Result<()> {
        let filled = || (0..row.len()).filter(|&column| !row.cell(column).is_ok_and(str::is_empty));
        let column = match self.column {
            _ if self.ids.is_empty() && row.find("read_id").is_some() => {
                self.column = row.find("read_id").map(Column::One);
                return Ok(());
            }
            _ if row.is_comment() => return Ok(()),
            Some(column) => column,
            None => match filled().find(|&column| row.cell(column).is_ok_and(resembles_id)) {
                Some(_) if filled().all(|column| row.cell(column).is_ok_and(resembles_id)) => {
                    *self.column.insert(Column::All)
                }
                Some(column) => *self.column.insert(Column::One(column)),
                None => {
                    let first = filled().next().and_then(|column| row.cell(column).ok());
                    self.titles.push((row.line, excerpt(first.unwrap_or_default())));
                    return Ok(());
                }
            },
        };
        for column in match column {
            Column::One(column) => column..column + 1,
            Column::All => 0..row.len(),
        } {
            match row.uuid(column) {
                Some(id) => self.ids.push(id),
                // Joined tables repeat their headings.
                None if row.cell(column)?.is_empty() || row.find("read_id").is_some() => {}
                None => {
                    self.ids.push(row.cell(column)?.into());
                    self.malformed.push((row.line, excerpt(row.cell(column)?)));
                }
            }
        }
        Ok(())
    }
}

/// True of mistyped UUIDs too, which must not pass for titles.
pub(super) fn resembles_id(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_hexdigit).count();
    ReadId::parse_uuid(text).is_some() || (digits >= 20 && text.len() <= digits + 8 && text.contains('-'))
}

fn excerpt(text: &str) -> String {
    text.chars().take(80).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const A: &str = "0000173c-bf67-44e7-9a9c-1ad0bc728e74";
    const B: &str = "002fde30-9e23-4125-9eae-d112c18a81a7";

    fn read(template: &str) -> IdList {
        IdList::read(
            template.replace("<a>", A).replace("<A>", &A.to_uppercase()).replace("<b>", B).as_bytes(),
        )
        .unwrap()
    }

    #[test]
    fn lists_as_people_save_them_give_the_same_ids() {
        for template in [
            "<a>\n<b>\n",
            "\u{FEFF}<A>\r\n\r\n  <b>  \r\n<a>",
            "<a>\r<b>\r",
            "# chosen reads\nRead ID\n\"<a>\"\n'<b>'\n",
            "Run 7, barcode 2\n<a>\n<b>\n",
            "<a>, <b>\n",
            "<a> 512\n<b> 3\n",
            "run_id;read_id;note\n<b>;<a>;\"x;y\"\n<a>;<b>;\n;;\nrun_id;read_id;note\n",
            "#read_id\tlength\n<a>\t1,5\n<b>\t2,5\n",
            "7,<a>\n8,<b>\n",
        ] {
            assert_eq!(read(template).ids, [A, B].map(ReadId::from), "{template:?}");
        }
        let utf16 = Vec::from_iter(format!("\u{FEFF}{A}\r\n").encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(IdList::read(&utf16[..]).unwrap().ids, [A.into()]);
    }

    #[test]
    fn a_line_without_end_is_refused() {
        let error = IdList::read(format!("{A}\n").as_bytes().chain(std::io::repeat(b'x'))).unwrap_err();
        assert_eq!(error.message(), "line 2 is over 64 MiB");
    }

    #[test]
    fn a_malformed_id_is_kept_and_reported_even_on_the_first_line() {
        let list = read(&format!("{}\n<b>\noops\n", &A[1..]));
        assert_eq!(list.ids, [&A[1..], B, "oops"].map(ReadId::from));
        assert_eq!(list.notices, [format!("line 1: '{}' is not a UUID (2 such in all)", &A[1..])]);
    }
}
