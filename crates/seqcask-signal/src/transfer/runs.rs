//! Runs that share an id.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use seqcask_io::{Error, Result};
use seqcask_model::RunInfo;

use super::{RunEdit, Transfer};

/// What to do when two runs in one output have the same acquisition id and different content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunClash {
    /// Fail.
    Refuse,
    /// Keep them apart, by giving the later ones the ids `ID.2`, `ID.3` and so on, with a notice.
    Renumber,
}

/// The distinct runs of a job, as they will be written.
pub(super) struct Runs {
    edits: Vec<RunEdit>,
    clash: RunClash,
    settled: Vec<Settled>,
    /// By edited content, with the tags sorted.
    by_content: HashMap<RunInfo, usize>,
    /// The runs that came with each acquisition id.
    by_id: BTreeMap<String, Vec<usize>>,
    /// The last few runs as their files gave them.
    recent: Vec<(Arc<RunInfo>, usize)>,
    /// For each output and `Settled::name`, the run that has that id there.
    in_outputs: HashMap<(usize, usize), usize>,
    conflict: Option<(usize, usize)>,
}

struct Settled {
    run: Arc<RunInfo>,
    /// Where it was first seen.
    file: String,
    /// The first run that is written under the same id.
    name: usize,
}

impl Runs {
    pub(super) fn new(transfer: &Transfer) -> Self {
        let (settled, by_content, by_id, recent, in_outputs, conflict) = Default::default();
        let (edits, clash) = (transfer.run_edits.clone(), transfer.run_clash);
        Self { edits, clash, settled, by_content, by_id, recent, in_outputs, conflict }
    }

    pub(super) fn edited(&self, run: &RunInfo) -> RunInfo {
        let mut run = run.clone();
        self.edits.iter().for_each(|edit| edit.apply(&mut run));
        run
    }

    /// Replaces a read's run with the one to write, and returns that one's index.
    pub(super) fn settle(&mut self, run: &mut Arc<RunInfo>, file: &str) -> usize {
        const REMEMBERED: usize = 32;
        let known =
            self.recent.iter().rev().find(|(recent, _)| Arc::ptr_eq(recent, run)).map(|&(_, index)| index);
        let index = known.unwrap_or_else(|| {
            let index = self.admit(self.edited(run), file);
            self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED));
            self.recent.push((run.clone(), index));
            index
        });
        *run = self.settled[index].run.clone();
        index
    }

    fn admit(&mut self, mut run: RunInfo, file: &str) -> usize {
        let mut content = run.clone();
        content.tracking_id.sort();
        content.context_tags.sort();
        let index = *self.by_content.entry(content).or_insert(self.settled.len());
        if index == self.settled.len() {
            let namesakes = self.by_id.entry(run.acquisition_id.clone()).or_default();
            namesakes.push(index);
            let mut name = namesakes[0];
            if self.clash == RunClash::Renumber && name != index {
                run.acquisition_id += &format!(".{}", namesakes.len());
                name = index;
            }
            self.settled.push(Settled { run: Arc::new(run), file: file.into(), name });
        }
        index
    }

    pub(super) fn use_in(&mut self, run: usize, output: usize) {
        let present = *self.in_outputs.entry((output, self.settled[run].name)).or_insert(run);
        if present != run {
            self.conflict.get_or_insert((present, run));
        }
    }

    /// A notice for each id that was numbered, unless some output would get two runs under one id.
    pub(super) fn check(&self) -> Result<Vec<String>> {
        let clash = |first: usize, second: usize| {
            let (first, second) = (&self.settled[first], &self.settled[second]);
            let mut fields = first.run.differences(&second.run);
            fields.retain(|&field| field != "acquisition_id");
            let (id, fields) = (&first.run.acquisition_id, fields.join(", "));
            format!("run {id} differs between {} and {} in {fields}", first.file, second.file)
        };
        if let Some((first, second)) = self.conflict {
            return Err(Error::invalid(format_args!(
                "{}, and one file cannot hold both; `seqcask update --set` can make them agree, or give one another acquisition_id",
                clash(first, second)
            )));
        }
        let numbered =
            self.by_id.iter().filter(|(_, runs)| runs.len() > 1 && self.clash == RunClash::Renumber);
        let notice = |(id, runs): (_, &Vec<usize>)| {
            format!("{}; its {} forms are kept apart, from {id}.2 on", clash(runs[0], runs[1]), runs.len())
        };
        Ok(numbered.map(notice).collect())
    }
}
