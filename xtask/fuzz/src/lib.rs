//! The fuzz targets. Each takes any bytes, and panics only where the product is at fault.
//!
//! An input that once found a fault is kept in `fixtures/fuzz/TARGET`, and the tests run it again.
#![forbid(unsafe_code)]

mod archive;
mod codecs;
mod seal;
mod signal;
mod text;

use std::fs;
use std::path::{Path, PathBuf};

/// One parser or codec.
pub struct Target {
    /// Its name on the command line.
    pub name: &'static str,
    /// Tries one input.
    pub run: fn(&[u8]),
    /// Inputs to start from, made from the fixtures.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every target.
pub const TARGETS: &[Target] = &[
    Target { name: "ipc", run: signal::ipc, seeds: signal::ipc_seeds },
    Target { name: "pod5", run: signal::file, seeds: signal::pod5_seeds },
    Target { name: "pod5-recover", run: signal::recover, seeds: signal::pod5_seeds },
    Target { name: "vbz", run: signal::vbz, seeds: signal::vbz_seeds },
    Target { name: "vbz-filter", run: signal::vbz_filter, seeds: signal::vbz_filter_seeds },
    Target { name: "fast5", run: signal::file, seeds: signal::fast5_seeds },
    Target { name: "fastq", run: text::fastq, seeds: text::fastq_seeds },
    Target { name: "id-lists", run: text::id_lists, seeds: text::id_list_seeds },
    Target { name: "fqxv", run: archive::read, seeds: archive::plain_seeds },
    Target { name: "fqxv-reordered", run: archive::read, seeds: archive::reordered_seeds },
    Target { name: "assembly", run: archive::round_trip_plan, seeds: archive::plans },
    Target { name: "rans", run: codecs::rans, seeds: codecs::rans_seeds },
    Target { name: "names", run: codecs::names, seeds: codecs::names_seeds },
    Target { name: "sequence", run: codecs::sequence, seeds: codecs::sequence_seeds },
    Target { name: "quality", run: codecs::quality, seeds: codecs::quality_seeds },
    Target { name: "fast", run: codecs::fast, seeds: codecs::fast_seeds },
];

/// The files in some folders of `fixtures/` whose names end so, in a fixed order.
fn fixture_paths(folders: &[&str], ending: &str) -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let entries = folders.iter().flat_map(|folder| fs::read_dir(root.join(folder)).into_iter().flatten());
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.is_file() && path.to_string_lossy().ends_with(ending));
    paths.sort();
    paths
}

fn fixtures(folders: &[&str], ending: &str) -> Vec<Vec<u8>> {
    fixture_paths(folders, ending).iter().map(|path| fs::read(path).unwrap()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_smallest_seeds_and_all_past_findings_pass() {
        for target in TARGETS {
            let mut seeds = (target.seeds)();
            assert!(!seeds.is_empty(), "{} has no seeds", target.name);
            seeds.sort_by_key(Vec::len);
            seeds.iter().take(8).for_each(|seed| (target.run)(seed));
            for path in fixture_paths(&[&format!("fuzz/{}", target.name)], "") {
                println!("{}", path.display());
                (target.run)(&fs::read(path).unwrap());
            }
        }
    }
}
