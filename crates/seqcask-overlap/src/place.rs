//! A read as edits of one contig.

use crate::align::saved_bits;
use crate::edit::{self, Edit, Operation};
use crate::index::Scope;
use crate::nucleotide::extend_oriented;
use crate::{Index, Workspace};

/// Copies of a repeat that a search follows.
pub(crate) const CONTIG_SCOPE: Scope = Scope::Outside { span: 0..0, limit: 8 };

/// About what a placement's contig, strand and start cost, in bits.
const PLACEMENT_COST: i64 = 40;

/// Where a whole read lies on a contig.
#[derive(Clone, Debug)]
pub struct Placement {
    /// The contig's number.
    pub contig: usize,
    /// Whether the edits yield the read's reverse complement.
    pub is_reverse: bool,
    /// Where in the contig the edits begin.
    pub start: usize,
    /// They yield the whole read: ends that do not align are insertions. The last is no skip.
    pub edits: Vec<Edit>,
    /// About how many bits this saves over two bits a base.
    pub saved_bits: usize,
}

impl Placement {
    /// How many bases of the read are copied or replaced.
    pub fn aligned_bases(&self) -> usize {
        self.edits.iter().map(|edit| edit.read_bases().min(edit.source_bases())).sum()
    }
}

impl Index<'_> {
    /// Places `read` on the indexed sequence that fits it best, if that saves anything.
    pub fn place(&self, read: &[u8], workspace: &mut Workspace) -> Option<Placement> {
        let Workspace { chains, aligner, turned } = workspace;
        chains.search(self, read, &CONTIG_SCOPE);
        let chain = chains.best()?;
        turned.clear();
        extend_oriented(turned, read, chain.is_reverse);
        let mut aligned = Vec::with_capacity(read.len() / 16);
        let contig = self.sequences.get(chain.target);
        let extent = aligner.align(self.accuracy, [turned, contig], chains.anchors(chain), &mut aligned);

        let mut edits = Vec::with_capacity(aligned.len() + 2);
        edit::push(&mut edits, Operation::Insert, extent.read.start);
        edits.extend(aligned);
        edit::push(&mut edits, Operation::Insert, read.len() - extent.read.end);
        while edits.pop_if(|edit| edit.operation() == Operation::Skip).is_some() {}
        let saved_bits = usize::try_from(saved_bits(&edits, self.accuracy) - PLACEMENT_COST).ok()?;
        Some(Placement {
            contig: chain.target,
            is_reverse: chain.is_reverse,
            start: extent.source.start,
            edits,
            saved_bits,
        })
    }
}
