//! `seqcask._native`: the bindings under the Python package, whose `_native.pyi` describes them.

mod arrays;
mod arrow_stream;
mod error;
mod fqxv;
mod signal;
mod task;
mod threads;

#[pyo3::pymodule(name = "_native")]
mod native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;
    use seqcask::Format;

    use crate::error::Raise;
    #[pymodule_export]
    use crate::fqxv::{
        archive::Archive,
        index::{Index, decode_stream, parse_index_suffix, quality_needs_sequence_bytes},
        reader::Reader,
        record::Record,
        text::{Compression, decompress, estimate},
    };
    #[pymodule_export]
    use crate::signal::{
        batch::decode_pages,
        cursor::Cursor,
        files::Files,
        ids::{format_ids, pack_ids},
        page::Page,
        record::ReadBase,
        vbz::{vbz_compress, vbz_decompress},
        writer::Writer,
    };
    use crate::threads::run;
    #[pymodule_export]
    use crate::threads::{get_threads, set_threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| seqcask_cli::run(arguments))
    }

    #[pyfunction]
    fn public_name(path: PathBuf) -> String {
        seqcask::public_name(path)
    }

    #[pyfunction]
    fn is_url(path: PathBuf) -> bool {
        seqcask::remote::as_url(&path).is_some()
    }

    #[pyfunction]
    fn file_size(py: Python, path: PathBuf) -> PyResult<u64> {
        run(py, move || Ok(seqcask::connect(&path)?.size()))
    }

    #[pyfunction]
    fn collect_inputs(
        py: Python,
        paths: Vec<PathBuf>,
        recursive: bool,
        archives: bool,
    ) -> PyResult<Vec<OsString>> {
        let formats = if archives { &Format::ALL[..] } else { &Format::SIGNAL };
        let files = py.detach(|| seqcask::io::collect_inputs(&paths, recursive, formats)).raise()?;
        Ok(files.into_iter().map(Into::into).collect())
    }

    /// The file's index, its format, its size, and the first and the end of its reads.
    type Piece = (usize, &'static str, u64, u64, u64);

    #[pyfunction]
    fn plan_shards(
        py: Python,
        paths: Vec<PathBuf>,
        count: Option<usize>,
        size: u64,
    ) -> PyResult<Vec<Vec<Piece>>> {
        let cut = count.map_or(seqcask::Cut::Bytes(size), seqcask::Cut::Count);
        let shards = run(py, move || seqcask::plan_shards(&paths, cut))?;
        let describe = |piece: seqcask::Piece| {
            (piece.file, piece.format.extension(), piece.file_size, piece.reads.start, piece.reads.end)
        };
        Ok(shards.into_iter().map(|shard| shard.into_iter().map(describe).collect()).collect())
    }
}
