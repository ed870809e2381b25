//! The hashes of FQXV.tsv, the FASTQ conformance files, and the fqxv reader on what we write.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use seqcask::fastq::{Format, Input, Writer};
use seqcask::fqxv::{Archive, Binning, Depth, Fidelity, Options, Order, Reader, Selection, compress};

use super::signal::sha256;
use super::{Tally, read_table};
use crate::tools::{self, Venv};

pub(super) fn check(corpus: &Path, tally: &mut Tally) -> Result<()> {
    for row in read_table(&corpus.join("FQXV.tsv"))? {
        let path = corpus.join(&row["file"]);
        tally.check(format_args!("hash {}", row["file"]), || {
            let archive = Archive::open_path(&path)?;
            ensure!(archive.reads()?.to_string() == row["reads"], "it has {} reads", archive.reads()?);
            ensure!(archive.verify(Depth::File)?.is_empty(), "it does not verify");
            ensure!(sha256(&plain_text(&archive)?) == row["fastq_sha256"], "the hash differs");
            let mut piped = Writer::new(vec![Vec::new()], Format::Fastq);
            Reader::new("pipe", File::open(&path)?)?
                .scan(&Selection::default(), |batch| piped.write(batch))?;
            ensure!(
                sha256(&piped.finish(true)?[0]) == row["fastq_sha256"],
                "the hash differs through a pipe"
            );
            Ok(())
        });
    }
    for path in files_in(&corpus.join("fastq-spec"))? {
        let name = file_name(&path);
        tally.check(format_args!("conformance {name}"), || {
            let outcome = archive(&[&path], &Options::default());
            if !name.starts_with("error_") {
                return outcome.map(drop);
            }
            let message = outcome.err().context("it was accepted")?.to_string();
            ensure!(message.contains(&format!("{name}: record ")), "{message}");
            Ok(())
        });
    }
    Ok(())
}

pub(super) fn check_with_oracle(corpus: &Path, tally: &mut Tally) -> Result<()> {
    let peers = Venv::peers()?;
    let mut check = |inputs: &[&Path], what: String, options: Options| {
        tally.check(format_args!("fqxv reads {} {what}", file_name(inputs[0])), || {
            let (path, ours) = archive(inputs, &options)?;
            let theirs = tools::output(peers.script("read_fqxv.py").arg(path))?;
            ensure!(theirs == plain_text(&ours)?, "it gives other reads");
            Ok(())
        });
    };
    let default = Options::default;
    for path in
        files_in(&corpus.join("fastq-spec"))?.iter().filter(|path| !file_name(path).starts_with("error_"))
    {
        check(&[path], "at the default level".into(), default());
    }
    // The reads of fqxv's own reordered archives are deep, and full of odd letters and lengths.
    for path in files_in(&corpus.join("fqxv"))?.iter().filter(|path| file_name(path).starts_with("reorder-"))
    {
        let text = tools::work_folder("corpus")?.join(file_name(path)).with_extension("fastq");
        std::fs::write(&text, plain_text(&Archive::open_path(path)?)?)?;
        for order in [Order::Preserve, Order::Any, Order::Shuffle] {
            check(&[&text], format!("reordered as {order:?}"), Options { reorder: true, order, ..default() });
        }
    }
    for set in ["novaseq", "hiseq4000", "hiseq2000"] {
        let mates = [1, 2].map(|mate| corpus.join(format!("fastq/{set}_R{mate}.fastq.gz")));
        let mates = [&*mates[0], &*mates[1]];
        for level in 1..=9 {
            check(&mates, format!("at level {level}"), Options { level, ..default() });
        }
        for binning in Binning::ALL {
            check(&mates[..1], format!("binned as {}", binning.name()), Options { binning, ..default() });
        }
        let reordered = |order| Options { level: 9, reorder: true, order, ..default() };
        check(&mates, "reordered".into(), reordered(Order::Preserve));
        check(
            &mates,
            "reordered in one pass, binned".into(),
            Options { rescue: false, binning: Binning::Bin4, ..reordered(Order::Preserve) },
        );
        check(
            &mates,
            "reordered past the budget".into(),
            Options { memory: Some(4_000_000), ..reordered(Order::Preserve) },
        );
        for order in [Order::Any, Order::Shuffle] {
            check(&mates[..1], format!("reordered as {order:?}"), reordered(order));
        }
        check(&mates, "in small blocks".into(), Options { block_reads: Some(3001), ..default() });
    }
    super::long_reads::for_each_case(corpus, check)
}

/// Archives the inputs, and checks that the verdict is the one that a comparison with them gives.
fn archive(inputs: &[&Path], options: &Options) -> Result<(PathBuf, Archive)> {
    let path = tools::work_folder("corpus")?.join("ours.fqxv");
    let open = || inputs.iter().map(Input::open).collect::<seqcask::Result<Vec<_>>>();
    let claimed = compress(open()?, File::create(&path)?, options)?.fidelity;
    let archive = Archive::open_path(&path)?;
    let proven: Fidelity = archive.compare(open()?)?;
    ensure!(claimed == proven, "called {claimed}, but it is {proven}");
    Ok((path, archive))
}

/// All reads, interleaved, in the style that fqxv writes.
fn plain_text(archive: &Archive) -> Result<Vec<u8>> {
    let mut writer = Writer::new(vec![Vec::new()], Format::Fastq);
    archive.scan(&Selection::default(), |batch| writer.write(batch))?;
    Ok(writer.finish(true)?.remove(0))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
