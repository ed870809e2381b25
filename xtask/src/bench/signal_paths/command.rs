//! The verbs, beside `pod5` or a floor.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::Beside::{Floor, Nothing, Pod5};
use super::{Bench, at_each_size, print_row};
use crate::bench::fast5;
use crate::tools::output;

enum Beside {
    Nothing,
    /// `pod5` with the same arguments.
    Pod5,
    /// A name, and a command that does the least that the job needs.
    Floor(&'static str, &'static str),
}

const SYNCED_COPY: Beside = Floor("`dd`", "dd if=IN/in.pod5 of=OUT/out bs=2M oflag=direct conv=fsync");
const READING: Beside = Floor("`cat`", "cat IN/in.pod5");

/// `IN` is the folder of inputs, `OUT` an empty one, and `ID` the last read's id.
const PATHS: &[(&str, Beside)] = &[
    ("info IN/in.pod5", Nothing),
    ("view IN/in.pod5", Pod5),
    ("view --ids IN/in.pod5", Pod5),
    ("inspect summary IN/in.pod5", Pod5),
    ("inspect reads IN/in.pod5", Pod5),
    ("inspect read IN/in.pod5 ID", Pod5),
    ("inspect debug IN/in.pod5", Pod5),
    ("signal --format raw IN/in.pod5", READING),
    ("signal --pa --format npy IN/in.pod5", READING),
    ("signal --format tsv IN/in.pod5 --ids IN/tenth.txt", Nothing),
    ("verify IN/in.pod5", READING),
    ("verify IN/copy.pod5 --against IN/in.pod5", Floor("`cat`", "cat IN/in.pod5 IN/copy.pod5")),
    ("merge IN/in.pod5 -o OUT/out.pod5", Pod5),
    ("filter IN/in.pod5 --ids IN/tenth.txt -o OUT/out.pod5", Pod5),
    ("filter IN/in.pod5 --min-samples 1 -o OUT/out.pod5", SYNCED_COPY),
    ("subset IN/in.pod5 --csv IN/routes.csv -o OUT", Pod5),
    ("subset IN/in.pod5 --table IN/table.tsv --columns group -o OUT", Pod5),
    ("subset IN/in.pod5 --by channel --buckets 64 -o OUT", SYNCED_COPY),
    ("subset IN/in.pod5 --max-bytes 50MB -o OUT", SYNCED_COPY),
    ("repack IN/in.pod5 -o OUT", Pod5),
    // `pod5 update` fails on the files that the same release writes.
    ("update IN/in.pod5 --set sample_id=x -o OUT", SYNCED_COPY),
    ("recover IN/cut.pod5 -o OUT", SYNCED_COPY),
    ("info IN/in.fast5", Nothing),
    ("convert fast5 IN/in.fast5 -o OUT/out.pod5", Pod5),
    ("verify IN/converted.pod5 --against IN/in.fast5", Nothing),
];

/// A folder with all that the paths read, made from one POD5 file. Its FAST5 file has a twelfth of the reads or so.
pub(super) fn prepare(bench: &Bench, input: &Path) -> Result<PathBuf> {
    let name = input.file_stem().context("the input has no name")?.display();
    bench.input(&format!("paths-{name}"), |folder| {
        fs::create_dir_all(folder)?;
        let [own, copy, cut, fast5] =
            ["in.pod5", "copy.pod5", "cut.pod5", "in.fast5"].map(|name| folder.join(name));
        fs::hard_link(input, &own)?;
        output(bench.seqcask("merge -o").args([&copy, &own]))?;
        let size = fs::copy(input, &cut)?;
        fs::OpenOptions::new().write(true).open(&cut)?.set_len(size - 20)?;

        let ids = String::from_utf8(output(bench.seqcask("view -IH").arg(input))?)?;
        let lines =
            |line: fn(usize, &str) -> String| ids.lines().enumerate().map(move |(index, id)| line(index, id));
        let tenth = lines(|_, id| format!("{id}\n")).skip(9).step_by(10);
        fs::write(folder.join("tenth.txt"), String::from_iter(tenth))?;
        let routes = lines(|index, id| format!("{}.pod5,{id}\n", index % 24));
        fs::write(folder.join("routes.csv"), String::from_iter(routes))?;
        let rows = String::from_iter(lines(|index, id| format!("{id}\t{}\n", index % 4)));
        fs::write(folder.join("table.tsv"), format!("read_id\tgroup\n{rows}"))?;

        fast5::write(bench, input, &fast5, "vbz", (ids.lines().count() * 2 / 25).max(1) as u32)?;
        output(bench.seqcask("convert").arg(&fast5).arg("-o").arg(folder.join("converted.pod5"))).map(drop)
    })
}

pub(super) fn run(bench: &Bench, folders: &[PathBuf; 3]) -> Result<()> {
    let scratch = bench.scratch()?;
    let time = |program: &dyn Fn() -> Command, words: &str| {
        at_each_size(folders, |folder| {
            let ids = fs::read_to_string(folder.join("tenth.txt"))?;
            let fill = |word: &str| match word {
                "ID" => ids.lines().last().unwrap_or_default().into(),
                _ if word.contains("OUT") => word.replace("OUT", &scratch.to_string_lossy()),
                _ => word.replace("IN", &folder.to_string_lossy()),
            };
            let mut command = program();
            command.args(words.split_whitespace().map(fill));
            // pod5 is slow and steady, and finds its input in the cache.
            let is_pod5 = Path::new(command.get_program()).ends_with("pod5");
            let cost = if is_pod5 { bench.time_once(&command)? } else { bench.time(&command)? };
            Ok([cost.wall, cost.cpu])
        })
    };
    for (words, beside) in PATHS {
        let ours = time(&|| bench.seqcask(""), words)?;
        let peer = match beside {
            Nothing => None,
            Pod5 => Some(("pod5", time(&|| bench.peers.command("pod5"), words)?)),
            Floor(name, words) => Some((*name, time(&|| Command::new("env"), words)?)),
        };
        let shown =
            words.split_whitespace().take_while(|word| *word != "-o").filter(|word| *word != "IN/in.pod5");
        let shown = Vec::from_iter(shown).join(" ").replace("IN/", "");
        print_row(&format!("`{shown}`"), ours, peer.as_slice());
    }
    Ok(())
}
