//! The first pass, over the metadata alone.

use foldhash::HashSet;
use seqcask_io::{Error, Result};
use seqcask_model::{Entry, IdSet, Loss, Page, Position, RepeatFinder, Scan, SignalFile};

use super::router::Router;
use super::runs::Runs;
use super::{Account, Observer, Repeats, Transfer, repeats};
use crate::remarks::Remarks;
use crate::{Dataset, File, Missing};

pub(super) struct Plan {
    /// The reads to copy.
    pub(super) reads: u64,
    pub(super) outputs: usize,
    /// The later copies of repeated reads.
    pub(super) skipped: HashSet<Position>,
    pub(super) runs: Runs,
    /// All that is known before copying, but for the losses that the copying will meet again.
    pub(super) account: Account,
}

struct Survey {
    reads: u64,
    router: Router,
    runs: Runs,
    losses: Vec<Loss>,
    finder: RepeatFinder,
}

impl Plan {
    pub(super) fn make(
        transfer: &Transfer,
        dataset: &Dataset,
        router: &Router,
        observer: &mut dyn Observer,
    ) -> Result<Self> {
        let remarks = Remarks::with_analyses();
        let scan = remarks.watch(dataset).select(transfer.selection.clone()).page_samples(u64::MAX);
        let survey = |skipped: &HashSet<Position>, observer: &mut dyn Observer| -> Result<Survey> {
            let mut survey = Survey {
                reads: 0,
                router: router.clone(),
                runs: Runs::new(transfer),
                losses: Vec::new(),
                finder: RepeatFinder::default(),
            };
            for page in scan.pages() {
                observer.progress(0, survey.reads)?;
                if let Err(loss) = page.and_then(|page| survey.take(page, skipped)) {
                    survey.losses.push(loss);
                }
            }
            Ok(survey)
        };
        let mut found = survey(&HashSet::default(), observer)?;

        let mut account = Account::default();
        let certain = if transfer.keep_going { &[][..] } else { &found.losses };
        remarks.losses().iter().chain(certain).for_each(|loss| account.lose(loss, observer));
        transfer.check_losses(&account, 1)?;

        let selected = found.finder.distinct();
        let mut skipped = HashSet::default();
        if transfer.repeats != Repeats::Keep {
            let repeated = std::mem::take(&mut found.finder).finish(&scan)?;
            skipped = repeats::resolve(transfer, dataset, repeated, observer)?;
        }
        if let Some(ids) = transfer.selection.ids.as_ref().filter(|ids| selected < ids.len())
            && let Some(missing) = find_missing(&scan, ids)?
        {
            account.missing = missing.ids.len() as u64;
            observer.notice(&missing.allow(transfer.missing_ok || !found.losses.is_empty())?.to_string());
        }
        if !skipped.is_empty() {
            found = survey(&skipped, observer)?;
        }
        found.runs.check()?.iter().chain(&remarks.notices()).for_each(|notice| observer.notice(notice));
        found.router.paths().iter().try_for_each(|path| transfer.destination.check(path))?;
        account.repeated = skipped.len() as u64;
        Ok(Self {
            reads: found.reads,
            outputs: found.router.paths().len(),
            skipped,
            runs: found.runs,
            account,
        })
    }
}

/// The ids that no file has. One that the other conditions of a selection leave out is not missing.
fn find_missing(scan: &Scan<File>, ids: &IdSet) -> Result<Option<Missing>> {
    let mut unseen = ids.clone();
    let visit = |_, id| {
        unseen.remove(&id);
        std::ops::ControlFlow::Continue(())
    };
    scan.for_each_id(visit, |_| Ok(()))?;
    let mut unseen = Vec::from_iter(unseen);
    unseen.sort_unstable();
    Ok(Missing::of(unseen, ids.len()))
}

impl Survey {
    fn take(&mut self, mut page: Page<File>, skipped: &HashSet<Position>) -> Result<(), Loss> {
        keep_writable(&mut page, skipped);
        self.losses.append(&mut page.losses);
        let reads = Some(page.entries.len() as u64);
        let sizes = self.router.stored_sizes(&page).map_err(|error| Loss { error, reads })?;
        for (entry, bytes) in page.entries.iter_mut().zip(sizes) {
            self.reads += 1;
            self.finder.add(&entry.id);
            let run = self.runs.settle(&mut entry.read.run, page.file.name());
            self.router.route(entry, bytes).iter().for_each(|&output| self.runs.use_in(run, output));
        }
        Ok(())
    }
}

/// Drops the reads that are skipped, and turns those that POD5 cannot hold into losses.
pub(super) fn keep_writable(page: &mut Page<File>, skipped: &HashSet<Position>) {
    page.entries.retain(|entry| {
        let fault = obstacle(entry, &page.file);
        page.losses
            .extend(fault.map(|fault| Loss::of_read(page.file.name(), &entry.id, Error::unsupported(fault))));
        fault.is_none() && !skipped.contains(&Position { file: page.file_index, read: entry.position })
    });
}

/// Why a read from another format cannot go into POD5.
pub(crate) fn obstacle(entry: &Entry, file: &File) -> Option<&'static str> {
    if let File::Pod5(_) = file {
        None
    } else if entry.id.uuid().is_none() {
        Some("its id is not a UUID, which POD5 requires")
    } else if !entry.calibration.is_known() {
        Some("it has no calibration (offset, range and digitisation), and none is invented")
    } else if entry.run.sample_rate == 0 {
        Some("it has no sampling rate between 1 and 65535, and none is invented")
    } else {
        None
    }
}
