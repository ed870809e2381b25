//! The official readers, old and new, on what each of our verbs writes.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use seqcask::Format;
use seqcask::io::collect_inputs;
use seqcask::pod5::{Compression, Reader};
use seqcask::signal::{File, SignalFile};
use serde_json::Value;

use super::Tally;
use super::signal_oracle::{describe, reads_of, same_reads};
use crate::generate::rewrite_pod5;
use crate::tools::{self, Venv, fresh_folder, output};

/// Generations 0 to 7, several runs, uncompressed and empty, with no read twice.
const MIXED: [&str; 9] = [
    "v0_0.0.15_promethion",
    "v1_0.0.28_trust_columns",
    "v3_0.1.20_two_runs",
    "v4_0.3.34_rna004",
    "v7_uncompressed",
    "v7_empty",
    "v7_delta_dicts",
    "v3_0.2.7_minknow",
    "v3_0.2.1_js_writer",
];

pub(super) fn check(corpus: &Path, tally: &mut Tally) -> Result<()> {
    let (seqcask, venvs) = (tools::seqcask()?, [Venv::peers()?, Venv::old_pod5()?]);
    let pod5 = |name: &str| corpus.join(format!("pod5/{name}.pod5"));
    let (mixed, all) =
        (MIXED.map(pod5).to_vec(), collect_inputs(&[corpus.join("pod5")], false, &[Format::Pod5])?);
    for (words, sources) in [
        ("merge -o all.pod5", &mixed),
        ("filter --min-samples 0 -o all.pod5", &vec![pod5("v7_edge_values")]),
        ("subset --by channel --buckets 5", &mixed),
        ("subset --max-reads 10", &mixed),
        ("repack -o .", &all),
        ("update -o .", &mixed),
    ] {
        tally.check(format_args!("pod5 reads our {words}"), || {
            let folder = fresh_folder("corpus/written")?;
            output(Command::new(&seqcask).args(words.split(' ')).args(sources).current_dir(&folder))?;
            official_readers_agree(&venvs, &folder, reads_in(sources)?)
        });
    }
    tally.check("pod5 reads our uncompressed writing", || {
        let (folder, source) = (fresh_folder("corpus/written")?, pod5("v4_0.3.34_rna004"));
        rewrite_pod5(&Reader::open(&source)?.scan(), &folder.join("plain.pod5"), Compression::None)?;
        official_readers_agree(&venvs, &folder, reads_in(&[source])?)
    });
    tally.check("pod5 reads our recovery", || {
        let (folder, source) = (fresh_folder("corpus/written")?, pod5("unfinished/unfinished"));
        let status =
            Command::new(&seqcask).arg("recover").arg(source).arg("-o").arg(&folder).output()?.status;
        ensure!(status.code() == Some(3), "{status}");
        official_readers_agree(
            &venvs,
            &folder,
            reads_in(&[pod5("v7_delta_dicts")])?.into_iter().take(2000).collect(),
        )
    });
    Ok(())
}

fn reads_in(paths: &[PathBuf]) -> Result<Vec<Value>> {
    Ok(paths.iter().map(|path| describe(&File::open(path)?)).collect::<Result<Vec<_>>>()?.concat())
}

/// Row by row, with preloading, and through their own `repack`.
fn official_readers_agree(venvs: &[Venv], folder: &Path, mut expected: Vec<Value>) -> Result<()> {
    let files = |folder| collect_inputs(&[folder], false, &[Format::Pod5]);
    // Some files hold the same reads, so what tells their generations apart must sort them too.
    let order = |read: &Value| {
        ["id", "samples", "well", "acquisition_id", "num_minknow_events", "end_reason", "tracking_id"]
            .map(|field| read[field].to_string())
    };
    expected.sort_by_cached_key(order);
    for venv in venvs {
        let repacked = fresh_folder("corpus/repacked")?;
        // Their repack turns an empty file into one that their reader fails on, whoever wrote it.
        let mut inputs = files(folder.to_owned())?;
        inputs.retain(|path| Reader::open(path).is_ok_and(|reader| reader.read_count() > 0));
        output(venv.command("pod5").arg("repack").args(inputs).arg("-o").arg(&repacked))?;
        for (folder, option) in [(folder, None), (folder, Some("--preload")), (&repacked, None)] {
            let mut found =
                reads_of(venv.script("dump_pod5.py").args(files(folder.to_owned())?).args(option))?;
            found.sort_by_cached_key(order);
            // And that of 0.3.23 drops reads with no samples.
            let kept = |reads: &[Value]| {
                Vec::from_iter(
                    reads.iter().filter(|read| folder != repacked || read["num_samples"] != 0).cloned(),
                )
            };
            same_reads(&kept(&expected), &kept(&found))?;
        }
    }
    Ok(())
}
