use rayon::iter::{IndexedParallelIterator, IntoParallelRefMutIterator, ParallelIterator};
use seqcask_io::{Error, Result};

use crate::splitter::Splitter;
use crate::{Batch, Input, Style};

/// About how much text one step takes from each input.
const STEP_SIZE: u64 = 128 << 10;

/// Reads one input, or several in step: the first record of each, then the second of each, and so on.
pub struct Reader<'a> {
    members: Vec<Splitter<'a>>,
    /// One step's records of each input, before they are interleaved.
    steps: Vec<Batch>,
}

impl<'a> Reader<'a> {
    /// A reader of these inputs, which must hold equally many records.
    pub fn new(inputs: Vec<Input<'a>>) -> Self {
        Self {
            steps: vec![Batch::default(); inputs.len()],
            members: inputs.into_iter().map(Splitter::new).collect(),
        }
    }

    /// Takes a hash of each input's text as it is read, for [`Reader::text_hashes`].
    #[must_use]
    pub fn hashing(mut self) -> Self {
        self.members.iter_mut().for_each(|member| member.hasher = Some(Box::default()));
        self
    }

    /// What messages call each input.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.members.iter().map(|member| member.input.name())
    }

    /// Appends some reads to `batch`, and returns whether there were any.
    ///
    /// They are at most `limit`, rounded up to the same number from each input. Call it in a loop to fill a batch.
    pub fn read_more(&mut self, batch: &mut Batch, limit: usize) -> Result<bool> {
        let Some(records) = self.members.first().map(|member| member.records) else { return Ok(false) };
        let widest = self.members.iter().map(|member| member.progress().0).max().unwrap_or(0);
        // The first steps are short, since they learn how large a record is.
        let step = (STEP_SIZE * records / widest.max(1)).clamp(1, 4 * records + 1) as usize;
        let count = step.min(limit.div_ceil(self.members.len()));
        if batch.is_empty() {
            batch.first_read = records * self.members.len() as u64;
        }
        if let [only] = &mut self.members[..] {
            return Ok(only.read(batch, count)? > 0);
        }
        let members = self.members.par_iter_mut().zip(&mut self.steps);
        let counts: Vec<_> = members
            .map(|(member, step)| {
                step.clear();
                member.read(step, count)
            })
            .collect();
        let counts = counts.into_iter().collect::<Result<Vec<_>>>()?;
        if counts.iter().any(|&count| count != counts[0]) {
            return Err(self.unequal());
        }
        let mut steps: Vec<_> = self.steps.iter().map(Batch::iter).collect();
        for _ in 0..counts[0] {
            batch.extend(steps.iter_mut().filter_map(Iterator::next));
        }
        Ok(counts[0] > 0)
    }

    /// Whether the inputs are known to have nothing left.
    pub fn is_finished(&self) -> bool {
        self.members.iter().all(Splitter::is_finished)
    }

    /// How many bytes of text the reads so far took, after inflating.
    pub fn text_read(&self) -> u64 {
        self.members.iter().map(|member| member.progress().0).sum()
    }

    /// How many bytes of text there are in all: exact for plain files, a forecast for compressed ones.
    pub fn text_expected(&self) -> Option<u64> {
        self.members.iter().map(|member| member.progress().1).sum()
    }

    /// The style that each input has kept so far, or `None` for one that no style describes.
    pub fn styles(&self) -> Vec<Option<Style>> {
        self.members.iter().map(|member| member.seen.style()).collect()
    }

    /// The 128-bit XXH3 of each input's text, once all is read. Empty without [`Reader::hashing`].
    pub fn text_hashes(&self) -> Vec<u128> {
        self.members.iter().filter_map(|member| Some(member.hasher.as_ref()?.digest128())).collect()
    }

    #[cold]
    fn unequal(&self) -> Error {
        let mut by_length: Vec<_> = self.members.iter().collect();
        by_length.sort_by_key(|member| member.records);
        let (shortest, longest) = (by_length[0], by_length[by_length.len() - 1]);
        let cause = format!("the file ends, but its mate {} has more records", longest.input.name());
        Error::corrupt(cause)
            .at(format_args!("record {}", shortest.records + 1))
            .in_file(shortest.input.name())
    }
}
