use seqcask_io::{Context, Error, Result};
use seqcask_ipc::Array;
use seqcask_model::{Calibration, Entry, Loss, Read, ReadId, Scaling};

use super::dictionaries::Dictionaries;
use super::numbers::{Keys, Numbers};

/// The columns of one batch of the reads table, in any generation. A null or absent count is 0, and such a float NaN.
pub(crate) struct Columns<'a> {
    dictionaries: &'a Dictionaries,
    id: Array<'a>,
    signal: Array<'a>,
    signal_rows: Array<'a>,
    read_number: Numbers<'a, u32>,
    start: Numbers<'a, u64>,
    samples: Numbers<'a, u64>,
    events: Numbers<'a, u64>,
    reads_since: Numbers<'a, u32>,
    time_since: Numbers<'a, f32>,
    /// `median_before`, and the open, expected and selected levels.
    levels: [Numbers<'a, f32>; 4],
    /// The shift and the scale: tracked, then predicted.
    scalings: [[Numbers<'a, f32>; 2]; 2],
    end_reason: Keys<'a>,
    run_info: Keys<'a>,
    generation: Generation<'a>,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each batch")]
enum Generation<'a> {
    Structs {
        pore: Keys<'a>,
        calibration: Keys<'a>,
    },
    Flat {
        channel: Numbers<'a, u32>,
        well: Numbers<'a, u8>,
        pore_type: Keys<'a>,
        calibration: [Numbers<'a, f32>; 2],
        forced: Array<'a>,
    },
}

impl<'a> Columns<'a> {
    pub(crate) fn new(batch: Array<'a>, dictionaries: &'a Dictionaries) -> Result<Self> {
        let (keys, float) =
            (|name| batch.field(name).map(Keys::new), |name| Numbers::new(batch.optional_field(name)));
        let generation = match keys("pore") {
            Ok(pore) => Generation::Structs { pore, calibration: keys("calibration")? },
            Err(_) => Generation::Flat {
                channel: Numbers::new(batch.field("channel_32bit").or_else(|_| batch.field("channel"))?),
                well: Numbers::new(batch.field("well")?),
                pore_type: keys("pore_type")?,
                calibration: [batch.field("calibration_offset")?, batch.field("calibration_scale")?]
                    .map(Numbers::new),
                forced: batch.field("end_reason_forced")?,
            },
        };
        Ok(Self {
            dictionaries,
            id: batch.field("read_id")?,
            signal: batch.field("signal")?,
            signal_rows: batch.field("signal")?.child(0)?,
            read_number: Numbers::new(batch.field("read_number")?),
            start: Numbers::new(batch.field("start")?),
            samples: Numbers::new(batch.optional_field("num_samples")),
            events: Numbers::new(batch.optional_field("num_minknow_events")),
            reads_since: Numbers::new(batch.optional_field("num_reads_since_mux_change")),
            time_since: float("time_since_mux_change"),
            levels: ["median_before", "open_pore_level", "expected_open_pore_level", "selected_read_level"]
                .map(float),
            scalings: [
                ["tracked_scaling_shift", "tracked_scaling_scale"].map(float),
                ["predicted_scaling_shift", "predicted_scaling_scale"].map(float),
            ],
            end_reason: keys("end_reason")?,
            run_info: keys("run_info")?,
            generation,
        })
    }

    pub(crate) fn entry(&self, file: &str, row: usize, position: u64) -> Result<Entry> {
        let id = self
            .id
            .bytes(row)
            .and_then(|id| id.try_into().map_err(|_| Error::corrupt("an id is not 16 bytes")));
        let id = ReadId::Uuid(id.in_file(file)?);
        self.fill(id.clone(), row, position).map_err(|error| Loss::of_read(file, &id, error).into())
    }

    #[inline]
    fn fill(&self, id: ReadId, row: usize, position: u64) -> Result<Entry> {
        let dictionaries = self.dictionaries;
        let ((channel, well), pore_type, calibration, end_reason_forced) = match &self.generation {
            Generation::Structs { pore, calibration } => (
                *pore.look_up(&dictionaries.pores, row)?,
                pore.look_up(&dictionaries.pore_types, row)?,
                *calibration.look_up(&dictionaries.calibrations, row)?,
                *self.end_reason.look_up(&dictionaries.forced, row)?,
            ),
            Generation::Flat { channel, well, pore_type, calibration: [offset, scale], forced } => (
                (channel.get(row)?, well.get(row)?),
                pore_type.look_up(&dictionaries.pore_types, row)?,
                Calibration { offset: offset.get(row)?, scale: scale.get(row)? },
                forced.boolean(row)?,
            ),
        };
        let run = self.run_info.look_up(&dictionaries.runs, row)?.as_ref();
        let run =
            run.map_err(|id| Error::corrupt(format_args!("its run {id} is not in the run-info table")))?;
        let ([median, open, expected, selected], [tracked, predicted]) = (&self.levels, &self.scalings);
        let read = Read {
            num_samples: self.samples.get(row)?,
            calibration,
            read_number: self.read_number.get(row)?,
            start: self.start.get(row)?,
            channel,
            well,
            end_reason_forced,
            median_before: median.get(row)?,
            open_pore_level: open.get(row)?,
            expected_open_pore_level: expected.get(row)?,
            selected_read_level: selected.get(row)?,
            num_minknow_events: self.events.get(row)?,
            tracked_scaling: Scaling { shift: tracked[0].get(row)?, scale: tracked[1].get(row)? },
            predicted_scaling: Scaling { shift: predicted[0].get(row)?, scale: predicted[1].get(row)? },
            num_reads_since_mux_change: self.reads_since.get(row)?,
            time_since_mux_change: if self.time_since.is_present() { self.time_since.get(row)? } else { 0.0 },
            end_reason: self.end_reason.look_up(&dictionaries.end_reasons, row)?.clone(),
            id,
            run: run.clone(),
            pore_type: pore_type.clone(),
        };
        seqcask_model::check_read_length(read.num_samples)?;
        let items = self.signal.items(row)?;
        let mut signal_rows = Vec::with_capacity(items.len().min(1 << 10));
        for item in items {
            signal_rows.push(self.signal_rows.integer(item)?);
        }
        Ok(Entry { read, position, signal_rows })
    }
}
