//! Thread pools that survive `fork`, and waits that Ctrl-C ends.

use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use seqcask::Result;

use crate::error::Raise;

const SIGNAL_CHECK: Duration = Duration::from_millis(50);

/// 0 leaves the choice to rayon.
static THREADS: AtomicUsize = AtomicUsize::new(0);
/// The shared pool and the process that owns its threads. It is locked only while attached, so never during a fork.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pool of so many threads, or of the default number for 0.
pub(crate) fn new_pool(threads: usize) -> PyResult<ThreadPool> {
    let threads = if threads == 0 { THREADS.load(Ordering::Relaxed) } else { threads };
    // A job that panics drops its channel, and whoever waits on that raises an exception.
    let builder = ThreadPoolBuilder::new().num_threads(threads).panic_handler(drop);
    builder.build().map_err(|error| PyRuntimeError::new_err(format!("cannot start the threads: {error}")))
}

/// Lets go of the pool, unless it is a parent's: its threads do not exist here, and cannot be told to stop.
fn retire(pool: Option<(u32, Arc<ThreadPool>)>) {
    std::mem::forget(pool.filter(|(owner, _)| *owner != process::id()));
}

/// The pool for jobs that never wait for Python. Rayon's global pool would hang in a forked child.
pub(crate) fn pool(_attached: Python) -> PyResult<Arc<ThreadPool>> {
    let (mut slot, process) = (lock(&POOL), process::id());
    if let Some((_, pool)) = slot.as_ref().filter(|(owner, _)| *owner == process) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(new_pool(0)?);
    retire(slot.replace((process, pool.clone())));
    Ok(pool)
}

/// Sets how many threads decode and encode; 0 means all cores.
#[pyfunction]
pub(crate) fn set_threads(threads: u16) {
    THREADS.store(threads.into(), Ordering::Relaxed);
    retire(lock(&POOL).take());
}

/// How many threads decode and encode.
#[pyfunction]
pub(crate) fn get_threads(py: Python) -> PyResult<usize> {
    Ok(pool(py)?.current_num_threads())
}

/// Waits for a message with the GIL released, and gives signal handlers their turn.
pub(crate) fn wait<T: Send>(py: Python, receiver: &mut Receiver<T>) -> PyResult<T> {
    if let Ok(message) = receiver.try_recv() {
        return Ok(message);
    }
    loop {
        py.check_signals()?;
        let receiver = &mut *receiver;
        match py.detach(move || receiver.recv_timeout(SIGNAL_CHECK)) {
            Ok(message) => return Ok(message),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("a worker thread panicked"));
            }
        }
    }
}

pub(crate) fn spawn<T: Send + 'static>(
    pool: &ThreadPool,
    job: impl FnOnce() -> T + Send + 'static,
) -> Receiver<T> {
    let (sender, receiver) = mpsc::sync_channel(1);
    pool.spawn_fifo(move || _ = sender.send(job()));
    receiver
}

/// Runs a job on the shared pool. After Ctrl-C it is left to finish unheard.
pub(crate) fn run<T: Send + 'static>(
    py: Python,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> PyResult<T> {
    wait(py, &mut spawn(&*pool(py)?, job))?.raise()
}
