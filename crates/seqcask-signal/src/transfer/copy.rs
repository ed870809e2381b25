//! The second pass.

use std::cell::RefCell;
use std::path::Path;

use seqcask_io::{Context, Result, StagedFile};
use seqcask_model::{Loss, SignalFile};
use seqcask_pod5::{Writer, WriterGroup, WriterOptions};

use super::plan::{Plan, keep_writable};
use super::router::Router;
use super::rows::Rows;
use super::{Account, Observer, Transfer};
use crate::Dataset;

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
            rows.load(page, transfer.add_checksums, transfer.row_samples)
        },
        |page, rows| {
            for (index, entry) in page.entries.iter_mut().enumerate() {
                let own = match rows.of(index) {
                    Ok(own) => own,
                    Err(error) => {
                        lose(Loss::of_read(page.file.name(), &entry.id, error))?;
                        continue;
                    }
                };
                runs.settle(&mut entry.read.run, page.file.name());
                router.route(entry, own.clone().map(|row| row.bytes.len() as u64).sum());
                for &output in router.chosen() {
                    while writers.len() <= output {
                        writers.push(create(&router.paths()[writers.len()])?);
                    }
                    writers[output].push_stored(entry, own.clone())?;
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
