//! Projects that depend on one of our crates and on nothing else.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use super::build_in;
use crate::tools::{cargo, root};

/// Their README examples must run as they stand.
const CRATES: [&str; 6] =
    ["seqcask-pod5", "seqcask-fast5", "seqcask-fastq", "seqcask-fqxv", "seqcask-vbz", "seqcask"];
const FEATURES: [&str; 10] =
    ["", "pod5", "fast5", "fqxv", "signal", "remote", "shards", "calls", "preview", "export"];
/// What a reader of POD5 must not have to build.
const HEAVY: [&str; 5] = ["hdf5", "arrow", "parquet", "ureq", "clap"];

pub(super) fn check(project: &Path) -> Result<()> {
    fs::create_dir(project.join("src"))?;
    for name in CRATES {
        write(project, name, "", &readme_example(name)?)?;
        build_in(project, cargo().arg("run"))?;
        let tree = build_in(project, cargo().args(["tree", "--prefix=none", "--edges=normal"]))?;
        let heavy = tree.lines().find(|line| HEAVY.iter().any(|heavy| line.starts_with(heavy)));
        ensure!(name != "seqcask-pod5" || heavy.is_none(), "{name} needs {heavy:?}");
        println!("{name} alone runs its example");
    }
    for feature in FEATURES {
        let features = format!(
            ", default-features = false, features = {:?}",
            Vec::from_iter(feature.split_terminator(','))
        );
        write(project, "seqcask", &features, "seqcask::open(\"reads\").map(drop)")?;
        build_in(project, cargo().arg("check"))?;
        println!("seqcask builds with the features [{feature}]");
    }
    Ok(())
}

/// The first example, with its hidden lines.
fn readme_example(name: &str) -> Result<String> {
    let readme = fs::read_to_string(root().join("crates").join(name).join("README.md"))?;
    let lines =
        readme.lines().skip_while(|line| *line != "```rust").skip(1).take_while(|line| *line != "```");
    let shown = |line: &str| match line.strip_prefix("# ") {
        Some(hidden) if hidden.starts_with("Ok::") => "Ok(())".into(),
        hidden => hidden.unwrap_or(line).replace("../..", &root().to_string_lossy()),
    };
    Ok(Vec::from_iter(lines.map(shown)).join("\n"))
}

fn write(project: &Path, dependency: &str, options: &str, body: &str) -> Result<()> {
    let path = root().join("crates").join(dependency);
    let package = "[package]\nname = \"scratch\"\nedition = \"2024\"\n";
    fs::write(
        project.join("Cargo.toml"),
        format!("{package}[dependencies]\n{dependency} = {{ path = {path:?}{options} }}\n"),
    )?;
    fs::copy(root().join("Cargo.lock"), project.join("Cargo.lock"))?;
    let result = format!("Result<(), {}::Error>", dependency.replace('-', "_"));
    Ok(fs::write(project.join("src/main.rs"), format!("fn main() -> {result} {{\n{body}\n}}\n"))?)
}
