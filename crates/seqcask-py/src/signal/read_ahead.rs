//! Decodes ahead of a loop that takes the signal of read after read, and not at all for one that takes few or none.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::Range;
use std::process;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use pyo3::prelude::*;
use seqcask::Result;
use seqcask::io::grow_zeroed;
use seqcask::signal::SignalFile;

use super::page::Reads;
use crate::threads::{pool, spawn, wait};

/// How many reads a loop may skip and still count as taking read after read.
const WIDEST_STEP: usize = 4;
const MOST_CHUNKS: usize = 64;

/// `None` for a read that is bad or was taken. It is decoded alone if it is asked for, which tells its fault.
type Signals = Vec<Option<Vec<i16>>>;

#[derive(Default)]
pub(super) struct ReadAhead {
    last: Option<usize>,
    /// How many steps in a row have gone forward by little.
    streak: usize,
    /// The first of the reads that have arrived, and their signals.
    ready: (usize, Signals),
    coming: VecDeque<(Range<usize>, Receiver<Signals>)>,
    process: u32,
}

impl ReadAhead {
    /// The samples of a read, if it was worth decoding with others.
    pub(super) fn take(
        &mut self,
        py: Python,
        reads: &Arc<Reads>,
        index: usize,
    ) -> PyResult<Option<Vec<i16>>> {
        match self.last.replace(index) {
            Some(last) if last == index => return Ok(None),
            Some(last) if (last..=last + WIDEST_STEP).contains(&index) => self.streak += 1,
            _ => self.streak = 0,
        }
        if let Some(slot) = index.checked_sub(self.ready.0).and_then(|offset| self.ready.1.get_mut(offset)) {
            return Ok(slot.take());
        }
        if self.process != process::id() {
            // Those chunks are with the threads of a parent.
            std::mem::forget(std::mem::take(&mut self.coming));
            self.process = process::id();
        }
        while self.coming.front().is_some_and(|(chunk, _)| !chunk.contains(&index)) {
            self.coming.pop_front();
        }
        if self.coming.is_empty() && self.streak == 0 {
            self.ready = Default::default();
            return Ok(None);
        }
        let pool = pool(py)?;
        let depth = (4 * pool.current_num_threads()).min(2 * self.streak).clamp(1, MOST_CHUNKS);
        let mut next = self.coming.back().map_or(index, |(chunk, _)| chunk.end);
        while self.coming.len() < depth && next < reads.entries.len() {
            let (chunk, reads) = (reads.chunk_from(next), reads.clone());
            next = chunk.end;
            self.coming
                .push_back((chunk.clone(), spawn(&pool, move || decode(&reads, chunk).unwrap_or_default())));
        }
        let Some((chunk, mut receiver)) = self.coming.pop_front() else { return Ok(None) };
        self.ready = (chunk.start, wait(py, &mut receiver)?);
        self.ready.1.resize(chunk.len(), None);
        Ok(self.ready.1[index - chunk.start].take())
    }
}

/// Each read gets memory of its own, so that keeping one does not keep its neighbours.
fn decode(reads: &Reads, chunk: Range<usize>) -> Result<Signals> {
    thread_local!(static SCRATCH: Cell<Vec<i16>> = Cell::default());
    let (file, entries) = (reads.open()?, &reads.entries[chunk]);
    if let [only] = entries {
        return Ok(vec![file.samples(only).ok()]);
    }
    let mut scratch = SCRATCH.take();
    let mut rest = grow_zeroed(&mut scratch, entries.iter().map(|entry| entry.num_samples as usize).sum())?;
    let faults = file.decode(entries, rest)?;
    let own = |entry: &seqcask::signal::Entry| {
        rest.split_off_mut(..entry.num_samples as usize).map(|own| own.to_vec())
    };
    let mut signals = Vec::from_iter(entries.iter().map(own));
    faults.iter().for_each(|(index, _)| signals[*index] = None);
    SCRATCH.set(scratch);
    Ok(signals)
}
