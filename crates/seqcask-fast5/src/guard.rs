//! The fence around the HDF5 library. All its reading passes through here, which makes it quick, and lets us stop
//! it when a damaged file sends it round in circles.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Once};

use hdf5_pure::FormatError;
use seqcask_io::{Error, Result, Source};

const BLOCKS: usize = 64;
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

/// Metadata lies in many small pieces close together, so each thread keeps the last blocks that it read.
#[derive(Default)]
struct Block {
    key: Option<(u64, u64)>,
    bytes: Vec<u8>,
}

thread_local! {
    static WATCH: RefCell<Watch> = RefCell::default();
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    static CACHE: RefCell<Vec<Block>> = RefCell::new((0..BLOCKS).map(|_| Block::default()).collect());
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
    static FILES: AtomicU64 = AtomicU64::new(0);
    let block_size = (source.request_cost() / 2).next_power_of_two().clamp(1 << 12, 1 << 16);
    let watched =
        Watched { source: source.clone(), number: FILES.fetch_add(1, Ordering::Relaxed), block_size };
    hdf5_pure::File::from_source(watched).map_err(damaged)
}

struct Watched {
    source: Arc<dyn Source>,
    number: u64,
    block_size: u64,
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
        let read = self.read_cached(offset, bytes);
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

    fn read_cached(&self, mut offset: u64, mut bytes: &mut [u8]) -> Result<()> {
        if bytes.len() as u64 > 2 * self.block_size || self.source.as_bytes().is_some() {
            return self.source.read_at(offset, bytes);
        }
        while !bytes.is_empty() {
            let (index, within) =
                (offset >> self.block_size.trailing_zeros(), (offset & (self.block_size - 1)) as usize);
            let (start, key) = (offset - within as u64, Some((self.number, index)));
            let piece =
                bytes.split_off_mut(..bytes.len().min(self.block_size as usize - within)).unwrap_or_default();
            offset += piece.len() as u64;
            CACHE.with_borrow_mut(|cache| {
                let block = &mut cache[index as usize % BLOCKS];
                if block.key != key {
                    block.key = None;
                    block.bytes.resize(self.block_size.min(self.source.size() - start) as usize, 0);
                    self.source.read_at(start, &mut block.bytes)?;
                    block.key = key;
                }
                piece.copy_from_slice(&block.bytes[within..][..piece.len()]);
                Ok::<_, Error>(())
            })?;
        }
        Ok(())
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
