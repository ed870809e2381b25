//! The steps that turn a source into a read.

/// What an [`Edit`] does. The values are the operation codes of FQXV.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Takes bases from the source.
    Copy = 0,
    /// Puts one base in the place of one of the source.
    Replace = 1,
    /// Adds bases that the source lacks.
    Insert = 2,
    /// Passes over bases of the source.
    Skip = 3,
}

/// An operation and its number of bases. New bases are not stored: they are those of the read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edit(u32);

impl Edit {
    /// What is done.
    #[inline]
    pub fn operation(self) -> Operation {
        [Operation::Copy, Operation::Replace, Operation::Insert, Operation::Skip][self.0 as usize % 4]
    }

    /// To how many bases.
    #[inline]
    pub fn length(self) -> usize {
        self.0 as usize / 4
    }

    /// How many bases of the read it yields.
    #[inline]
    pub fn read_bases(self) -> usize {
        if self.operation() == Operation::Skip { 0 } else { self.length() }
    }

    /// How many bases of the source it passes.
    #[inline]
    pub fn source_bases(self) -> usize {
        if self.operation() == Operation::Insert { 0 } else { self.length() }
    }

    #[inline]
    pub(crate) fn new(operation: Operation, length: usize) -> Self {
        Self(4 * length as u32 + operation as u32)
    }

    /// About how many half bits it saves over storing its bases at two bits each.
    #[inline]
    pub(crate) fn gain(self, copy_cost: i32) -> i64 {
        let (per_base, cost) = [(4, copy_cost), (0, 3), (0, 5), (0, 5)][self.0 as usize % 4];
        per_base * self.length() as i64 - i64::from(cost)
    }
}

/// Adds an edit, joined to the last if they are of a kind that has a length.
#[inline]
pub(crate) fn push(edits: &mut Vec<Edit>, operation: Operation, length: usize) {
    match edits.last_mut() {
        _ if length == 0 => {}
        Some(last) if last.operation() == operation && operation != Operation::Replace => {
            last.0 += 4 * length as u32
        }
        _ => edits.push(Edit::new(operation, length)),
    }
}
