use std::collections::{BTreeMap, VecDeque};

use rayon::prelude::*;
use seqcask_io::{Error, Result};

use super::{Page, Position, Scan};
use crate::{Entry, Loss, SignalFile};

/// How many files are opened ahead, which keeps well under a limit of 256 descriptors.
const OPEN_FILES: usize = 32;
/// How many of the positions asked for are looked up together.
const LOOKUP_WINDOW: usize = 1 << 14;

/// The pages of a [`Scan`].
pub struct Pages<F> {
    scan: Scan<F>,
    /// The next file to open or, if positions were given, the next of those.
    next: usize,
    /// Files with the position of their next page.
    opened: VecDeque<(usize, Result<F>, u64)>,
    ready: VecDeque<Result<Page<F>, Loss>>,
    /// The samples in the last ready page.
    filled: u64,
}

impl<F: SignalFile> Iterator for Pages<F> {
    type Item = Result<Page<F>, Loss>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            match self.scan.positions.clone() {
                Some(positions) => self.look_up(&positions)?,
                None => self.advance()?,
            }
        }
        self.ready.pop_front()
    }
}

impl<F: SignalFile> Pages<F> {
    pub(super) fn new(scan: Scan<F>) -> Self {
        Self { scan, next: 0, opened: VecDeque::new(), ready: VecDeque::new(), filled: 0 }
    }

    /// Takes one step in file order.
    fn advance(&mut self) -> Option<()> {
        if self.opened.is_empty() {
            let indices = self.next
                ..self.scan.file_count.min(self.next + OPEN_FILES.min(4 * rayon::current_num_threads()));
            self.next = indices.end;
            self.opened = indices.into_par_iter().map(|index| (index, (self.scan.open)(index), 0)).collect();
        }
        match self.opened.pop_front()? {
            (_, Err(error), _) => self.ready.push_back(Err(Loss { error, reads: None })),
            (index, Ok(file), position) if position < file.read_count() => {
                let page = file.page(position);
                let (reads, end) = (Some(page.end - page.start), page.end);
                match self.entries_of(&file, page) {
                    Ok(entries) => (0..entries.len())
                        .rev()
                        .zip(entries)
                        .for_each(|(following, entry)| self.push(index, &file, entry, following)),
                    Err(error) => self.ready.push_back(Err(Loss { error, reads })),
                }
                self.opened.push_front((index, Ok(file), end));
            }
            _ => {}
        }
        Some(())
    }

    fn entries_of(&self, file: &F, page: std::ops::Range<u64>) -> Result<Vec<Result<Entry>>> {
        let selection = &self.scan.selection;
        let mut positions = Vec::from_iter(page.clone());
        if selection.goes_by_id() {
            let ids = file.ids(page.clone())?;
            positions.retain(|position| selection.matches_id(&ids[(position - page.start) as usize]));
        }
        if positions.is_empty() { Ok(Vec::new()) } else { file.entries(&positions) }
    }

    /// Takes the next window of the positions asked for, reading each page that they touch once.
    fn look_up(&mut self, positions: &[Position]) -> Option<()> {
        let mut files = BTreeMap::new();
        let rest = &positions[self.next..];
        let fits = |position: &&Position| {
            let fits = files.len() < OPEN_FILES || files.contains_key(&position.file);
            if fits {
                files.entry(position.file).or_insert_with(|| self.open(position.file));
            }
            fits
        };
        let window = &rest[..rest.iter().take(LOOKUP_WINDOW).take_while(fits).count()];
        self.next += window.len();

        let mut order = Vec::from_iter(0..window.len());
        order.sort_by_key(|&index| window[index]);
        let mut found = vec![None; window.len()];
        let mut rest = &order[..];
        while let Some(first) = rest.first().map(|&index| window[index]) {
            let file = files[&first.file].as_ref().ok().filter(|file| first.read < file.read_count());
            let end = Position { read: file.map_or(u64::MAX, |file| file.page(first.read).end - 1), ..first };
            let group = rest.split_off(..rest.partition_point(|&index| window[index] <= end))?;
            let reads = Vec::from_iter(group.iter().map(|&index| window[index].read));
            let entries = match (file, &files[&first.file]) {
                (Some(file), _) => file.entries(&reads),
                (None, file) => file.clone().and_then(|file| file.read(first.read)).map(|_| Vec::new()),
            };
            let entries = entries.unwrap_or_else(|error| vec![Err(error); group.len()]);
            group.iter().zip(entries).for_each(|(&index, entry)| found[index] = Some(entry));
        }
        for (position, entry) in window.iter().zip(found) {
            match (&files[&position.file], entry?) {
                (_, Ok(entry)) if !self.scan.selection.matches_id(&entry.id) => {}
                (Ok(file), entry) => self.push(position.file, file, entry, 0),
                (Err(error), _) => self.ready.push_back(Err(Loss { error: error.clone(), reads: Some(1) })),
            }
        }
        (!window.is_empty()).then_some(())
    }

    fn open(&self, index: usize) -> Result<F> {
        if index >= self.scan.file_count {
            return Err(Error::invalid(format_args!("the scan has no file {index}")));
        }
        (self.scan.open)(index)
    }

    /// At most `following` more reads will join this one.
    fn push(&mut self, file_index: usize, file: &F, entry: Result<Entry>, following: usize) {
        let entry = match entry {
            Ok(entry) if self.scan.selection.matches_fields(&entry) => entry,
            Ok(_) => return,
            Err(error) => return self.ready.push_back(Err(Loss { error, reads: Some(1) })),
        };
        self.filled += entry.num_samples;
        match self.ready.back_mut() {
            Some(Ok(page)) if page.file_index == file_index && self.filled <= self.scan.page_samples => {
                page.entries.push(entry);
            }
            _ => {
                self.filled = entry.num_samples;
                let mut entries = Vec::with_capacity(
                    following.min((self.scan.page_samples / self.filled.max(1)) as usize) + 1,
                );
                entries.push(entry);
                self.ready.push_back(Ok(Page {
                    file: file.clone(),
                    file_index,
                    entries,
                    losses: Vec::new(),
                }));
            }
        }
    }
}
