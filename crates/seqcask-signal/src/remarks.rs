use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use seqcask_fast5::{Analyses, Layout, Reader};
use seqcask_io::Error;
use seqcask_model::{Loss, Scan, SignalFile};

use crate::{Dataset, File};

/// What FAST5 files hold that a scan of their reads does not show, gathered as the scan opens them.
#[derive(Debug, Default)]
pub struct Remarks {
    counts_analyses: bool,
    files: Mutex<BTreeMap<usize, OfFile>>,
}

#[derive(Debug)]
struct OfFile {
    losses: Vec<Loss>,
    analyses: Analyses,
    doubts: BTreeMap<&'static str, u64>,
}

impl Remarks {
    /// Remarks that include what POD5 cannot carry, which takes longer to find.
    pub(crate) fn with_analyses() -> Arc<Self> {
        Arc::new(Self { counts_analyses: true, ..Self::default() })
    }

    /// A scan of the dataset that adds to these remarks.
    pub fn watch(self: &Arc<Self>, dataset: &Dataset) -> Scan<File> {
        let (this, dataset) = (self.clone(), dataset.clone());
        Scan::new(dataset.paths().len(), move |index| {
            let file = dataset.file(index)?;
            if let File::Fast5(reader) = &file
                && !this.files().contains_key(&index)
            {
                let analyses = if this.counts_analyses { reader.analyses() } else { Analyses::default() };
                this.files().insert(
                    index,
                    OfFile { losses: omissions(reader), analyses, doubts: reader.doubtful_attributes() },
                );
            }
            Ok(file)
        })
    }

    /// The bulk files, and the reads without raw signal.
    pub fn losses(&self) -> Vec<Loss> {
        self.files().values().flat_map(|file| file.losses.iter().cloned()).collect()
    }

    /// What the reads had that the common model, and so POD5, has no place for.
    pub fn notices(&self) -> Vec<String> {
        let (mut analyses, mut doubts) = (Analyses::default(), BTreeMap::<_, u64>::new());
        for file in self.files().values() {
            analyses = analyses + file.analyses;
            file.doubts.iter().for_each(|(name, reads)| *doubts.entry(*name).or_default() += reads);
        }
        let Analyses { base_calls, events, any } = analyses;
        let analyses = (any > 0).then(|| {
            format!(
                "POD5 does not carry the analyses of {any} reads, of which {base_calls} have base calls and {events} \
                 have events or moves; deleting the FAST5 loses them"
            )
        });
        let doubt = |(name, reads)| match name {
            "end_reason" => format!(
                "{reads} reads have an end reason that is an ambiguous number or a strange name; it becomes unknown"
            ),
            _ => format!("{reads} reads have a {name} that is out of range or not a number; it becomes 0"),
        };
        analyses.into_iter().chain(doubts.into_iter().map(doubt)).collect()
    }

    fn files(&self) -> MutexGuard<'_, BTreeMap<usize, OfFile>> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn omissions(reader: &Reader) -> Vec<Loss> {
    if reader.layout() == Layout::Bulk {
        let error = Error::unsupported("this is a bulk FAST5 file: it holds whole channels, not reads");
        return vec![Loss { error: error.in_file(reader.name()), reads: None }];
    }
    let loss = |id: &seqcask_model::ReadId| match id.to_string().is_empty() {
        true => Loss {
            error: Error::unsupported("the file has no raw signal").in_file(reader.name()),
            reads: Some(1),
        },
        false => Loss::of_read(reader.name(), id, Error::unsupported("it has no raw signal")),
    };
    reader.reads_without_signal().iter().map(loss).collect()
}
