//! The contexts of modes 0 and 1, numbered densely so that their models take as little cache as possible.

use seqcask_entropy::CountModel;

/// What a symbol adds to the context as the last, second last and third last one, and its character.
#[derive(Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Weights {
    last: u32,
    second: u32,
    third: u32,
    pub(super) character: u8,
}

/// A model that never straddles more cache lines than it must.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Aligned<const LANES: usize>(pub(super) CountModel<LANES>);

/// How an alphabet's contexts are numbered.
pub(super) struct Numbering {
    pub(super) weights: [Weights; 128],
    /// The number of contexts that the recent symbols alone can form.
    recent: usize,
    symbols: usize,
}

impl Numbering {
    pub(super) fn new<P: Place>(_: &P, alphabet: &[u8]) -> Self {
        let mut weights = [Weights::default(); 128];
        let mut stride = 1;
        let [last, second, third] = P::FIELDS.map(|(divisor, modulus)| {
            let (mut classes, step) = (Vec::new(), stride);
            let numbers: Vec<u32> = alphabet
                .iter()
                .map(|character| {
                    let class = (character - alphabet[0]) / divisor % modulus;
                    let number = classes.iter().position(|&known| known == class).unwrap_or(classes.len());
                    classes.extend((number == classes.len()).then_some(class));
                    (number * step) as u32
                })
                .collect();
            stride *= classes.len();
            numbers
        });
        for (symbol, &character) in alphabet.iter().enumerate() {
            weights[symbol] =
                Weights { last: last[symbol], second: second[symbol], third: third[symbol], character };
        }
        Self { weights, recent: stride, symbols: alphabet.len() }
    }

    /// Fresh models for all contexts of reads of these lengths.
    pub(super) fn models<const LANES: usize>(
        &self,
        place: &impl Place,
        lengths: &[u32],
    ) -> Vec<Aligned<LANES>> {
        let count = self.recent * place.count(lengths.iter().copied().max().unwrap_or(0) as usize);
        let mut models = Vec::with_capacity(count);
        seqcask_cpu::prefer_huge_pages(&models);
        models.resize(count, Aligned(CountModel::new(self.symbols)));
        models
    }

    /// The state at the start of a read, which begins at `start` of the block.
    #[inline(always)]
    pub(super) fn begin<P: Place>(&self, place: &P, start: usize, length: usize) -> Context<P> {
        let (place, first) = place.begin(start, length);
        Context { index: first * self.recent, place, recent: self.recent, pending: 0, pending_later: 0 }
    }
}

/// The context of the next symbol of a read.
pub(super) struct Context<P> {
    pub(super) index: usize,
    place: P,
    recent: usize,
    /// What earlier symbols add to the next index, and to the one after it.
    pending: u32,
    pending_later: u32,
}

impl<P: Place> Context<P> {
    /// Moves past `symbol`, which stood at `position` of its read.
    #[inline(always)]
    pub(super) fn advance(&mut self, weights: &Weights, symbol: usize, position: usize) {
        let place = self.place.after(symbol, position, self.recent);
        self.index = place + self.pending as usize + weights.last as usize;
        self.pending = weights.second + self.pending_later;
        self.pending_later = weights.third;
    }
}

/// The part of a context that is not the recent symbols.
pub(super) trait Place: Sized {
    /// The divisor and modulus that coarsen the last, second last and third last quality.
    const FIELDS: [(u8, u8); 3];
    /// The number of places in reads of up to `longest` bases.
    fn count(&self, longest: usize) -> usize;
    /// The state for a new read, and the place of its first symbol.
    fn begin(&self, start: usize, length: usize) -> (Self, usize);
    /// The place that follows `symbol`, times `stride`.
    fn after(&mut self, symbol: usize, position: usize, stride: usize) -> usize;
}

/// Mode 0: the position, and how often the quality has changed.
#[derive(Default)]
pub(super) struct Position {
    previous: Option<usize>,
    changes: usize,
}

const CHANGE_CLASSES: usize = 4;

#[inline(always)]
fn position_class(position: usize) -> usize {
    static CLASSES: [u8; 256] = {
        let mut classes = [0; 256];
        let mut position = 0;
        while position < classes.len() {
            classes[position] = if position < 16 { position / 2 } else { 8 + position / 32 } as u8;
            position += 1;
        }
        classes
    };
    CLASSES[position.min(255)].into()
}

impl Place for Position {
    const FIELDS: [(u8, u8); 3] = [(1, 64), (4, 16), (16, 4)];

    fn count(&self, longest: usize) -> usize {
        (position_class(longest) + 1) * CHANGE_CLASSES
    }

    #[inline(always)]
    fn begin(&self, _: usize, _: usize) -> (Self, usize) {
        (Self::default(), 0)
    }

    #[inline(always)]
    fn after(&mut self, symbol: usize, position: usize, stride: usize) -> usize {
        let unchanged = (position_class(position + 1) * CHANGE_CLASSES + self.changes) * stride;
        // Most of a read lies past its third change, where nothing more needs tracking.
        if self.changes == CHANGE_CLASSES - 1 {
            return unchanged;
        }
        let changed = self.previous.replace(symbol).unwrap_or(symbol) != symbol;
        self.changes += usize::from(changed);
        std::hint::select_unpredictable(changed, unchanged + stride, unchanged)
    }
}

/// Mode 1: this base, the next, and the length of the run that this one ends.
pub(super) struct Bases<'a> {
    bases: &'a [u8],
    /// The length of the run, less one.
    run: usize,
}

impl<'a> Bases<'a> {
    pub(super) fn new(bases: &'a [u8]) -> Self {
        Self { bases, run: 0 }
    }

    #[inline(always)]
    fn place(&self, position: usize) -> usize {
        static CODES: [u8; 256] = {
            let mut codes = [0; 256];
            (codes[b'C' as usize], codes[b'G' as usize], codes[b'T' as usize]) = (1, 2, 3);
            (codes[b'c' as usize], codes[b'g' as usize], codes[b't' as usize]) = (1, 2, 3);
            codes
        };
        let code = |position| self.bases.get(position).map_or(0, |&base: &u8| CODES[usize::from(base)]);
        self.run * 16 + usize::from(code(position) * 4 + code(position + 1))
    }
}

impl Place for Bases<'_> {
    const FIELDS: [(u8, u8); 3] = [(2, 64), (8, 8), (1, 1)];

    fn count(&self, _: usize) -> usize {
        7 * 16
    }

    #[inline(always)]
    fn begin(&self, start: usize, length: usize) -> (Self, usize) {
        let read = Self::new(&self.bases[start..][..length]);
        let first = read.place(0);
        (read, first)
    }

    #[inline(always)]
    fn after(&mut self, _: usize, position: usize, stride: usize) -> usize {
        let continues = matches!(self.bases.get(position..position + 2), Some([this, next]) if this == next);
        self.run = std::hint::select_unpredictable(continues, (self.run + 1).min(6), 0);
        self.place(position + 1) * stride
    }
}

/// Calls a function with the fewest lanes that hold an alphabet, as its first generic argument.
macro_rules! with_lanes {
    ($symbols:expr, $function:ident($($argument:expr),*)) => {
        match $symbols {
            ..16 => $function::<16>($($argument),*),
            16..32 => $function::<32>($($argument),*),
            32..48 => $function::<48>($($argument),*),
            48..64 => $function::<64>($($argument),*),
            _ => $function::<96>($($argument),*),
        }
    };
}
pub(super) use with_lanes;
