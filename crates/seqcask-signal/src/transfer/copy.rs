//! The second pass.

use std::cell::RefCell;
use std::ops::Range;
use std::path::Path;

use seqcask_io::{Context, Result, StagedFile};
use seqcask_model::{Batch, Loss, Page, SignalFile, Unit};
use seqcask_pod5::{Compression, EncodedSignal, StoredSignal, Writer, WriterGroup, WriterOptions};

use super::plan::{Plan, keep_writable};
use super::router::Router;
use super::{Account, Observer, Transfer};
use crate::{Dataset, File};

/// A page's signal as VBZ rows.
#[derive(Default)]
struct Rows {
    stored: StoredSignal,
    batch: Batch,
    encoded: EncodedSignal,
    places: Vec<Result<Place>>,
}

enum Place {
    Stored,
    Encoded(Range<usize>),
}

impl Rows {
    fn load(&mut self, transfer: &Transfer, page: &mut Page<File>) -> Result<()> {
        self.encoded.clear();
        self.places.clear();
        let Ok(reader) = page.file.pod5() else {
            self.batch.decode(page, Unit::Raw)?;
            for record in self.batch.records() {
                self.places.push(self.encoded.push(record.samples, transfer.row_samples).map(Place::Encoded));
                page.entries.push(record.read.clone());
            }
            return Ok(());
        };
        reader.load_stored(&page.entries, &mut self.stored)?;
        let is_untouched = reader.compression() == Compression::Vbz && !transfer.add_checksums;
        self.places.extend((0..page.entries.len()).map(|index| {
            let rows = self.stored.rows(index)?;
            if is_untouched { Ok(Place::Stored) } else { self.encoded.push_stored(rows).map(Place::Encoded) }
        }));
        Ok(())
    }
}

/// Copies the reads. If all of them are lost, there is no output. `all_runs` keeps the runs that have no reads.
pub(super) fn run(
    transfer: &Transfer,
    dataset: &Dataset,
    plan: Plan,
    mut router: Router,
    all_runs: bool,
    observer: &mut dyn Observer,
) -> Result<Account> {
    let options = WriterOptions { group: WriterGroup::new(plan.outputs), ..WriterOptions::default() };
    let create = |path: &Path| {
        std::fs::create_dir_all(path.parent().unwrap_or(path)).in_file(path.display())?;
        Writer::new(transfer.destination.create(path)?, options.clone())
    };
    let (mut writers, mut runs, mut done) = (Vec::new(), plan.runs, 0);
    let shared = RefCell::new((plan.account, observer));
    let lose = |loss: Loss| {
        if !transfer.keep_going {
            return Err(loss.error);
        }
        let (account, observer) = &mut *shared.borrow_mut();
        account.lose(&loss, *observer);
        Ok(())
    };
    dataset.scan().select(transfer.selection.clone()).process(
        |page, rows: &mut Rows| {
            keep_writable(page, &plan.skipped);
            rows.load(transfer, page)
        },
        |page, rows| {
            for (index, (entry, place)) in page.entries.iter_mut().zip(rows.places.drain(..)).enumerate() {
                let place = match place {
                    Ok(place) => place,
                    Err(error) => {
                        lose(Loss::of_read(page.file.name(), &entry.id, error))?;
                        continue;
                    }
                };
                runs.settle(&mut entry.read.run, page.file.name());
                let bytes = match &place {
                    Place::Stored => rows.stored.rows(index)?.map(|row| row.bytes.len() as u64).sum(),
                    Place::Encoded(own) => {
                        rows.encoded.rows(own.clone()).map(|row| row.bytes.len() as u64).sum()
                    }
                };
                router.route(entry, bytes);
                for &output in router.chosen() {
                    while writers.len() <= output {
                        writers.push(create(&router.paths()[writers.len()])?);
                    }
                    match &place {
                        Place::Stored => writers[output].push_stored(entry, rows.stored.rows(index)?)?,
                        Place::Encoded(own) => {
                            writers[output].push_stored(entry, rows.encoded.rows(own.clone()))?
                        }
                    }
                }
                done += 1;
            }
            shared.borrow_mut().1.progress(done, plan.reads)
        },
        lose,
    )?;

    let account = Account { written: done, ..shared.into_inner().0 };
    if let ([], [path], true) = (&writers[..], router.paths(), account.is_whole()) {
        writers.push(create(path)?);
    }
    if let (Some(writer), true) = (writers.first_mut(), all_runs) {
        let file = dataset.file(0)?;
        for run in file.pod5().map_or(&[][..], |reader| reader.runs()) {
            // A second row under a used id is one that no reader sees.
            let _ = writer.add_run(&runs.edited(run).into());
        }
    }
    let outputs = writers.len() as u64;
    StagedFile::commit_all(writers.into_iter().map(Writer::into_staged).collect::<Result<_>>()?)?;
    Ok(Account { outputs, ..account })
}
