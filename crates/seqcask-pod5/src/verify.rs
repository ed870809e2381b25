//! Every check that a POD5 file allows.

use std::cell::RefCell;

use foldhash::HashMap;
use seqcask_io::{Context, Error, Gather, Result};
use seqcask_model::{Loss, Page, ReadId, RepeatFinder, SignalFile, Verdict};

use crate::container::{FOOTER_MAGIC, HEAD_SIZE, MARKER_SIZE, SIGNATURE, TableKind};
use crate::stored::check_cells;
use crate::tables::IDENTIFIER_KEY;
use crate::{Reader, StoredSignal};

#[derive(Default)]
struct Checked {
    stored: StoredSignal,
    /// For each read of the page that is decoded here, its samples under a checksum.
    outcomes: Vec<Result<u64>>,
}

impl Reader {
    /// Checks the markers, the tables' agreement and shapes, and every reference, and decodes every signal row.
    pub fn verify(&self) -> Verdict {
        self.verify_except(|_| false)
    }

    /// As [`Reader::verify`], for a caller that has itself decoded the reads at the positions that pass `is_decoded`.
    /// Their signal is not fetched again, and they are not counted.
    pub fn verify_except(&self, is_decoded: impl Fn(u64) -> bool + Sync) -> Verdict {
        let mut verdict = Verdict::default();
        let outcomes = [
            self.check_markers(&mut verdict),
            self.check_tables(&mut verdict),
            self.check_signal(&mut verdict, &is_decoded),
        ];
        verdict.faults.extend(outcomes.into_iter().filter_map(Result::err));
        verdict.faults = verdict.faults.into_iter().map(|fault| fault.in_file(self.name())).collect();
        verdict
    }

    fn check_markers(&self, verdict: &mut Verdict) -> Result<()> {
        let (source, footer) = (&*self.0.source, &self.0.footer);
        let marker = source.read_vec(SIGNATURE.len() as u64..HEAD_SIZE)?;
        let holds = |start: u64, bytes: &[u8]| {
            source.read_vec(start..start + bytes.len() as u64).map(|found| found == bytes)
        };
        if !holds(source.size() - HEAD_SIZE, &marker)? {
            verdict.faults.push(Error::corrupt("the first and last section markers differ"));
            return Ok(());
        }
        if !holds(footer.start.saturating_sub(FOOTER_MAGIC.len() as u64), FOOTER_MAGIC)? {
            verdict.faults.push(Error::corrupt("the word FOOTER before the footer is damaged"));
        }
        for (kind, range) in &footer.tables {
            let start = range.end.next_multiple_of(8);
            if footer.tables.iter().any(|(_, other)| (range.end..start + MARKER_SIZE).contains(&other.start))
            {
                verdict.notices.push(format!("no section marker follows the {kind}"));
            } else if !holds(start, &marker)? && !holds(range.end, &marker)? {
                verdict
                    .faults
                    .push(Error::corrupt(format_args!("the section marker after the {kind} is damaged")));
            }
        }
        Ok(())
    }

    fn check_tables(&self, verdict: &mut Verdict) -> Result<()> {
        let contents = &*self.0;
        let identifier = contents.reads.table.metadata(IDENTIFIER_KEY);
        if contents.signal.table.metadata(IDENTIFIER_KEY) != identifier {
            verdict.faults.push(Error::corrupt("the reads and signal tables name different files"));
        }
        let of_runs = contents.runs_table.as_ref().map_or(identifier, |table| table.metadata(IDENTIFIER_KEY));
        if of_runs != identifier || Some(&*self.info().identifier) != identifier {
            verdict.notices.push("the footer and the tables do not all give the same file identifier".into());
        }
        // Old files refer to runs by position, so there a repeated id does no harm.
        let mut runs = HashMap::default();
        for run in self.runs().iter().filter(|_| contents.runs_table.is_some()) {
            let differences = runs.entry(&run.acquisition_id).or_insert(run).differences(run).join(", ");
            if !differences.is_empty() {
                let id = &run.acquisition_id;
                verdict
                    .notices
                    .push(format!("two rows for run {id} differ in {differences}; readers take the first"));
            }
        }
        let tables = [
            (TableKind::Reads, Some(&contents.reads.batch_rows)),
            (TableKind::Signal, contents.signal.batch_rows(&*contents.source).ok()),
        ];
        for (kind, rows) in tables {
            if let Some(batch) = rows.and_then(|rows| rows.first_uneven()) {
                verdict.faults.push(Error::corrupt(format_args!(
                    "the {kind} has uneven batches (batch {batch} is not as long as the first), so the official \
                     tools misread it; `seqcask repack` mends that"
                )));
            }
        }
        Ok(())
    }

