//! Small compressed texts whose one line, record or header never ends.

use std::ffi::OsString;

use anyhow::{Result, ensure};

use super::judge::ended_well;
use crate::samples::{Kind, Packing};
use crate::trial::Trial;

/// Each start, and what follows it for 5 GiB.
const CASES: [(&str, Kind, &[u8], u8); 8] = [
    ("a name", Kind::Fastq, b"@", b'x'),
    ("a sequence", Kind::Fastq, b"@r\n", b'A'),
    ("a list's line", Kind::Ids, b"", b'x'),
    ("a FASTA header", Kind::Ids, b">", b'x'),
    ("a SAM line", Kind::Alignments, b"@HD\t", b'x'),
    ("a BAM header", Kind::Alignments, b"BAM\x01", 0xFF),
    ("a BAM's references", Kind::Alignments, b"BAM\x01\0\0\0\0\xFF\xFF\xFF\xFF", 0),
    ("a BAM record", Kind::Alignments, b"BAM\x01\0\0\0\0\0\0\0\0", 0xFF),
];

/// Gives the verdict on each command.
pub(super) fn check(program: &[OsString]) -> Result<Vec<(String, Result<()>)>> {
    let mut verdicts = Vec::new();
    for (name, kind, start, filler) in CASES {
        let rest = Packing::Zstd.pack(&vec![filler; 1 << 24])?.repeat(320);
        let bytes = [Packing::Zstd.pack(start)?, rest].concat();
        let trial = Trial::new(program, "damage/endless", kind, "endless.zst", &bytes)?;
        for arguments in kind.commands() {
            let outcome = trial.run(arguments)?;
            let verdict = ended_well(&outcome).and_then(|()| {
                ensure!(outcome.status.code() == Some(1), "it was not refused");
                Ok(())
            });
            verdicts.push((format!("{name} without end: {arguments}"), verdict));
        }
    }
    Ok(verdicts)
}
