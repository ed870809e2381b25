//! Long jobs that hand items to Python, or take bytes from it.
//!
//! A task has a pool of its own, since it may wait for Python for any length of time. Only the thread that called us
//! ever runs Python code.

use std::io::{self, Read};
use std::process;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use seqcask::{Error, Result};

use crate::error::Raise;
use crate::threads::{new_pool, wait};

const READ_SIZE: usize = 1 << 20;

pub(crate) enum Message<T> {
    Item(T),
    /// The job wants more of this input. No bytes mean its end.
    Wants(usize, SyncSender<Vec<u8>>),
    Done(Result<()>),
}

/// The job's end of a task.
pub(crate) struct Link<T> {
    sender: SyncSender<Message<T>>,
    abandoned: Arc<AtomicBool>,
}

fn abandoned() -> Error {
    Error::invalid("the job was abandoned")
}

impl<T: Send> Link<T> {
    /// Waits until Python takes the item.
    pub(crate) fn send(&self, item: T) -> Result<()> {
        self.sender.send(Message::Item(item)).map_err(|_| abandoned())
    }

    /// Fails once nobody waits for the job any more.
    pub(crate) fn check(&self) -> Result<()> {
        if self.abandoned.load(Ordering::Relaxed) { Err(abandoned()) } else { Ok(()) }
    }

    /// The bytes that Python supplies as input `number`.
    pub(crate) fn supplied(&self, number: usize) -> impl Read + Send + '_ {
        Supplied { link: self, number, held: io::Cursor::default() }
    }

    /// A reader that fails once the task is abandoned.
    pub(crate) fn guard<'a>(&'a self, inner: impl Read + Send + 'a) -> impl Read + Send + 'a {
        Guarded(self, inner)
    }
}

struct Supplied<'a, T> {
    link: &'a Link<T>,
    number: usize,
    held: io::Cursor<Vec<u8>>,
}

impl<T> Read for Supplied<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.held.position() == self.held.get_ref().len() as u64 {
            let (sender, receiver) = mpsc::sync_channel(1);
            self.link.sender.send(Message::Wants(self.number, sender)).map_err(|_| abandoned())?;
            self.held = io::Cursor::new(receiver.recv().map_err(|_| abandoned())?);
        }
        self.held.read(buffer)
    }
}

struct Guarded<'a, T, R>(&'a Link<T>, R);

impl<T: Send, R: Read> Read for Guarded<'_, T, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.check()?;
        self.1.read(buffer)
    }
}

/// Python's end of a task. Dropping it stops the job at its next step.
pub(crate) struct Task<T> {
    /// In a mutex only to be `Sync`, as Python objects must be.
    receiver: Option<Mutex<Receiver<Message<T>>>>,
    abandoned: Arc<AtomicBool>,
    process: u32,
}

impl<T: Send + 'static> Task<T> {
    pub(crate) fn start(
        threads: usize,
        job: impl FnOnce(&Link<T>) -> Result<()> + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, receiver) = mpsc::sync_channel(1);
        let link = Link { sender, abandoned: Arc::default() };
        let abandoned = link.abandoned.clone();
        new_pool(threads)?.spawn(move || _ = link.sender.send(Message::Done(job(&link))));
        Ok(Self { receiver: Some(receiver.into()), abandoned, process: process::id() })
    }

    /// Whether the job is in this process, rather than in a parent.
    pub(crate) fn is_here(&self) -> bool {
        self.process == process::id()
    }

    pub(crate) fn receive(&mut self, py: Python) -> PyResult<Message<T>> {
        let is_here = self.is_here();
        match self.receiver.as_mut().filter(|_| is_here) {
            Some(receiver) => wait(py, receiver.get_mut().unwrap_or_else(PoisonError::into_inner)),
            None => {
                Err(Error::invalid("this was begun before a fork, and cannot go on in the child")).raise()
            }
        }
    }

    /// The next item, or `None` at the job's end. `supply` gives the bytes of its inputs meanwhile.
    pub(crate) fn next(
        &mut self,
        py: Python,
        supply: impl Fn(usize) -> PyResult<Vec<u8>>,
    ) -> PyResult<Option<T>> {
        loop {
            match self.receive(py)? {
                Message::Item(item) => return Ok(Some(item)),
                Message::Wants(number, sender) => _ = sender.send(supply(number)?),
                Message::Done(result) => return result.raise().map(|()| None),
            }
        }
    }

    /// The one item that the job sends as its result.
    pub(crate) fn result(mut self, py: Python, supply: impl Fn(usize) -> PyResult<Vec<u8>>) -> PyResult<T> {
        self.next(py, supply)?.ok_or_else(abandoned).raise()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.abandoned.store(true, Ordering::Relaxed);
        // A parent's thread may have been inside the channel at the fork.
        std::mem::forget(self.receiver.take_if(|_| self.process != process::id()));
    }
}

/// The next bytes of a Python file object.
pub(crate) fn read_from(py: Python, file: &Py<PyAny>) -> PyResult<Vec<u8>> {
    let read = file.call_method1(py, "read", (READ_SIZE,))?;
    let bytes = read.extract::<PyBackedBytes>(py);
    bytes
        .map(|bytes| bytes.to_vec())
        .map_err(|_| PyTypeError::new_err("the file must be open in binary mode"))
}