    fn check_signal(&self, verdict: &mut Verdict, is_decoded: &(dyn Fn(u64) -> bool + Sync)) -> Result<()> {
        let mut used = vec![false; self.0.signal.batch_rows(&*self.0.source)?.total() as usize];
        let (faults, mut repeats) = (RefCell::new(&mut verdict.faults), RepeatFinder::default());
        self.scan().process(
            |page: &mut Page<Self>, Checked { stored, outcomes }: &mut Checked| {
                // The sort is stable, and puts the reads that are decoded here first.
                page.entries.sort_by_key(|entry| is_decoded(entry.position));
                let count = page.entries.partition_point(|entry| !is_decoded(entry.position));
                self.load_stored(&page.entries[..count], stored)?;
                *outcomes = Vec::from_iter((0..count).map(|index| check_cells(stored.rows(index)?)));
                Ok(())
            },
            |page, checked| {
                let mut outcomes = checked.outcomes.drain(..);
                for entry in &page.entries {
                    let mut outcome = outcomes.next().transpose();
                    repeats.add(&entry.id);
                    for &row in &entry.signal_rows {
                        if used.get_mut(row as usize).is_some_and(|used| std::mem::replace(used, true)) {
                            outcome = outcome
                                .and(Err(Error::corrupt(format_args!("signal row {row} is used twice"))));
                        }
                    }
                    match outcome {
                        Ok(None) => {}
                        Ok(Some(protected)) => {
                            verdict.reads += 1;
                            verdict.samples += entry.num_samples;
                            verdict.protected_samples += protected;
                        }
                        Err(error) => {
                            faults.borrow_mut().push(Loss::of_read(self.name(), &entry.id, error).into())
                        }
                    }
                }
                Ok(())
            },
            |loss| {
                faults.borrow_mut().push(loss.into());
                Ok(())
            },
        )?;
        verdict.faults.extend(repeats.faults(&self.scan())?);
        let unused = Vec::from_iter((0..).zip(used).filter(|(_, used)| !used).map(|(row, _)| row));
        self.check_unused_rows(&unused, verdict)
    }

    fn check_unused_rows(&self, rows: &[u64], verdict: &mut Verdict) -> Result<()> {
        if !rows.is_empty() {
            verdict.notices.push(format!("signal rows that no read refers to: {}", rows.len()));
        }
        let (source, mut gather, mut checked) = (&self.0.source, Gather::default(), Checked::default());
        for numbers in rows.chunks(64) {
            let rows = self.0.signal.locate(&**source, numbers, &mut gather)?;
            let owners = Vec::from_iter(rows.iter().map(|row| row.as_ref().map_or([0; 16], |row| row.id)));
            checked.stored.load(
                source,
                self.compression(),
                rows.into_iter().map(|row| Ok(vec![row?])).collect(),
            )?;
            for (index, (number, owner)) in numbers.iter().zip(owners).enumerate() {
                let outcome = checked.stored.rows(index).and_then(check_cells);
                let owner = ReadId::Uuid(owner);
                verdict
                    .faults
                    .extend(outcome.at(format_args!("unused signal row {number} of read {owner}")).err());
            }
        }
        Ok(())
    }
}
