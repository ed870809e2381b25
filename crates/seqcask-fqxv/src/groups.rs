//! Spots of several reads: finding them in one input, labelling their members, and checking that mates agree.

use std::path::{Path, PathBuf};

use seqcask_fastq::Batch;

use crate::header::MAX_LABEL_SIZE;
use crate::platform::SAMPLE_READS;

/// What mates' names have in common, and the member that this name says it is.
fn key_and_mark(name: &[u8]) -> (&[u8], Option<u8>) {
    let (id, rest) = name.split_at(memchr::memchr2(b' ', b'\t', name).unwrap_or(name.len()));
    match (id, rest) {
        ([key @ .., b'/', mark @ b'1'..=b'4'], _) => (key, Some(*mark)),
        (_, [_, mark @ b'1'..=b'4', b':', ..]) => (id, Some(*mark)),
        _ => (id, None),
    }
}

/// The number of reads per spot that the first names of a single input show.
pub(crate) fn detect_group_size(batch: &Batch) -> u8 {
    let names: Vec<_> = batch.iter().take(SAMPLE_READS).map(|record| key_and_mark(record.name)).collect();
    let mut runs: Vec<_> = names.chunk_by(|a, b| a.0 == b.0).collect();
    if names.len() == SAMPLE_READS {
        runs.pop();
    }
    let size = runs.first().map_or(1, |run| run.len());
    let is_spot = |run: &&[(&[u8], Option<u8>)]| {
        let is_own = |(place, read): (usize, &(_, Option<u8>))| {
            read.1.is_some() && run[..place].iter().all(|earlier| earlier.1 != read.1)
        };
        run.len() == size && (run.iter().all(|read| read.1.is_none()) || run.iter().enumerate().all(is_own))
    };
    if size <= 4 && runs.iter().all(is_spot) { size as u8 } else { 1 }
}

/// A file's name without the endings of FASTQ and its compression.
fn stem_of(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    let name = [".gz", ".bgz", ".zst"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    Some([".fastq", ".fq"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name))
}

/// A path for the archive of these files, beside the first: `x.fqxv` for `x.fq.gz`, or for `x_R1.fq` and `x_R2.fq`.
pub fn archive_path_for(inputs: &[impl AsRef<Path>]) -> Option<PathBuf> {
    let first = inputs.first()?.as_ref();
    let mut stem = stem_of(first).filter(|_| first.is_file())?.to_owned();
    if let Some(label) = labels_of(inputs.iter().filter_map(|path| path.as_ref().to_str())).first()
        && let Some(at @ 1..) = stem.rfind(&format!("_{label}"))
    {
        stem.replace_range(at..=at + label.len(), "");
    }
    Some(first.with_file_name(stem + ".fqxv"))
}

/// The members' labels, if each of several file names ends in a different one, as `x_R1.fq` and `x_R1_001.fq` do.
pub(crate) fn labels_of<'a>(paths: impl Iterator<Item = &'a str>) -> Vec<String> {
    let stems: Vec<_> = paths.map(|path| stem_of(Path::new(path))).collect();
    let labels_at = |place_from_end: usize| {
        let mut labels = Vec::new();
        for stem in &stems {
            let label = (*stem)?.split_once('_')?.1.rsplit('_').nth(place_from_end)?.to_owned();
            let digits = label.strip_prefix(['R', 'I', 'r', 'i']).unwrap_or(&label);
            let is_label = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
            if !is_label || label.len() > MAX_LABEL_SIZE || labels.contains(&label) {
                return None;
            }
            labels.push(label);
        }
        (labels.len() > 1).then_some(labels)
    };
    labels_at(0).or_else(|| labels_at(1)).unwrap_or_default()
}

/// A warning about the first spot whose reads do not carry the same name.
pub(crate) fn first_out_of_step(batch: &Batch, group_size: u8) -> Option<String> {
    let (mut names, members) = (batch.iter().map(|record| record.name), u64::from(group_size));
    for spot in (batch.first_read / members..).take_while(|_| members > 1) {
        let first = names.next()?;
        let key = key_and_mark(first).0;
        for (digit, name) in (b'2'..=u8::MAX).cycle().zip(names.by_ref().take(members as usize - 1)) {
            let other = key_and_mark(name).0;
            let numbered = |separator: u8| {
                key.strip_suffix(&[separator, b'1'])
                    .is_some_and(|stem| other.strip_suffix(&[separator, digit]) == Some(stem))
            };
            if other != key && !numbered(b'.') && !numbered(b'_') {
                let [first, name] = [first, name].map(|name| name[..name.len().min(200)].escape_ascii());
                return Some(format!(
                    "mates are out of step from record {}: \"{first}\" and \"{name}\"",
                    spot + 1
                ));
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use seqcask_fastq::Record;

    use super::*;

    fn named(names: &str) -> Batch {
        let mut batch = Batch::default();
        batch.extend(names.split(',').map(|name| Record { name: name.as_bytes(), ..Record::default() }));
        batch
    }

    #[test]
    fn interleaving_is_told_from_names() {
        for (names, size) in [
            ("a/1,a/2,b/1,b/2", 2),
            ("a 1:N,a 2:N,a 3:N,b 1:N,b 2:N,b 3:N", 3),
            ("a,a,b,b", 2),
            ("a/1,a/1,b/1,b/1", 1),
            ("a/1,a/2,b/1", 1),
            ("a,b,c", 1),
            ("a,a,a,a,a", 1),
        ] {
            assert_eq!(detect_group_size(&named(names)), size, "{names}");
        }
    }

    #[test]
    fn labels_come_from_file_names() {
        let labels = |paths: &[&str]| labels_of(paths.iter().copied());
        assert_eq!(labels(&["d/x_R1.fastq.gz", "d/x_R2.fq", "x_I1.fq.zst"]), ["R1", "R2", "I1"]);
        assert_eq!(labels(&["s_L001_R1_001.fastq.gz", "s_L001_I1_001.fastq.gz"]), ["R1", "I1"]);
        assert!(labels(&["a_R1.fq", "b_R1.fq"]).is_empty() && labels(&["R1.fq", "R2.fq"]).is_empty());
        assert!(labels(&["a_R1.fq"]).is_empty());
    }

    #[test]
    fn the_first_mates_that_differ_are_named() {
        assert_eq!(first_out_of_step(&named("a/1,a/2,S.7.1 x,S.7.2 x,c 1:N,c 2:N"), 2), None);
        let warning = first_out_of_step(&named("a/1,a/2,b/1,c/2,d,e"), 2).unwrap();
        assert_eq!(warning, "mates are out of step from record 2: \"b/1\" and \"c/2\"");
    }
}
