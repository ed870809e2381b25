use fastrand::Rng;
use seqcask_overlap::nucleotide::{letter, reverse_complement};

use super::*;
use crate::quality::{self, Binning};

#[derive(Default)]
struct Reads {
    bases: Vec<u8>,
    qualities: Vec<u8>,
    lengths: Vec<u32>,
}

fn random_bases(rng: &mut Rng, length: usize) -> Vec<u8> {
    (0..length).map(|_| letter(rng.u8(..4))).collect()
}

impl Reads {
    /// Reads from both strands, some empty or tiny, with errors of every kind at Phred `quality`.
    fn sequenced(rng: &mut Rng, genome: &[u8], total: usize, quality: u8) -> Self {
        let (mut reads, rarity) = (Self::default(), 10f64.powf(f64::from(quality) / 10.0) as u32);
        while reads.bases.len() < total {
            let longest = if rng.u8(..10) == 0 { 3 } else { 8000 };
            let length = rng.usize(..longest).min(genome.len());
            let mut read = Vec::new();
            for &base in &genome[rng.usize(..=genome.len() - length)..][..length] {
                match rng.u32(..30 * rarity) {
                    0..10 => read.push(letter(rng.u8(..4))),
                    10..19 => read.extend([base, base]),
                    19 => read.push(*rng.choice(b"NRa.").unwrap()),
                    20..30 => {}
                    _ => read.push(base),
                }
            }
            if rng.bool() {
                reverse_complement(&mut read);
            }
            reads.qualities.extend(read.iter().map(|_| b'!' + quality + rng.u8(..3)));
            reads.lengths.push(read.len() as u32);
            reads.bases.extend(read);
        }
        reads
    }

    fn block(&self) -> Block<'_> {
        Block { bases: &self.bases, qualities: &self.qualities, lengths: &self.lengths }
    }

    /// The sequence stream, checked to give the reads back.
    fn coded(&self, effort: Effort, shared: Option<&SharedContigs>) -> Vec<u8> {
        let (mut coded, mut bases, mut lengths) = (Vec::new(), vec![b'?'; 99], vec![7]);
        self.block().encode_sequence(effort, shared, &mut coded);
        let reference = shared.map(|shared| Reference::decode(&shared.frame_content()).unwrap());
        decode_sequence(&coded, self.lengths.len(), reference.as_ref(), &mut bases, &mut lengths).unwrap();
        assert!(bases == self.bases && lengths == self.lengths);
        coded
    }
}

/// For each method that needs no frame: reads that suit it, and the most tenths of a bit that a base may take.
fn kinds_of_reads() -> [(u8, Reads, usize); 4] {
    let rng = &mut Rng::with_seed(1);
    let (small, large) = (random_bases(rng, 20_000), random_bases(rng, 10_000_000));
    let tandem = random_bases(rng, 300).repeat(100);
    [
        (0, Reads::sequenced(rng, &large, 100_000, 30), 21),
        (1, Reads::sequenced(rng, &small, 400_000, 11), 12),
        (3, Reads::sequenced(rng, &tandem, 100_000, 40), 2),
        (4, Reads::sequenced(rng, &small, 400_000, 25), 5),
    ]
}

#[test]
fn each_kind_of_reads_gets_its_method_at_any_thread_count() {
    for (method, reads, most) in kinds_of_reads() {
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| reads.coded(Effort::Balanced, None))
        };
        let coded = on(1);
        assert!(
            coded[0] == method && 80 * coded.len() < most * reads.bases.len(),
            "{method}: {} {}",
            coded[0],
            coded.len()
        );
        assert!(on(3) == coded);
        assert!(reads.coded(Effort::Max, None).len() <= coded.len() + coded.len() / 100);
        reads.coded(Effort::Quick, None);
    }
    for lengths in [vec![], vec![0, 0]] {
        Reads { lengths, ..Reads::default() }.coded(Effort::Max, None);
    }
}

#[test]
fn damaged_streams_never_panic() {
    let mut rng = Rng::with_seed(2);
    for (_, reads, _) in kinds_of_reads() {
        let coded = reads.coded(Effort::Balanced, None);
        let noticed = (0..100).filter(|_| {
            let (mut damaged, mut bases) = (coded.clone(), Vec::new());
            damaged[rng.usize(..coded.len())] ^= rng.u8(1..);
            decode_sequence(&damaged, reads.lengths.len(), None, &mut bases, &mut Vec::new()).is_err()
                || bases != reads.bases
        });
        assert!(noticed.count() > 70);
    }
}

#[test]
fn a_reference_is_built_only_where_blocks_will_share_it() {
    let rng = &mut Rng::with_seed(3);
    let genome = random_bases(rng, 1_000_000);
    let sample = |parts: &[Reads]| {
        let mut sampler = ReferenceSampler::new(13_000_000);
        parts.iter().for_each(|reads| _ = sampler.push(&reads.block()));
        sampler.finish()
    };
    let sorted: Vec<_> =
        genome.chunks(100_000).map(|part| Reads::sequenced(rng, part, 1_300_000, 30)).collect();
    assert!(sample(&sorted).is_none());

    let shared = sample(&[Reads::sequenced(rng, &genome, 13_000_000, 30)]).unwrap();
    assert!(shared.frame_content().len() < 270_000);
    let coded = Reads::sequenced(rng, &genome, 500_000, 30).coded(Effort::Balanced, Some(&shared));
    assert!(coded[0] == 2 && coded.len() < 12_000, "{}", coded.len());
    let strangers = random_bases(rng, 1_000_000);
    assert_ne!(Reads::sequenced(rng, &strangers, 100_000, 30).coded(Effort::Balanced, Some(&shared))[0], 2);
}

#[test]
fn the_quality_mode_follows_accuracy_and_effort() {
    let rng = &mut Rng::with_seed(4);
    let genome = random_bases(rng, 10_000);
    let cases =
        [(12, Effort::Balanced, 1), (12, Effort::Max, 4), (40, Effort::Balanced, 4), (40, Effort::Quick, 1)];
    for (level, effort, mode) in cases {
        let reads = Reads::sequenced(rng, &genome, 30_000, level);
        let (mut coded, mut decoded) = (Vec::new(), Vec::new());
        reads.block().encode_quality(effort, Binning::Lossless, &mut coded).unwrap();
        match mode {
            1 => quality::Stream::parse(&coded).unwrap().decode(Some(&reads.bases), &mut decoded).unwrap(),
            _ => crate::mixer::Stream::parse(&coded).unwrap().decode(&reads.bases, &mut decoded).unwrap(),
        }
        assert!(coded[2] == mode && decoded == reads.qualities);
    }
}
