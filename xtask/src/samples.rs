//! Sound files of every kind that we read, and the commands that read each kind.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::write::GzEncoder;
use seqcask::fastq::{BgzfWriter, Format, Input};
use seqcask::fqxv::{Archive, Selection};
use seqcask::signal::{File, SignalFile};

use crate::tools::root;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Pod5,
    /// The hidden reads or run-info table of an unfinished POD5 file.
    Companion,
    Fast5,
    Fqxv,
    Fastq,
    /// Id lists and FASTA.
    Ids,
    /// SAM and BAM.
    Alignments,
    Table,
    Csv,
}

impl Kind {
    /// Arguments, in which `IN` is the sample, `POD5` a sound file and `ID` one of its reads. Outputs go to `out/`.
    pub(crate) fn commands(self) -> &'static [&'static str] {
        match self {
            Self::Pod5 => &[
                "info IN --json",
                "verify IN",
                "verify IN --against POD5",
                "view IN",
                "inspect summary IN",
                "inspect reads IN",
                "inspect debug IN",
                "inspect read IN ID",
                "signal IN --pa --format npy",
                "signal IN --id ID",
                "preview IN --format svg",
                "export IN -o out/reads.arrow",
                "export IN --trace 0 -o out/trace.parquet",
                "merge IN POD5 --merge-duplicate-reads --keep-going -o out/all.pod5",
                "filter IN --min-samples 30 -o out/some.pod5",
                "subset IN --by end-reason -o out",
                "repack IN -o out",
                "update IN --set sample_id=x -o out",
                "recover IN --export-signal -o out",
            ],
            Self::Companion => &["recover unfinished.pod5 --export-signal -o out"],
            Self::Fast5 => &[
                "info IN",
                "verify IN",
                "verify POD5 --against IN",
                "view IN",
                "signal IN --format raw",
                "preview IN",
                "export IN",
                "export IN --trace 0 --format arrow",
                "convert IN -o out/all.pod5",
            ],
            Self::Fqxv => &[
                "decompress IN",
                "decompress -",
                "decompress IN --fasta",
                "decompress IN --names --reads 6..30",
                "decompress IN --recover",
                "decompress IN --split out/reads",
                "info IN --stats",
                "verify IN",
                "verify IN --quick",
                "verify IN --full",
                "export IN --format arrow",
                "repack IN --fast -o out",
                "signal POD5 --ids IN -M",
            ],
            Self::Fastq => &[
                "compress IN --verify -o out/reads.fqxv",
                "compress - --fast -o out/reads.fqxv",
                "compress IN --max -o out/reads.fqxv",
                "compress IN --estimate",
                "signal POD5 --ids IN -M",
            ],
            Self::Ids => &["filter POD5 --exclude IN -o out/some.pod5", "export POD5 --ids - -M"],
            Self::Alignments => &[
                "filter POD5 --ids IN -M -o out/some.pod5",
                "signal POD5 --ids - --region chr1:100-200 -M",
                "subset POD5 --by tag:BC --ids IN -M -o out",
            ],
            Self::Table => &["subset POD5 --table IN --columns barcode -M -o out"],
            Self::Csv => &["subset POD5 --csv IN -M -o out"],
        }
    }
}

/// How a text is compressed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Packing {
    Plain,
    Gzip,
    Bgzf,
    Zstd,
}

impl Packing {
    pub(crate) fn pack(self, text: &[u8]) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Plain => text.into(),
            Self::Gzip => {
                let mut writer = GzEncoder::new(Vec::new(), flate2::Compression::fast());
                writer.write_all(text).and_then(|()| writer.finish())?
            }
            Self::Bgzf => {
                let mut writer = BgzfWriter::new(Vec::new());
                writer.write_all(text).and_then(|()| writer.finish())?
            }
            Self::Zstd => {
                let mut writer = zstd::Encoder::new(Vec::new(), 1)?;
                writer.include_checksum(true)?;
                writer.write_all(text).and_then(|()| writer.finish())?
            }
        })
    }
}

pub(crate) struct Sample {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) packing: Packing,
    /// The file's bytes before packing.
    pub(crate) content: Vec<u8>,
}

impl Sample {
    fn new(name: impl Into<String>, kind: Kind, packing: Packing, content: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), kind, packing, content: content.into() }
    }
}

pub(crate) fn sound_pod5() -> PathBuf {
    root().join("fixtures/pod5/generation-7.pod5")
}

pub(crate) fn sound_ids() -> Result<Vec<String>> {
    let file = File::open(sound_pod5())?;
    (0..file.read_count()).map(|read| Ok(file.read(read)?.id.to_string())).collect()
}

