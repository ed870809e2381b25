//! The tables and reports of the `pod5` command, in its formats.

mod decimal;
pub mod inspect;
mod python;
pub(crate) mod view;

use seqcask_io::Printable;

/// Appends a cell of a table, in double quotes if it needs them.
fn push_cell(out: &mut Vec<u8>, text: &str, separator: u8, for_terminal: bool) {
    if for_terminal {
        return push_cell(out, &Printable(text).to_string(), separator, false);
    }
    if text.is_empty() || text.bytes().any(|byte| [separator, b'"', b'\n', b'\r'].contains(&byte)) {
        out.extend(format!("\"{}\"", text.replace('"', "\"\"")).bytes());
    } else {
        out.extend_from_slice(text.as_bytes());
    }
}
