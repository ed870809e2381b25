//! Files in the repository that programs make.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use seqcask::pod5::{Compression, Destination, Reader, Scan, Selection, Unit, Writer, WriterOptions};

use crate::tools::{Venv, fresh_folder, output, root};

/// Fixtures are frozen: the scripts leave those that exist alone.
pub(crate) fn fixtures() -> Result<()> {
    let folder = root().join("fixtures");
    output(Venv::old_pod5()?.script("fixtures_pod5.py").arg(folder.join("pod5")))?;
    for (script, name) in [
        ("fixtures_pod5.py", "pod5"),
        ("fixtures_pod5_variants.py", "pod5"),
        ("fixtures_calls.py", "calls"),
        ("fixtures_fast5.py", "fast5"),
    ] {
        output(Venv::peers()?.script(script).arg(folder.join(name)))?;
    }
    let reads = Reader::open(folder.join("pod5/generation-7.pod5"))?.scan();
    let short_reads = reads.clone().select(Selection { max_samples: Some(2000), ..Selection::default() });
    for (name, reads, compression) in
        [("vbz", reads, Compression::Vbz), ("uncompressed", short_reads, Compression::None)]
    {
        let path = folder.join(format!("pod5/written/{}-{name}.pod5", env!("CARGO_PKG_VERSION")));
        if !path.exists() {
            rewrite_pod5(&reads, &path, compression)?;
        }
    }
    Ok(())
}

/// Writes reads from their samples, with our writer.
pub(crate) fn rewrite_pod5(reads: &Scan<Reader>, path: &Path, compression: Compression) -> Result<()> {
    let options = WriterOptions { compression, ..WriterOptions::default() };
    let mut writer = Writer::new(Destination::new(false).create(path)?, options)?;
    reads.for_each_batch(Unit::Raw, |batch| {
        batch.records().try_for_each(|record| writer.push(record.read, record.samples))
    })?;
    Ok(writer.finish()?)
}

pub(crate) fn flatbuffers() -> Result<()> {
    let folder = fresh_folder("flatbuffers")?;
    for (package, schema) in [("seqcask-ipc", "metadata"), ("seqcask-pod5", "footer")] {
        let package = root().join("crates").join(package);
        output(
            Command::new("flatc")
                .args(["--rust", "-o"])
                .arg(&folder)
                .arg(package.join(format!("{schema}.fbs"))),
        )?;
        std::fs::copy(folder.join(format!("{schema}_generated.rs")), package.join("src/generated.rs"))?;
    }
    Ok(())
}
