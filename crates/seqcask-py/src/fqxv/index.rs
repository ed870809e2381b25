//! The pieces that do no I/O.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;
use seqcask::Error;
use seqcask::fqxv::{self, Batch, BlockDecoder, StreamEntry, Suffix};

use crate::error::Raise;
use crate::threads::run;

#[pyclass(frozen)]
pub(crate) struct Index(pub(super) fqxv::Index);

impl Index {
    fn stream(&self, group: usize, stream: usize) -> PyResult<&StreamEntry> {
        let entry = self
            .0
            .blocks()
            .get(group)
            .and_then(|block| block.streams.each_ref().into_array().get(stream).copied());
        entry.ok_or_else(|| Error::invalid(format_args!("there is no row group {group}"))).raise()
    }
}

#[pymethods]
impl Index {
    /// Each block's offset and number of reads.
    fn blocks(&self) -> Vec<(u64, u64)> {
        self.0.blocks().iter().map(|block| (block.offset, block.reads.end - block.reads.start)).collect()
    }

    fn file_crc(&self) -> u32 {
        self.0.file_crc()
    }

    /// The start, the end and the CRC of a stream.
    fn entry(&self, group: usize, stream: usize) -> PyResult<(u64, u64, u32)> {
        self.stream(group, stream).map(|entry| (entry.range.start, entry.range.end, entry.crc))
    }

    fn verify(&self, group: usize, stream: usize, coded: PyBackedBytes) -> PyResult<()> {
        self.stream(group, stream)?
            .verify(&coded)
            .map_err(|error| error.at(format_args!("row group {group}")))
            .raise()
    }
}

/// The index, or else how many of the file's last bytes it takes.
#[pyfunction]
pub(crate) fn parse_index_suffix(
    suffix: PyBackedBytes,
    file_size: u64,
) -> PyResult<(Option<Index>, Option<u64>)> {
    Ok(match fqxv::Index::parse(&suffix, file_size).raise()? {
        Suffix::Index(index) => (Some(Index(index)), None),
        Suffix::Needs(size) => (None, Some(size)),
    })
}

/// Whether a coded quality stream can be decoded only with its row group's bases.
#[pyfunction]
pub(crate) fn quality_needs_sequence_bytes(coded: PyBackedBytes) -> bool {
    BlockDecoder::quality_needs_sequence(&coded)
}

/// The values of stream 0, 1 or 2 of a batch.
pub(super) fn values<'py>(py: Python<'py>, batch: &Batch, stream: usize) -> Vec<Bound<'py, PyBytes>> {
    batch
        .iter()
        .map(|record| PyBytes::new(py, [record.name, record.bases, record.qualities][stream.min(2)]))
        .collect()
}

#[pyfunction]
pub(crate) fn decode_stream(
    py: Python<'_>,
    stream: usize,
    coded: PyBackedBytes,
    bases: Option<PyBackedBytes>,
) -> PyResult<Vec<Bound<'_, PyBytes>>> {
    let batch = run(py, move || match stream {
        0 => fqxv::decode_names(&coded),
        1 => fqxv::decode_sequences(&coded),
        _ => fqxv::decode_qualities(&coded, bases.as_deref()),
    })?;
    Ok(values(py, &batch, stream))
}
