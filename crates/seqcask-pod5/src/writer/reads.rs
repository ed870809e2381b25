use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use foldhash::HashMap;
use seqcask_io::{BulkFile, Context, Error, Result, StagedFile};
use seqcask_ipc::{Column, DataType, Field, Framing, IntType, MessageSize, encode_batch, encode_dictionary};
use seqcask_model::{EndReason, Read, RunInfo};

use super::WriterGroup;
use super::schema::{self, TEXT};
use crate::FileInfo;

/// A read's id and dictionary keys: the proof that it can be written.
#[derive(Clone, Copy)]
pub(super) struct Keys {
    pub(super) id: [u8; 16],
    pore_type: i16,
    end_reason: i16,
    run: i16,
}

struct Row<'a> {
    read: &'a Read,
    keys: Keys,
    samples: u64,
    signal_rows: Range<u64>,
}

type Push = fn(&mut Column, &Row);

/// The columns of generation 7, each with the way to fill it.
static COLUMNS: LazyLock<Vec<(Field, Push)>> = LazyLock::new(|| {
    macro_rules! number {
        ($name:literal, $type:expr, $($path:tt)+) => {
            (Field::new($name, $type), |column, row| column.push_fixed(row.$($path)+.to_le_bytes()))
        };
    }
    use DataType::Float32;
    let uint = DataType::uint;
    let dictionary =
        |id| DataType::Dictionary { id, keys: IntType { bytes: 2, signed: true }, values: Box::new(TEXT) };
    vec![
        (schema::read_id(), |column, row| column.push_fixed(row.keys.id)),
        (Field::new("signal", schema::list(uint(8), false)), |column, row| {
            column.push_nested(|items| {
                row.signal_rows.clone().for_each(|number| items[0].push_fixed(number.to_le_bytes()))
            });
        }),
        number!("read_number", uint(4), read.read_number),
        number!("start", uint(8), read.start),
        number!("median_before", Float32, read.median_before),
        number!("num_minknow_events", uint(8), read.num_minknow_events),
        number!("tracked_scaling_scale", Float32, read.tracked_scaling.scale),
        number!("tracked_scaling_shift", Float32, read.tracked_scaling.shift),
        number!("predicted_scaling_scale", Float32, read.predicted_scaling.scale),
        number!("predicted_scaling_shift", Float32, read.predicted_scaling.shift),
        number!("num_reads_since_mux_change", uint(4), read.num_reads_since_mux_change),
        number!("time_since_mux_change", Float32, read.time_since_mux_change),
        number!("num_samples", uint(8), samples),
        (Field::new("channel", uint(2)), |column, row| {
            column.push_fixed(u16::try_from(row.read.channel).unwrap_or(0).to_le_bytes())
        }),
        number!("well", uint(1), read.well),
        number!("pore_type", dictionary(0), keys.pore_type),
        number!("calibration_offset", Float32, read.calibration.offset),
        number!("calibration_scale", Float32, read.calibration.scale),
        number!("end_reason", dictionary(1), keys.end_reason),
        (Field::new("end_reason_forced", DataType::Bool), |column, row| {
            column.push_bool(row.read.end_reason_forced)
        }),
        number!("run_info", dictionary(2), keys.run),
        number!("open_pore_level", Float32, read.open_pore_level),
        number!("expected_open_pore_level", Float32, read.expected_open_pore_level),
        number!("selected_read_level", Float32, read.selected_read_level),
        number!("channel_32bit", uint(4), read.channel),
    ]
});

/// Builds the reads table, which comes last in the file, and keeps its full batches in the spool until then.
pub(super) struct ReadsWriter {
    columns: Vec<Column>,
    batch_rows: usize,
    group: WriterGroup,
    folder: PathBuf,
    spooled: Vec<(u64, MessageSize)>,
    pore_types: Dictionary,
    end_reasons: Dictionary,
    run_ids: Dictionary,
    runs: Vec<Arc<RunInfo>>,
    /// Saves comparing a whole run for each read.
    last_run: Option<(Arc<RunInfo>, i16)>,
}

