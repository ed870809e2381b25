use std::sync::mpsc::{self, SyncSender};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use super::block::Block;
use super::lock;

type Job = Box<dyn FnOnce() + Send>;

/// How many writes may wait.
const QUEUE: usize = 4;

/// A thread that makes writes in order. It only waits, so it is no part of the pool that computes.
#[derive(Debug, Default)]
pub(super) struct Scribe {
    /// Started by the first write. `None` if there is no thread to be had.
    jobs: OnceLock<Option<SyncSender<Job>>>,
    spares: Arc<Mutex<Vec<Block>>>,
}

impl Scribe {
    pub(super) fn run(&self, job: impl FnOnce() + Send + 'static) {
        let start = || {
            let (sender, jobs) = mpsc::sync_channel::<Job>(QUEUE);
            thread::Builder::new().spawn(move || jobs.iter().for_each(|job| job())).ok().map(|_| sender)
        };
        match self.jobs.get_or_init(start) {
            Some(jobs) => jobs.send(Box::new(job)).unwrap_or_else(|refused| refused.0()),
            None => job(),
        }
    }

    /// Returns once all jobs so far are done.
    pub(super) fn wait(&self) {
        if self.jobs.get().is_some() {
            let (done, waiting) = mpsc::channel::<()>();
            self.run(move || drop(done));
            let _ = waiting.recv();
        }
    }

    /// An empty block. All those of a group are of one size.
    pub(super) fn spare(&self, size: usize) -> Block {
        let mut block = lock(&self.spares).pop().unwrap_or_else(|| Block::new(size).in_huge_pages());
        block.clear();
        block
    }

    /// Where blocks go once they are written.
    pub(super) fn spares(&self) -> Arc<Mutex<Vec<Block>>> {
        self.spares.clone()
    }
}
