//! Corrects draft contigs by the votes of the reads over them.

use rayon::prelude::*;

use crate::align::span;
use crate::chain::Chains;
use crate::nucleotide::{code_of_base, complement, letter};
use crate::place::CONTIG_SCOPE;
use crate::{Accuracy, Index, Operation, Sequences, Workspace};

/// Depth is tracked in bins of this many bases.
const BIN: usize = 128;

/// A longer gap is a break in the alignment, not a vote.
const MAX_GAP: usize = 30;

/// A ballot is a position among all contigs, above four bits of choice.
const CHOICES: usize = 16;
const INSERT: usize = 0;
const REPLACE: usize = 4;
const DELETE: usize = 8;
const READ_STARTS: usize = 9;
const READ_ENDS: usize = 10;

pub(crate) fn polish(
    mut contigs: Sequences<'static>,
    reads: &Sequences<'_>,
    accuracy: Accuracy,
) -> Sequences<'static> {
    let mut voters = None;
    for _ in 0..accuracy.polishing_rounds() {
        if contigs.bases().len() >= u32::MAX as usize / CHOICES {
            break;
        }
        let index = Index::new(contigs, accuracy);
        let voters = voters.get_or_insert_with(|| choose_voters(&index, reads));
        let cast = |workspace: &mut Workspace, &read: &usize| ballots(&index, reads.get(read), workspace);
        let mut all = voters.par_iter().map_init(Workspace::default, cast).collect::<Vec<_>>().concat();
        all.par_sort_unstable();
        contigs = count(index.sequences(), &all);
    }
    contigs
}

/// The earliest reads that bring every part of the contigs to a useful depth.
fn choose_voters(index: &Index<'_>, reads: &Sequences<'_>) -> Vec<usize> {
    let bins_under = |chains: &mut Chains, read: usize| {
        chains.search(index, reads.get(read), &CONTIG_SCOPE);
        let chain = chains.best()?;
        let (anchors, origin) = (chains.anchors(chain), index.sequences.span(chain.target).start);
        let bin = |anchor: usize| (origin + anchors[anchor].target as usize) / BIN;
        Some(bin(0)..=bin(anchors.len() - 1))
    };
    let mut depths = vec![0; index.sequences.bases().len() / BIN + 1];
    let mut voters = Vec::new();
    for batches in reads.batches().chunks(16) {
        let numbers = batches[0].start..batches[batches.len() - 1].end;
        let found: Vec<_> = numbers.clone().into_par_iter().map_init(Chains::default, bins_under).collect();
        let before = voters.len();
        for (read, bins) in numbers.clone().zip(found) {
            let Some(bins) = bins.map(|bins| &mut depths[bins]) else { continue };
            if 3 * bins.iter().filter(|&&depth| depth < index.accuracy.useful_depth()).count() > bins.len() {
                bins.iter_mut().for_each(|depth| *depth += 1);
                voters.push(read);
            }
        }
        if 32 * (voters.len() - before) < numbers.len() {
            break;
        }
    }
    voters
}

fn ballots(index: &Index<'_>, read: &[u8], workspace: &mut Workspace) -> Vec<u32> {
    let Some(placement) = index.place(read, workspace) else { return Vec::new() };
    let base =
        |at: usize| if placement.is_reverse { complement(read[read.len() - 1 - at]) } else { read[at] };
    let ballot = |position: usize, choice: usize| (position * CHOICES + choice) as u32;
    let mut position = index.sequences.span(placement.contig).start + placement.start;
    let mut ballots =
        vec![ballot(position, READ_STARTS), ballot(position + span(&placement.edits).1, READ_ENDS)];
    let mut at = 0;
    for edit in &placement.edits {
        match edit.operation() {
            Operation::Copy => {}
            _ if edit.length() > MAX_GAP => {}
            Operation::Replace => {
                ballots.push(ballot(position, REPLACE + usize::from(code_of_base(base(at)))))
            }
            Operation::Insert => ballots.push(ballot(position, INSERT + usize::from(code_of_base(base(at))))),
            Operation::Skip => {
                ballots.extend((position..position + edit.length()).map(|position| ballot(position, DELETE)))
            }
        }
        (at, position) = (at + edit.read_bases(), position + edit.source_bases());
    }
    ballots
}

/// The contigs with every change that wins its vote. `ballots` are sorted.
fn count(contigs: &Sequences<'_>, ballots: &[u32]) -> Sequences<'static> {
    let mut sites = ballots.chunk_by(|a, b| *a as usize / CHOICES == *b as usize / CHOICES).peekable();
    let (mut polished, mut contig, mut depth) = (Sequences::default(), Vec::new(), 0);
    let draft = contigs.bases();
    for span in (0..contigs.len()).map(|contig| contigs.span(contig)) {
        let mut copied = span.start;
        while let Some(site) = sites.next_if(|site| site[0] as usize / CHOICES < span.end) {
            let position = site[0] as usize / CHOICES;
            let mut votes = [0; CHOICES];
            site.iter().for_each(|&ballot| votes[ballot as usize % CHOICES] += 1);
            depth = depth + votes[READ_STARTS] - votes[READ_ENDS];
            if site.len() < 2 || 4 * site.len() < depth {
                continue;
            }
            contig.extend_from_slice(&draft[copied..position]);
            let favourite = |first: usize| {
                (0..4).map(|code| (votes[first + usize::from(code)], letter(code))).max().unwrap_or_default()
            };
            let (insertions, inserted) = favourite(INSERT);
            // A missing base draws its votes to several neighbouring places, so less than half is enough.
            if insertions >= 2 && 5 * insertions > 2 * depth && votes[READ_STARTS] + votes[READ_ENDS] < 2 {
                contig.push(inserted);
            }
            let (replacements, replacement) = favourite(REPLACE);
            let unchanged = depth.saturating_sub(votes[REPLACE..=DELETE].iter().sum());
            if votes[DELETE] <= unchanged.max(replacements) {
                contig.push(if replacements > unchanged { replacement } else { draft[position] });
            }
            copied = position + 1;
        }
        contig.extend_from_slice(&draft[copied..span.end]);
        polished.push(&contig);
        contig.clear();
    }
    polished
}
