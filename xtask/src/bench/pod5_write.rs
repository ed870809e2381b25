//! `merge`, `filter`, `subset`, the writer by itself, and many files.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use seqcask::pod5::{Destination, Read, ReadId, Reader, SignalFile, Unit, Writer, WriterOptions};

use super::Bench;
use super::measure::table;
use super::vbz::cells;
use crate::tools::output;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (inputs, dna) = ([bench.rna_pod5(1)?, bench.rna_pod5(2)?], bench.dna_pod5()?);
    let ids = |line: fn(usize, &str) -> Option<String>, path: &Path| {
        let ids = String::from_utf8(output(bench.seqcask("view -IH").args(&inputs))?)?;
        Ok(std::fs::write(
            path,
            String::from_iter(ids.lines().enumerate().filter_map(|(index, id)| line(index, id))),
        )?)
    };
    let tenth = bench
        .input("tenth.txt", |path| ids(|index, id| (index % 10 == 3).then(|| format!("{id}\n")), path))?;
    let barcodes = bench.input("barcodes.csv", |path| {
        ids(|index, id| Some(format!("{}.pod5,{id}\n", index * 7 % 24)), path)
    })?;
    let many = [many_files(bench, &inputs[0], 200)?, many_files(bench, &inputs[0], 2000)?];
    if bench.prepare_only {
        return Ok(());
    }

    table(
        "Copying from two files of 489 MB",
        "Work | seqcask CPU s | wall s | memory, MB | Peer | CPU s | wall s | Peer's CPU against ours",
    );
    let (scratch, single) = (bench.scratch()?, bench.scratch()?.join("out.pod5"));
    let mut cat = Command::new("sh");
    cat.args(["-c", r#"cat "$@" > "$0""#]).arg(&single).args(&inputs);
    let cat = bench.time(&cat)?;
    let (tenth, barcodes) = (tenth.to_string_lossy(), barcodes.to_string_lossy());
    for (verb, options, target) in [
        ("merge", &[][..], &single),
        ("filter", &["--ids", &tenth], &single),
        ("subset", &["--csv", &barcodes], &scratch),
        ("repack", &[], &scratch),
    ] {
        let time = |mut command: Command| {
            bench.time(command.arg(verb).args(&inputs).args(options).arg("-o").arg(target))
        };
        let ours = time(bench.seqcask(""))?;
        let peers = [("pod5", time(bench.peers.command("pod5"))?)]
            .into_iter()
            .chain((verb == "merge").then_some(("cat", cat)));
        for (peer, theirs) in peers {
            let (ratio, memory) = (theirs.cpu / ours.cpu, ours.memory);
            println!(
                "| `{verb}` | {:.3} | {:.2} | {memory:.0} | {peer} | {:.2} | {:.2} | {ratio:.1}x |",
                ours.cpu, ours.wall, theirs.cpu, theirs.wall
            );
        }
    }

    table(
        "`subset --by channel` into 3,000 files under `ulimit -n 256`",
        "Inputs | Reads | CPU s | wall s | memory, MB",
    );
    for (folder, files) in many.iter().zip([200, 2000]) {
        let mut limited = Command::new("sh");
        limited.args(["-c", r#"ulimit -n 256 && exec "$@""#, "sh"]).arg(&bench.seqcask);
        let cost =
            bench.time_once(limited.args(["subset", "--by", "channel", "-o"]).arg(&scratch).arg(folder))?;
        println!("| {files} | {} | {:.2} | {:.2} | {:.0} |", 500 * files, cost.cpu, cost.wall, cost.memory);
    }
    bench.scratch()?;

    table(
        "Writing from samples on one thread, in million samples per second",
        "Input | Writer | zstd level 1 alone | Share",
    );
    [("RNA", &inputs[0], 2000), ("DNA", &dna, 200)]
        .into_iter()
        .try_for_each(|(name, path, reads)| time_writer(bench, name, path, reads))
}

/// Files of 500 reads of 400 samples, on 3,000 channels.
fn many_files(bench: &Bench, source: &Path, files: u128) -> Result<PathBuf> {
    bench.input(&format!("many-{files}"), |folder| {
        std::fs::create_dir_all(folder)?;
        let reader = Reader::open(source)?;
        let model = reader.read(0)?;
        let samples = reader.samples(&model)?;
        for file in 0..files {
            let mut writer = Writer::new(
                Destination::new(true).create(folder.join(format!("{file}.pod5")))?,
                WriterOptions::default(),
            )?;
            for number in 500 * file..500 * (file + 1) {
                let id = ReadId::Uuid(
                    number.wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835).to_be_bytes(),
                );
                let read = Read { id, channel: 1 + (number * 7919 % 3000) as u32, ..model.read.clone() };
                writer.push(&read, &samples[number as usize % 1000..][..400])?;
            }
            writer.finish()?;
        }
        Ok(())
    })
}

/// The writer's time includes its writes to the page cache, but not the wait for the disk.
fn time_writer(bench: &Bench, name: &str, path: &Path, count: u64) -> Result<()> {
    let packed = cells(path, count)?
        .iter()
        .map(|(_, cell)| zstd::decode_all(&cell[..]))
        .collect::<Result<Vec<_>, _>>()?;
    let mut reads = Vec::new();
    let first = Vec::from_iter((0..count).map(|read| seqcask::signal::Position { file: 0, read }));
    Reader::open(path)?.scan().at(first).for_each_batch(Unit::Raw, |batch| {
        reads.extend(batch.records().map(|record| (record.read.read.clone(), record.samples.to_vec())));
        Ok(())
    })?;
    let millions = reads.iter().map(|read| read.1.len()).sum::<usize>() as f64 / 1e6;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let (mut zstd, mut buffer, mut ours, mut floor) =
        (zstd::bulk::Compressor::new(1)?, vec![0; 1 << 20], 0f64, 0f64);
    for _ in 0..3 * bench.runs {
        let file = Destination::new(true).create(bench.scratch()?.join("out.pod5"))?;
        let start = Instant::now();
        let _staged = pool.install(|| {
            let mut writer = Writer::new(file, WriterOptions::default())?;
            reads.iter().try_for_each(|(read, samples)| writer.push(read, samples))?;
            writer.into_staged()
        })?;
        ours = ours.max(millions / start.elapsed().as_secs_f64());
        let start = Instant::now();
        packed.iter().try_for_each(|row| zstd.compress_to_buffer(row, &mut buffer[..]).map(drop))?;
        floor = floor.max(millions / start.elapsed().as_secs_f64());
    }
    println!("| {name} | {ours:.0} | {floor:.0} | {:.0}% |", 100.0 * ours / floor);
    Ok(())
}
