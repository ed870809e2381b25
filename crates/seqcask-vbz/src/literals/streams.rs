use seqcask_io::Cursor;

/// Four Huffman streams. They are read backwards, so a position is the number of the frame's bits before it.
pub(super) struct Streams<'a> {
    /// The frame, up to the end of the last stream.
    pub(super) bytes: &'a [u8],
    /// The offset in `bytes` of the first stream.
    pub(super) front: usize,
    pub(super) starts: [i32; 4],
    pub(super) ends: [i32; 4],
    /// The symbols in each.
    pub(super) counts: [usize; 4],
}

impl<'a> Streams<'a> {
    /// `bytes` end with `coded` bytes that are three sizes and then the streams of `count` symbols.
    pub(super) fn new(bytes: &'a [u8], coded: usize, count: usize) -> Option<Self> {
        let mut cursor = Cursor::new(&bytes[bytes.len() - coded..]);
        let mut bounds = [bytes.len(); 5];
        bounds[0] -= coded.checked_sub(6)?;
        for stream in 0..3 {
            bounds[stream + 1] = bounds[stream] + usize::from(cursor.u16().ok()?);
        }
        let (mut starts, mut ends) = ([0; 4], [0; 4]);
        for stream in 0..4 {
            // The highest set bit marks the start.
            let mark = bytes.get(bounds[stream]..bounds[stream + 1])?.last()?.checked_ilog2()?;
            starts[stream] = i32::try_from(8 * (bounds[stream + 1] - 1) + mark as usize).ok()?;
            ends[stream] = 8 * bounds[stream] as i32;
        }
        let share = count.div_ceil(4);
        Some(Self {
            bytes,
            front: bounds[0],
            starts,
            ends,
            counts: [share, share, share, count.checked_sub(3 * share)?],
        })
    }
}
