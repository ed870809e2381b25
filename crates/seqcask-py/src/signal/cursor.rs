use std::collections::VecDeque;
use std::sync::Arc;

use pyo3::prelude::*;
use seqcask::signal::{Dataset, Entry, File, Pages, Position, Remarks};
use seqcask::{Error, Result};

use super::page::{Page, Reads};
use crate::error::Raise;
use crate::threads::run;

/// A pass over some reads. Nothing runs between calls, so it goes on in a forked child as well.
#[pyclass]
pub(crate) struct Cursor {
    dataset: Dataset,
    /// Away while a job has it, and lost if that is interrupted.
    pages: Option<Pages<File>>,
    /// The rest of a page, and the index of its file.
    held: (VecDeque<Entry>, usize),
    /// What FAST5 files hold that has no raw signal. It is told at the end.
    remarks: Arc<Remarks>,
}

impl Cursor {
    pub(super) fn new(dataset: Dataset, positions: Option<Vec<Position>>) -> Self {
        let remarks = Arc::new(Remarks::default());
        let scan =
            positions.map_or_else(|| remarks.watch(&dataset), |positions| dataset.scan().at(positions));
        Self { dataset, pages: Some(scan.page_samples(u64::MAX).pages()), held: Default::default(), remarks }
    }
}

#[pymethods]
impl Cursor {
    /// The next reads, all of one file and at most `limit`, or `None` at the end.
    fn next_page(&mut self, py: Python, limit: usize) -> PyResult<Option<Page>> {
        if self.held.0.is_empty() {
            let mut pages =
                self.pages.take().ok_or_else(|| Error::invalid("this pass was interrupted")).raise()?;
            let (page, pages) = run(py, move || Result::Ok((pages.next(), pages)))?;
            self.pages = Some(pages);
            let Some(page) = page.transpose().map_err(Error::from).raise()? else {
                for loss in std::mem::take(&mut self.remarks).losses() {
                    py.import("warnings")?.call_method1("warn", (loss.error.to_string(),))?;
                }
                return Ok(None);
            };
            self.held = (page.entries.into(), page.file_index);
        }
        let (held, file) = &mut self.held;
        let entries = held.drain(..limit.min(held.len())).collect();
        Ok(Some(Page::new(Arc::new(Reads { dataset: self.dataset.clone(), file: *file, entries }))))
    }
}