/// The files below a folder, in a fixed order.
pub(crate) fn files_below(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_below(&path)? } else { vec![path] });
    }
    files.sort();
    Ok(files)
}

/// The files of up to `largest` bytes below a folder, whose endings tell their kinds.
pub(crate) fn stored(folder: &Path, largest: u64) -> Result<Vec<Sample>> {
    let mut samples = Vec::new();
    for path in files_below(folder)? {
        let (kind, packing) = match path.extension().and_then(|ending| ending.to_str()) {
            _ if path.metadata()?.len() > largest => continue,
            Some("pod5") => (Kind::Pod5, Packing::Plain),
            Some("tmp-reads" | "tmp-run-info") if folder.starts_with(root()) => {
                (Kind::Companion, Packing::Plain)
            }
            Some("fast5") => (Kind::Fast5, Packing::Plain),
            Some("fqxv") => (Kind::Fqxv, Packing::Plain),
            Some("fastq") => (Kind::Fastq, Packing::Plain),
            Some("sam") => (Kind::Alignments, Packing::Plain),
            Some("bam") => (Kind::Alignments, Packing::Bgzf),
            _ => continue,
        };
        let mut content = Vec::new();
        std::io::copy(&mut Input::open(&path)?, &mut content)?;
        samples.push(Sample::new(
            path.file_name().unwrap_or_default().to_string_lossy(),
            kind,
            packing,
            content,
        ));
    }
    Ok(samples)
}

/// The fixtures, and texts made from them. FASTQ is cut after about `fastq_size` bytes.
pub(crate) fn of_fixtures(fastq_size: usize) -> Result<Vec<Sample>> {
    let mut samples = stored(&root().join("fixtures"), u64::MAX)?;
    for (name, fixture, packing) in [
        ("odd.fastq", "fqxv/plain-level1-odd", Packing::Plain),
        ("deep.fastq", "fqxv/reorder-v4-ref4-paired", Packing::Plain),
        ("styles.fastq.gz", "fqxv/seqcask-0.1-styles", Packing::Gzip),
        ("groups.fastq.bgz", "fqxv/plain-group3", Packing::Bgzf),
        ("r10.fastq", "fqxv-long/ours-r10", Packing::Plain),
        ("hifi.fastq.zst", "fqxv-long/ours-hifi-level9", Packing::Zstd),
    ] {
        samples.push(Sample::new(name, Kind::Fastq, packing, fastq_of(fixture, fastq_size)?));
    }
    let ids = sound_ids()?;
    let lines = |heading: &str, line: fn(usize, &String) -> String| {
        heading.to_owned() + &String::from_iter(ids.iter().enumerate().map(|(index, id)| line(index % 3, id)))
    };
    let list = lines("read_id\r\n", |_, id| format!("{id}\r\n"));
    let wide = Vec::from_iter(format!("\u{FEFF}{list}").encode_utf16().flat_map(u16::to_le_bytes));
    let fasta = lines("", |group, id| format!(">piece-{group}-{id} pi:Z:{id}\nACGT\n"));
    let table = lines("read_id\tbarcode\n", |group, id| format!("{id}\tbarcode{group}\n"));
    let csv = lines("", |group, id| format!("part{group}.pod5,{id}\n"));
    samples.extend([
        Sample::new("ids.txt", Kind::Ids, Packing::Plain, list.clone()),
        Sample::new("ids.txt.gz", Kind::Ids, Packing::Gzip, list),
        Sample::new("ids-utf16.txt", Kind::Ids, Packing::Plain, wide),
        Sample::new("calls.fasta", Kind::Ids, Packing::Plain, fasta),
        Sample::new("summary.tsv", Kind::Table, Packing::Plain, table),
        Sample::new("routes.csv", Kind::Csv, Packing::Plain, csv),
    ]);
    Ok(samples)
}

fn fastq_of(fixture: &str, size: usize) -> Result<Vec<u8>> {
    let archive = Archive::open_path(root().join(format!("fixtures/{fixture}.fqxv")))?;
    let mut writer = archive.header().text_writer(vec![Vec::new()], Format::Fastq);
    archive.scan(&Selection::default(), |batch| writer.write(batch))?;
    let text = writer.finish(true)?.concat();
    // Twelve records keep groups of two, three and four whole.
    let (lines, mut kept) = (Vec::from_iter(text.split_inclusive(|&byte| byte == b'\n')), Vec::new());
    for records in lines.chunks(4 * 12) {
        if kept.len() < size {
            kept.extend(records.concat());
        }
    }
    Ok(kept)
}
