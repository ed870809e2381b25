use seqcask_io::{Context, Result, grow_zeroed};

use crate::{Entry, Loss, Page, SignalFile};

/// The form in which signal is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// The converter's 16-bit samples.
    #[default]
    Raw,
    /// Those, and their current as 32-bit floats.
    Picoamperes,
}

/// Some reads and their signal, end to end in one buffer that is reused.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    entries: Vec<Entry>,
    unit: Unit,
    len: usize,
    samples: Vec<i16>,
    current: Vec<f32>,
}

/// One read of a [`Batch`].
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    /// Its metadata.
    pub read: &'a Entry,
    /// Its samples.
    pub samples: &'a [i16],
    /// Its current, if that was asked for; else empty.
    pub picoamperes: &'a [f32],
}

impl Batch {
    /// Takes the page's reads and decodes them. Bad ones are left out, and added to the page's losses.
    pub fn decode<F: SignalFile>(&mut self, page: &mut Page<F>, unit: Unit) -> Result<()> {
        let name = page.file.name();
        let entries = std::mem::take(&mut page.entries);
        let total = entries.iter().map(|entry| entry.num_samples as usize).sum();
        (self.unit, self.len) = (unit, 0);
        self.entries.clear();
        let samples = grow_zeroed(&mut self.samples, total).in_file(name)?;
        let current =
            grow_zeroed(&mut self.current, if unit == Unit::Raw { 0 } else { total }).in_file(name)?;
        let mut faults = page.file.decode(&entries, samples)?.into_iter().peekable();
        let mut start = 0;
        for (index, entry) in entries.into_iter().enumerate() {
            let from = start..start + entry.num_samples as usize;
            let to = self.len..self.len + from.len();
            start = from.end;
            let outcome = match (faults.next_if(|fault| fault.0 == index), unit) {
                (Some((_, error)), _) => Err(error),
                (None, Unit::Raw) => Ok(()),
                (None, Unit::Picoamperes) => {
                    entry.calibration.apply(&samples[from.clone()], &mut current[to.clone()])
                }
            };
            if let Err(error) = outcome {
                page.losses.push(Loss::of_read(name, &entry.id, error));
                continue;
            }
            if from != to {
                samples.copy_within(from, to.start);
            }
            self.len = to.end;
            self.entries.push(entry);
        }
        Ok(())
    }

    /// The reads.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The samples of all the reads.
    pub fn samples(&self) -> &[i16] {
        &self.samples[..self.len]
    }

    /// The current of all the reads, if that was asked for; else empty.
    pub fn picoamperes(&self) -> &[f32] {
        if self.unit == Unit::Raw { &[] } else { &self.current[..self.len] }
    }

    /// Each read with its signal.
    pub fn records(&self) -> impl ExactSizeIterator<Item = Record<'_>> {
        let mut end = 0;
        self.entries.iter().map(move |read| {
            let range = end..end + read.num_samples as usize;
            end = range.end;
            let picoamperes = self.picoamperes().get(range.clone()).unwrap_or_default();
            Record { read, samples: &self.samples[range], picoamperes }
        })
    }
}
