//! Routes from tables.

use std::io::Read;

use seqcask_io::{Context, Error, Result};
use seqcask_model::ReadId;

use super::{Routes, RoutesBuilder, escape_for_path};
use crate::lists::ids::resembles_id;
use crate::lists::rows::{Row, for_each_row};

/// How the lines of a table become routes.
#[derive(Clone, Debug)]
pub struct TableColumns {
    /// The heading of the read ids.
    pub read_id: String,
    /// The headings of the columns whose values choose the file.
    pub columns: Vec<String>,
    /// The file's name, with `{heading}` for each value. The default is `A-{A}_B-{B}.pod5`.
    pub template: Option<String>,
    /// Whether the template may leave columns out, which joins their groups.
    pub allow_incomplete_template: bool,
}

impl TableColumns {
    /// The template as pieces of text, each followed by the index of a column or by nothing.
    fn pieces(&self) -> Result<Vec<(&str, Option<usize>)>> {
        let Some(template) = &self.template else { return Ok(Vec::new()) };
        let (mut rest, mut pieces) = (&**template, Vec::new());
        while let Some((text, after)) = rest.split_once('{') {
            let key = after.split_once('}');
            let column = key
                .and_then(|(key, _)| self.columns.iter().position(|column| column.eq_ignore_ascii_case(key)));
            let unknown = || {
                Error::invalid(format_args!(
                    "the template {template} has a key that is not among the columns"
                ))
            };
            pieces.push((text, Some(column.ok_or_else(unknown)?)));
            rest = key.unwrap_or_default().1;
        }
        pieces.push((rest, None));
        match (0..self.columns.len()).find(|&column| pieces.iter().all(|piece| piece.1 != Some(column))) {
            Some(column) if !self.allow_incomplete_template => Err(Error::invalid(format_args!(
                "the template lacks {{{}}}; -T allows that",
                self.columns[column]
            ))),
            _ => Ok(pieces),
        }
    }
}

impl Routes {
    /// Reads lines of an output name and a read id. Titles or headings may come first, and other cells are ignored.
    pub fn from_csv(input: impl Read) -> Result<Self> {
        let mut builder = RoutesBuilder::default();
        for_each_row(input, |row| {
            let cells = (0..row.len()).map(|column| row.cell(column)).collect::<Result<Vec<_>>>()?;
            let (ids, words): (Vec<_>, Vec<_>) =
                cells.into_iter().filter(|cell| !cell.is_empty()).partition(|cell| resembles_id(cell));
            let file_name = words.iter().find(|word| word.ends_with(".pod5"));
            let is_heading =
                file_name.is_none() && (builder.indices.is_empty() || row.find("read_id").is_some());
            match (&ids[..], file_name.or(words.first())) {
                _ if row.is_comment() => Ok(()),
                ([], _) if is_heading => Ok(()),
                ([_, ..], Some(name)) => ids.iter().try_for_each(|id| builder.add(&ReadId::from(*id), name)),
                _ => Err(Error::invalid("expected the name of an output and a read id")),
            }
            .at(format_args!("line {}", row.line))
        })?;
        builder.finish().unless_empty()
    }

    /// Reads a table with headings, such as a sequencing summary or the output of `view`.
    pub fn from_table(input: impl Read, layout: &TableColumns) -> Result<Self> {
        let pieces = layout.pieces()?;
        let (mut builder, mut heading, mut name) =
            (RoutesBuilder::default(), None::<(usize, Vec<usize>)>, String::new());
        for_each_row(input, |row| {
            let Some((id_column, columns)) = &heading else {
                heading = row
                    .find(&layout.read_id)
                    .map(|id| find_all(&row, &layout.columns).map(|all| (id, all)))
                    .transpose()?;
                return Ok(());
            };
            let id = match row.uuid(*id_column) {
                _ if row.is_comment() => return Ok(()),
                Some(id) => id,
                // Joined tables repeat their headings.
                None if row.cell(*id_column)?.is_empty() || row.find(&layout.read_id).is_some() => {
                    return Ok(());
                }
                None => row.cell(*id_column)?.into(),
            };
            if columns.iter().any(|&column| column >= row.len()) {
                return Err(Error::corrupt(format_args!("line {} has too few cells", row.line)));
            }
            name.clear();
            for (text, column) in &pieces {
                name += text;
                name += &escape_for_path(column.map_or(Ok(""), |column| row.cell(columns[column]))?);
            }
            for (index, heading) in layout.columns.iter().enumerate().filter(|_| pieces.is_empty()) {
                let end = if index + 1 == columns.len() { ".pod5" } else { "_" };
                name.extend([
                    &escape_for_path(heading),
                    "-",
                    &escape_for_path(row.cell(columns[index])?),
                    end,
                ]);
            }
            builder.add(&id, &name).at(format_args!("line {}", row.line))
        })?;
        if heading.is_none() {
            return Err(Error::invalid(format_args!(
                "no line has the heading {}; -R names another",
                layout.read_id
            )));
        }
        builder.finish().unless_empty()
    }

    fn unless_empty(self) -> Result<Self> {
        if self.names.is_empty() { Err(Error::invalid("the file names no read")) } else { Ok(self) }
    }
}

fn find_all(row: &Row, headings: &[String]) -> Result<Vec<usize>> {
    let missing = |heading| Error::invalid(format_args!("line {}: there is no column {heading}", row.line));
    headings.iter().map(|heading| row.find(heading).ok_or_else(|| missing(heading))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "0000173c-bf67-44e7-9a9c-1ad0bc728e74";

    fn names(routes: Result<Routes>) -> Vec<String> {
        let routes = routes.unwrap();
        routes.outputs_of(&ID.into()).map(|output| routes.name(output).into()).collect()
    }

    fn table(text: &str, template: Option<&str>) -> Result<Routes> {
        let (read_id, columns, template) =
            ("read_id".into(), vec!["barcode".into()], template.map(Into::into));
        Routes::from_table(
            text.as_bytes(),
            &TableColumns { read_id, columns, template, allow_incomplete_template: false },
        )
    }

    #[test]
    fn tables_as_people_save_them_give_the_same_routes() {
        for text in [
            format!("read_id\tbarcode\n{ID}\tb1\n"),
            format!(
                "\u{FEFF}Summary of run 7\r\n\r\nBarcode;Read_ID\r\n\"b1\";{}\r\n;\r\n",
                ID.to_uppercase()
            ),
        ] {
            assert_eq!(names(table(&text, None)), ["barcode-b1.pod5"]);
        }
        let csv = format!("output,read_id\na.pod5,{ID}\n{ID}, ./a.pod5\n7,sub/b.pod5,{ID},checked\n");
        assert_eq!(names(Routes::from_csv(csv.as_bytes())), ["a.pod5", "sub/b.pod5"]);
    }

    #[test]
    fn no_value_leads_outside_the_folder() {
        for (value, name) in [("../up", "..%2Fup/x"), ("..", "%2E%2E/x"), ("/etc", "%2Fetc/x")] {
            assert_eq!(
                names(table(&format!("read_id,barcode\n{ID},{value}\n"), Some("{barcode}/x"))),
                [name]
            );
        }
        assert!(table(&format!("read_id,barcode\n{ID},\n"), Some("{barcode}/x")).is_err());
        for name in ["../up.pod5", "/tmp/x.pod5", "a/../../b", "."] {
            assert!(Routes::from_csv(format!("{name},{ID}\n").as_bytes()).is_err(), "{name}");
        }
    }
}
