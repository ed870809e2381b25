use std::sync::Arc;

use seqcask_io::{Error, Result};
use seqcask_vbz::{Level, to_picoamperes};

use crate::{EndReason, ReadId, RunInfo};

/// All that is known of a read but its samples. An unknown float is NaN.
#[derive(Clone, Debug)]
pub struct Read {
    /// The read's name.
    pub id: ReadId,
    /// The run that it came from.
    pub run: Arc<RunInfo>,
    /// The length of its signal.
    pub num_samples: u64,
    /// How its samples become picoamperes.
    pub calibration: Calibration,
    /// Its number among the reads of its channel.
    pub read_number: u32,
    /// Its first sample, counted from the start of the acquisition.
    pub start: u64,
    /// The channel, from 1.
    pub channel: u32,
    /// The well (mux) of that channel, from 1.
    pub well: u8,
    /// The kind of pore; usually `not_set`.
    pub pore_type: Arc<str>,
    /// Why it ended.
    pub end_reason: EndReason,
    /// Whether it was cut off.
    pub end_reason_forced: bool,
    /// The current before it began, in picoamperes.
    pub median_before: f32,
    /// The tracked current of the open pore, in picoamperes.
    pub open_pore_level: f32,
    /// The expected current of the open pore.
    pub expected_open_pore_level: f32,
    /// The current level selected for the read.
    pub selected_read_level: f32,
    /// The number of events that MinKNOW found in it.
    pub num_minknow_events: u64,
    /// MinKNOW's scaling, tracked over earlier reads.
    pub tracked_scaling: Scaling,
    /// MinKNOW's scaling, predicted from this read.
    pub predicted_scaling: Scaling,
    /// The reads of its channel since the well last changed.
    pub num_reads_since_mux_change: u32,
    /// The seconds since the well last changed.
    pub time_since_mux_change: f32,
}

impl Read {
    /// A read of which nothing else is known yet.
    pub fn new(id: ReadId, run: Arc<RunInfo>, calibration: Calibration) -> Self {
        Self {
            id,
            run,
            num_samples: 0,
            calibration,
            read_number: 0,
            start: 0,
            channel: 0,
            well: 0,
            pore_type: "not_set".into(),
            end_reason: EndReason::Unknown,
            end_reason_forced: false,
            median_before: f32::NAN,
            open_pore_level: f32::NAN,
            expected_open_pore_level: f32::NAN,
            selected_read_level: f32::NAN,
            num_minknow_events: 0,
            tracked_scaling: Scaling::UNKNOWN,
            predicted_scaling: Scaling::UNKNOWN,
            num_reads_since_mux_change: 0,
            time_since_mux_change: 0.0,
        }
    }

    /// The seconds from the start of the acquisition to the first sample.
    pub fn start_seconds(&self) -> f64 {
        self.start as f64 / f64::from(self.run.sample_rate)
    }

    /// The length of the signal in seconds.
    pub fn duration_seconds(&self) -> f64 {
        self.num_samples as f64 / f64::from(self.run.sample_rate)
    }

    /// The names of the fields, the run aside, in which two reads differ. NaN equals NaN.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        let mut names = Vec::new();
        macro_rules! compare {
            ($differ:expr; $($($part:ident).+),+) => {$(
                if $differ(&self.$($part).+, &other.$($part).+) {
                    names.push(stringify!($($part).+));
                }
            )+};
        }
        compare!(PartialEq::ne; id, num_samples, read_number, start, channel, well, pore_type, end_reason,
            end_reason_forced, num_minknow_events, num_reads_since_mux_change);
        compare!(|a: &f32, b: &f32| a != b && !(a.is_nan() && b.is_nan()); calibration.offset, calibration.scale,
            median_before, open_pore_level, expected_open_pore_level, selected_read_level, tracked_scaling.shift,
            tracked_scaling.scale, predicted_scaling.shift, predicted_scaling.scale, time_since_mux_change);
        names
    }
}

/// The line from samples to current: picoamperes = (sample + offset) × scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    /// Added to each sample.
    pub offset: f32,
    /// Picoamperes per step of the converter.
    pub scale: f32,
}

impl Calibration {
    /// Whether the file gave both numbers.
    pub fn is_known(self) -> bool {
        self.offset.is_finite() && self.scale.is_finite()
    }

    /// Fills `current` with the picoamperes of `samples`. Fails if the calibration is not known.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn apply(self, samples: &[i16], current: &mut [f32]) -> Result<()> {
        if !self.is_known() {
            return Err(Error::unsupported("the read has no calibration, so its picoamperes are unknown"));
        }
        to_picoamperes(Level::current(), samples, self.offset, self.scale, current);
        Ok(())
    }
}

/// A shift and a scale that normalise a read's current.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// The centre, in picoamperes.
    pub shift: f32,
    /// The spread, in picoamperes.
    pub scale: f32,
}

impl Scaling {
    /// What a file without the fields gives.
    pub const UNKNOWN: Self = Self { shift: f32::NAN, scale: f32::NAN };
}
