//! Runs the shell examples of the README and the manual, each block in a folder of its own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use seqcask_remote::test_server::{Behaviour, Server};

use crate::simulated::id;
use crate::support::{Sandbox, fixture};

/// `cargo xtask install` tries the ways of installing. The aligner only has to take its input.
const PRELUDE: &str = "set -euo pipefail; cargo() { :; }; pip() { :; }; bwa() { cat >/dev/null; }
    seqcask() { \"$SEQCASK\" \"$@\"; }";

fn pages(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

fn manual() -> Vec<PathBuf> {
    [pages(&fixture("../docs")), vec![fixture("../README.md"), fixture("../CHANGELOG.md")]].concat()
}

/// The content of a file that an example names.
fn input(name: &str, maker: &Sandbox) -> Option<Vec<u8>> {
    let stored = |name| fs::read(fixture(name)).unwrap();
    let lines = |heading: &str, line: &dyn Fn(usize) -> String| {
        (heading.to_owned() + &String::from_iter((3..9).map(line))).into_bytes()
    };
    let fastq = || lines("", &|read| format!("@{}\nGATTACA\n+\nIIII5##\n", id(read)));
    Some(match name {
        "broken.pod5" => stored("pod5/generation-7.pod5").split_last_chunk::<20>()?.0.into(),
        "out.pod5" => {
            maker.ok("convert @fast5/multi.fast5 -fo made");
            maker.read("made")
        }
        "wanted.txt" | "bad.txt" => lines("", &|read| format!("{}\n", id(read))),
        "sequencing_summary.txt" | "sequencing_summary.txt.gz" => {
            lines("read_id\tbarcode_arrangement\n", &|read| format!("{}\tbarcode0{read}\n", id(read)))
        }
        "calls.bam" => lines("@SQ\tSN:chr20\tLN:64444167\n", &|read| {
            format!(
                "{}\t0\tchr20\t{read}00000{read}\t60\t1M\t*\t0\t0\tA\tI\tBC:Z:barcode0{read}\n",
                id(read - 2)
            )
        }),
        _ if name.ends_with(".pod5") => stored("pod5/generation-7.pod5"),
        _ if name.ends_with(".fast5") => stored("fast5/multi.fast5"),
        _ if name.ends_with(".fastq") || name.ends_with(".fastq.gz") => fastq(),
        _ if name.ends_with(".fqxv") => {
            maker.write("reads", fastq());
            maker.ok("compress reads reads -o -").stdout
        }
        _ => return None,
    })
}

/// Makes the inputs that a block names before it has written them, and points its URLs at loopback.
fn prepare(block: &str, sandbox: &Sandbox) -> String {
    let (maker, mut script) = (Sandbox::new(), block.replace("READ_ID", &id(3).to_string()));
    let mut outputs = Vec::new();
    for line in block.lines() {
        let (command, remark) = line.split_once(" #").unwrap_or((line, ""));
        let words = Vec::from_iter(command.split_whitespace().map(|word| word.trim_matches('\'')));
        for (&before, &word) in words.iter().zip(words.iter().skip(1)) {
            let name = match word {
                "run/" | "pod5/" => format!("{word}a.pod5"),
                "fast5/" | "fast5_folder/" => format!("{word}a.fast5"),
                "fastq_pass/*.gz" => "fastq_pass/a.fastq.gz".into(),
                _ => word.split('?').next().unwrap().into(),
            };
            if ["-o", ">"].contains(&before) {
                outputs.push(word);
            } else if word.starts_with("fixtures/") {
                script =
                    script.replace(&format!(" {word}"), &format!(" {}", fixture("..").join(word).display()));
            } else if word.contains("://") {
                let server = Server::start(input(&name, &maker).unwrap_or_default(), |_| Behaviour::Serve);
                script = script.replace(word, &server.url(name.rsplit('/').next().unwrap()));
            } else if let Some(bytes) = input(&name, &maker).filter(|_| !outputs.contains(&word)) {
                sandbox.write(&name, bytes);
            }
        }
        outputs.extend(remark.strip_prefix(" writes "));
    }
    assert!(
        script.split("://").skip(1).all(|rest| rest.starts_with("127.0.0.1:")),
        "a URL is left in {script}"
    );
    script
}

#[test]
fn every_shell_example_runs() {
    let mut blocks = 0;
    for page in manual() {
        let text = fs::read_to_string(&page).unwrap();
        for block in
            text.split("```").filter_map(|part| part.strip_prefix("sh\n").or(part.strip_prefix("console\n")))
        {
            let sandbox = Sandbox::new();
            let mut shell = Command::new("bash");
            shell
                .args(["-c", &format!("{PRELUDE}\n{}", prepare(block, &sandbox))])
                .current_dir(sandbox.path(""));
            shell.env("SEQCASK", sandbox.command("").get_program()).env("HOME", sandbox.path(""));
            let ran = shell.output().unwrap();
            assert!(
                ran.status.success(),
                "{}:\n{block}\n{}",
                page.display(),
                String::from_utf8_lossy(&ran.stderr)
            );
            blocks += 1;
        }
    }
    assert!(blocks >= 15, "only {blocks} examples were found");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .replace(|c: char| !c.is_alphanumeric() && !" -_".contains(c), "");
        kept.to_lowercase().replace(' ', "-")
    };
    for page in manual() {
        let text = fs::read_to_string(&page).unwrap();
        let prose = String::from_iter(text.split('`').step_by(2));
        let links = prose.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (name, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if name.is_empty() { page.clone() } else { page.with_file_name(name) };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{}: {link}", page.display());
        }
    }
}
