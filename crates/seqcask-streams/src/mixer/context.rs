//! The 22-bit key of a position: three earlier qualities, and the bases around it.

use seqcask_overlap::nucleotide::{code_of_base, is_base};

/// What each symbol adds to the keys of the next three positions.
#[derive(Clone, Debug)]
pub(super) struct Quantiser(pub(super) [[u32; 3]; 128]);

impl Quantiser {
    fn new(symbols: usize, fields: impl Fn(usize) -> [u8; 3]) -> Self {
        Self(std::array::from_fn(|symbol| {
            let [first, second, third] =
                if symbol < symbols { fields(symbol).map(u32::from) } else { [0; 3] };
            [first & 63, (second & 7) << 6, (third & 3) << 20]
        }))
    }

    pub(super) fn fixed(alphabet: &[u8]) -> Self {
        Self::new(alphabet.len(), |symbol| [1, 3, 4].map(|shift| (alphabet[symbol] - alphabet[0]) >> shift))
    }

    /// `table` has two bytes for each symbol.
    pub(super) fn stored(table: &[u8]) -> Self {
        Self::new(table.len() / 2, |symbol| {
            [table[2 * symbol], table[2 * symbol + 1] >> 3, table[2 * symbol + 1]]
        })
    }
}

/// What the symbols so far add to the keys of the next three positions.
pub(super) struct History([u32; 3]);

impl History {
    /// Before a read, the lowest quality is taken to have come three times.
    #[inline(always)]
    pub(super) fn new(quantiser: &Quantiser) -> Self {
        let mut history = Self([0; 3]);
        (0..3).for_each(|_| history.push(quantiser, 0));
        history
    }

    #[inline(always)]
    pub(super) fn key(&self, base_bits: u16) -> u32 {
        self.0[0] | u32::from(base_bits) << 9
    }

    /// The key of the position after this one, less what this one's symbol will add.
    #[inline(always)]
    pub(super) fn partial_next_key(&self, base_bits: u16) -> u32 {
        self.0[1] | u32::from(base_bits) << 9
    }

    #[inline(always)]
    pub(super) fn push(&mut self, quantiser: &Quantiser, symbol: usize) {
        let [first, second, third] = quantiser.0[symbol % 128];
        self.0 = [self.0[1] | first, self.0[2] | second, third];
    }
}

/// What the bases of a read add to the key of each position, shifted down by nine.
#[derive(Default)]
pub(super) struct BaseBits {
    /// The code of each base, after one zero and before two.
    codes: Vec<u8>,
    /// Whether each base repeats the one before, after five zeros.
    repeats: Vec<u8>,
    bits: Vec<u16>,
}

impl BaseBits {
    /// Each step is a pass of its own over whole arrays, which makes it vector code.
    pub(super) fn of(&mut self, read: &[u8]) -> &[u16] {
        let length = read.len();
        let Self { codes, repeats, bits } = self;
        codes.clear();
        codes.push(0);
        codes.extend(read.iter().map(|&base| code_of_base(base) * u8::from(is_base(base & !0x20))));
        codes.extend([0; 2]);
        repeats.clear();
        repeats.extend([0; 6]);
        repeats.extend(read.iter().zip(&read[length.min(1)..]).map(|(a, b)| u8::from(a == b).wrapping_neg()));

        let [before, here, next, second_next] = std::array::from_fn(|shift| &codes[shift..][..length]);
        let repeats: [&[u8]; 6] = std::array::from_fn(|shift| &repeats[shift..][..length]);
        bits.resize(length, 0);
        let bits = &mut bits[..length];
        for at in 0..length {
            let run = repeats.iter().fold(1, |run, repeats| (run & repeats[at]) + 1);
            let (near, far) = (here[at] | next[at] << 2 | run << 4, before[at] | second_next[at] << 2);
            bits[at] = u16::from(near) | u16::from(far) << 7;
        }
        bits
    }
}
