use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use seqcask_io::{Context, Error, FileSource, Format, Gather, Result, Source};
use seqcask_model::{Batch, Entry, Loss, ReadId, RepeatFinder, Scan, SignalFile, Unit, Verdict};

use crate::guard::guarded;
use crate::layout::{Home, Outline, READ_BUDGET};
use crate::metadata::{Described, describe};
use crate::runs::Runs;
use crate::{Analyses, Layout};

const PAGE_READS: u64 = 256;

/// An open FAST5 file. Clones share it, and any thread may read. [`SignalFile`] has the methods for single reads.
///
/// Its reads are those that have raw signal, or are too damaged to tell, in the order of their groups' names.
#[derive(Clone)]
pub struct Reader(Arc<Contents>);

struct Contents {
    source: Arc<dyn Source>,
    outline: Outline,
    reads: Vec<(ReadId, Result<Described>)>,
    without_signal: Vec<ReadId>,
}

impl Reader {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Arc::new(FileSource::open(path)?))
    }

    /// Opens any source.
    pub fn new(source: Arc<dyn Source>) -> Result<Self> {
        Self::load(source, Some(&Runs::default()))
    }

    /// Opens a source in half the time, for its reads' ids and raw samples alone. All their other fields are unknown.
    pub fn samples_only(source: Arc<dyn Source>) -> Result<Self> {
        Self::load(source, None)
    }

    fn load(source: Arc<dyn Source>, runs: Option<&Runs>) -> Result<Self> {
        Format::detect(&*source, &[Format::Fast5])?;
        let outline = Outline::read(&source).in_file(source.name())?;
        let look_at = |home: &Home| {
            let mut id = ReadId::from(&*home.name);
            let described = guarded(READ_BUDGET, || describe(home, outline.layout, runs, &mut id));
            let described = described.and_then(|found| match &found {
                Some(found) if found.stored.chunks.iter().any(|chunk| chunk.bytes.end > source.size()) => {
                    Err(Error::corrupt(
                        "its signal lies beyond the end of the file, which may have been cut short",
                    ))
                }
                _ => Ok(found),
            });
            (id, described.transpose())
        };
        let (mut reads, mut without_signal) = (Vec::new(), Vec::new());
        for (id, described) in outline.homes.par_iter().with_min_len(16).map(look_at).collect::<Vec<_>>() {
            match described {
                Some(described) => reads.push((id, described)),
                None => without_signal.push(id),
            }
        }
        Ok(Self(Arc::new(Contents { source, outline, reads, without_signal })))
    }

    /// The file's structure.
    pub fn layout(&self) -> Layout {
        self.0.outline.layout
    }

    /// The file's `file_version`, which tells nothing for sure. It may be empty.
    pub fn version(&self) -> &str {
        &self.0.outline.version
    }

    /// The ways in which its signal is stored: `vbz`, `deflate`, `shuffle+deflate` or `none`.
    pub fn compressions(&self) -> BTreeSet<String> {
        self.sound_reads()
            .filter(|read| read.stored.samples > 0)
            .map(|read| read.stored.compression())
            .collect()
    }

    /// The reads that have no raw signal, as in the earliest files. An id is empty if the file does not give it.
    pub fn reads_without_signal(&self) -> &[ReadId] {
        &self.0.without_signal
    }

    /// The attributes that were ambiguous or out of range and gave way to defaults, each with its number of reads.
    pub fn doubtful_attributes(&self) -> BTreeMap<&'static str, u64> {
        let mut counts = BTreeMap::new();
        self.sound_reads()
            .flat_map(|read| &read.doubts)
            .for_each(|name| *counts.entry(*name).or_default() += 1);
        counts
    }

    /// Counts the reads with base calls and other analyses. Damaged analyses count as some.
    pub fn analyses(&self) -> Analyses {
        let of_read = |parent| {
            guarded(READ_BUDGET, || Analyses::of_read(parent))
                .unwrap_or(Analyses { any: 1, ..Analyses::default() })
        };
        match self.layout() {
            Layout::MultiRead => {
                let groups = self
                    .0
                    .outline
                    .homes
                    .par_iter()
                    .with_min_len(16)
                    .filter_map(|home| home.group.as_ref().ok()?.as_ref());
                groups.map(of_read).reduce(Analyses::default, std::ops::Add::add)
            }
            _ => of_read(&self.0.outline.root),
        }
    }

    /// A parallel pass over the reads.
    pub fn scan(&self) -> Scan<Self> {
        self.clone().into()
    }

    /// Decodes every read. A bulk file fails, since its signal is not checked.
    pub fn verify(&self) -> Verdict {
        let (mut verdict, mut faults, mut repeats) =
            (Verdict::default(), Vec::new(), RepeatFinder::default());
        let scanned = self.scan().process(
            |page, batch: &mut Batch| batch.decode(page, Unit::Raw),
            |_, batch| {
                for entry in batch.entries() {
                    repeats.add(&entry.id);
                    verdict.reads += 1;
                    verdict.samples += entry.num_samples;
                    verdict.protected_samples += if self.described(entry.position)?.stored.has_checksum() {
                        entry.num_samples
                    } else {
                        0
                    };
                }
                Ok(())
            },
            |loss| {
                faults.push(loss.into());
                Ok(())
            },
        );
        faults
            .extend(scanned.and_then(|()| repeats.faults(&self.scan())).unwrap_or_else(|error| vec![error]));
        if self.layout() == Layout::Bulk {
            faults.push(Error::unsupported(
                "this is a bulk file: it holds no reads, and its channels are not checked",
            ));
        }
        Verdict { faults: faults.into_iter().map(|fault| fault.in_file(self.name())).collect(), ..verdict }
    }

    fn sound_reads(&self) -> impl Iterator<Item = &Described> {
        self.0.reads.iter().filter_map(|(_, read)| read.as_ref().ok())
    }

    fn described(&self, position: u64) -> Result<&Described> {
        let unknown = || Error::invalid(format_args!("there is no read {position}")).in_file(self.name());
        let (id, read) = self.0.reads.get(position as usize).ok_or_else(unknown)?;
        read.as_ref().map_err(|error| Loss::of_read(self.name(), id, error.clone()).into())
    }
}

