#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod archive;
mod block;
mod codec;
mod compare;
mod compress;
mod cutter;
mod estimate;
mod frame;
mod groups;
mod header;
mod index;
mod long_reads;
mod loose;
mod memory;
mod options;
mod output;
mod platform;
mod reader;
mod recover;
mod reordered;
mod repack;
mod selection;
mod statistics;
mod verify;
mod writer;

pub use archive::Archive;
pub use block::BlockDecoder;
pub use compare::{Fidelity, Fingerprint};
pub use compress::{Report, compress};
pub use estimate::{Estimate, estimate};
pub use groups::archive_path_for;
pub use header::{Header, Layout};
pub use index::{BlockEntry, Index, StreamEntry, Streams, Suffix};
pub use loose::{decode_names, decode_qualities, decode_sequences};
pub use options::{Options, Order};
pub use output::{Output, Unseekable};
pub use platform::Platform;
pub use reader::Reader;
pub use recover::Recovery;
pub use selection::{Columns, Selection};
pub use seqcask_fastq::{Batch, Format, Input, Record};
pub use seqcask_io::{BytesSource, Error, ErrorKind, Result, Source};
pub use seqcask_streams::quality::Binning;
pub use statistics::Statistics;
pub use verify::{Damage, Depth};
pub use writer::Writer;

/// How many blocks may be in memory at once. They are large, so few wait in line.
fn blocks_in_flight() -> usize {
    rayon::current_num_threads() * 5 / 4
}
