//! The Python package and the Rust crates, beside pod5 and escapepod.

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};
use seqcask::pod5::{Destination, Reader, SignalFile, Unit, Writer, WriterOptions};
use seqcask::signal::Summary;

use super::{Bench, Times, at_each_size, print_row};
use crate::tools::output;

/// What `time_paths.py` prints for one input.
type Lines = Vec<(String, [f64; 2])>;

pub(super) fn run(bench: &Bench, inputs: &[PathBuf; 3]) -> Result<()> {
    let time = |package| at_each_size(inputs, |input| time_python(bench, package, input));
    let (ours, peers) = (time("seqcask.pod5")?, [("pod5", time("pod5")?), ("escapepod", time("escapepod")?)]);
    let rust = at_each_size(inputs, |input| time_rust(bench, input))?;
    for (language, own) in [("Python", ours), ("Rust", rust)] {
        for (way, _) in &own[0] {
            let peers = peers.iter().filter_map(|(name, lines)| Some((*name, times_of(way, lines)?)));
            let own = times_of(way, &own).context("a way was not timed at every size")?;
            print_row(&format!("{language}: {way}"), own, &Vec::from_iter(peers));
        }
    }
    Ok(())
}

fn times_of(way: &str, lines: &[Lines; 3]) -> Option<Times> {
    let at = |size: usize| Some(lines[size].iter().find(|line| line.0 == way)?.1);
    Some([at(0)?, at(1)?, at(2)?])
}

fn time_python(bench: &Bench, package: &str, input: &Path) -> Result<Lines> {
    let mut script = bench.peers.script("time_paths.py");
    script.args([package, &bench.runs.to_string()]).arg(input).arg(bench.scratch()?);
    let parse = |line: &str| match Vec::from_iter(line.split('\t'))[..] {
        [way, wall, cpu] => Ok((way.into(), [wall.parse()?, cpu.parse()?])),
        _ => anyhow::bail!("the script printed {line}"),
    };
    String::from_utf8(output(&mut script)?)?.lines().map(parse).collect()
}

/// The ways of `time_paths.py` that differ in Rust by more than the bindings.
fn time_rust(bench: &Bench, input: &Path) -> Result<Lines> {
    let (open, target) = (|| Reader::open(input), bench.scratch()?.join("out.pod5"));
    let mut ids = open()?.ids(0..open()?.read_count())?;
    fastrand::Rng::with_seed(0).shuffle(&mut ids);
    let tenth = || -> seqcask::Result<_> {
        let scan = open()?.scan();
        let positions = Vec::from_iter(scan.locate(&ids[..ids.len() / 10])?.into_iter().flatten());
        Ok(scan.at(positions))
    };
    let mut copies = Vec::new();
    tenth()?.for_each_batch(Unit::Raw, |batch| {
        copies.extend(batch.records().map(|record| (record.read.read.clone(), record.samples.to_vec())));
        Ok(())
    })?;
    let write = || {
        let mut writer = Writer::new(Destination::new(true).create(&target)?, WriterOptions::default())?;
        copies.iter().try_for_each(|(read, samples)| writer.push(read, samples))?;
        writer.finish()
    };
    let ways: [(&str, &dyn Fn() -> seqcask::Result<()>); 5] = [
        ("metadata", &|| Summary::of(&open()?.scan()).map(|summary| drop(black_box(summary)))),
        ("signal", &|| open()?.scan().for_each_batch(Unit::Raw, |_| Ok(()))),
        ("picoamperes", &|| open()?.scan().for_each_batch(Unit::Picoamperes, |_| Ok(()))),
        ("a tenth by id", &|| tenth()?.for_each_batch(Unit::Raw, |_| Ok(()))),
        ("write", &write),
    ];
    let time = |(name, way): (&str, &dyn Fn() -> seqcask::Result<()>)| {
        let mut least = f64::MAX;
        for _ in 0..bench.runs {
            bench.scratch()?;
            let start = Instant::now();
            way()?;
            least = least.min(start.elapsed().as_secs_f64());
        }
        Ok((name.into(), [least, f64::NAN]))
    };
    ways.into_iter().map(time).collect()
}