impl ReadsWriter {
    pub(super) fn new(group: &WriterGroup, file: &StagedFile) -> Self {
        let names = EndReason::KNOWN.iter().map(|reason| reason.name().into());
        Self {
            columns: COLUMNS.iter().map(|(field, _)| Column::new(&field.data_type)).collect(),
            batch_rows: if group.writers <= 200 { 1000 } else { 64 },
            group: group.clone(),
            folder: file.staged_path().and_then(Path::parent).map_or_else(std::env::temp_dir, Path::to_owned),
            spooled: Vec::new(),
            pore_types: Dictionary::default(),
            end_reasons: Dictionary(names.zip(0..).collect()),
            run_ids: Dictionary::default(),
            runs: Vec::new(),
            last_run: None,
        }
    }

    pub(super) fn runs(&self) -> &[Arc<RunInfo>] {
        &self.runs
    }

    pub(super) fn keys(&mut self, read: &Read) -> Result<Keys> {
        Ok(Keys {
            id: read
                .id
                .uuid()
                .ok_or_else(|| Error::unsupported("POD5 cannot hold an id that is not a UUID"))?,
            pore_type: self.pore_types.key(&read.pore_type, "pore types")?,
            end_reason: self.end_reasons.key(read.end_reason.name(), "end reasons")?,
            run: self.run_key(&read.run)?,
        })
    }

    pub(super) fn run_key(&mut self, run: &Arc<RunInfo>) -> Result<i16> {
        if let Some((_, key)) = self.last_run.as_ref().filter(|(last, _)| Arc::ptr_eq(last, run)) {
            return Ok(*key);
        }
        let key = self.run_ids.key(&run.acquisition_id, "runs")?;
        match self
            .runs
            .get(key as usize)
            .map(|known| if Arc::ptr_eq(known, run) { Vec::new() } else { known.differences(run) })
        {
            None => self.runs.push(run.clone()),
            Some(differences) if differences.is_empty() => {}
            Some(differences) => {
                let (id, fields) = (&run.acquisition_id, differences.join(", "));
                return Err(Error::invalid(format_args!(
                    "the file already has a run {id}, which differs in {fields}"
                )));
            }
        }
        self.last_run = Some((run.clone(), key));
        Ok(key)
    }

    pub(super) fn push(
        &mut self,
        read: &Read,
        keys: Keys,
        samples: u64,
        signal_rows: Range<u64>,
    ) -> Result<()> {
        if self.columns[0].rows() == self.batch_rows {
            let mut bytes = Vec::new();
            let size = encode_batch(&self.columns, &mut bytes);
            self.spooled.push((self.group.store(&self.folder, &bytes).in_file(self.folder.display())?, size));
            self.columns.iter_mut().for_each(Column::clear);
        }
        let row = Row { read, keys, samples, signal_rows };
        self.columns.iter_mut().zip(&*COLUMNS).for_each(|(column, (_, push))| push(column, &row));
        Ok(())
    }

    pub(super) fn finish(self, info: &FileInfo, out: &mut BulkFile) -> Result<()> {
        let mut bytes = Vec::new();
        let fields = COLUMNS.iter().map(|(field, _)| field.clone()).collect();
        let mut framing = Framing::begin(schema::schema(info, fields), &mut bytes);
        for (id, dictionary) in (0..).zip([&self.pore_types, &self.end_reasons, &self.run_ids]) {
            framing.add_dictionary(encode_dictionary(id, &dictionary.values(), &mut bytes));
        }
        for &(offset, size) in &self.spooled {
            out.append(&bytes)?;
            bytes.resize(size.total() as usize, 0);
            self.group.load(offset, &mut bytes).in_file(self.folder.display())?;
            framing.add_batch(size);
        }
        // Even if it is empty: the official reader crashes on a table with no batch.
        framing.add_batch(encode_batch(&self.columns, &mut bytes));
        framing.finish(&mut bytes);
        out.append(&bytes)
    }
}

#[derive(Default)]
struct Dictionary(HashMap<Box<str>, i16>);

impl Dictionary {
    fn key(&mut self, value: &str, what: &str) -> Result<i16> {
        if let Some(&key) = self.0.get(value) {
            return Ok(key);
        }
        let key = i16::try_from(self.0.len()).ok().filter(|&key| key < i16::MAX);
        let key = key.ok_or_else(|| {
            Error::over_limit(format_args!("a POD5 file holds at most {} {what}", i16::MAX))
        })?;
        self.0.insert(value.into(), key);
        Ok(key)
    }

    fn values(&self) -> Column {
        let mut entries = Vec::from_iter(&self.0);
        entries.sort_by_key(|(_, key)| **key);
        let mut column = Column::new(&TEXT);
        entries.iter().for_each(|(value, _)| column.push_bytes(value.as_bytes()));
        column
    }
}
