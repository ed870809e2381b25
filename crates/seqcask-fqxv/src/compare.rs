//! Proving that an archive holds its source, by hashes that owe nothing to the archive's own digests.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Write};

use seqcask_fastq::{Batch, Format, Input, Record};
use seqcask_io::{Context, Error, Result};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64, xxh3_128_with_seed};

use crate::{Archive, Layout, Selection};

/// How closely an archive gives its source back, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fidelity {
    /// The same bytes. For compressed input, those of its content.
    ByteIdentical,
    /// The same names, sequences and qualities in the same order, with lines laid out otherwise.
    SameRecords,
    /// The same records in another order.
    Reordered,
    /// Qualities were binned or names renumbered.
    Lossy,
}

impl fmt::Display for Fidelity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["byte-identical", "same records", "same records, reordered", "lossy"][*self as usize])
    }
}

/// Hashes of FASTQ input, taken while it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    pub(crate) texts: Vec<u128>,
    /// Of the records with their qualities binned as in the archive.
    pub(crate) records: Records,
    pub(crate) binning_changed: bool,
}

const FIELDS: [&str; 3] = ["name", "sequence", "qualities"];

fn field_hashes(record: Record<'_>) -> [u64; 3] {
    [record.name, record.bases, record.qualities].map(xxh3_64)
}

/// Sums over the hashes of records, so that parts of an input can be hashed apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Records {
    count: u64,
    in_order: u128,
    in_any_order: u128,
    without_names: u128,
}

impl Records {
    pub(crate) fn of(batch: &Batch) -> Self {
        let mut records = Self::default();
        (batch.first_read..)
            .zip(batch.iter())
            .for_each(|(read, record)| records.push(read, field_hashes(record)));
        records
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.count += other.count;
        self.in_order = self.in_order.wrapping_add(other.in_order);
        self.in_any_order = self.in_any_order.wrapping_add(other.in_any_order);
        self.without_names = self.without_names.wrapping_add(other.without_names);
    }

    fn push(&mut self, read: u64, fields: [u64; 3]) {
        let fields = fields.map(u64::to_le_bytes);
        let hash = |first_field: usize, seed| xxh3_128_with_seed(fields[first_field..].as_flattened(), seed);
        self.add(Self {
            count: 1,
            in_order: hash(0, read),
            in_any_order: hash(0, 0),
            without_names: hash(1, 0),
        });
    }
}

#[derive(Clone, Default)]
struct TextHash(Xxh3Default);

impl Write for TextHash {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Archive {
    /// Decodes everything and compares it with the input that [`crate::compress`] read. A difference is an error.
    pub fn compare_with(&self, source: &Fingerprint) -> Result<Fidelity> {
        let decoded = self.fingerprint(source.texts.len(), |_, _| Ok(()))?;
        self.judge(source, &decoded)
    }

    /// Decodes everything and compares it with FASTQ: one input, or one for each member. A difference is an error.
    pub fn compare(&self, sources: Vec<Input<'_>>) -> Result<Fidelity> {
        let (inputs, members) = (sources.len(), self.header().group_size);
        if inputs != 1 && inputs != usize::from(members) {
            let cause = format!("it holds spots of {members}, which {inputs} sources cannot match");
            return Err(Error::invalid(cause).in_file(self.name()));
        }
        let mut reader = seqcask_fastq::Reader::new(sources).hashing();
        let names: Vec<String> = reader.names().map(Into::into).collect();
        let (mut records, mut binning_changed, mut batch) = (Records::default(), false, Batch::default());
        let mut waiting = VecDeque::new();
        let mut next_of_source = || -> Result<Option<[u64; 3]>> {
            batch.clear();
            if waiting.is_empty() && reader.read_more(&mut batch, usize::MAX)? {
                binning_changed |= self.header().binning.unwrap_or_default().apply(&mut batch.qualities);
                waiting.extend(batch.iter().map(field_hashes));
            }
            Ok(waiting.pop_front().inspect(|&fields| records.push(records.count, fields)))
        };
        let keeps_order = !matches!(self.header().layout, Layout::Reordered { keeps_order: false, .. });
        let decoded = self.fingerprint(inputs, |read, fields| {
            let Some(expected) = next_of_source()?.filter(|_| keeps_order) else { return Ok(()) };
            let Some(field) = (0..3).find(|&field| fields[field] != expected[field]) else { return Ok(()) };
            let (name, record) = (&names[(read % inputs as u64) as usize], read / inputs as u64 + 1);
            let cause = format!("record {record} of {name} differs in its {}", FIELDS[field]);
            Err(Error::corrupt(cause).in_file(self.name()))
        })?;
        while next_of_source()?.is_some() {}
        self.judge(&Fingerprint { texts: reader.text_hashes(), records, binning_changed }, &decoded)
    }

    /// The hashes of what this archive decodes to, as `outputs` files.
    fn fingerprint(
        &self,
        outputs: usize,
        mut visit: impl FnMut(u64, [u64; 3]) -> Result<()>,
    ) -> Result<Fingerprint> {
        let mut writer = self.header().text_writer(vec![TextHash::default(); outputs], Format::Fastq);
        let mut records = Records::default();
        self.scan(&Selection::default(), |batch| {
            for (read, fields) in (batch.first_read..).zip(batch.iter().map(field_hashes)) {
                visit(read, fields)?;
                records.push(read, fields);
            }
            writer.write(batch)
        })?;
        let texts = writer.finish(true)?.iter().map(|text| text.0.digest128()).collect();
        Ok(Fingerprint { texts, records, binning_changed: false })
    }

    fn judge(&self, source: &Fingerprint, decoded: &Fingerprint) -> Result<Fidelity> {
        let (wanted, found) = (source.records, decoded.records);
        let layout = self.header().layout;
        let fidelity = match layout {
            _ if source.texts == decoded.texts => return Ok(Fidelity::ByteIdentical),
            _ if wanted.count != found.count => Err(Error::corrupt(format_args!(
                "it holds {} reads, and the source {}",
                found.count, wanted.count
            ))),
            _ if wanted == found => Ok(Fidelity::SameRecords),
            Layout::Reordered { keeps_order: false, .. } if wanted.in_any_order == found.in_any_order => {
                Ok(Fidelity::Reordered)
            }
            Layout::Reordered { renumbered: true, .. } if wanted.without_names == found.without_names => {
                Ok(Fidelity::Lossy)
            }
            _ => Err(Error::corrupt("its reads are not those of the source")),
        };
        let fidelity = fidelity.in_file(self.name())?;
        Ok(if source.binning_changed { Fidelity::Lossy } else { fidelity })
    }
}
