//! Flat tables through the Arrow C stream interface: <https://arrow.apache.org/docs/format/CStreamInterface.html>.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::{null, null_mut};

use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use seqcask::Result;
use seqcask::export::{Column, Table, Values};

const EIO: c_int = 5;

/// The last two fields of all three structs. A struct whose `release` is null has been released or moved.
#[repr(C)]
struct Owner<S> {
    release: Option<unsafe extern "C" fn(*mut S)>,
    private_data: *mut c_void,
}

trait Exported: Sized {
    fn owner(&mut self) -> &mut Owner<Self>;

    /// What every `Drop` does: the consumer may have moved the struct out, and then it is theirs to release.
    fn release(&mut self) {
        if let Some(release) = self.owner().release {
            // SAFETY: this is the callback that was made for this struct, and it has not run yet.
            unsafe { release(self) }
        }
    }
}

impl<S: Exported> Owner<S> {
    /// Keeps `data` until the struct is released.
    fn of<D>(data: D) -> Self {
        unsafe extern "C" fn release<S: Exported, D>(exported: *mut S) {
            // SAFETY: the interface has this called once, on a live struct that was made with the box below.
            unsafe {
                drop(Box::from_raw((*exported).owner().private_data.cast::<D>()));
                (*exported).owner().release = None;
            }
        }
        Self { release: Some(release::<S, D>), private_data: Box::into_raw(Box::new(data)).cast() }
    }
}

macro_rules! exported {
    ($($name:ident),*) => {$(
        impl Exported for $name {
            fn owner(&mut self) -> &mut Owner<Self> {
                &mut self.owner
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                self.release();
            }
        }
    )*};
}
exported!(Schema, Array, Stream);

#[repr(C)]
struct Schema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
    children: *mut *mut Schema,
    dictionary: *mut Schema,
    owner: Owner<Self>,
}

impl Schema {
    fn new(format: &'static CStr, name: &str, mut children: Vec<Self>) -> Self {
        let name = CString::new(name).unwrap_or_default();
        let mut pointers = Vec::from_iter(children.iter_mut().map(std::ptr::from_mut));
        Self {
            format: format.as_ptr(),
            name: name.as_ptr(),
            metadata: null(),
            flags: 0,
            n_children: children.len() as i64,
            children: pointers.as_mut_ptr(),
            dictionary: null_mut(),
            owner: Owner::of((name, children, pointers)),
        }
    }

    fn of(table: &Table) -> Self {
        let field = |column: &Column| {
            let format = match column.values {
                Values::Bool(_) => c"b",
                Values::U32(_) => c"I",
                Values::U64(_) => c"L",
                Values::F32(_) => c"f",
                Values::F64(_) => c"g",
                Values::Text(_) => c"u",
            };
            Self::new(format, column.name, Vec::new())
        };
        Self::new(c"+s", "", table.columns.iter().map(field).collect())
    }
}

#[repr(C)]
struct Array {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *mut *const u8,
    children: *mut *mut Array,
    dictionary: *mut Array,
    owner: Owner<Self>,
}

impl Array {
    fn new(length: usize, values: Option<Values>, mut children: Vec<Self>) -> Self {
        let held = values.as_ref().map_or(Vec::new(), Values::arrow_buffers);
        // The first is the validity, which a column with no nulls may leave out.
        let mut buffers =
            Vec::from_iter([null()].into_iter().chain(held.iter().map(|buffer| buffer.as_ptr())));
        let made = Vec::from_iter(held.into_iter().filter_map(|buffer| match buffer {
            std::borrow::Cow::Owned(bytes) => Some(bytes),
            std::borrow::Cow::Borrowed(_) => None,
        }));
        let mut pointers = Vec::from_iter(children.iter_mut().map(std::ptr::from_mut));
        Self {
            length: length as i64,
            null_count: 0,
            offset: 0,
            n_buffers: buffers.len() as i64,
            n_children: children.len() as i64,
            buffers: buffers.as_mut_ptr(),
            children: pointers.as_mut_ptr(),
            dictionary: null_mut(),
            owner: Owner::of((values, made, buffers, children, pointers)),
        }
    }

    fn of(table: Table) -> Self {
        let rows = table.rows();
        let columns =
            table.columns.into_iter().map(|column| Self::new(rows, Some(column.values), Vec::new()));
        Self::new(rows, None, columns.collect())
    }

    /// A released array marks the end of a stream.
    fn end() -> Self {
        let mut array = Self::of(Table::default());
        array.release();
        array
    }
}

#[repr(C)]
struct Stream {
    get_schema: unsafe extern "C" fn(*mut Stream, *mut Schema) -> c_int,
    get_next: unsafe extern "C" fn(*mut Stream, *mut Array) -> c_int,
    get_last_error: unsafe extern "C" fn(*mut Stream) -> *const c_char,
    owner: Owner<Self>,
}

// SAFETY: its one pointer owns a `State`, all of whose fields are `Send`.
unsafe impl Send for Stream {}

struct State {
    schema: Table,
    next: Box<dyn FnMut() -> Option<Result<Table>> + Send>,
    error: CString,
}

/// # Safety
/// `stream` is live and was made by [`capsule`]. The interface forbids calls at the same time.
unsafe fn state<'a>(stream: *mut Stream) -> &'a mut State {
    // SAFETY: as above.
    unsafe { &mut *(*stream).owner.private_data.cast() }
}

unsafe extern "C" fn get_schema(stream: *mut Stream, out: *mut Schema) -> c_int {
    // SAFETY: the consumer passes our stream, and room for a schema.
    unsafe { out.write(Schema::of(&state(stream).schema)) };
    0
}

unsafe extern "C" fn get_next(stream: *mut Stream, out: *mut Array) -> c_int {
    // SAFETY: the consumer passes our stream.
    let state = unsafe { state(stream) };
    let message = match panic::catch_unwind(AssertUnwindSafe(|| (state.next)().transpose())) {
        Ok(Ok(table)) => {
            // SAFETY: the consumer passes room for an array.
            unsafe { out.write(table.map_or_else(Array::end, Array::of)) };
            return 0;
        }
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a worker thread panicked".into(),
    };
    state.error = CString::new(message).unwrap_or_default();
    EIO
}

unsafe extern "C" fn get_last_error(stream: *mut Stream) -> *const c_char {
    // SAFETY: the consumer passes our stream.
    unsafe { state(stream) }.error.as_ptr()
}

/// What `__arrow_c_stream__` returns. `next` gives tables with the columns of `schema`, on any thread.
pub(crate) fn capsule(
    py: Python<'_>,
    schema: Table,
    next: impl FnMut() -> Option<Result<Table>> + Send + 'static,
) -> PyResult<Bound<'_, PyCapsule>> {
    let owner = Owner::of(State { schema, next: Box::new(next), error: CString::default() });
    PyCapsule::new_with_value(
        py,
        Stream { get_schema, get_next, get_last_error, owner },
        c"arrow_array_stream",
    )
}
