//! Symbols of two or four bits, the first in the lowest bits of a byte.

use seqcask_cpu::Level;

/// Replaces `packed` with the codes of `symbols`, `PER_BYTE` to a byte. Unused bits at the end are zero.
#[inline(always)]
pub(super) fn pack<const PER_BYTE: usize>(symbols: &[u8], code: impl Fn(u8) -> u8, packed: &mut Vec<u8>) {
    const BATCH: usize = 1024;
    packed.resize(symbols.len().div_ceil(PER_BYTE), 0);
    Level::current().specialize(
        #[inline(always)]
        |_| {
            let mut codes = [0; BATCH];
            for (symbols, packed) in symbols.chunks(BATCH).zip(packed.chunks_mut(BATCH / PER_BYTE)) {
                for (to, &symbol) in codes.iter_mut().zip(symbols) {
                    *to = code(symbol);
                }
                codes[symbols.len()..].fill(0);
                for (byte, group) in packed.iter_mut().zip(codes.as_chunks::<PER_BYTE>().0) {
                    *byte = match group[..] {
                        [a, b] => (u16::from_le_bytes([a, b]).wrapping_mul(0x0110) >> 8) as u8,
                        [a, b, c, d] => {
                            (u32::from_le_bytes([a, b, c, d]).wrapping_mul(0x0104_1040) >> 24) as u8
                        }
                        _ => unreachable!("a byte holds two or four symbols"),
                    };
                }
            }
        },
    );
}

/// Fills `out` with the letters of the codes in `packed`, which has enough of them.
pub(super) fn unpack<const PER_BYTE: usize>(level: Level, packed: &[u8], letters: &[u8; 16], out: &mut [u8]) {
    let bits = 8 / PER_BYTE;
    #[cfg(target_arch = "x86_64")]
    let done = super::packing_avx2::unpack::<PER_BYTE>(level, packed, letters, out);
    #[cfg(not(target_arch = "x86_64"))]
    let (done, _) = (0, level);
    let group = |byte: usize| -> [u8; PER_BYTE] {
        std::array::from_fn(|at| letters[(byte >> (bits * at)) % (1 << bits)])
    };
    let groups: [_; 256] = std::array::from_fn(group);
    let ((whole, rest), packed) = (out[done..].as_chunks_mut(), &packed[done / PER_BYTE..]);
    whole.iter_mut().zip(packed).for_each(|(to, &byte)| *to = groups[usize::from(byte)]);
    if let Some(&last) = packed.get(whole.len()) {
        rest.copy_from_slice(&groups[usize::from(last)][..rest.len()]);
    }
}
