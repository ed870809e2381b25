use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use file_id::get_file_id;
use walkdir::{DirEntry, WalkDir};

use crate::{Context, Error, FileSource, Format, Result};

/// The files that some paths stand for, each once.
///
/// A folder stands for its files of the given formats, sorted by name: those with the format's extension in any
/// letter case, and those with no extension and the format's content. Hidden files and folders are skipped.
/// Any other path is kept as it is, to be judged when it is opened.
pub fn collect_inputs(
    paths: &[impl AsRef<Path>],
    recursive: bool,
    formats: &[Format],
) -> Result<Vec<PathBuf>> {
    let names = Vec::from_iter(formats.iter().map(Format::to_string)).join(" or ");
    collect_files(paths, recursive, &names, |path| has_format(path, formats))
}

/// As [`collect_inputs`], for the files in folders that `is_wanted`. Messages call such files `names`.
pub fn collect_files(
    paths: &[impl AsRef<Path>],
    recursive: bool,
    names: &str,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>> {
    let (mut files, mut empty_folder) = (Vec::new(), None);
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        empty_folder.get_or_insert(path);
        let walk = WalkDir::new(path).min_depth(1).max_depth(if recursive { usize::MAX } else { 1 });
        let is_visible = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in walk.follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_wanted(entry.path()) => {
                    files.push(entry.into_path());
                }
                Ok(_) => {}
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => match error.path().filter(|link| link.is_symlink() && !link.exists()) {
                    Some(broken) => files.extend(is_wanted(broken).then(|| broken.to_owned())),
                    None => return Err(io::Error::from(error)).in_file(path.display()),
                },
            }
        }
    }
    if let Some(folder) = empty_folder.filter(|_| files.is_empty()) {
        let hint = if recursive { "" } else { " (-r looks in its folders too)" };
        return Err(
            Error::invalid(format_args!("the folder holds no {names} file{hint}")).in_file(folder.display())
        );
    }
    let mut seen = HashSet::new();
    files.retain(|path| get_file_id(path).ok().is_none_or(|id| seen.insert(id)));
    Ok(files)
}

/// The first of `paths` that is, under any name, also one of `others`.
pub fn first_shared_file<'a>(paths: &'a [PathBuf], others: &[PathBuf]) -> Option<&'a PathBuf> {
    let others: HashSet<_> = others.iter().filter_map(|path| get_file_id(path).ok()).collect();
    paths.iter().find(|path| get_file_id(path).is_ok_and(|id| others.contains(&id)))
}

fn has_format(path: &Path, formats: &[Format]) -> bool {
    match path.extension() {
        Some(extension) => formats.iter().any(|format| extension.eq_ignore_ascii_case(format.extension())),
        None => FileSource::open(path).and_then(|source| Format::detect(&source, formats)).is_ok(),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_folder_gives_its_visible_files_of_the_format_once_and_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        fs::create_dir(root.join("deep")).unwrap();
        for name in ["b.POD5", "a.pod5", "._a.pod5", "notes.txt", "README", "deep/c.pod5"] {
            fs::write(root.join(name), "").unwrap();
        }
        fs::write(root.join("bare"), Format::Pod5.signature()).unwrap();
        std::os::unix::fs::symlink(root, root.join("deep/loop")).unwrap();
        let found =
            |recursive| collect_inputs(&[root, &root.join("a.pod5")], recursive, &[Format::Pod5]).unwrap();
        assert_eq!(found(false), ["a.pod5", "b.POD5", "bare"].map(|name| root.join(name)));
        assert_eq!(found(true).last(), Some(&root.join("deep/c.pod5")));
        assert!(collect_inputs(&[root], true, &[Format::Fqxv]).is_err());
    }
}
