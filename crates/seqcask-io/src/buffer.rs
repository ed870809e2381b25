use bytemuck::Zeroable;

use crate::{Error, Result};

/// The first `len` items of a reusable buffer, whose content is arbitrary: left over, or zeros if it had to grow.
///
/// Fresh memory is untouched until it is written, and running out of it is an error rather than an abort.
#[inline]
pub fn grow_zeroed<T: Zeroable>(buffer: &mut Vec<T>, len: usize) -> Result<&mut [T]> {
    if buffer.len() < len {
        let room = len.max(buffer.len().saturating_add(buffer.len() / 2));
        *buffer = Vec::new();
        *buffer = bytemuck::allocation::try_zeroed_vec(room).map_err(|()| {
            Error::over_limit(format_args!("no memory for {} bytes", len.saturating_mul(size_of::<T>())))
        })?;
    }
    Ok(&mut buffer[..len])
}
