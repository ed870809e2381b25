//! Signal on its way into a writer.

use std::num::NonZeroU32;
use std::ops::Range;

use seqcask_io::{Result, pipeline};
use seqcask_model::{Batch, Entry, Loss, Page, SignalFile, Unit};
use seqcask_pod5::{Compression, EncodedSignal, StoredRow, StoredSignal, Writer};

use crate::File;

/// A page's signal as VBZ rows.
#[derive(Default)]
pub(super) struct Rows {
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
    /// Unless checksums are to be added, rows that are VBZ already are not looked into.
    pub(super) fn load(
        &mut self,
        page: &mut Page<File>,
        add_checksums: bool,
        row_samples: NonZeroU32,
    ) -> Result<()> {
        self.encoded.clear();
        self.places.clear();
        let File::Pod5(reader) = &page.file else {
            self.batch.decode(page, Unit::Raw)?;
            for record in self.batch.records() {
                self.places.push(self.encoded.push(record.samples, row_samples).map(Place::Encoded));
                page.entries.push(record.read.clone());
            }
            return Ok(());
        };
        reader.load_stored(&page.entries, &mut self.stored)?;
        let is_untouched = reader.compression() == Compression::Vbz && !add_checksums;
        self.places.extend((0..page.entries.len()).map(|index| {
            let rows = self.stored.rows(index)?;
            if is_untouched { Ok(Place::Stored) } else { self.encoded.push_stored(rows).map(Place::Encoded) }
        }));
        Ok(())
    }

    /// The rows of the page's read `index`, or why it is bad.
    pub(super) fn of(&self, index: usize) -> Result<impl Iterator<Item = StoredRow<'_>> + Clone> {
        let (stored, encoded) = match self.places[index].as_ref().map_err(Clone::clone)? {
            Place::Stored => (Some(self.stored.rows(index)?), 0..0),
            Place::Encoded(own) => (None, own.clone()),
        };
        Ok(stored.into_iter().flatten().chain(self.encoded.rows(encoded)))
    }
}

/// Adds some reads of a file to a writer, on the current rayon pool, and stops at the first that is bad.
///
/// VBZ rows are checked and given checksums, which is quicker than compressing them anew.
pub fn append_reads(writer: &mut Writer, file: &File, entries: Vec<Entry>) -> Result<()> {
    const PAGE_SAMPLES: u64 = 1 << 19;
    let options = writer.options().clone();
    if options.compression == Compression::None {
        return entries.iter().try_for_each(|entry| writer.push(entry, &file.samples(entry)?));
    }
    let mut rest = entries.into_iter();
    pipeline::ordered(
        |(page, _): &mut (Option<Page<File>>, Rows)| {
            let (mut entries, mut samples) = (Vec::new(), 0);
            while samples < PAGE_SAMPLES
                && let Some(entry) = rest.next()
            {
                samples += entry.num_samples;
                entries.push(entry);
            }
            let next = Page { file: file.clone(), file_index: 0, entries, losses: Vec::new() };
            Ok(!page.insert(next).entries.is_empty())
        },
        |(page, rows), (): &mut ()| {
            page.iter_mut().try_for_each(|page| rows.load(page, true, options.row_samples))
        },
        |(page, rows)| {
            let Some(Page { entries, losses, .. }) = page.take() else { return Ok(()) };
            losses.into_iter().next().map_or(Ok(()), |loss| Err(loss.error))?;
            entries.iter().enumerate().try_for_each(|(index, entry)| {
                let own =
                    rows.of(index).map_err(|error| Loss::of_read(file.name(), &entry.id, error).error)?;
                writer.push_stored(entry, own)
            })
        },
    )
}
