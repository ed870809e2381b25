//! The signal of many reads in one array.

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Arc, Weak};

use bytemuck::Pod;
use numpy::{Element, PyArray1};
use pyo3::prelude::*;
use rayon::prelude::*;
use seqcask::io::grow_zeroed;
use seqcask::signal::{Calibration, SignalFile};
use seqcask::{Error, Result};

use super::page::{Page, Reads};
use crate::arrays::Buffer;
use crate::threads::run;

trait Sample: Pod + Element + Send + Sync {
    /// The output itself, if the decoder can write straight into it.
    fn as_raw(out: &mut [Self]) -> Option<&mut [i16]>;

    fn convert(samples: &[i16], calibration: Calibration, out: &mut [Self]) -> Result<()>;
}

impl Sample for i16 {
    fn as_raw(out: &mut [Self]) -> Option<&mut [i16]> {
        Some(out)
    }

    fn convert(samples: &[i16], _: Calibration, out: &mut [Self]) -> Result<()> {
        out.copy_from_slice(samples);
        Ok(())
    }
}

impl Sample for f32 {
    fn as_raw(_: &mut [Self]) -> Option<&mut [i16]> {
        None
    }

    fn convert(samples: &[i16], calibration: Calibration, out: &mut [Self]) -> Result<()> {
        calibration.apply(samples, out)
    }
}

/// The width of a matrix's rows, and the value after a shorter read's end.
type Padding<T> = Option<(usize, T)>;

type Arrays<'py> = (Bound<'py, PyAny>, Bound<'py, PyArray1<i64>>);

/// The values of all the pages' reads, end to end or in rows of `width`, and each read's whole length.
#[pyfunction]
pub(crate) fn decode_pages<'py>(
    py: Python<'py>,
    pages: Vec<PyRef<Page>>,
    picoamperes: bool,
    width: Option<usize>,
    fill: &Bound<PyAny>,
) -> PyResult<Arrays<'py>> {
    let pages = Vec::from_iter(pages.iter().map(|page| page.reads.clone()));
    match picoamperes {
        true => decode::<f32>(py, pages, width.zip(Some(fill.extract()?))),
        false => decode::<i16>(py, pages, width.zip(Some(fill.extract()?))),
    }
}

fn decode<T: Sample>(py: Python<'_>, pages: Vec<Arc<Reads>>, padding: Padding<T>) -> PyResult<Arrays<'_>> {
    let lengths =
        Vec::from_iter(pages.iter().flat_map(|page| &page.entries).map(|read| read.num_samples as i64));
    let total = padding
        .map_or(lengths.iter().sum::<i64>() as usize, |(width, _)| width.saturating_mul(lengths.len()));
    // Gone as soon as this call ends, which stops the job after Ctrl-C.
    let waiting = Arc::new(());
    let is_wanted = Arc::downgrade(&waiting);
    let buffer = run(py, move || {
        let mut buffer = Buffer::new::<T>(total)?;
        fill(&pages, padding, buffer.items(total), &is_wanted).map(|()| buffer)
    })?;
    Ok((buffer.into_array::<T>(py, total)?, PyArray1::from_vec(py, lengths)))
}

fn fill<T: Sample>(
    pages: &[Arc<Reads>],
    padding: Padding<T>,
    mut rest: &mut [T],
    is_wanted: &Weak<()>,
) -> Result<()> {
    let mut jobs = Vec::new();
    for reads in pages {
        let mut chunk = reads.chunk_from(0);
        while !chunk.is_empty() {
            let sizes = reads.entries[chunk.clone()]
                .iter()
                .map(|read| padding.map_or(read.num_samples as usize, |pad| pad.0));
            jobs.push((&**reads, chunk.clone(), rest.split_off_mut(..sizes.sum()).unwrap_or_default()));
            chunk = reads.chunk_from(chunk.end);
        }
    }
    let outcomes =
        jobs.into_par_iter().with_max_len(1).map(|(reads, chunk, out)| match is_wanted.strong_count() {
            0 => Err(Error::invalid("the job was abandoned")),
            _ => fill_chunk(reads, chunk, padding, out),
        });
    outcomes.find_first(Result::is_err).unwrap_or(Ok(()))
}

fn fill_chunk<T: Sample>(
    reads: &Reads,
    chunk: Range<usize>,
    padding: Padding<T>,
    mut out: &mut [T],
) -> Result<()> {
    const LARGEST_KEPT: usize = 1 << 22;
    thread_local!(static SCRATCH: Cell<Vec<i16>> = Cell::default());
    let entries = &reads.entries[chunk.clone()];
    let decode = |samples: &mut [i16]| match reads.open()?.decode(entries, samples)?.into_iter().next() {
        Some((index, error)) => Err(reads.blame(chunk.start + index, error)),
        None => Ok(()),
    };
    if let Some(raw) = T::as_raw(out).filter(|_| padding.is_none()) {
        return decode(raw);
    }
    let mut scratch = SCRATCH.take();
    let mut samples = grow_zeroed(&mut scratch, entries.iter().map(|read| read.num_samples as usize).sum())?;
    decode(samples)?;
    for (index, read) in chunk.clone().zip(entries) {
        let own = samples.split_off_mut(..read.num_samples as usize).unwrap_or_default();
        let (width, fill) = padding.unwrap_or((own.len(), T::zeroed()));
        let (values, after) =
            out.split_off_mut(..width).unwrap_or_default().split_at_mut(own.len().min(width));
        T::convert(&own[..values.len()], read.calibration, values)
            .map_err(|error| reads.blame(index, error))?;
        after.fill(fill);
    }
    SCRATCH.set(if scratch.len() <= LARGEST_KEPT { scratch } else { Vec::new() });
    Ok(())
}
