use seqcask_io::{Context, Error, Result};
use seqcask_ipc::Array;
use seqcask_model::{Calibration, Entry, Loss, Read, ReadId, Scaling};

use super::dictionaries::Dictionaries;

/// The columns of one batch of the reads table, in any generation.
pub(crate) struct Columns<'a> {
    dictionaries: &'a Dictionaries,
    id: Array<'a>,
    signal: Array<'a>,
    signal_rows: Array<'a>,
    read_number: Array<'a>,
    start: Array<'a>,
    end_reason: Array<'a>,
    run_info: Array<'a>,
    generation: Generation<'a>,
    counts: [Option<Array<'a>>; 3],
    floats: [Option<Array<'a>>; 9],
}

enum Generation<'a> {
    Structs {
        pore: Array<'a>,
        calibration: Array<'a>,
    },
    Flat {
        channel: Array<'a>,
        well: Array<'a>,
        pore_type: Array<'a>,
        calibration: [Array<'a>; 2],
        forced: Array<'a>,
    },
}

impl<'a> Columns<'a> {
    pub(crate) fn new(batch: Array<'a>, dictionaries: &'a Dictionaries) -> Result<Self> {
        let generation = match batch.optional_field("pore") {
            Some(pore) => Generation::Structs { pore, calibration: batch.field("calibration")? },
            None => Generation::Flat {
                channel: batch.field("channel_32bit").or_else(|_| batch.field("channel"))?,
                well: batch.field("well")?,
                pore_type: batch.field("pore_type")?,
                calibration: [batch.field("calibration_offset")?, batch.field("calibration_scale")?],
                forced: batch.field("end_reason_forced")?,
            },
        };
        let floats = [
            "median_before",
            "tracked_scaling_scale",
            "tracked_scaling_shift",
            "predicted_scaling_scale",
            "predicted_scaling_shift",
            "time_since_mux_change",
            "open_pore_level",
            "expected_open_pore_level",
            "selected_read_level",
        ];
        Ok(Self {
            dictionaries,
            id: batch.field("read_id")?,
            signal: batch.field("signal")?,
            signal_rows: batch.field("signal")?.child(0)?,
            read_number: batch.field("read_number")?,
            start: batch.field("start")?,
            end_reason: batch.field("end_reason")?,
            run_info: batch.field("run_info")?,
            generation,
            counts: ["num_samples", "num_minknow_events", "num_reads_since_mux_change"]
                .map(|name| batch.optional_field(name)),
            floats: floats.map(|name| batch.optional_field(name)),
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
        let ((channel, well), pore_type, calibration, end_reason_forced) = match self.generation {
            Generation::Structs { pore, calibration } => (
                *look_up(&dictionaries.pores, pore, row)?,
                look_up(&dictionaries.pore_types, pore, row)?,
                *look_up(&dictionaries.calibrations, calibration, row)?,
                *look_up(&dictionaries.forced, self.end_reason, row)?,
            ),
            Generation::Flat { channel, well, pore_type, calibration: [offset, scale], forced } => (
                (count(Some(channel), row)?, count(Some(well), row)?),
                look_up(&dictionaries.pore_types, pore_type, row)?,
                Calibration { offset: float(Some(offset), row)?, scale: float(Some(scale), row)? },
                forced.boolean(row)?,
            ),
        };
        let run = look_up(&dictionaries.runs, self.run_info, row)?.as_ref();
        let run =
            run.map_err(|id| Error::corrupt(format_args!("its run {id} is not in the run-info table")))?;
        let [samples, events, reads_since] = self.counts;
        let [
            median,
            tracked_scale,
            tracked_shift,
            predicted_scale,
            predicted_shift,
            time_since,
            open,
            expected,
            selected,
        ] = self.floats;
        let read = Read {
            id,
            run: run.clone(),
            num_samples: count(samples, row)?,
            calibration,
            read_number: count(Some(self.read_number), row)?,
            start: count(Some(self.start), row)?,
            channel,
            well,
            pore_type: pore_type.clone(),
            end_reason: look_up(&dictionaries.end_reasons, self.end_reason, row)?.clone(),
            end_reason_forced,
            median_before: float(median, row)?,
            open_pore_level: float(open, row)?,
            expected_open_pore_level: float(expected, row)?,
            selected_read_level: float(selected, row)?,
            num_minknow_events: count(events, row)?,
            tracked_scaling: Scaling { shift: float(tracked_shift, row)?, scale: float(tracked_scale, row)? },
            predicted_scaling: Scaling {
                shift: float(predicted_shift, row)?,
                scale: float(predicted_scale, row)?,
            },
            num_reads_since_mux_change: count(reads_since, row)?,
            time_since_mux_change: time_since.map_or(Ok(0.0), |_| float(time_since, row))?,
        };
        seqcask_model::check_read_length(read.num_samples)?;
        let signal_rows =
            self.signal.items(row)?.map(|item| self.signal_rows.integer(item)).collect::<Result<_>>()?;
        Ok(Entry { read, position, signal_rows })
    }
}

/// A null or absent count is 0.
#[inline(always)]
fn count<T: Default + TryFrom<i64> + TryFrom<u64>>(column: Option<Array>, row: usize) -> Result<T> {
    match column {
        Some(column) if !column.is_null(row) => column.integer(row),
        _ => Ok(T::default()),
    }
}

/// A null or absent float is NaN.
#[inline(always)]
fn float(column: Option<Array>, row: usize) -> Result<f32> {
    match column {
        Some(column) if !column.is_null(row) => Ok(column.float(row)? as f32),
        _ => Ok(f32::NAN),
    }
}

#[inline(always)]
fn look_up<'a, T>(dictionary: &'a [T], keys: Array, row: usize) -> Result<&'a T> {
    let value = dictionary.get(keys.integer::<usize>(row)?).filter(|_| !keys.is_null(row));
    value.ok_or_else(|| Error::corrupt("it refers to a value that its dictionary lacks"))
}
