use std::ops::Range;

use crate::source::checked_len;
use crate::{Context, Result, Source, grow_zeroed};

/// Reads many ranges of a source with few requests, by sorting them and joining those that lie close.
///
/// ```
/// use seqcask_io::{BytesSource, Gather};
///
/// let source = BytesSource::new("example", b"0123456789");
/// let mut gather = Gather::default();
/// let pieces: Vec<_> = gather.fetch(&source, [7..9, 0..2])?.collect();
/// assert_eq!(pieces, [b"78", b"01"]);
/// # Ok::<(), seqcask_io::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Gather {
    /// Where each piece is: first in the source, then in the buffer.
    pieces: Vec<Range<u64>>,
    order: Vec<usize>,
    requests: Vec<Range<u64>>,
    buffer: Vec<u8>,
}

impl Gather {
    /// The bytes of each range, in the order given. Ranges may overlap, and are checked against the source.
    pub fn fetch<'a, R: IntoIterator<Item = Range<u64>>>(
        &'a mut self,
        source: &'a dyn Source,
        ranges: R,
    ) -> Result<impl ExactSizeIterator<Item = &'a [u8]> + use<'a, R>> {
        self.pieces.clear();
        self.pieces.extend(ranges);
        let (name, size) = (source.name(), source.size());
        self.pieces.iter().try_for_each(|range| checked_len(name, size, range).map(drop))?;
        if source.as_bytes().is_none() {
            self.join(source.request_cost());
            self.read(source)?;
        }
        let this = &*self;
        Ok((0..this.pieces.len()).map(move |index| this.piece(source, index)))
    }

    /// Piece `index` of the last successful fetch, which was from `source`.
    #[inline]
    pub fn piece<'a>(&'a self, source: &'a dyn Source, index: usize) -> &'a [u8] {
        let piece = &self.pieces[index];
        &source.as_bytes().unwrap_or(&self.buffer)[piece.start as usize..piece.end as usize]
    }

    fn join(&mut self, gap: u64) {
        self.order.clear();
        self.order.extend(0..self.pieces.len());
        self.order.sort_by_key(|&index| self.pieces[index].start);
        self.requests.clear();
        let mut buffered = 0;
        for &index in &self.order {
            let piece = &mut self.pieces[index];
            if piece.is_empty() {
                *piece = 0..0;
                continue;
            }
            let request = match self.requests.last_mut() {
                Some(last) if piece.start <= last.end.saturating_add(gap) => {
                    last.end = last.end.max(piece.end);
                    last.start
                }
                last => {
                    buffered += last.map_or(0, |last| last.end - last.start);
                    self.requests.push(piece.clone());
                    piece.start
                }
            };
            *piece = buffered + (piece.start - request)..buffered + (piece.end - request);
        }
    }

    fn read(&mut self, source: &dyn Source) -> Result<()> {
        let len = |range: &Range<u64>| (range.end - range.start) as usize;
        let total = self.requests.iter().map(len).sum();
        let mut rest = grow_zeroed(&mut self.buffer, total).in_file(source.name())?;
        let requests =
            self.requests.iter().filter_map(|range| Some((range.start, rest.split_off_mut(..len(range))?)));
        source.read_many(&mut requests.collect::<Vec<_>>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FileSource;

    #[test]
    fn far_near_overlapping_and_empty_ranges_come_back_in_order() {
        let bytes = Vec::from_iter((0..100_000u32).map(|index| (index % 251) as u8));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &bytes).unwrap();
        let source = FileSource::open(&file).unwrap();
        let ranges = [90_000..100_000, 10..20, 50_000..50_000, 5..400, 30_000..30_001, 90_001..90_002];
        let mut gather = Gather::default();
        let expected = ranges.clone().map(|range| &bytes[range.start as usize..range.end as usize]);
        assert!(gather.fetch(&source, ranges).unwrap().eq(expected));
        assert_eq!(gather.requests, [5..400, 30_000..30_001, 90_000..100_000]);
        assert!(gather.fetch(&source, std::iter::once(0..u64::MAX)).is_err());
    }
}
