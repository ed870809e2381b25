use fastrand::Rng;

use crate::nucleotide::{extend_oriented, letter};
use crate::{Accuracy, DepthGauge, Edit, Index, Operation, Sequences, Workspace};

pub(crate) fn random_bases(rng: &mut Rng, length: usize) -> Vec<u8> {
    (0..length).map(|_| letter(rng.u8(..4))).collect()
}

pub(crate) fn mutated(rng: &mut Rng, bases: &[u8], errors_per_1000: u32) -> Vec<u8> {
    let mut read = Vec::new();
    for &base in bases {
        match (rng.u32(..1000) < errors_per_1000, rng.u8(..3)) {
            (false, _) => read.push(base),
            (true, 0) => read.push(letter(rng.u8(..4))),
            (true, 1) => read.extend([letter(rng.u8(..4)), base]),
            (true, _) => {}
        }
    }
    read
}

/// Checks that `edits` make all of `read` from the start of `source`.
pub(crate) fn check_edits(edits: &[Edit], mut read: &[u8], mut source: &[u8]) {
    for edit in edits {
        assert!(edit.operation() != Operation::Copy || read[..edit.length()] == source[..edit.length()]);
        (read, source) = (&read[edit.read_bases()..], &source[edit.source_bases()..]);
    }
    assert!(read.is_empty());
}

fn oriented(bases: &[u8], is_reverse: bool) -> Vec<u8> {
    let mut out = Vec::new();
    extend_oriented(&mut out, bases, is_reverse);
    out
}

fn sequenced(rng: &mut Rng, genome: &[u8], depth: usize, errors_per_1000: u32) -> Sequences<'static> {
    let mut reads = Sequences::default();
    while reads.bases().len() < depth * genome.len() {
        let start = rng.usize(..genome.len());
        let part = oriented(&genome[start..genome.len().min(start + rng.usize(..8000))], rng.bool());
        reads.push(&mutated(rng, &part, errors_per_1000));
    }
    reads
}

const SETS: [(Accuracy, u32); 3] = [(Accuracy::High, 2), (Accuracy::Medium, 20), (Accuracy::Low, 100)];

#[test]
fn contigs_come_close_to_the_genome() {
    let mut rng = Rng::with_seed(1);
    let genome = random_bases(&mut rng, 40_000);
    for (accuracy, errors) in SETS {
        let reads = sequenced(&mut rng, &genome, 20, errors);
        let contigs = Index::new(Index::new(reads, accuracy).assemble(1 << 20), accuracy);
        assert!(contigs.sequences().bases().len() < 50_000, "{accuracy:?}");
        let inner = &genome[8000..];
        let placement = contigs.place(inner, &mut Workspace::default()).unwrap();
        let contig = &contigs.sequences().get(placement.contig)[placement.start..];
        check_edits(&placement.edits, &oriented(inner, placement.is_reverse), contig);
        // A single read would differ in 32 times as many places as its rate.
        assert!(placement.edits.len() < 10 + 8 * errors as usize, "{accuracy:?}: {}", placement.edits.len());
    }
}

#[test]
fn tiles_rebuild_their_parts_and_cover_what_was_seen_before() {
    let mut rng = Rng::with_seed(2);
    let genome = random_bases(&mut rng, 30_000);
    for (accuracy, errors) in SETS {
        let index = Index::new(sequenced(&mut rng, &genome, 8, errors), accuracy);
        let (reads, mut covered) = (index.sequences(), 0);
        for (number, read) in reads.iter().enumerate() {
            let tiles = index.tile(number, &mut Workspace::default());
            assert!(tiles.array_windows().all(|[left, right]| left.span.end <= right.span.start));
            for tile in tiles {
                assert!(tile.source < number);
                check_edits(
                    &tile.edits,
                    &read[tile.span.clone()],
                    &oriented(reads.get(tile.source), tile.is_reverse)[tile.offset..],
                );
                covered += tile.span.len();
            }
        }
        assert!(covered > 6 * genome.len(), "{accuracy:?}: {covered}");
    }
}

#[test]
fn the_gauge_tells_deep_from_shallow() {
    let mut rng = Rng::with_seed(3);
    let genome = random_bases(&mut rng, 300_000);
    let mut gauge = DepthGauge::new(&sequenced(&mut rng, &genome, 1, 20), Accuracy::Medium);
    gauge.add(&Sequences::new(random_bases(&mut rng, 100_000), &[100_000]));
    assert_eq!(gauge.percent(), 0);
    gauge.add(&sequenced(&mut rng, &genome, 5, 20));
    assert!((400..600).contains(&gauge.percent()), "{}", gauge.percent());
}

#[test]
fn qualities_tell_the_accuracy() {
    let guesses = [b"++++", b"5555", b"~~I?"].map(|qualities| Accuracy::from_qualities(qualities));
    assert_eq!(guesses, [Accuracy::Low, Accuracy::Medium, Accuracy::High]);
}
