use std::collections::BTreeMap;
use std::ops::Range;

use seqcask_model::{Read, Scan, SignalFile};

use crate::panel::{Axis, Marks, Panel};

/// Fine enough to be merged into bars of several widths.
const BINS_PER_DECADE: f64 = 48.0;
const MOST_BARS: i32 = 40;

/// A histogram of the logarithms of a file's read durations, whose size does not depend on the number of reads.
pub(crate) struct Durations {
    bins: BTreeMap<i32, u64>,
    /// Whether lengths are in seconds rather than samples.
    in_seconds: bool,
    /// Reads that are empty, have no sample rate or cannot be read.
    left_out: u64,
}

impl Durations {
    pub(crate) fn of<F: SignalFile + 'static>(file: &F, in_seconds: bool) -> Self {
        let mut durations = Self { bins: BTreeMap::new(), in_seconds, left_out: file.read_count() };
        for page in Scan::from(file.clone()).page_samples(u64::MAX).pages().flatten() {
            for read in &page.entries {
                if let Some(place) = durations.place(read) {
                    *durations.bins.entry((place * BINS_PER_DECADE).floor() as i32).or_default() += 1;
                    durations.left_out -= 1;
                }
            }
        }
        durations
    }

    fn place(&self, read: &Read) -> Option<f64> {
        let length = if self.in_seconds { read.duration_seconds() } else { read.num_samples as f64 };
        Some(length.log10()).filter(|place| place.is_finite())
    }

    pub(crate) fn panel(&self, shown: &Read) -> Panel {
        let (first, last) =
            (self.bins.keys().next().unwrap_or(&0), self.bins.keys().next_back().unwrap_or(&0));
        let width = ((last - first) / MOST_BARS + 1).max(2);
        let mut merged = BTreeMap::<i32, u64>::new();
        self.bins.iter().for_each(|(bin, count)| *merged.entry(bin.div_euclid(width)).or_default() += count);
        let extent = |bar: i32| {
            f64::from(bar * width) / BINS_PER_DECADE..f64::from((bar + 1) * width) / BINS_PER_DECADE
        };
        let Range { start, end } = extent(first.div_euclid(width)).start..extent(last.div_euclid(width)).end;
        let margin = ((1.0 - (end - start)) / 2.0).max(0.1);
        let tallest = merged.values().max().map_or(1.0, |&count| count as f64);
        let reads = self.bins.values().sum::<u64>();
        let left_out =
            if self.left_out > 0 { format!(" ({} left out)", self.left_out) } else { String::new() };
        Panel {
            title: format!(
                "Durations of the file's {reads} read{}{left_out}",
                if reads == 1 { "" } else { "s" }
            ),
            x: Axis {
                label: if self.in_seconds { "duration (s)" } else { "samples" },
                range: start - margin..end + margin,
                is_logarithmic: true,
            },
            // Tall enough for the ticks to be whole numbers.
            y: Axis::linear("reads", 0.0, (tallest * 1.05).max(5.5), 0.0),
            marks: Marks::Bars(merged.into_iter().map(|(bar, count)| (extent(bar), count as f64)).collect()),
            highlight: self.place(shown).map(|place| place..place),
        }
    }
}
