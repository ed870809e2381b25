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

/// Gives `bytes` a new length and any content, as cheaply as possible.
pub fn resize_for_overwrite(bytes: &mut Vec<u8>, len: usize) {
    if len > bytes.capacity() {
        // Fresh memory is zeroed by the kernel as it is touched. The old is freed first, to keep the peak low.
        *bytes = Vec::new();
        *bytes = vec![0; len + len / 64];
        seqcask_cpu::prefer_huge_pages(bytes);
    }
    bytes.resize(len, 0);
}
