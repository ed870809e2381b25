//! `export` and `preview`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::Bench;
use super::calls::Flowcell;
use super::growth::{growth_table, with};
use super::short_reads::size;
use crate::tools::output;

impl Bench {
    /// The reads of a thousandth of the channels, of a tenth, and of all.
    pub(super) fn three_sizes(&self, whole: PathBuf) -> Result<[PathBuf; 3]> {
        let stem = Path::new(whole.file_stem().unwrap_or_default()).display();
        let part = |name: &str, words: &str| {
            self.input(&format!("{stem}-{name}.pod5"), |path| {
                output(self.seqcask(words).args([path, &whole])).map(drop)
            })
        };
        Ok([
            part("tiny", "filter --channel 1-3 -o")?,
            part("tenth", "filter --channel 1-300 -o")?,
            whole.clone(),
        ])
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let (rna, dna) = (bench.three_sizes(bench.rna_pod5(1)?)?, bench.three_sizes(bench.dna_pod5()?)?);
    let cells = Flowcell::three_sizes(bench)?;
    if bench.prepare_only {
        return Ok(());
    }
    growth_table("Exports and previews");
    let out = bench.scratch()?.join("out.parquet");
    let mut notes = Vec::new();
    for (name, inputs) in [("RNA", &rna), ("DNA", &dna)] {
        let ours = |input: usize| with(bench.seqcask("export --trace 0 -o"), [&out, &inputs[input]]);
        bench.growth(&format!("{name} trace to Parquet"), ours)?;
        let script = |input: usize| with(bench.peers.script("export_trace.py"), [&inputs[input], &out]);
        bench.peer_growth("pod5 and pyarrow", script)?;
        let theirs = size(&out)?;
        bench.time_once(&ours(1))?;
        notes.push(format!("The usual {name} trace has {} bytes, and the script's {theirs}.", size(&out)?));
    }
    for format in ["Arrow", "CSV"] {
        let words = format!("export --trace 0 --format {format}");
        bench.growth(&format!("DNA trace to {format}, discarded"), |input| {
            with(bench.seqcask(&words), [&dna[input]])
        })?;
    }
    for format in ["Parquet", "CSV"] {
        let export =
            |input: &Path| with(bench.seqcask(&format!("export --format {format} -o")), [&out, input]);
        bench.growth(&format!("Reads table to {format}"), |input| export(&cells[input].signal))?;
    }
    bench.peer_growth("pod5 view", |input| {
        with(with(bench.peers.command("pod5"), ["view", "-o"]), [&out, &cells[input].signal])
    })?;
    bench
        .growth("FQXV to Parquet", |input| with(bench.seqcask("export -o"), [&out, &cells[input].archive]))?;
    bench.growth("*`decompress`, discarded*", |input| {
        with(bench.seqcask("decompress"), [&cells[input].archive])
    })?;
    for format in ["PNG", "SVG", "text"] {
        let words = format!("preview --format {format}");
        bench.growth(&format!("RNA `preview` as {format}"), |input| {
            with(bench.seqcask(&words), [&rna[input]])
        })?;
    }
    println!("\n{}", notes.join("\n"));
    Ok(())
}
