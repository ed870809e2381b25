//! Every signal verb and main option, and the same work through Rust and Python, at three sizes.

mod command;
mod library;

use std::path::PathBuf;

use anyhow::Result;

use super::Bench;
use super::measure::table;

const HEADINGS: &str =
    "Path | Tiny | Usual | Large | Growth | Beside | Large | Wall ratio | CPU ratio | Least wall ratio";

/// Wall and CPU seconds, at each size. The CPU time is NaN if it was not measured.
type Times = [[f64; 2]; 3];

pub(super) fn run(bench: &Bench) -> Result<()> {
    let inputs = [bench.short_rna_pod5(10)?, bench.short_rna_pod5(5000)?, bench.rna_pod5(1)?];
    let folders = at_each_size(&inputs, |input| command::prepare(bench, input))?;
    super::python::install(bench)?;
    if bench.prepare_only {
        return Ok(());
    }
    table("The command line, in milliseconds of wall time", HEADINGS);
    command::run(bench, &folders)?;
    table("Python and Rust, in milliseconds of wall time", HEADINGS);
    library::run(bench, &inputs)?;
    bench.scratch().map(drop)
}

fn at_each_size<T>(inputs: &[PathBuf; 3], mut work: impl FnMut(&PathBuf) -> Result<T>) -> Result<[T; 3]> {
    Ok([work(&inputs[0])?, work(&inputs[1])?, work(&inputs[2])?])
}

/// Prints a path beside the peer that is quickest on the large input. The least ratio is over all peers and sizes.
fn print_row(path: &str, ours: Times, peers: &[(&str, Times)]) {
    let [tiny, usual, large] = ours.map(|[wall, _]| 1e3 * wall);
    print!("| {path} | {tiny:.2} | {usual:.1} | {large:.1} | {:.1} |", large / usual);
    let ratios = peers.iter().flat_map(|(_, theirs)| (0..3).map(|size| theirs[size][0] / ours[size][0]));
    match peers.iter().map(|(name, theirs)| (name, theirs[2])).min_by(|a, b| a.1[0].total_cmp(&b.1[0])) {
        Some((name, [wall, cpu])) => println!(
            " {name} | {:.1} | {:.1}x | {} | {:.1}x |",
            1e3 * wall,
            wall / ours[2][0],
            if ours[2][1].is_nan() { String::new() } else { format!("{:.1}x", cpu / ours[2][1]) },
            ratios.fold(f64::MAX, f64::min)
        ),
        None => println!(" | | | | |"),
    }
}
