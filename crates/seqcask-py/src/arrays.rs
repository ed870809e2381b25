//! NumPy arrays over memory that is used again once they are gone.
//!
//! Fresh memory costs a page fault for every 2,048 samples, which is as much work as decoding them.
#![allow(unsafe_code)]

use std::sync::Mutex;

use bytemuck::Pod;
use numpy::ndarray::ArrayViewMut1;
use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use seqcask::Result;
use seqcask::io::grow_zeroed;

const MOST_SPARE_BUFFERS: usize = 4;
const MOST_SPARE_BYTES: usize = 512 << 20;

/// Only ever tried, so that a fork while it is locked blocks nobody.
static SPARE: Mutex<Vec<Vec<u32>>> = Mutex::new(Vec::new());

/// Memory of arbitrary content.
#[pyclass(frozen)]
pub(crate) struct Buffer(Vec<u32>);

impl Buffer {
    /// Room for at least `len` items, and at most twice as many.
    pub(crate) fn new<T>(len: usize) -> Result<Self> {
        let words = len.saturating_mul(size_of::<T>()).div_ceil(4);
        let spare = SPARE.try_lock().ok().and_then(|mut spare| {
            let index =
                spare.iter().position(|buffer| (words..=words.saturating_mul(2)).contains(&buffer.len()))?;
            Some(spare.remove(index))
        });
        let mut buffer = spare.unwrap_or_default();
        if buffer.is_empty() {
            // The room to spare fits the next batch too, and costs nothing until it is written.
            grow_zeroed(&mut buffer, words.saturating_add(words / 4))?;
            seqcask_cpu::prefer_huge_pages(&buffer);
        }
        Ok(Self(buffer))
    }

    pub(crate) fn items<T: Pod>(&mut self, len: usize) -> &mut [T] {
        &mut bytemuck::cast_slice_mut(&mut self.0)[..len]
    }

    /// An array of the first `len` items, which owns the buffer.
    pub(crate) fn into_array<T: Pod + Element>(
        mut self,
        py: Python<'_>,
        len: usize,
    ) -> PyResult<Bound<'_, PyAny>> {
        let start = self.items::<T>(len).as_mut_ptr();
        let owner = Bound::new(py, self)?.into_any();
        // SAFETY: `start` points at `len` initialised items on the heap, which moving the vector leaves in place.
        // The array keeps `owner` alive, and a frozen class with no methods never touches them again.
        Ok(unsafe { PyArray1::borrow_from_array(&ArrayViewMut1::from_shape_ptr(len, start), owner) }
            .into_any())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let Ok(mut spare) = SPARE.try_lock() else { return };
        spare.insert(0, std::mem::take(&mut self.0));
        let mut bytes = 0;
        spare.truncate(MOST_SPARE_BUFFERS);
        spare.retain(|buffer| {
            bytes += 4 * buffer.len();
            bytes <= MOST_SPARE_BYTES
        });
    }
}
