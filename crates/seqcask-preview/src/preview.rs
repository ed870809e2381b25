use std::ops::Range;

use seqcask_io::{Printable, Result};
use seqcask_model::{Entry, SignalFile};

use crate::durations::Durations;
use crate::panel::{Axis, Marks, Panel, extremes};
use crate::{picture, terminal};

/// A read and its file, ready to be drawn.
///
/// A read with no calibration is drawn in the converter's units, and one with no sample rate over sample numbers.
pub struct Preview {
    file_name: String,
    read: Entry,
    samples: Vec<i16>,
    durations: Durations,
}

impl Preview {
    /// Decodes a read of `file`, and goes through the file's other reads for their durations.
    pub fn new<F: SignalFile + 'static>(file: &F, read: Entry) -> Result<Self> {
        let file_name = file.name().rsplit('/').next().unwrap_or_default().to_owned();
        let (samples, durations) = (file.samples(&read)?, Durations::of(file, read.run.sample_rate > 0));
        Ok(Self { file_name, read, samples, durations })
    }

    /// The picture as a PNG file.
    pub fn png(&self) -> Result<Vec<u8>> {
        picture::png(self)
    }

    /// The picture as an SVG file.
    pub fn svg(&self) -> Result<String> {
        picture::svg(self)
    }

    /// The picture in Braille characters, in lines of about `columns` characters.
    pub fn text(&self, columns: usize) -> String {
        terminal::draw(self, columns)
    }

    /// A title and a line of details, safe to show anywhere.
    pub(crate) fn headings(&self) -> [String; 2] {
        let read = &self.read;
        let rate = match read.run.sample_rate {
            0 => String::new(),
            rate => format!(" at {rate} Hz, {:.2} s", read.duration_seconds()),
        };
        let details = format!(
            "{:.60}, sweep {} · channel {}, well {} · {} samples{rate} · {:.40}",
            self.file_name, read.position, read.channel, read.well, read.num_samples, read.end_reason
        );
        // XML has no way to hold these two.
        let clean = |text: String| Printable(text).to_string().replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}");
        [format!("Read {:.80}", read.id), details].map(clean)
    }

    /// The whole signal thinned to `columns`, the `zoomed` samples in its middle, and the durations.
    pub(crate) fn panels(&self, columns: usize, zoomed: usize) -> [Panel; 3] {
        let count = self.samples.len();
        let start = count.saturating_sub(zoomed) / 2;
        let zoom = self.signal_panel(
            format!("{} samples from the middle", zoomed.min(count)),
            start..count.min(start + zoomed),
            zoomed,
        );
        let whole = Panel {
            highlight: (count > zoomed).then(|| zoom.x.range.clone()),
            ..self.signal_panel("Whole read".into(), 0..count, columns)
        };
        [whole, zoom, self.durations.panel(&self.read)]
    }

    fn signal_panel(&self, title: String, indices: Range<usize>, columns: usize) -> Panel {
        let (x_label, rate) = match self.read.run.sample_rate {
            0 => ("sample", 1.0),
            rate => ("time (s)", f64::from(rate)),
        };
        let (y_label, offset, scale) = match self.read.calibration {
            known if known.is_known() => ("current (pA)", f64::from(known.offset), f64::from(known.scale)),
            _ => ("raw value", 0.0, 1.0),
        };
        let time = |index: usize| (indices.start + index) as f64 / rate;
        let points = extremes(&self.samples[indices.clone()], columns).into_iter();
        let points =
            Vec::from_iter(points.map(|(index, sample)| (time(index), (f64::from(sample) + offset) * scale)));
        let bound = |pick| points.iter().map(|point| point.1).reduce(pick).unwrap_or(0.0);
        Panel {
            title,
            x: Axis::linear(x_label, time(0), time(indices.len().max(2) - 1), 0.0),
            y: Axis::linear(y_label, bound(f64::min as fn(f64, f64) -> f64), bound(f64::max), 0.05),
            marks: Marks::Line {
                points,
                dotted: indices.len() <= columns / 4 || indices.len() < self.samples.len(),
            },
            highlight: None,
        }
    }
}
