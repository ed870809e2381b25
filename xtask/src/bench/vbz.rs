//! The codec by itself, in memory, against zstd alone on the same frames.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use seqcask::pod5::{Reader, SignalFile, StoredSignal};
use seqcask_vbz::{Decoder, Level};

use super::Bench;
use super::measure::table;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let inputs = [("RNA", bench.rna_pod5(1)?, 1000), ("DNA", bench.dna_pod5()?, 100)];
    if bench.prepare_only {
        return Ok(());
    }
    table("VBZ decoding, in million samples per second", "Input | SIMD | VBZ | zstd alone | Share");
    for (name, path, reads) in inputs {
        let cells = cells(&path, reads)?;
        let millions = cells.iter().map(|cell| cell.0).sum::<usize>() as f64 / 1e6;
        let (mut samples, mut packed) = (vec![0; 1 << 20], vec![0; 1 << 22]);
        for level in Level::all() {
            let (mut decoder, mut zstd) = (Decoder::with_level(level), zstd::bulk::Decompressor::new()?);
            let (mut ours, mut floor) = (0f64, 0f64);
            // The two take turns, so that drift of the machine touches both.
            for _ in 0..5 * bench.runs {
                let start = Instant::now();
                cells
                    .iter()
                    .try_for_each(|(len, cell)| decoder.decode(cell, black_box(&mut samples[..*len])))?;
                ours = ours.max(millions / start.elapsed().as_secs_f64());
                let start = Instant::now();
                cells
                    .iter()
                    .try_for_each(|(_, cell)| zstd.decompress_to_buffer(cell, &mut packed[..]).map(drop))?;
                floor = floor.max(millions / start.elapsed().as_secs_f64());
            }
            println!("| {name} | {} | {ours:.0} | {floor:.0} | {:.0}% |", level.isa(), 100.0 * ours / floor);
        }
    }
    Ok(())
}

/// The sample count and the bytes of each row of the first reads.
pub(super) fn cells(path: &Path, reads: u64) -> Result<Vec<(usize, Vec<u8>)>> {
    let (reader, mut stored, mut cells) = (Reader::open(path)?, StoredSignal::default(), Vec::new());
    for position in 0..reads {
        reader.load_stored(&[reader.read(position)?], &mut stored)?;
        cells.extend(stored.rows(0)?.map(|row| (row.samples as usize, row.bytes.to_vec())));
    }
    Ok(cells)
}