impl SignalFile for Reader {
    fn name(&self) -> &str {
        self.0.source.name()
    }

    fn read_count(&self) -> u64 {
        self.0.reads.len() as u64
    }

    fn page(&self, position: u64) -> Range<u64> {
        let start = position - position % PAGE_READS;
        start..self.read_count().min(start + PAGE_READS)
    }

    fn ids(&self, reads: Range<u64>) -> Result<Vec<ReadId>> {
        let reads = self.0.reads.get(reads.start as usize..reads.end as usize);
        Ok(reads
            .ok_or_else(|| Error::invalid("there are no such reads"))?
            .iter()
            .map(|(id, _)| id.clone())
            .collect())
    }

    fn entries(&self, positions: &[u64]) -> Result<Vec<Result<Entry>>> {
        let entry = |&position| {
            Ok(Entry { read: self.described(position)?.read.clone(), position, signal_rows: Vec::new() })
        };
        Ok(positions.iter().map(entry).collect())
    }

    fn decode(&self, entries: &[Entry], mut samples: &mut [i16]) -> Result<Vec<(usize, Error)>> {
        thread_local!(static GATHER: Cell<Gather> = Cell::default());
        let reads = entries
            .iter()
            .map(|entry| Ok(&self.described(entry.position)?.stored))
            .collect::<Result<Vec<_>>>()?;
        let mut gather = GATHER.take();
        let mut chunks = gather.fetch(
            &*self.0.source,
            reads.iter().flat_map(|read| &read.chunks).map(|chunk| chunk.bytes.clone()),
        )?;
        let mut faults = Vec::new();
        for (index, read) in reads.iter().enumerate() {
            let own = samples
                .split_off_mut(..read.samples as usize)
                .ok_or_else(|| Error::invalid("the buffer is too short for the reads"))?;
            let bytes = Vec::from_iter(chunks.by_ref().take(read.chunks.len()));
            faults.extend(read.decode(bytes.into_iter(), own).err().map(|error| (index, error)));
        }
        drop(chunks);
        GATHER.set(gather);
        Ok(faults)
    }
}
