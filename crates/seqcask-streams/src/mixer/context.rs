//! The context of a position: three earlier qualities, and the bases around it.
//!
//! The format packs these into a 22-bit key, of which few values can occur. Here the possible contexts are numbered
//! densely, with the last quality varying fastest, so that they take little cache and neighbours can be fetched early.

use seqcask_overlap::nucleotide::{code_of_base, is_base};

/// The bases at a position and the next two, with either the base before or the length of a run of 2 to 7.
const BASE_CONTEXTS: usize = 64 * (4 + 6);

/// Sorts the last three qualities into classes.
#[derive(Clone, Debug)]
pub(super) struct Quantiser {
    /// What each symbol adds to the contexts of the next three positions.
    steps: [[u32; 3]; 128],
    /// For each of the three, what its classes add to the format's key.
    classes: [Vec<u32>; 3],
    /// The number of quality contexts.
    product: u32,
}

impl Quantiser {
    fn new(symbols: usize, fields: impl Fn(usize) -> [u8; 3]) -> Self {
        let (mut steps, mut classes, mut product) = ([[0; 3]; 128], [const { Vec::new() }; 3], 1);
        for (age, (mask, shift)) in [(63, 0), (7, 6), (3, 20)].into_iter().enumerate() {
            for (symbol, steps) in steps.iter_mut().enumerate().take(symbols) {
                let bits = u32::from(fields(symbol)[age] & mask) << shift;
                if !classes[age].contains(&bits) {
                    classes[age].push(bits);
                }
                steps[age] = product * classes[age].iter().take_while(|&&class| class != bits).count() as u32;
            }
            product *= classes[age].len() as u32;
        }
        Self { steps, classes, product }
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

    pub(super) fn contexts(&self) -> usize {
        BASE_CONTEXTS * self.product as usize
    }

    /// How many neighbouring contexts differ in the last quality alone.
    pub(super) fn last_classes(&self) -> usize {
        self.classes[0].len()
    }

    /// What `symbol` adds to the context that follows it.
    #[inline(always)]
    pub(super) fn step(&self, symbol: usize) -> u32 {
        self.steps[symbol % 128][0]
    }

    /// The format's key of a context.
    pub(super) fn key(&self, mut context: u32) -> u32 {
        let mut key = 0;
        for classes in &self.classes {
            key |= classes[context as usize % classes.len()];
            context /= classes.len() as u32;
        }
        let (here, next, second_next, kind) = (context & 3, context >> 2 & 3, context >> 4 & 3, context >> 6);
        let (before, run) = if kind < 4 { (kind, 1) } else { (here, kind - 2) };
        key | here << 9 | next << 11 | run << 13 | before << 16 | second_next << 18
    }
}

/// What the symbols so far add to the contexts of the next three positions.
pub(super) struct History<'a> {
    quantiser: &'a Quantiser,
    sums: [u32; 3],
}

impl<'a> History<'a> {
    /// Before a read, the lowest quality is taken to have come three times. Its classes are the first.
    #[inline(always)]
    pub(super) fn new(quantiser: &'a Quantiser) -> Self {
        Self { quantiser, sums: [0; 3] }
    }

    #[inline(always)]
    pub(super) fn context(&self, bases: u16) -> u32 {
        self.sums[0] + u32::from(bases) * self.quantiser.product
    }

    /// The context of the position after this one, less this one's [`Quantiser::step`].
    #[inline(always)]
    pub(super) fn partial_next_context(&self, bases: u16) -> u32 {
        self.sums[1] + u32::from(bases) * self.quantiser.product
    }

    #[inline(always)]
    pub(super) fn push(&mut self, symbol: usize) {
        let [first, second, third] = self.quantiser.steps[symbol % 128];
        self.sums = [self.sums[1] + first, self.sums[2] + second, third];
    }
}

/// Works out the base context of each position of a read.
#[derive(Default)]
pub(super) struct BaseContexts {
    /// The code of each base, after one zero and before two.
    codes: Vec<u8>,
    /// Whether each base repeats the one before, after five zeros.
    repeats: Vec<u8>,
    contexts: Vec<u16>,
}

impl BaseContexts {
    /// Each step is a pass of its own over whole arrays, which makes it vector code.
    pub(super) fn of(&mut self, read: &[u8]) -> &[u16] {
        let length = read.len();
        let Self { codes, repeats, contexts } = self;
        codes.clear();
        codes.push(0);
        codes.extend(read.iter().map(|&base| code_of_base(base) * u8::from(is_base(base & !0x20))));
        codes.extend([0; 2]);
        repeats.clear();
        repeats.extend([0; 6]);
        repeats.extend(read.iter().zip(&read[length.min(1)..]).map(|(a, b)| u8::from(a == b).wrapping_neg()));

        let [before, here, next, second_next] = std::array::from_fn(|shift| &codes[shift..][..length]);
        let repeats: [&[u8]; 6] = std::array::from_fn(|shift| &repeats[shift..][..length]);
        contexts.resize(length, 0);
        let contexts = &mut contexts[..length];
        for at in 0..length {
            let run = repeats.iter().fold(1, |run, repeats| (run & repeats[at]) + 1);
            let kind = if run == 1 { before[at] } else { run + 2 };
            contexts[at] = u16::from(here[at] | next[at] << 2 | second_next[at] << 4) | u16::from(kind) << 6;
        }
        contexts
    }
}
