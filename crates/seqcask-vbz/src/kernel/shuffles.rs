//! Byte shuffles between eight packed values and eight 16-bit lanes, one per control byte.

/// Aligned so that no shuffle straddles a cache line.
#[repr(align(16))]
pub(super) struct Shuffles(pub(super) [[u8; 16]; 256]);

pub(super) static SPREAD: Shuffles = build(true);
pub(super) static SQUEEZE: Shuffles = build(false);

/// The index that gives a zero byte, on x86 and Arm alike.
const ZERO: u8 = 0x80;

const fn build(spread: bool) -> Shuffles {
    let mut table = [[ZERO; 16]; 256];
    let mut control = 0;
    while control < 256 {
        let (mut packed, mut unpacked) = (0, 0);
        while unpacked < 16 {
            if unpacked % 2 == 0 || control >> (unpacked / 2) & 1 == 1 {
                let (to, from) = if spread { (unpacked, packed) } else { (packed, unpacked) };
                table[control][to] = from as u8;
                packed += 1;
            }
            unpacked += 1;
        }
        control += 1;
    }
    Shuffles(table)
}
