//! What the signal fixtures hold, by the formulas of `xtask/python/simulated.py`.

use std::path::Path;

use seqcask::signal::{Calibration, EndReason, File, ReadId, Unit};

pub(crate) const READS: usize = 120;

pub(crate) fn id(index: usize) -> ReadId {
    ReadId::Uuid((index as u128 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835).to_be_bytes())
}

pub(crate) fn samples(index: usize) -> Vec<i16> {
    let len = [1500, 0, 102_500].get(index).copied().unwrap_or(20 + index % 50);
    (0..len)
        .map(|place| ((place * 37 + index * 11) % 101) as i16 + 400 - 3000 * i16::from(place % 16 == 15))
        .collect()
}

pub(crate) fn raw_bytes(indices: impl IntoIterator<Item = usize>) -> Vec<u8> {
    indices.into_iter().flat_map(samples).flat_map(i16::to_le_bytes).collect()
}

/// Asserts that a file holds exactly these reads, in this order, with their samples and metadata.
#[track_caller]
pub(crate) fn assert_holds(path: &Path, indices: impl IntoIterator<Item = usize>) {
    let mut indices = indices.into_iter();
    let scanned = File::open(path).unwrap().scan().for_each_batch(Unit::Picoamperes, |batch| {
        for record in batch.records() {
            let (read, index) = (record.read, indices.next().expect("too many reads"));
            assert_eq!((&read.id, record.samples), (&id(index), &samples(index)[..]), "read {index}");
            assert_eq!(read.calibration, Calibration { offset: -(index as f32), scale: 0.25 });
            assert!(
                record
                    .samples
                    .iter()
                    .zip(record.picoamperes)
                    .all(|(&raw, &pa)| pa == (f32::from(raw) - index as f32) / 4.0)
            );
            assert_eq!((read.channel as usize, read.well as usize), (1 + index % 7, 1 + index % 4));
            assert_eq!((read.read_number as usize, read.start as usize), (index, 1000 * index));
            assert_eq!(read.median_before, 200.0 + index as f32 / 8.0);
            assert_eq!(
                (&read.end_reason, read.end_reason_forced),
                (&EndReason::KNOWN[index % 5], matches!(index % 5, 1..=3))
            );
            assert_eq!(
                (read.run.sample_rate, &*read.run.flow_cell_id),
                (if index < 100 { 4000 } else { 5000 }, "SIM00001")
            );
            assert_eq!(read.run.acquisition_start_time.to_string(), "2024-01-02T03:04:05.678Z");
            assert_eq!(read.run.context_tags[0], ("experiment_type".into(), "genomic_dna".into()));
        }
        Ok(())
    });
    scanned.unwrap();
    assert_eq!(indices.next(), None, "too few reads");
}
