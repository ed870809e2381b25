//! Files in the repository that programs make.

use std::process::Command;

use anyhow::Result;

use crate::tools::{Venv, fresh_folder, output, root};

/// Fixtures are frozen: the scripts leave those that exist alone.
pub(crate) fn fixtures() -> Result<()> {
    let folder = root().join("fixtures");
    output(Venv::old_pod5()?.script("fixtures_pod5.py").arg(folder.join("pod5")))?;
    for (script, name) in
        [("fixtures_pod5.py", "pod5"), ("fixtures_pod5_variants.py", "pod5"), ("fixtures_calls.py", "calls")]
    {
        output(Venv::peers()?.script(script).arg(folder.join(name)))?;
    }
    Ok(())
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
