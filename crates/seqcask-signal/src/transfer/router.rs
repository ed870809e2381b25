//! Which outputs each read goes to.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use seqcask_io::Result;
use seqcask_model::{Page, Read, RunInfo, RunValue};

use crate::lists::escape_for_path;
use crate::{File, Routes};

/// What tells the groups of a [`Split`] apart.
#[derive(Clone, Debug, Default)]
pub enum Grouping {
    /// Nothing: there is one group.
    #[default]
    None,
    /// The channel: `channel-12.pod5`.
    Channel,
    /// The acquisition id: `run-ID.pod5`.
    Run,
    /// The sample rate: `sample_rate-5000.pod5`.
    SampleRate,
    /// The end reason: `end_reason-signal_positive.pod5`.
    EndReason,
    /// A list of each read's files. Reads that it lacks are left out.
    Routes(Arc<Routes>),
}

/// How reads are shared among files.
#[derive(Clone, Debug, Default)]
pub struct Split {
    /// Each group gets a file.
    pub grouping: Grouping,
    /// Put whole groups into at most so many files, such as `channel_bucket-0.pod5`. Not for routes.
    pub buckets: Option<NonZeroU64>,
    /// Cut each file into parts of at most so many reads, such as `part-00001.pod5`.
    pub max_reads: Option<NonZeroU64>,
    /// Cut each file into parts of at most so many bytes. A read that is larger gets a part to itself.
    pub max_bytes: Option<NonZeroU64>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    Number(u64),
    Text(String),
}

/// The file that a group is filling.
#[derive(Clone)]
struct Part {
    output: usize,
    number: u32,
    reads: u64,
    bytes: u64,
    runs: Vec<Arc<RunInfo>>,
}

#[derive(Clone)]
pub(super) struct Router {
    /// `None` for a single output.
    split: Option<Split>,
    folder: PathBuf,
    paths: Vec<PathBuf>,
    parts: HashMap<Key, Part>,
    /// For groups that are not channels, the buckets are dealt out in turn.
    buckets: HashMap<Key, u64>,
    chosen: Vec<usize>,
}

impl Router {
    pub(super) fn single(path: &Path) -> Self {
        Self {
            split: None,
            paths: vec![path.into()],
            chosen: vec![0],
            ..Self::split(&Split::default(), path)
        }
    }

    pub(super) fn split(split: &Split, folder: &Path) -> Self {
        let (paths, parts, buckets, chosen) = Default::default();
        Self { split: Some(split.clone()), folder: folder.into(), paths, parts, buckets, chosen }
    }

    /// The outputs so far, by index.
    pub(super) fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The outputs of the last read.
    pub(super) fn chosen(&self) -> &[usize] {
        &self.chosen
    }

    /// The bytes of each read's signal, if they matter and are known; else zeros.
    pub(super) fn stored_sizes(&self, page: &Page<File>) -> Result<Vec<u64>> {
        match (self.split.as_ref().and_then(|split| split.max_bytes), page.file.pod5()) {
            (Some(_), Ok(reader)) => {
                Ok(reader.stored_sizes(&page.entries)?.into_iter().map(|size| size.unwrap_or(0)).collect())
            }
            _ => Ok(vec![0; page.entries.len()]),
        }
    }

    /// Chooses the outputs of a read whose signal takes `bytes`.
    pub(super) fn route(&mut self, read: &Read, bytes: u64) -> &[usize] {
        let Some(split) = self.split.take() else { return &self.chosen };
        self.chosen.clear();
        let group = match &split.grouping {
            Grouping::None => Some(("", Key::Number(0))),
            Grouping::Channel => Some(("channel", Key::Number(read.channel.into()))),
            Grouping::Run => Some(("run", Key::Text(read.run.acquisition_id.clone()))),
            Grouping::SampleRate => Some(("sample_rate", Key::Number(read.run.sample_rate.into()))),
            Grouping::EndReason => Some(("end_reason", Key::Text(read.end_reason.to_string()))),
            Grouping::Routes(routes) => {
                for output in routes.outputs_of(&read.id) {
                    self.place(&split, Key::Number(output as u64), read, bytes, |_| {
                        routes.name(output).into()
                    });
                }
                None
            }
        };
        if let Some((field, mut key)) = group {
            if let Some(buckets) = split.buckets {
                let next = self.buckets.len() as u64;
                let turn = if field == "channel" {
                    read.channel.into()
                } else {
                    *self.buckets.entry(key).or_insert(next)
                };
                key = Key::Number(turn % buckets);
            }
            let bucket = if split.buckets.is_some() { "_bucket" } else { "" };
            self.place(&split, key, read, bytes, |key| match key {
                _ if field.is_empty() => String::new(),
                Key::Number(number) => format!("{field}{bucket}-{number}.pod5"),
                Key::Text(text) => format!("{field}-{}.pod5", escape_for_path(text)),
            });
        }
        self.split = Some(split);
        &self.chosen
    }

    fn place(
        &mut self,
        split: &Split,
        key: Key,
        read: &Read,
        signal_bytes: u64,
        name: impl FnOnce(&Key) -> String,
    ) {
        // Upper bounds on what a file, and a read with its rows, take beside the signal.
        const FILE_BYTES: u64 = 20_000;
        let bytes = signal_bytes + 220 + 48 * (read.num_samples / 50_000);
        let is_new_run = |part: &Part| {
            split.max_bytes.is_some() && !part.runs.iter().any(|run| Arc::ptr_eq(run, &read.run))
        };
        let cost = |part: &Part| bytes + if is_new_run(part) { run_bytes(&read.run) } else { 0 };
        let has_room = |part: &&mut Part| {
            split.max_reads.is_none_or(|most| part.reads < most.get())
                && split.max_bytes.is_none_or(|most| part.bytes + cost(part) <= most.get())
        };
        let number = self.parts.get(&key).map_or(1, |part| part.number + 1);
        let part = match self.parts.get_mut(&key).filter(has_room) {
            Some(part) => part,
            None => {
                let mut name = name(&key);
                if split.max_reads.is_some() || split.max_bytes.is_some() || name.is_empty() {
                    let stem = name.strip_suffix(".pod5").unwrap_or(&name);
                    name = format!("{stem}{}part-{number:05}.pod5", if stem.is_empty() { "" } else { "_" });
                }
                let part =
                    Part { output: self.paths.len(), number, reads: 0, bytes: FILE_BYTES, runs: Vec::new() };
                self.paths.push(self.folder.join(name));
                self.parts.entry(key).insert_entry(part).into_mut()
            }
        };
        (part.reads, part.bytes) = (part.reads + 1, part.bytes + cost(part));
        if is_new_run(part) {
            part.runs.push(read.run.clone());
        }
        self.chosen.push(part.output);
    }
}

fn run_bytes(run: &RunInfo) -> u64 {
    let bytes = |value: &RunValue| match value {
        RunValue::Text(text) => 2 * text.len(),
        RunValue::Tags(tags) => tags.iter().map(|(key, value)| key.len() + value.len() + 8).sum(),
        _ => 0,
    };
    2500 + run.fields().iter().map(|(_, value)| bytes(value) as u64).sum::<u64>()
}
