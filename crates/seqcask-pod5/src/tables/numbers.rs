//! Columns of numbers, which are quick to read in the type that POD5 gives them and can be read in any other.

use std::marker::PhantomData;

use bytemuck::Pod;
use seqcask_io::{Error, Result};
use seqcask_ipc::{Array, DataType, IntType};

pub(super) trait Number: Pod {
    const TYPE: DataType;
    /// What a null or absent value reads as.
    const ABSENT: Self;

    fn convert(column: Array, row: usize) -> Result<Self>;
}

macro_rules! integers {
    ($($type:ident),*) => {$(
        impl Number for $type {
            const TYPE: DataType = DataType::uint(size_of::<Self>() as u8);
            const ABSENT: Self = 0;

            fn convert(column: Array, row: usize) -> Result<Self> {
                column.integer(row)
            }
        }
    )*};
}

integers!(u8, u32, u64);

impl Number for f32 {
    const TYPE: DataType = DataType::Float32;
    const ABSENT: Self = Self::NAN;

    fn convert(column: Array, row: usize) -> Result<Self> {
        Ok(column.float(row)? as f32)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Numbers<'a, T> {
    column: Option<Array<'a>>,
    /// Empty unless the column is of `T`, with no nulls.
    plain: &'a [u8],
    number: PhantomData<T>,
}

impl<'a, T: Number> Numbers<'a, T> {
    pub(super) fn new(column: impl Into<Option<Array<'a>>>) -> Self {
        let column = column.into();
        let plain = column.and_then(|column| column.plain_values(&T::TYPE)).unwrap_or_default();
        Self { column, plain, number: PhantomData }
    }

    pub(super) fn is_present(&self) -> bool {
        self.column.is_some()
    }

    #[inline(always)]
    pub(super) fn get(&self, row: usize) -> Result<T> {
        match (self.plain.get(row * size_of::<T>()..(row + 1) * size_of::<T>()), &self.column) {
            (Some(bytes), _) => Ok(bytemuck::pod_read_unaligned(bytes)),
            (None, Some(column)) => convert(column, row),
            (None, None) => Ok(T::ABSENT),
        }
    }
}

#[inline(never)]
fn convert<T: Number>(column: &Array, row: usize) -> Result<T> {
    if column.is_null(row) { Ok(T::ABSENT) } else { T::convert(*column, row) }
}

/// The keys of a dictionary column.
#[derive(Clone, Copy)]
pub(super) struct Keys<'a> {
    column: Array<'a>,
    plain: &'a [[u8; 2]],
}

impl<'a> Keys<'a> {
    pub(super) fn new(column: Array<'a>) -> Self {
        let plain = column.plain_values(&DataType::Int(IntType { bytes: 2, signed: true }));
        Self { column, plain: plain.unwrap_or_default().as_chunks().0 }
    }

    #[inline(always)]
    pub(super) fn look_up<'d, T>(&self, dictionary: &'d [T], row: usize) -> Result<&'d T> {
        let key = match self.plain.get(row) {
            Some(&key) => usize::try_from(i16::from_le_bytes(key)).ok(),
            None if self.column.is_null(row) => None,
            None => Some(self.column.integer(row)?),
        };
        let value = key.and_then(|key| dictionary.get(key));
        value.ok_or_else(|| Error::corrupt("it refers to a value that its dictionary lacks"))
    }
}
