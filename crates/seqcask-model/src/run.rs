use std::fmt;
use std::str::FromStr;

use jiff::tz::TimeZone;
use jiff::{Timestamp, civil};
use seqcask_io::{Error, Result};

/// Keys and values in the file's order.
pub type Tags = Vec<(String, String)>;

/// A moment, as milliseconds since 1970 in UTC. It is shown and parsed as ISO 8601.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Time(pub i64);

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Timestamp::from_millisecond(self.0) {
            Ok(timestamp) => write!(f, "{timestamp:.3}"),
            Err(_) => write!(f, "{} ms", self.0),
        }
    }
}

impl FromStr for Time {
    type Err = Error;

    /// A time with no zone is in UTC.
    fn from_str(text: &str) -> Result<Self> {
        let zoneless = |_| TimeZone::UTC.to_timestamp(text.parse::<civil::DateTime>()?);
        let timestamp = text.parse::<Timestamp>().or_else(zoneless);
        let timestamp =
            timestamp.map_err(|_| Error::invalid(format_args!("'{text}' is not an ISO 8601 time")))?;
        Ok(Self(timestamp.as_millisecond()))
    }
}

/// One field of a [`RunInfo`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunValue {
    /// A name or an id.
    Text(String),
    /// A moment.
    Time(Time),
    /// A bound of the converter.
    Signed(i16),
    /// The sample rate.
    Unsigned(u16),
    /// Keys with values.
    Tags(Tags),
}

macro_rules! run_info {
    ($($(#[$doc:meta])* $name:ident: $kind:ident($type:ty),)*) => {
        /// What all reads of one acquisition share. Unknown text is empty.
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
        pub struct RunInfo {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl RunInfo {
            /// Every field with its name, in the order of POD5's run-info table.
            pub fn fields(&self) -> Vec<(&'static str, RunValue)> {
                vec![$((stringify!($name), RunValue::$kind(Clone::clone(&self.$name)))),*]
            }

            /// Sets the field of this name, which must be of the value's kind.
            pub fn set(&mut self, name: &str, value: RunValue) -> Result<()> {
                match (name, value) {
                    $((stringify!($name), RunValue::$kind(value)) => self.$name = value,)*
                    _ => return Err(Error::invalid(format_args!("run info has no field {name} of this kind"))),
                }
                Ok(())
            }
        }
    };
}

run_info! {
    /// The id by which reads refer to the run.
    acquisition_id: Text(String),
    /// When sample 0 was taken.
    acquisition_start_time: Time(Time),
    /// The largest value of the converter.
    adc_max: Signed(i16),
    /// The smallest value of the converter.
    adc_min: Signed(i16),
    /// The settings of the experiment.
    context_tags: Tags(Tags),
    /// The user's name for the experiment.
    experiment_name: Text(String),
    /// The flow cell's serial number.
    flow_cell_id: Text(String),
    /// The flow cell's product, such as `FLO-MIN114`.
    flow_cell_product_code: Text(String),
    /// The protocol script.
    protocol_name: Text(String),
    /// The id of the protocol run, which may span several acquisitions.
    protocol_run_id: Text(String),
    /// When the protocol started.
    protocol_start_time: Time(Time),
    /// The user's name for the sample.
    sample_id: Text(String),
    /// Samples per second, or 0 if unknown.
    sample_rate: Unsigned(u16),
    /// The library kit.
    sequencing_kit: Text(String),
    /// The position of the flow cell in the instrument.
    sequencer_position: Text(String),
    /// The kind of that position, such as `MinION`.
    sequencer_position_type: Text(String),
    /// The software that acquired the signal.
    software: Text(String),
    /// The instrument's serial number or host name.
    system_name: Text(String),
    /// The instrument's model.
    system_type: Text(String),
    /// The state of the instrument.
    tracking_id: Tags(Tags),
}

impl RunInfo {
    /// The names of the fields in which two runs differ. The order of tags does not count.
    pub fn differences(&self, other: &Self) -> Vec<&'static str> {
        if self == other {
            return Vec::new();
        }
        let sorted = |(name, mut value)| {
            if let RunValue::Tags(tags) = &mut value {
                tags.sort();
            }
            (name, value)
        };
        let pairs = self.fields().into_iter().map(sorted).zip(other.fields().into_iter().map(sorted));
        pairs.filter(|(ours, theirs)| ours != theirs).map(|(ours, _)| ours.0).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_parse_with_and_without_a_zone() {
        for text in
            ["2023-03-27T04:54:59.593Z", "2023-03-27T15:54:59.593999+11:00", "2023-03-27 04:54:59.593"]
        {
            assert_eq!(text.parse::<Time>().unwrap().to_string(), "2023-03-27T04:54:59.593Z");
        }
        assert!("yesterday".parse::<Time>().is_err());
    }

    #[test]
    fn the_order_of_tags_is_no_difference() {
        let tags = |keys: [&str; 2]| keys.map(|key| (key.into(), String::new())).to_vec();
        let run = RunInfo { tracking_id: tags(["a", "b"]), ..RunInfo::default() };
        let other = RunInfo { tracking_id: tags(["b", "a"]), sample_rate: 5000, ..RunInfo::default() };
        assert_eq!(run.differences(&other), ["sample_rate"]);
    }
}
