//! A string of bytes whose length the reader knows, in whichever of four codings suits it.

use std::cell::RefCell;

use seqcask_entropy::machine::{self, Machine};
use seqcask_io::{Cursor, Error, Result, grow_zeroed};
use zstd::zstd_safe::{CCtx, DCtx, compress_bound};

use super::unknown;
use crate::varint::put_blob;

const STORED: u8 = 0;
const CONSTANT: u8 = 1;
const ZSTD: u8 = 2;
const MACHINE: u8 = 3;

/// Below this size a machine's tables and lanes cost more than its contexts save.
const MACHINE_FROM: usize = 1 << 15;

/// Whether zstd finds repeats in a long string is judged by this much of it.
const ZSTD_SAMPLE: usize = 1 << 15;

thread_local! {
    static COMPRESSOR: RefCell<CCtx<'static>> = RefCell::new(CCtx::create());
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::new(DCtx::create());
}

pub(super) fn zstd_frame(bytes: &[u8], level: i32) -> Vec<u8> {
    let mut frame = Vec::with_capacity(compress_bound(bytes.len()));
    COMPRESSOR
        .with_borrow_mut(|context| context.compress(&mut frame, bytes, level))
        .expect("the frame has room");
    frame
}

pub(super) fn put_zstd_frame(out: &mut Vec<u8>, frame: &[u8]) {
    out.push(ZSTD);
    put_blob(out, frame);
}

/// Whether `size` saves enough of `bytes` to be worth decoding.
fn pays(size: usize, bytes: &[u8]) -> bool {
    size + bytes.len() / 32 < bytes.len()
}

pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    if let [first, _, ..] = *bytes
        && bytes[1..] == bytes[..bytes.len() - 1]
    {
        return out.extend([CONSTANT, first]);
    }
    let fitted = (bytes.len() >= MACHINE_FROM).then(|| Machine::fit(bytes));
    let tries_zstd = match &fitted {
        Some(machine) => {
            let sample = &bytes[(bytes.len() - ZSTD_SAMPLE) / 2..][..ZSTD_SAMPLE];
            (zstd_frame(sample, 1).len() as u64 * bytes.len() as u64)
                < machine.estimate() as u64 * ZSTD_SAMPLE as u64
        }
        None => bytes.len() > 24,
    };
    let rival = fitted.as_ref().map_or(usize::MAX, Machine::estimate);
    let frame = tries_zstd.then(|| zstd_frame(bytes, 1));
    match (frame.filter(|frame| frame.len() < rival && pays(frame.len(), bytes)), fitted) {
        (Some(frame), _) => put_zstd_frame(out, &frame),
        (None, Some(machine)) if pays(rival, bytes) => {
            let mut coded = Vec::with_capacity(rival + rival / 8);
            machine.encode(bytes, &mut coded);
            out.push(MACHINE);
            put_blob(out, &coded);
        }
        _ => put_stored(out, bytes),
    }
}

pub(super) fn put_stored(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(STORED);
    out.extend_from_slice(bytes);
}

/// Takes `size` bytes. They are decoded into `scratch`, unless they lie in the stream as they are.
pub(super) fn take_bytes<'a, 'b: 'a>(
    cursor: &mut Cursor<'b>,
    size: usize,
    scratch: &'a mut Vec<u8>,
) -> Result<&'a [u8]> {
    if cursor.rest().first() == Some(&STORED) {
        return Ok(&cursor.take(size + 1)?[1..]);
    }
    let bytes = grow_zeroed(scratch, size)?;
    take_into(cursor, bytes).map(|()| &*bytes)
}

/// Takes as many bytes as `out` holds.
pub(super) fn take_into(cursor: &mut Cursor<'_>, out: &mut [u8]) -> Result<()> {
    match cursor.u8()? {
        STORED => out.copy_from_slice(cursor.take(out.len())?),
        CONSTANT => out.fill(cursor.u8()?),
        ZSTD => {
            let frame = cursor.blob()?;
            if DECOMPRESSOR.with_borrow_mut(|context| context.decompress(out, frame)) != Ok(out.len()) {
                return Err(Error::corrupt("a zstd frame is damaged"));
            }
        }
        MACHINE => machine::decode(cursor.blob()?, out)?,
        coding => return Err(unknown("coding", coding)),
    }
    Ok(())
}
