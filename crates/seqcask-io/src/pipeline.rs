//! The ordered parallel pipeline.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::Result;

/// Runs `work` on many jobs at once, on the current rayon pool, and hands them to `consume` in order.
///
/// `produce` fills a job and returns whether there was one. It and `consume` run on the calling thread, which
/// does work too if it belongs to the pool. Jobs are recycled, so their buffers are allocated once, and at most
/// two per thread exist. `work` also gets a scratch value, of which there is about one per thread.
/// The error returned is the one that a single thread would have met first.
///
/// ```
/// let (mut numbers, mut squares) = (1..=4, Vec::new());
/// seqcask_io::pipeline::ordered(
///     |job: &mut u64| Ok(numbers.next().map(|number| *job = number).is_some()),
///     |job, _scratch: &mut ()| Ok(*job *= *job),
///     |job| Ok(squares.push(*job)),
/// )?;
/// assert_eq!(squares, [1, 4, 9, 16]);
/// # Ok::<(), seqcask_io::Error>(())
/// ```
pub fn ordered<Job: Default + Send, Scratch: Default + Send>(
    produce: impl FnMut(&mut Job) -> Result<bool>,
    work: impl Fn(&mut Job, &mut Scratch) -> Result<()> + Sync,
    consume: impl FnMut(&mut Job) -> Result<()>,
) -> Result<()> {
    ordered_within(2 * rayon::current_num_threads(), produce, work, consume)
}

/// As [`ordered`], with at most `window` jobs in existence: more evens out small jobs, fewer saves memory.
pub fn ordered_within<Job: Default + Send, Scratch: Default + Send>(
    window: usize,
    mut produce: impl FnMut(&mut Job) -> Result<bool>,
    work: impl Fn(&mut Job, &mut Scratch) -> Result<()> + Sync,
    mut consume: impl FnMut(&mut Job) -> Result<()>,
) -> Result<()> {
    if window <= 1 || rayon::current_num_threads() == 1 {
        let (mut job, mut scratch) = Default::default();
        while produce(&mut job)? {
            work(&mut job, &mut scratch)?;
            consume(&mut job)?;
        }
        return Ok(());
    }

    let scratches = Mutex::new(Vec::<Scratch>::new());
    let scratches = || scratches.lock().unwrap_or_else(PoisonError::into_inner);
    let stopped = AtomicBool::new(false);
    let run = |job: &mut Job| {
        let mut scratch = scratches().pop().unwrap_or_default();
        let result = work(job, &mut scratch);
        scratches().push(scratch);
        result
    };
    rayon::in_place_scope_fifo(|scope| {
        let mut running = VecDeque::new();
        let mut spare = None;
        let mut produced = Ok(true);
        let result = loop {
            while matches!(produced, Ok(true)) && running.len() < window {
                let mut job = spare.take().unwrap_or_default();
                produced = produce(&mut job);
                if matches!(produced, Ok(true)) {
                    let (sender, receiver) = mpsc::sync_channel(1);
                    running.push_back(receiver);
                    let (run, stopped) = (&run, &stopped);
                    scope.spawn_fifo(move |_| {
                        if !stopped.load(Ordering::Relaxed) {
                            let outcome =
                                panic::catch_unwind(AssertUnwindSafe(|| run(&mut job).map(|()| job)));
                            let _ = sender.send(outcome);
                        }
                    });
                }
            }
            let Some(oldest) = running.pop_front() else { break produced.map(drop) };
            if let Err(error) = help_until_done(&oldest).and_then(|job| consume(spare.insert(job))) {
                break Err(error);
            }
        };
        stopped.store(true, Ordering::Relaxed);
        result
    })
}

fn help_until_done<T>(receiver: &Receiver<thread::Result<T>>) -> T {
    let mut patience = Duration::ZERO;
    loop {
        match receiver.recv_timeout(patience) {
            Ok(outcome) => return outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(RecvTimeoutError::Disconnected) => unreachable!("a job that is waited for sends its outcome"),
            Err(RecvTimeoutError::Timeout) => {}
        }
        // Sleep only briefly, because running jobs may split off work that this thread could take.
        patience = match rayon::yield_now() {
            Some(rayon::Yield::Executed) => Duration::ZERO,
            Some(rayon::Yield::Idle) => Duration::from_millis(1),
            None => Duration::from_secs(1),
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Error;

    fn run(threads: usize, bad_produce: u32, bad_work: u32) -> (Vec<u32>, Result<()>) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (mut numbers, mut seen) = (0..200, Vec::new());
        let result = pool.install(|| {
            ordered(
                |job: &mut u32| match numbers.next() {
                    Some(number) if number == bad_produce => Err(Error::corrupt("produce")),
                    next => Ok(next.map(|number| *job = number).is_some()),
                },
                |job, (): &mut ()| {
                    thread::sleep(Duration::from_micros(u64::from(*job * 37 % 100)));
                    if *job == bad_work { Err(Error::corrupt("work")) } else { Ok(()) }
                },
                |job| {
                    seen.push(*job);
                    Ok(())
                },
            )
        });
        (seen, result)
    }

    #[test]
    fn results_and_errors_do_not_depend_on_the_thread_count() {
        for threads in [1, 2, 5] {
            for (bad_produce, bad_work, count, error) in
                [(999, 999, 200, None), (51, 50, 50, Some("work")), (50, 51, 50, Some("produce"))]
            {
                let (seen, result) = run(threads, bad_produce, bad_work);
                assert_eq!(seen, Vec::from_iter(0..count));
                assert_eq!(result.err().map(|error| error.to_string()).as_deref(), error);
            }
        }
    }
}
