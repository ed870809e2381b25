//! Every FASTQ verb and main option through each interface, on a tiny input, a usual one and one ten times as large.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::Result;
use seqcask::fastq::Input;
use seqcask::fqxv::{self, Archive, Depth, Options, Selection, Unseekable};

use self::Way::{Cli, Fqxv, Gzip, Python, Rust, Shell};
use super::Bench;
use super::measure::table;
use super::short_reads::Mates;
use crate::simulate::random_genome;
use crate::tools::output;

/// Pairs of 150 bases. The depth stays the same, so each job is in proportion to its input.
const PAIRS: [usize; 3] = [100, 60_000, 600_000];

/// One way to do a piece of work. In commands, `$A` is the archive, `$F` the fast one, and `$1` and `$2` are the mates.
#[derive(Clone, Copy)]
enum Way {
    /// Arguments of our command.
    Cli(&'static str),
    /// A way of `time_fqxv.py`, with our package.
    Python(&'static str),
    Rust(fn(&Set) -> seqcask::Result<()>),
    /// The same with fqxv's package.
    Fqxv(&'static str),
    /// fqxv's writer, as a multiple of `gzip -6`.
    Gzip(f64),
    Shell(&'static str),
}

const COMPRESS: Way = Gzip(0.34);
const DECOMPRESS: Way = Fqxv("decompress");

/// The work, our way, and the ways whose times add up to the peer's.
const PATHS: &[(&str, Way, &[Way])] = &[
    ("`compress`", Cli("compress $1 $2 -o $O"), &[COMPRESS]),
    ("`compress` of gzip", Cli("compress $1.gz $2.gz -o $O"), &[COMPRESS]),
    ("`compress -l 1`", Cli("compress -l 1 $1 $2 -o $O"), &[COMPRESS]),
    ("`compress -l 9`", Cli("compress -l 9 $1 $2 -o $O"), &[COMPRESS]),
    ("`compress --verify`", Cli("compress --verify $1 $2 -o $O"), &[COMPRESS, DECOMPRESS]),
    ("`compress --max`", Cli("compress --max $1 $2 -o $O"), &[Gzip(2.52)]),
    ("`compress --fast`", Cli("compress --fast $1 $2 -o $O"), &[Shell("zstd -3 --single-thread -c $1 $2")]),
    ("`compress --estimate`", Cli("compress $1 --estimate"), &[Fqxv("estimate")]),
    ("`repack --fast`", Cli("repack --fast $A -o $O"), &[DECOMPRESS]),
    ("`decompress`", Cli("decompress -Z $A"), &[DECOMPRESS]),
    ("`decompress`, fast profile", Cli("decompress -Z $F"), &[Shell("zstd -dc $1.zst $2.zst")]),
    ("`decompress --split`", Cli("decompress $A --split $O"), &[DECOMPRESS, Shell("gzip -1 -c $1 $2")]),
    ("`decompress --fasta`", Cli("decompress -Z --fasta $A"), &[Fqxv("fasta")]),
    ("`decompress --names`", Cli("decompress -Z --names $A"), &[Fqxv("names")]),
    ("`decompress --reads 0..10`", Cli("decompress -Z --reads 0..10 $A"), &[Fqxv("block")]),
    ("`decompress --recover`", Cli("decompress -Z --recover $A"), &[DECOMPRESS]),
    ("`info`", Cli("info $A"), &[]),
    ("`info --stats`", Cli("info --stats $A"), &[DECOMPRESS]),
    ("`verify`", Cli("verify $A"), &[Fqxv("verify")]),
    ("`verify --against`", Cli("verify $A --against $1 $2"), &[DECOMPRESS]),
    ("Rust: `compress`", Rust(compress), &[COMPRESS]),
    ("Rust: `scan`", Rust(|set| set.open()?.scan(&Selection::default(), |_| Ok(()))), &[DECOMPRESS]),
    ("Rust: `verify`", Rust(|set| set.open()?.verify(Depth::default()).map(drop)), &[Fqxv("verify")]),
    ("Python: `compress`", Python("compress"), &[COMPRESS]),
    ("Python: `estimate`", Python("estimate"), &[Fqxv("estimate")]),
    ("Python: records into a `Writer`", Python("copy"), &[Fqxv("records"), COMPRESS]),
    ("Python: records", Python("records"), &[Fqxv("records")]),
    ("Python: batches", Python("batches"), &[Fqxv("records")]),
    ("Python: `decompress_to_bytes`", Python("bytes"), &[Fqxv("bytes")]),
    ("Python: `read_names`", Python("names"), &[Fqxv("names")]),
    ("Python: `read_qualities`", Python("qualities"), &[Fqxv("qualities")]),
    ("Python: `inspect`", Python("inspect"), &[Fqxv("inspect")]),
    ("Python: `verify`", Python("verify"), &[Fqxv("verify")]),
];

struct Set {
    pairs: usize,
    mates: Mates,
    archive: PathBuf,
    fast: PathBuf,
}

impl Set {
    fn new(bench: &Bench, pairs: usize) -> Result<Self> {
        let name = format!("paths-{pairs}");
        let mates = bench.simulated_mates(&name, || Ok(random_genome(pairs * 30, 10)), pairs, 150)?;
        for (number, mate) in (1..).zip(&mates) {
            for (program, ending) in [("gzip", "gz"), ("zstd", "zst")] {
                bench.input(&format!("{name}_R{number}.fastq.{ending}"), |path| {
                    output(Command::new(program).args(["-3", "-c"]).arg(mate).stdout(File::create(path)?))
                        .map(drop)
                })?;
            }
        }
        let archive = |ending: &str, words: &str| {
            bench.input(&format!("{name}{ending}.fqxv"), |path| {
                output(bench.seqcask(words).arg(path).args(&mates)).map(drop)
            })
        };
        let (archive, fast) = (archive("", "compress -o")?, archive("-fast", "compress --fast -o")?);
        Ok(Self { pairs, mates, archive, fast })
    }

    fn open(&self) -> seqcask::Result<Archive> {
        Archive::open_path(&self.archive)
    }

    fn fill_in(&self, words: &str, out: &Path) -> Vec<String> {
        let [first, second] = self.mates.each_ref().map(PathBuf::as_path);
        let paths = [("$1", first), ("$2", second), ("$A", &self.archive), ("$F", &self.fast), ("$O", out)];
        let fill = |word: &str| {
            paths
                .iter()
                .fold(word.to_owned(), |word, (mark, path)| word.replace(mark, &path.to_string_lossy()))
        };
        words.split(' ').map(fill).collect()
    }

    /// CPU seconds on one thread.
    fn time(&self, bench: &Bench, way: Way) -> Result<f64> {
        let out = bench.scratch()?.join("out.fqxv");
        let runs = if self.pairs == PAIRS[2] { 1 } else { bench.runs };
        let least = |once: &dyn Fn() -> Result<f64>| {
            (0..runs).try_fold(f64::MAX, |least, _| anyhow::Ok(least.min(once()?)))
        };
        match way {
            Cli(words) => {
                least(&|| Ok(bench.time_once(bench.seqcask("-t 1").args(self.fill_in(words, &out)))?.cpu))
            }
            Shell(words) => {
                let words = self.fill_in(words, &out);
                least(&|| Ok(bench.time_once(Command::new(&words[0]).args(&words[1..]))?.cpu))
            }
            Rust(work) => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
                least(&|| {
                    let start = Instant::now();
                    pool.install(|| work(self))?;
                    Ok(start.elapsed().as_secs_f64())
                })
            }
            Python(way) => bench.time_fqxv("seqcask.fqxv", way, runs, &self.archive, &self.mates),
            Fqxv(way) => bench.time_fqxv("fqxv", way, runs, &self.archive, &self.mates),
            Gzip(_) => bench.gzip_seconds(&self.mates),
        }
    }
}

fn compress(set: &Set) -> seqcask::Result<()> {
    let inputs = set.mates.iter().map(Input::open).collect::<seqcask::Result<_>>()?;
    fqxv::compress(inputs, Unseekable(std::io::sink()), &Options::default()).map(drop)
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let sets = PAIRS.iter().map(|&pairs| Set::new(bench, pairs)).collect::<Result<Vec<_>>>()?;
    super::python::install(bench)?;
    if bench.prepare_only {
        return Ok(());
    }
    table(
        "CPU milliseconds on one thread, and how many times as fast as the peer",
        "Work | 72 kB | 43 MB | 430 MB",
    );
    let mut known = HashMap::new();
    for &(work, ours, peer) in PATHS {
        print!("| {work} |");
        for set in &sets {
            let (own, mut theirs) = (set.time(bench, ours)?, 0.0);
            // On a tiny input, a process is no match for a call, and fqxv's multiples of gzip do not hold.
            let is_unlike = |way: &Way| matches!((ours, way), (_, Gzip(_)) | (Cli(_), Fqxv(_)));
            let peer = if set.pairs == PAIRS[0] && peer.iter().any(is_unlike) { &[] } else { peer };
            for &way in peer {
                let (name, factor) = match way {
                    Gzip(factor) => ("gzip", factor),
                    Cli(name) | Python(name) | Fqxv(name) | Shell(name) => (name, 1.0),
                    Rust(_) => unreachable!("no peer is called through Rust"),
                };
                let seconds =
                    known.get(&(set.pairs, name)).map_or_else(|| set.time(bench, way), |&known| Ok(known))?;
                known.insert((set.pairs, name), seconds);
                theirs += factor * seconds;
            }
            let ratio = if peer.is_empty() { String::new() } else { format!(" ({:.1}x)", theirs / own) };
            print!(" {:.*}{ratio} |", if own < 0.01 { 2 } else { 0 }, 1e3 * own);
        }
        println!();
    }
    Ok(())
}
