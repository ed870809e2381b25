use std::ops::Range;

use seqcask_io::{Error, Result};

use crate::{DataType, IntType, Layout, TimeUnit};

/// A record batch or a dictionary batch, with its body.
#[derive(Clone, Debug)]
pub struct Batch<'a> {
    pub(crate) name: &'a str,
    pub(crate) data_type: &'a DataType,
    pub(crate) layout: Layout,
    pub(crate) body: &'a [u8],
}

impl Batch<'_> {
    /// The content: a struct of the columns, or the values of a dictionary.
    pub fn array(&self) -> Array<'_> {
        Array { name: self.name, data_type: self.data_type, layout: &self.layout, body: self.body }
    }
}

/// A view of one column. An accessor fails if the type is another or the row is out of range, and ignores
/// validity: ask [`Array::is_null`] first.
#[derive(Clone, Copy, Debug)]
pub struct Array<'a> {
    name: &'a str,
    data_type: &'a DataType,
    layout: &'a Layout,
    body: &'a [u8],
}

impl<'a> Array<'a> {
    /// The number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.layout.rows
    }

    /// Child `index` of a list, map or struct.
    pub fn child(&self, index: usize) -> Result<Self> {
        let (field, layout) = (self.data_type.children().get(index).zip(self.layout.children.get(index)))
            .ok_or_else(|| self.bad("lacks a child"))?;
        Ok(Self { name: &field.name, data_type: &field.data_type, layout, body: self.body })
    }

    /// The field of a struct with this name, if there is one.
    pub fn optional_field(&self, name: &str) -> Option<Self> {
        self.child(self.data_type.children().iter().position(|field| field.name == name)?).ok()
    }

    /// The field of a struct with this name.
    pub fn field(&self, name: &str) -> Result<Self> {
        self.optional_field(name).ok_or_else(|| Error::corrupt(format_args!("column {name} is missing")))
    }

    /// Whether the row holds no value.
    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        !self.layout.validity.is_empty() && self.bit(&self.layout.validity, row) == Some(false)
    }

    /// An integer of any width, or a dictionary key, provided that it fits in `T`.
    #[inline(always)]
    pub fn integer<T: TryFrom<i64> + TryFrom<u64>>(&self, row: usize) -> Result<T> {
        let (DataType::Int(int) | DataType::Dictionary { keys: int, .. }) = self.data_type else {
            return Err(self.bad("does not hold integers"));
        };
        let signed = |value: i64| T::try_from(value).ok();
        let value = match *int {
            IntType { bytes: 1, signed: false } => signed(u8::from_le_bytes(self.fixed(row)?).into()),
            IntType { bytes: 1, signed: true } => signed(i8::from_le_bytes(self.fixed(row)?).into()),
            IntType { bytes: 2, signed: false } => signed(u16::from_le_bytes(self.fixed(row)?).into()),
            IntType { bytes: 2, signed: true } => signed(i16::from_le_bytes(self.fixed(row)?).into()),
            IntType { bytes: 4, signed: false } => signed(u32::from_le_bytes(self.fixed(row)?).into()),
            IntType { bytes: 4, signed: true } => signed(i32::from_le_bytes(self.fixed(row)?).into()),
            IntType { signed: false, .. } => T::try_from(u64::from_le_bytes(self.fixed(row)?)).ok(),
            IntType { signed: true, .. } => signed(i64::from_le_bytes(self.fixed(row)?)),
        };
        value.ok_or_else(|| self.bad("holds a value out of range"))
    }

    /// A float of either width.
    #[inline(always)]
    pub fn float(&self, row: usize) -> Result<f64> {
        match self.data_type {
            DataType::Float32 => Ok(f32::from_le_bytes(self.fixed(row)?).into()),
            DataType::Float64 => Ok(f64::from_le_bytes(self.fixed(row)?)),
            _ => Err(self.bad("does not hold floats")),
        }
    }

    /// The little-endian bytes of all rows, if they are of exactly this type of number and none is null.
    /// A dictionary counts as its keys.
    pub fn plain_values(&self, wanted: &DataType) -> Option<&'a [u8]> {
        let is_wanted = match *self.data_type {
            DataType::Dictionary { keys, .. } => DataType::Int(keys) == *wanted,
            ref own => own == wanted,
        };
        let width = wanted.value_width().filter(|_| is_wanted && self.layout.validity.is_empty())?;
        Some(&self.body[self.layout.values.clone()][..self.rows() * width])
    }

    /// A boolean.
    #[inline]
    pub fn boolean(&self, row: usize) -> Result<bool> {
        match self.data_type {
            DataType::Bool => self.bit(&self.layout.values, row).ok_or_else(|| self.too_short()),
            _ => Err(self.bad("does not hold booleans")),
        }
    }

    /// A timestamp of any unit, as milliseconds since 1970, rounded down.
    pub fn milliseconds(&self, row: usize) -> Result<i64> {
        let DataType::Timestamp { unit, .. } = self.data_type else {
            return Err(self.bad("does not hold timestamps"));
        };
        let count = i64::from_le_bytes(self.fixed(row)?);
        Ok(match unit {
            TimeUnit::Second => count.saturating_mul(1000),
            TimeUnit::Millisecond => count,
            TimeUnit::Microsecond => count.div_euclid(1000),
            TimeUnit::Nanosecond => count.div_euclid(1_000_000),
        })
    }

    /// The bytes of a binary or text value, of fixed or variable length.
    #[inline]
    pub fn bytes(&self, row: usize) -> Result<&'a [u8]> {
        let values = &self.body[self.layout.values.clone()];
        match *self.data_type {
            DataType::FixedBinary(width) if row < self.rows() => {
                Ok(&values[row * width as usize..][..width as usize])
            }
            DataType::FixedBinary(_) => Err(self.too_short()),
            DataType::Binary { .. } | DataType::Text { .. } => Ok(&values[self.span(row, values.len())?]),
            _ => Err(self.bad("does not hold bytes")),
        }
    }

    /// A string.
    pub fn text(&self, row: usize) -> Result<&'a str> {
        str::from_utf8(self.bytes(row)?).map_err(|_| self.bad("holds text that is not UTF-8"))
    }

    /// The rows of the child that make up a list or map.
    #[inline]
    pub fn items(&self, row: usize) -> Result<Range<usize>> {
        match (self.data_type, &self.layout.children[..]) {
            (DataType::List { .. } | DataType::Map { .. }, [child]) => self.span(row, child.rows),
            _ => Err(self.bad("does not hold lists")),
        }
    }

    #[inline]
    fn span(&self, row: usize, limit: usize) -> Result<Range<usize>> {
        if row >= self.rows() {
            return Err(self.too_short());
        }
        let offsets = &self.body[self.layout.offsets.clone()];
        let [start, end] = [row, row + 1].map(|index| match self.data_type.offset_width() {
            Some(8) => u64::from_le_bytes(offsets.as_chunks().0[index]),
            _ => u32::from_le_bytes(offsets.as_chunks().0[index]).into(),
        });
        if start > end || end > limit as u64 {
            return Err(self.bad("has offsets out of range"));
        }
        Ok(start as usize..end as usize)
    }

    #[inline(always)]
    fn fixed<const N: usize>(&self, row: usize) -> Result<[u8; N]> {
        let values = self.body[self.layout.values.clone()].as_chunks().0;
        values.get(row).filter(|_| row < self.rows()).copied().ok_or_else(|| self.too_short())
    }

    #[inline]
    fn bit(&self, bitmap: &Range<usize>, row: usize) -> Option<bool> {
        (row < self.rows()).then(|| self.body[bitmap.start + row / 8] >> (row % 8) & 1 == 1)
    }

    #[cold]
    fn too_short(&self) -> Error {
        self.bad("has too few rows")
    }

    #[cold]
    fn bad(&self, fault: &str) -> Error {
        Error::corrupt(format_args!("column {} {fault}", self.name))
    }
}
