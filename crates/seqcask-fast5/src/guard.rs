//! The fence around the HDF5 library. All its reading passes through here, which lets us stop it when
//! a damaged file sends it round in circles.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use hdf5_pure::FormatError;
use seqcask_io::{Error, Result, Source};

use crate::cache::Cached;

const DEEPEST_STACK: usize = 256 << 10;
/// What a request costs against the budget, beside its bytes.
const REQUEST_COST: u64 = 256;

/// What one guarded piece of work has done and may still do.
#[derive(Default)]
struct Watch {
    budget: u64,
    stack_top: usize,
    /// Why a request was refused. The library would turn it into its own error, or swallow it.
    failure: Option<Error>,
    last_offset: Option<u64>,
    /// The names like those of reads' groups in the bytes that went by, if they are wanted.
    read_names: Option<Vec<String>>,
}

thread_local! {
    static WATCH: RefCell<Watch> = RefCell::default();
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Runs work that calls the library and may read about `budget` bytes. A panic becomes an error.
pub(crate) fn guarded<T>(budget: u64, work: impl FnOnce() -> Result<T>) -> Result<T> {
    static QUIETEN: Once = Once::new();
    QUIETEN.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_GUARDED.get() {
                report(panic)
            }
        }));
    });
    let outer = (
        WATCH.replace(Watch { budget, stack_top: stack_position(), ..Watch::default() }),
        IS_GUARDED.replace(true),
    );
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(outer.1);
    match WATCH.replace(outer.0).failure {
        Some(failure) => Err(failure),
        None => outcome.unwrap_or_else(|_| Err(damaged("its structure makes no sense"))),
    }
}

/// The result of a lookup, with an offset that is the same for all hard links to the object that it found.
pub(crate) fn with_identity<T>(look_up: impl FnOnce() -> T) -> (T, Option<u64>) {
    WATCH.with_borrow_mut(|watch| watch.last_offset = None);
    // The last thing that a lookup reads is the end of the object's own header.
    (look_up(), WATCH.with_borrow(|watch| watch.last_offset))
}

/// The result of listing a group, with every `read_UUID` in the bytes that the library looked at.
pub(crate) fn with_read_names<T>(list: impl FnOnce() -> T) -> (T, Vec<String>) {
    WATCH.with_borrow_mut(|watch| watch.read_names = Some(Vec::new()));
    (list(), WATCH.with_borrow_mut(|watch| watch.read_names.take().unwrap_or_default()))
}

pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::corrupt(format_args!("damaged HDF5: {cause}"))
}

/// Opens a source with the library. Call it, and all that uses the file, inside [`guarded`].
pub(crate) fn open(source: &Arc<dyn Source>) -> Result<hdf5_pure::File> {
    hdf5_pure::File::from_source(Watched { source: Cached::new(source.clone()) }).map_err(damaged)
}

struct Watched {
    source: Cached,
}

impl Watched {
    fn admit(&self, offset: u64, len: usize) -> Result<(), FormatError> {
        let expected = offset.saturating_add(len as u64);
        let is_allowed = expected <= self.source.size()
            && WATCH.with_borrow_mut(|watch| {
                watch.last_offset = Some(offset);
                watch.budget = watch.budget.saturating_sub(len as u64 + REQUEST_COST);
                if watch.budget == 0 || watch.stack_top.abs_diff(stack_position()) > DEEPEST_STACK {
                    watch.failure.get_or_insert_with(|| damaged("its structure loops, or is far too large"));
                }
                watch.failure.is_none()
            });
        if is_allowed {
            Ok(())
        } else {
            Err(FormatError::UnexpectedSourceEof { expected, available: self.source.size() })
        }
    }

    fn fill(&self, offset: u64, bytes: &mut [u8]) -> Result<(), FormatError> {
        let read = self.source.read_at(offset, bytes);
        WATCH.with_borrow_mut(|watch| {
            if let Some(names) = &mut watch.read_names {
                let found = memchr::memmem::find_iter(bytes, b"read_")
                    .filter_map(|at| str::from_utf8(bytes.get(at..at + 41)?).ok());
                names.extend(
                    found
                        .filter(|name| seqcask_model::ReadId::parse_uuid(&name[5..]).is_some())
                        .map(str::to_owned),
                );
            }
            read.map_err(|error| {
                watch.failure = Some(error);
                FormatError::UnexpectedSourceEof { expected: offset, available: offset }
            })
        })
    }
}

impl hdf5_pure::Source for Watched {
    fn len(&self) -> u64 {
        self.source.size()
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> Result<(), FormatError> {
        self.admit(offset, bytes.len())?;
        self.fill(offset, bytes)
    }

    fn read_exact_at(&self, offset: u64, len: usize) -> Result<Vec<u8>, FormatError> {
        self.admit(offset, len)?;
        let mut bytes = vec![0; len];
        self.fill(offset, &mut bytes).map(|()| bytes)
    }
}

#[inline(never)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::hint::black_box(&raw const marker).addr()
}
