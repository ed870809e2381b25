//! What is drawn, whatever it is drawn on.

use std::ops::Range;

/// One plot, with its data thinned to the width that it will have.
pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) marks: Marks,
    /// Places on the x axis to point out.
    pub(crate) highlight: Option<Range<f64>>,
}

pub(crate) enum Marks {
    /// Points joined by a line, and dotted if each is a sample.
    Line { points: Vec<(f64, f64)>, dotted: bool },
    /// Each bar's extent and height.
    Bars(Vec<(Range<f64>, f64)>),
}

pub(crate) struct Axis {
    pub(crate) label: &'static str,
    /// Never empty.
    pub(crate) range: Range<f64>,
    /// Whether positions are the decimal logarithms of what they stand for.
    pub(crate) is_logarithmic: bool,
}

impl Axis {
    /// An axis over `low..high`, with a margin of this fraction at both ends.
    pub(crate) fn linear(label: &'static str, low: f64, high: f64, margin: f64) -> Self {
        let margin = if high > low { (high - low) * margin } else { low.abs().max(1.0) * 0.1 };
        Self { label, range: low - margin..high + margin, is_logarithmic: false }
    }

    /// How far along the axis a position is, from 0 to 1.
    pub(crate) fn fraction(&self, place: f64) -> f64 {
        ((place - self.range.start) / (self.range.end - self.range.start)).clamp(0.0, 1.0)
    }

    /// Round positions, at most about `most` of them, with their labels.
    pub(crate) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let Range { start, end } = self.range;
        let least_step = (end - start) / most as f64;
        if self.is_logarithmic {
            let factors: &[f64] = if least_step < 0.3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let powers = (start.floor() as i32..=end as i32).step_by(least_step.ceil() as usize);
            let values = powers
                .flat_map(|power| factors.iter().map(move |factor| (factor * 10f64.powi(power), power)));
            let ticks = values
                .map(|(value, power)| (value.log10(), format!("{value:.0$}", (-power).max(0) as usize)));
            return ticks.filter(|(place, _)| (start..=end).contains(place)).collect();
        }
        let unit = 10f64.powf(least_step.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|factor| factor * unit).find(|&step| step >= least_step);
        let step = step.unwrap_or(10.0 * unit);
        let decimals = (-step.log10()).ceil().max(0.0) as usize;
        let places =
            ((start / step).ceil() as i64..=(end / step).floor() as i64).map(|index| index as f64 * step);
        places.take(most + 1).map(|place| (place, format!("{place:.decimals$}"))).collect()
    }
}

/// The least and the greatest of each of `columns` runs of samples, each with the index to draw it at.
pub(crate) fn extremes(samples: &[i16], columns: usize) -> Vec<(usize, i16)> {
    if samples.len() <= 2 * columns {
        return samples.iter().copied().enumerate().collect();
    }
    let bound = |column: usize| column * samples.len() / columns;
    let of_column = |column: usize| {
        let (start, run) = (bound(column), &samples[bound(column)..bound(column + 1)]);
        let (low, high) =
            run.iter().fold((i16::MAX, i16::MIN), |(low, high), &sample| (low.min(sample), high.max(sample)));
        // Both share a place, so that the line between them is upright and a spike is not faint.
        let middle = start + run.len() / 2;
        if run[0] <= run[run.len() - 1] {
            [(middle, low), (middle, high)]
        } else {
            [(middle, high), (middle, low)]
        }
    };
    (0..columns).flat_map(of_column).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_every_lone_spike() {
        for spike in [0, 1, 54_321, 99_999] {
            let mut samples = vec![5; 100_000];
            (samples[spike], samples[(spike + 1) % 100_000]) = (900, -900);
            let points = extremes(&samples, 333);
            assert_eq!(points.len(), 666);
            assert!(points.iter().any(|&(index, value)| value == 900 && index.abs_diff(spike) <= 151));
            assert!(points.iter().any(|point| point.1 == -900));
        }
    }

    #[test]
    fn ticks_are_round() {
        let labels = |axis: Axis, most| Vec::from_iter(axis.ticks(most).into_iter().map(|tick| tick.1));
        assert_eq!(labels(Axis::linear("", 200.004, 200.07, 0.0), 4), ["200.02", "200.04", "200.06"]);
        assert_eq!(
            labels(Axis { label: "", range: -1.1..0.5, is_logarithmic: true }, 8),
            ["0.1", "0.2", "0.5", "1", "2"]
        );
    }
}
