//! Cuts each name into one token for each column of its layout.

use super::cut;
use super::layout::{self, Field, Word};

/// Takes the tokens of names, each in the order of its columns. All columns but the last get one from every name.
pub(crate) trait Sink<'a> {
    /// A text that is known to equal the one above it.
    fn repeat(&mut self, column: usize);

    fn text(&mut self, column: usize, text: &'a [u8]);

    fn number(&mut self, column: usize, number: Number<'a>);

    /// Ends a name. `rest` is what fitted no field, and belongs in `column`, the last.
    fn end(&mut self, column: usize, rest: &'a [u8]);
}

/// A run of digits, with the layout's advice on how to code it.
pub(crate) struct Number<'a> {
    pub(crate) digits: &'a [u8],
    pub(crate) value: u64,
    pub(super) is_stepped: bool,
    pub(super) may_copy: bool,
}

/// Learns a layout from the names, which `lengths` cuts out of `text`, and gives their tokens to `sink`.
///
/// # Panics
///
/// If the lengths sum to more than `text` holds.
#[inline]
pub(crate) fn split<'a>(text: &'a [u8], lengths: &[u32], sink: &mut impl Sink<'a>) {
    let names = lengths.iter().scan(text, |rest, &length| {
        Some(rest.split_off(..length as usize).expect("the lengths fit the text"))
    });
    let words = layout::learn(names.clone(), lengths.len());
    let mut above = vec![Above::default(); words.iter().map(|word| word.fields.len()).sum()];
    for (row, name) in names.enumerate() {
        split_name(&words, &mut above, row, name, sink);
    }
}

/// The last token of a column of steady text, and the kind of byte that followed it.
#[derive(Clone, Copy, Default)]
struct Above<'a> {
    text: &'a [u8],
    follower: Follower,
}

impl Above<'_> {
    /// Where the token ends if it stands again at `start`, followed by the same kind of byte.
    #[inline]
    fn repeat_end(&self, name: &[u8], start: usize) -> Option<usize> {
        let end = start + self.text.len();
        (end > start && has_at(name, start, self.text) && Follower::at(name, end) == self.follower)
            .then_some(end)
    }
}

#[inline(always)]
fn split_name<'a>(
    words: &[Word<'_>],
    above: &mut [Above<'a>],
    row: usize,
    name: &'a [u8],
    sink: &mut impl Sink<'a>,
) {
    let is_multiple = [true, true, row.is_multiple_of(2), row.is_multiple_of(3), row.is_multiple_of(4)];
    // Bytes from `start` to `at` fitted no field, and join the next text.
    let (mut start, mut at, mut used) = (0, 0, 0);
    for (index, word) in words.iter().enumerate() {
        let columns = used..used + word.fields.len();
        used = columns.end;
        if index > 0 && !find_word(&words[index..], name, &mut at) {
            above[columns.clone()].fill(Above::default());
            columns.for_each(|column| sink.text(column, &[]));
            continue;
        }
        at += word.key.len();
        for (field, column) in word.fields.iter().zip(columns) {
            match *field {
                Field::Text { ref atoms, is_steady } => {
                    if let Some(end) = above[column].repeat_end(name, start).filter(|&end| end >= at) {
                        at = end;
                        sink.repeat(column);
                    } else {
                        at = atoms.clone().fold(at, |at, atom| cut::atom_end(name, at, atom));
                        if is_steady {
                            above[column] =
                                Above { text: &name[start..at], follower: Follower::at(name, at) };
                        }
                        sink.text(column, &name[start..at]);
                    }
                }
                Field::Rest => {
                    at = cut::word_end(name, at);
                    sink.text(column, &name[start..at]);
                }
                Field::Number { is_stepped, stride } => {
                    let value;
                    (at, value) = cut::number(name, start);
                    let may_copy = !stride.is_some_and(|stride| is_multiple[stride]);
                    match &name[start..at] {
                        [] => sink.text(column, &[]),
                        digits => sink.number(column, Number { digits, value, is_stepped, may_copy }),
                    }
                }
            }
            start = at;
        }
    }
    sink.end(used, &name[start..]);
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Follower {
    #[default]
    WordEnd,
    Digit,
    Other,
}

impl Follower {
    #[inline]
    fn at(name: &[u8], at: usize) -> Self {
        match name.get(at) {
            Some(byte) if byte.is_ascii_digit() => Self::Digit,
            Some(&byte) if !cut::is_separator(byte) => Self::Other,
            _ => Self::WordEnd,
        }
    }
}

/// Equality without the call to `memcmp`, which costs more than comparing a short token.
#[inline]
pub(crate) fn same(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            0 => true,
            length @ 1..4 => a[0] == b[0] && a[length / 2] == b[length / 2] && a[length - 1] == b[length - 1],
            4..8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            8..16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
            16..32 => a.first_chunk::<16>() == b.first_chunk() && a.last_chunk::<16>() == b.last_chunk(),
            _ => a == b,
        }
}

#[inline]
fn has_at(name: &[u8], at: usize, part: &[u8]) -> bool {
    name.get(at..at + part.len()).is_some_and(|found| same(found, part))
}

/// Moves `at` past words that the layout does not expect, and tells whether the first of `words` starts there.
#[inline]
fn find_word(words: &[Word<'_>], name: &[u8], at: &mut usize) -> bool {
    loop {
        *at = cut::word_end(name, *at);
        if *at == name.len() {
            return false;
        }
        // A bare separator stands for words that have no key.
        let is_here = |word: &Word<'_>| {
            has_at(name, *at, word.key) && (word.key.len() > 1 || cut::key(&name[*at..]).len() == 1)
        };
        match words.iter().position(is_here) {
            Some(ahead) => return ahead == 0,
            None => *at += 1,
        }
    }
}
