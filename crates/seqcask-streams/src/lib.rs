#![doc = include_str!("../README.md")]

mod aligned;
mod bits;
pub mod fast;
pub mod lengths;
pub mod long;
pub mod lzma;
pub mod mixer;
pub mod names;
pub mod quality;
pub mod sequence;
pub mod varint;

/// A decoder looks for damage once in so many symbols, so that a false count wastes little time.
const PIECE: usize = 1 << 16;

/// Gives `bytes` a new length and any content, as cheaply as possible.
fn resize_for_overwrite(bytes: &mut Vec<u8>, len: usize) -> seqcask_io::Result<()> {
    if len > bytes.capacity() {
        bytes.clear();
        seqcask_io::grow_zeroed(bytes, len + len / 64)?;
        seqcask_cpu::prefer_huge_pages(bytes);
    }
    bytes.resize(len, 0);
    Ok(())
}
