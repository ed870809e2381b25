use seqcask_io::{Cursor, Error, Result};

/// The parameters of HDF5 filter 32020.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Filter {
    pub(crate) version: u32,
    /// 0 means no StreamVByte layer.
    pub(crate) integer_size: usize,
    pub(crate) delta_zigzag: bool,
    /// 0 means no zstd layer.
    pub(crate) zstd_level: i32,
}

impl Filter {
    /// The filter's number in an HDF5 pipeline.
    pub const ID: u16 = 32020;

    /// Takes the filter's client data: version, integer size, delta and zig-zag on or off, zstd level.
    pub fn new(parameters: &[u32]) -> Result<Self> {
        let &[version, integer_size, delta_zigzag, ref rest @ ..] = parameters else {
            return Err(Error::corrupt("the VBZ filter has fewer than three parameters"));
        };
        if version > 1 {
            return Err(Error::unsupported(format_args!("VBZ version {version} is not supported")));
        }
        if !matches!(integer_size, 0 | 1 | 2 | 4) {
            return Err(Error::unsupported(format_args!(
                "VBZ integers of {integer_size} bytes are not supported"
            )));
        }
        let zstd_level = rest.first().map_or(1, |&level| level as i32);
        Ok(Self { version, integer_size: integer_size as usize, delta_zigzag: delta_zigzag != 0, zstd_level })
    }

    /// The number of bytes that a chunk says it decodes to.
    pub fn decoded_size(chunk: &[u8]) -> Result<usize> {
        Ok(Cursor::new(chunk).u32()? as usize)
    }

    /// How many integers `bytes` bytes hold.
    pub(crate) fn count(self, bytes: usize) -> Option<usize> {
        let size = self.integer_size.max(1);
        bytes.is_multiple_of(size).then_some(bytes / size)
    }

    /// The size of the layer under zstd, at most.
    pub(crate) fn packed_bound(self, count: usize) -> usize {
        if self.integer_size == 0 { count } else { count.div_ceil(4) + 4 * count }
    }
}
