//! Makes an FQXV archive's checksums right, so that changes reach the code behind them.

const BLOCK_MARKER: &[u8] = b"FQXB";
const REORDERED_LAYOUT: u8 = 0x08;
const HAS_REFERENCE: u8 = 0x20;

struct Sealer<'a> {
    bytes: &'a mut [u8],
    position: usize,
}

/// Seals the header, and what follows it for as long as that has the shape of an archive.
pub(crate) fn seal(bytes: &mut [u8]) {
    Sealer { bytes, position: 0 }.archive();
}

impl Sealer<'_> {
    fn archive(&mut self) -> Option<()> {
        let flags = *self.bytes.get(16)?;
        self.position = 19;
        self.position += self.number(2)?;
        self.put_crc(self.position, 0..self.position)?;
        self.position += 4;
        if flags & REORDERED_LAYOUT != 0 {
            self.position += 8;
            (0..3 + u8::from(flags & HAS_REFERENCE != 0)).try_for_each(|_| self.frame(4))?;
            self.position += 4;
            loop {
                self.frame(4)?;
            }
        }
        if flags & HAS_REFERENCE != 0 {
            self.frame(4)?;
        }
        while self.bytes.get(self.position..)?.starts_with(BLOCK_MARKER) {
            self.position += BLOCK_MARKER.len();
            if self.bytes.get(self.position..self.position + 8)? == [0; 8] {
                self.position += 8;
                break;
            }
            self.frame(8)?;
        }
        self.index()
    }

    fn index(&mut self) -> Option<()> {
        let start = self.position;
        for _ in 0..self.number(4)? {
            self.position += 12;
            for _ in 0..3 {
                let (from, size) = (self.number(8)?, self.number(4)?);
                self.put_crc(self.position, from..from.saturating_add(size));
                self.position += 4;
            }
        }
        let end = self.position + 8;
        self.put_crc(end, 0..end)?;
        self.put_crc(end + 4, start..end + 4)
    }

    /// A size of `width` bytes, a checksum, and the content.
    fn frame(&mut self, width: usize) -> Option<()> {
        let size = self.number(width)?;
        let content = self.position + 4..size.checked_add(self.position + 4)?;
        self.put_crc(self.position, content.clone())?;
        self.position = content.end;
        Some(())
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        let bytes = self.bytes.get(self.position..)?.get(..width)?;
        self.position += width;
        Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn put_crc(&mut self, at: usize, covered: std::ops::Range<usize>) -> Option<()> {
        let crc = crc32c::crc32c(self.bytes.get(covered)?);
        self.bytes.get_mut(at..at + 4).map(|field| field.copy_from_slice(&crc.to_le_bytes()))
    }
}
