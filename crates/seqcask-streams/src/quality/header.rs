use seqcask_io::{Cursor, Error, Result};

use super::Binning;

const VERSION: u8 = 2;
const STATIC_TABLE_VERSION: u8 = 0x40;
const MAX_SYMBOLS: usize = 94;

/// What every quality stream starts with, whatever its mode.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The binning that was applied before coding.
    pub binning: Binning,
    /// Which coder follows: 0, 1 or 3 to 6.
    pub mode: u8,
    /// The quality characters that symbols stand for, ascending.
    pub alphabet: Vec<u8>,
}

impl Header {
    /// The header whose alphabet is the characters of `qualities`.
    pub fn describing(qualities: &[u8], binning: Binning, mode: u8) -> Result<Self> {
        let alphabet = if qualities.is_empty() { vec![0] } else { distinct_bytes(qualities) };
        if alphabet.len() > MAX_SYMBOLS {
            let count = alphabet.len();
            return Err(Error::invalid(format_args!("{count} quality characters; FQXV holds {MAX_SYMBOLS}")));
        }
        Ok(Self { binning, mode, alphabet })
    }

    /// Reads a header, and refuses what later releases of the format added by its name.
    pub fn read(cursor: &mut Cursor<'_>) -> Result<Self> {
        let newer = |what: String| Err(Error::unsupported(format_args!("{what} needs a newer reader")));
        match cursor.u8()? {
            VERSION => {}
            STATIC_TABLE_VERSION => return newer("static-table quality, written by fqxv 0.9,".into()),
            version => return newer(format!("quality version {version}")),
        }
        let [binning, mode, symbols] = cursor.array()?;
        match mode {
            0 | 1 | 3..=6 => {}
            2 => return Err(Error::unsupported("quality mode 2 is retired")),
            7 => return newer("quality mode 7 (symbol tree), written by fqxv 0.9,".into()),
            _ => return newer(format!("quality mode {mode}")),
        }
        let alphabet = cursor.take(symbols)?.to_vec();
        if !(1..=MAX_SYMBOLS).contains(&alphabet.len()) || !alphabet.is_sorted_by(|a, b| a < b) {
            return Err(Error::corrupt("the quality alphabet is not 1 to 94 ascending characters"));
        }
        Ok(Self { binning: Binning::from_tag(binning)?, mode, alphabet })
    }

    /// Appends the header.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend([VERSION, self.binning as u8, self.mode, self.alphabet.len() as u8]);
        out.extend(&self.alphabet);
    }

    /// The symbol of each character of the alphabet.
    pub fn symbols(&self) -> [u8; 256] {
        let mut symbols = [0; 256];
        (0..).zip(&self.alphabet).for_each(|(symbol, &character)| symbols[usize::from(character)] = symbol);
        symbols
    }
}

/// The bytes that occur, ascending.
pub(crate) fn distinct_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut seen = [false; 256];
    bytes.iter().for_each(|&byte| seen[usize::from(byte)] = true);
    (0..=u8::MAX).filter(|&byte| seen[usize::from(byte)]).collect()
}
