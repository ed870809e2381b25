//! The columns that stand between the inputs and the formats.

use std::borrow::Cow;

use bytemuck::cast_slice;
use seqcask_io::{Error, Result};

/// Some rows, column by column. With no rows, it serves as a schema.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// The columns, which are equally long.
    pub columns: Vec<Column>,
}

impl Table {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| match &column.values {
            Values::Bool(values) => values.len(),
            Values::U32(values) => values.len(),
            Values::U64(values) => values.len(),
            Values::F32(values) => values.len(),
            Values::F64(values) => values.len(),
            Values::Text(texts) => texts.offsets.len() - 1,
        })
    }
}

/// A named column.
#[derive(Clone, Debug)]
pub struct Column {
    /// Its heading.
    pub name: &'static str,
    /// Its values.
    pub values: Values,
    pub(crate) nature: Nature,
}

impl Column {
    pub(crate) fn new(name: &'static str, nature: Nature, values: Values) -> Self {
        Self { name, values, nature }
    }
}

/// What a column's values are like, which decides how they are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nature {
    /// Few different values.
    Repeating,
    /// Numbers that rise in small steps.
    Rising,
    /// Hardly any value twice.
    Varied,
    /// Text in which any first character is data, so that CSV must not mark it.
    Code,
}

/// The values of a column. None is null; an unknown float is NaN.
#[derive(Clone, Debug)]
pub enum Values {
    /// Truth values.
    Bool(Vec<bool>),
    /// Unsigned integers of 32 bits.
    U32(Vec<u32>),
    /// Unsigned integers of 64 bits.
    U64(Vec<u64>),
    /// Floats of 32 bits.
    F32(Vec<f32>),
    /// Floats of 64 bits.
    F64(Vec<f64>),
    /// UTF-8 text.
    Text(Texts),
}

impl Values {
    /// The buffers of an Arrow array of these values, after its validity.
    pub fn arrow_buffers(&self) -> Vec<Cow<'_, [u8]>> {
        let pack = |bits: &[bool]| bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit));
        match self {
            Self::Bool(values) => vec![values.chunks(8).map(pack).collect()],
            Self::U32(values) => vec![cast_slice(values).into()],
            Self::U64(values) => vec![cast_slice(values).into()],
            Self::F32(values) => vec![cast_slice(values).into()],
            Self::F64(values) => vec![cast_slice(values).into()],
            Self::Text(texts) => vec![cast_slice(&texts.offsets).into(), texts.joined.as_bytes().into()],
        }
    }
}

/// Strings in Arrow's layout.
#[derive(Clone, Debug)]
pub struct Texts {
    /// All of them, end to end.
    pub joined: String,
    /// Where each starts, and then where the last ends.
    pub offsets: Vec<i32>,
}

impl Default for Texts {
    fn default() -> Self {
        Self { joined: String::new(), offsets: vec![0] }
    }
}

impl Texts {
    pub(crate) fn push(&mut self, text: &str) -> Result<()> {
        let end = i32::try_from(self.joined.len() + text.len());
        self.offsets.push(end.map_err(|_| Error::over_limit("the text of one batch is over 2 GiB"))?);
        self.joined.push_str(text);
        Ok(())
    }

    pub(crate) fn get(&self, row: usize) -> &str {
        &self.joined[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }
}
