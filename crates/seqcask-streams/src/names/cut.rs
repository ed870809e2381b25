//! Where a name falls apart.
//!
//! A name is a row of *words*, each but the first starting with a space or a tab. A word is a *key*, then *atoms*:
//! text and numbers in strict alternation, text first. Text may be empty, and takes in UUIDs and other hexadecimal
//! identifiers whole, since their digits fall anywhere and would shift every later column.

/// A number of more digits could pass 2^63.
const MAX_DIGITS: usize = 18;

const UUID_LENGTH: usize = 36;

/// Shorter runs of hexadecimal digits are taken for words and numbers.
const MIN_IDENTIFIER: usize = 8;

const MAX_KEY: usize = 40;

pub(super) fn is_separator(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

pub(super) fn is_number_atom(index: usize) -> bool {
    index % 2 == 1
}

/// The end of the word that holds position `at`.
#[inline]
pub(super) fn word_end(name: &[u8], at: usize) -> usize {
    match name.get(at) {
        Some(&byte) if !is_separator(byte) => {
            memchr::memchr2(b' ', b'\t', &name[at..]).map_or(name.len(), |offset| at + offset)
        }
        _ => at,
    }
}

/// The key of a word that starts with its separator: through `XX:T:` or `key=`, or else the separator alone.
pub(super) fn key(word: &[u8]) -> &[u8] {
    if let [_, first, _, b':', kind, b':', ..] = word
        && first.is_ascii_alphabetic()
        && kind.is_ascii_alphabetic()
    {
        return &word[..6];
    }
    let label =
        word[1..].iter().take(MAX_KEY).take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    match label.count() {
        length if word.get(1 + length) == Some(&b'=') => &word[..length + 2],
        _ => &word[..1],
    }
}

/// The end of the atom with the given index in its word, which starts at `at`.
#[inline]
pub(super) fn atom_end(name: &[u8], at: usize, index: usize) -> usize {
    if is_number_atom(index) { number(name, at).0 } else { text_end(name, at) }
}

/// The end and the value of the digits at `at`.
#[inline(always)]
pub(super) fn number(name: &[u8], at: usize) -> (usize, u64) {
    if let Some(&bytes) = name[at..].first_chunk::<8>() {
        const EACH: u64 = 0x0101_0101_0101_0101;
        let digits = u64::from_le_bytes(bytes) ^ (0x30 * EACH);
        let others = (digits.wrapping_add(0x76 * EACH) | digits) & (0x80 * EACH);
        let length = others.trailing_zeros() as usize / 8;
        if (1..8).contains(&length) {
            let mut value = digits << (64 - 8 * length);
            value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
            value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
            return (at + length, value.wrapping_mul(10_000 << 32 | 1) >> 32);
        }
    }
    let digits = name[at..].iter().take(MAX_DIGITS).take_while(|byte| byte.is_ascii_digit());
    digits.fold((at, 0), |(end, value), digit| (end + 1, 10 * value + u64::from(digit - b'0')))
}

fn text_end(name: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = name.get(at) {
        if byte.is_ascii_hexdigit() && (at == 0 || !name[at - 1].is_ascii_alphanumeric()) {
            let length = identifier_length(&name[at..]);
            if length > 0 {
                at += length;
                continue;
            }
        }
        if byte.is_ascii_digit() || is_separator(byte) {
            break;
        }
        at += 1;
    }
    at
}

fn identifier_length(text: &[u8]) -> usize {
    if let Some(uuid) = text.first_chunk::<UUID_LENGTH>()
        && [8, 13, 18, 23].iter().all(|&dash| uuid[dash] == b'-')
        && uuid.iter().fold(true, |all, &byte| all & (byte.is_ascii_hexdigit() | (byte == b'-')))
    {
        return UUID_LENGTH;
    }
    let length = text.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count();
    let is_whole = !text.get(length).is_some_and(u8::is_ascii_alphanumeric);
    if length >= MIN_IDENTIFIER && is_whole && !text[..length].iter().all(u8::is_ascii_digit) {
        length
    } else {
        0
    }
}
