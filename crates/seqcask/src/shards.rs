//! Inputs cut into pieces of about equal work, for many processes or machines.

use std::ops::Range;
use std::path::PathBuf;

use rayon::prelude::*;
use seqcask_io::{Error, Format, Result};

use crate::fqxv::Layout;
use crate::signal::SignalFile;
use crate::{Opened, connect, open};

const MOST_SHARDS: u64 = 1 << 24;

/// How many shards to make.
#[derive(Clone, Copy, Debug)]
pub enum Cut {
    /// Exactly so many, of which some may be empty.
    Count(usize),
    /// As many as make each about so many bytes of input. None is empty.
    Bytes(u64),
}

/// Consecutive reads of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// The file's index among the paths.
    pub file: usize,
    /// Its format.
    pub format: Format,
    /// Its size, by which a worker can tell that it has changed.
    pub file_size: u64,
    /// The reads, numbered from 0.
    pub reads: Range<u64>,
}

/// Cuts files into shards that hold each read once, in order. The same files always give the same shards.
///
/// Files weigh their size. Within a signal file, reads weigh their samples; an archive is cut only between blocks.
pub fn plan_shards(paths: &[PathBuf], cut: Cut) -> Result<Vec<Vec<Piece>>> {
    let examine = |path: &PathBuf| {
        let source = connect(path)?;
        Ok((Format::detect(&*source, &Format::ALL)?, source.size()))
    };
    let files = paths.par_iter().map(examine).collect::<Result<Vec<_>>>()?;
    let mut starts = vec![0];
    files.iter().for_each(|(_, size)| starts.push(starts[starts.len() - 1] + size));
    let total = starts[files.len()];
    let count = match cut {
        Cut::Count(count) => count as u64,
        Cut::Bytes(size) => total.div_ceil(size.max(1)).clamp(1, MOST_SHARDS),
    };
    if !(1..=MOST_SHARDS).contains(&count) {
        return Err(Error::invalid(format_args!("the number of shards must be from 1 to {MOST_SHARDS}")));
    }
    let cut_file = |(file, &(format, file_size)): (usize, &(Format, u64))| {
        let shard_at = |fraction: f64| {
            let place = (starts[file] as f64 + fraction * file_size as f64) / total as f64;
            ((place * count as f64) as usize).min(count as usize - 1)
        };
        let (mut pieces, mut end) = (Vec::<(usize, Piece)>::new(), 0);
        for_each_unit(open(&paths[file])?, shard_at(0.0) != shard_at(1.0), |reads, middle| {
            end += reads;
            match pieces.last_mut() {
                Some((shard, piece)) if *shard == shard_at(middle) => piece.reads.end = end,
                _ if reads == 0 => {}
                _ => pieces
                    .push((shard_at(middle), Piece { file, format, file_size, reads: end - reads..end })),
            }
        })?;
        Ok(pieces)
    };
    let mut shards = vec![Vec::new(); count as usize];
    let pieces = files.par_iter().enumerate().map(cut_file).collect::<Result<Vec<_>>>()?;
    pieces.into_iter().flatten().for_each(|(shard, piece)| shards[shard].push(piece));
    shards.retain(|shard| !shard.is_empty() || matches!(cut, Cut::Count(_)));
    Ok(shards)
}

/// Visits the parts that cannot be cut, in order: the number of reads in each, and how far into the file its middle is.
fn for_each_unit(opened: Opened, is_cut: bool, mut visit: impl FnMut(u64, f64)) -> Result<()> {
    match opened {
        Opened::Signal(file) if is_cut => {
            // An empty read is some work too.
            let mut weights = Vec::new();
            for page in file.scan().page_samples(u64::MAX).pages() {
                weights.extend(page?.entries.iter().map(|read| read.num_samples as f64 + 1.0));
            }
            let (total, mut before) = (weights.iter().sum::<f64>(), 0.0);
            for weight in weights {
                visit(1, (before + weight / 2.0) / total);
                before += weight;
            }
        }
        Opened::Signal(file) => visit(file.read_count(), 0.5),
        Opened::Fqxv(archive) if archive.header().layout == Layout::Plain => {
            for block in archive.index()?.blocks() {
                let middle = block.frame().start.midpoint(block.frame().end);
                visit(block.reads.end - block.reads.start, middle as f64 / archive.size() as f64);
            }
        }
        Opened::Fqxv(archive) => visit(archive.reads()?, 0.5),
    }
    Ok(())
}
