//! Corrects draft contigs by the votes of the reads over them.

use rayon::prelude::*;

use crate::chain::Chains;
use crate::nucleotide::{code_of_base, complement, letter};
use crate::place::CONTIG_SCOPE;
use crate::{Accuracy, Index, Operation, Sequences, Workspace};

/// Depth is tracked in bins of this many bases.
const BIN: usize = 128;

/// A longer gap is a break in the alignment, not a vote.
const MAX_GAP: usize = 30;

/// Votes are counted over this many positions at a time.
const WINDOW: usize = 1 << 13;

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
        let ballots: Vec<_> = voters.par_iter().map_init(Workspace::default, cast).collect();
        contigs = amended(index.sequences(), &count(index.sequences().bases(), &ballots));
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

/// The ballots of one read, by position.
fn ballots(index: &Index<'_>, read: &[u8], workspace: &mut Workspace) -> Vec<u32> {
    let Some(placement) = index.place(read, workspace) else { return Vec::new() };
    let base =
        |at: usize| if placement.is_reverse { complement(read[read.len() - 1 - at]) } else { read[at] };
    let ballot = |position: usize, choice: usize| (position * CHOICES + choice) as u32;
    let mut position = index.sequences.span(placement.contig).start + placement.start;
    let mut ballots = vec![ballot(position, READ_STARTS)];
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
    ballots.push(ballot(position, READ_ENDS));
    ballots.shrink_to_fit();
    ballots
}

/// What takes the place of one base of the draft: a base before it, and itself or another.
struct Change {
    position: usize,
    bases: [Option<u8>; 2],
}

/// The changes that win their vote, in order.
fn count(draft: &[u8], ballots: &[Vec<u32>]) -> Vec<Change> {
    let position = |ballot: &u32| *ballot as usize / CHOICES;
    let mut windows = vec![Vec::new(); draft.len() / WINDOW + 1];
    for read in ballots.iter().filter(|read| !read.is_empty()) {
        let (first, last) = (position(&read[0]) / WINDOW, position(&read[read.len() - 1]) / WINDOW);
        windows[first..=last].iter_mut().for_each(|window| window.push(&read[..]));
    }
    let count_window = |(number, (bases, reads)): (usize, (&[u8], Vec<&[u32]>))| {
        let start = number * WINDOW;
        let (mut sites, mut depth) = (vec![[0u32; CHOICES]; WINDOW], 0);
        for read in reads {
            let passed = read.partition_point(|ballot| position(ballot) < start);
            depth += u32::from(passed > 0);
            for ballot in read[passed..].iter().take_while(|ballot| position(ballot) < start + WINDOW) {
                sites.as_flattened_mut()[*ballot as usize - start * CHOICES] += 1;
            }
        }
        let changes = (start..).zip(bases).zip(&sites).filter_map(|((position, &base), votes)| {
            depth = depth + votes[READ_STARTS] - votes[READ_ENDS];
            let bases = winners(base, votes, depth);
            (bases != [None, Some(base)]).then_some(Change { position, bases })
        });
        changes.collect::<Vec<_>>()
    };
    draft.par_chunks(WINDOW).zip(windows).enumerate().flat_map_iter(count_window).collect()
}

fn winners(base: u8, votes: &[u32; CHOICES], depth: u32) -> [Option<u8>; 2] {
    let against: u32 = votes[REPLACE..=DELETE].iter().sum();
    if against + votes[INSERT..REPLACE].iter().sum::<u32>() < 2.max(depth / 4) {
        return [None, Some(base)];
    }
    let favourite = |first: usize| {
        (0..4).map(|code| (votes[first + usize::from(code)], letter(code))).max().unwrap_or_default()
    };
    let ((insertions, inserted), (replacements, replacement)) = (favourite(INSERT), favourite(REPLACE));
    // A missing base draws its votes to several neighbouring places, so less than half is enough.
    let is_missing =
        insertions >= 2 && 5 * insertions > 2 * depth && votes[READ_STARTS] + votes[READ_ENDS] < 2;
    let unchanged = depth.saturating_sub(against);
    let kept = if replacements > unchanged { replacement } else { base };
    [is_missing.then_some(inserted), (votes[DELETE] <= unchanged.max(replacements)).then_some(kept)]
}

fn amended(contigs: &Sequences<'_>, changes: &[Change]) -> Sequences<'static> {
    let (mut amended, mut contig, mut changes) =
        (Sequences::default(), Vec::new(), changes.iter().peekable());
    for span in (0..contigs.len()).map(|contig| contigs.span(contig)) {
        let mut copied = span.start;
        while let Some(change) = changes.next_if(|change| change.position < span.end) {
            contig.extend_from_slice(&contigs.bases()[copied..change.position]);
            contig.extend(change.bases.iter().flatten());
            copied = change.position + 1;
        }
        contig.extend_from_slice(&contigs.bases()[copied..span.end]);
        amended.push(&contig);
        contig.clear();
    }
    amended
}
