mod index;
mod lookup;
mod pages;

use std::sync::Arc;

use seqcask_io::{Result, pipeline};

pub use self::index::IdIndex;
pub use self::lookup::RepeatFinder;
pub use self::pages::Pages;
use crate::{Batch, Entry, Loss, Selection, SignalFile, Unit};

/// Where a read is among the files of a scan. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position {
    /// The file.
    pub file: usize,
    /// The read within that file.
    pub read: u64,
}

/// Some reads of one file, not yet decoded: the unit of parallel work.
#[derive(Clone, Debug)]
pub struct Page<F> {
    /// The file.
    pub file: F,
    /// Its index among the files of the scan.
    pub file_index: usize,
    /// The reads.
    pub entries: Vec<Entry>,
    /// The reads that turned out to be bad while the page was worked on.
    pub losses: Vec<Loss>,
}

/// A pass over the reads of some files, which are opened as they are reached.
#[derive(Clone)]
pub struct Scan<F> {
    file_count: usize,
    open: Arc<dyn Fn(usize) -> Result<F> + Send + Sync>,
    selection: Selection,
    positions: Option<Arc<[Position]>>,
    page_samples: u64,
}

impl<F: SignalFile + 'static> From<F> for Scan<F> {
    fn from(file: F) -> Self {
        Self::new(1, move |_| Ok(file.clone()))
    }
}

impl<F: SignalFile> Scan<F> {
    /// A scan of all reads, in file order, of the files that `open` gives for `0..file_count`.
    pub fn new(file_count: usize, open: impl Fn(usize) -> Result<F> + Send + Sync + 'static) -> Self {
        // A page's stored and decoded signal should both stay in the CPU's cache.
        let page_samples = 1 << 19;
        Self {
            file_count,
            open: Arc::new(open),
            selection: Selection::default(),
            positions: None,
            page_samples,
        }
    }

    /// Takes only the reads that match.
    #[must_use]
    pub fn select(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Takes only these reads, in this order.
    #[must_use]
    pub fn at(self, positions: impl Into<Arc<[Position]>>) -> Self {
        Self { positions: Some(positions.into()), ..self }
    }

    /// Cuts pages at about so many samples. Work that needs no signal does best with `u64::MAX`.
    #[must_use]
    pub fn page_samples(self, page_samples: u64) -> Self {
        Self { page_samples, ..self }
    }

    /// The pages, one by one. The iterator goes on after a loss.
    pub fn pages(&self) -> Pages<F> {
        Pages::new(self.clone())
    }

    /// Decodes on the current rayon pool, and gives `consume` the batches in order. Stops at the first bad read.
    pub fn for_each_batch(&self, unit: Unit, mut consume: impl FnMut(&Batch) -> Result<()>) -> Result<()> {
        self.process(
            |page, batch: &mut Batch| batch.decode(page, unit),
            |_, batch| consume(batch),
            |loss| Err(loss.into()),
        )
    }

    /// Runs `work` on the pages in parallel, and then `consume` on them in order, on the calling thread.
    ///
    /// The `Output` values are recycled. `lost` hears of each bad file or read before the page that follows it,
    /// and stops the scan by returning an error. If `work` fails, the page's reads are lost.
    pub fn process<Output: Default + Send>(
        &self,
        work: impl Fn(&mut Page<F>, &mut Output) -> Result<()> + Sync,
        mut consume: impl FnMut(&mut Page<F>, &mut Output) -> Result<()>,
        mut lost: impl FnMut(Loss) -> Result<()>,
    ) -> Result<()> {
        type Job<F, Output> = (Option<Result<Page<F>, Loss>>, Output);
        let mut pages = self.pages();
        pipeline::ordered_within(
            // Pages are small and uneven, so a longer queue keeps every thread busy.
            (4 * rayon::current_num_threads()).min(128),
            |(page, _): &mut Job<F, Output>| {
                *page = pages.next();
                Ok(page.is_some())
            },
            |(slot, output), (): &mut ()| {
                if let Some(Ok(page)) = slot {
                    let reads = Some(page.entries.len() as u64);
                    if let Err(error) = work(page, output) {
                        *slot = Some(Err(Loss { error: error.in_file(page.file.name()), reads }));
                    }
                }
                Ok(())
            },
            |(page, output)| match page.take() {
                Some(Ok(mut page)) => {
                    page.losses.drain(..).try_for_each(&mut lost)?;
                    consume(&mut page, output)
                }
                Some(Err(loss)) => lost(loss),
                None => Ok(()),
            },
        )
    }
}
