use super::*;
use crate::nucleotide::{letter, reverse_complement};

/// Reads of 80 bases from both strands, with one base in 200 changed, then some odd ones.
fn sample(genome: &[u8], count: usize) -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut read = |_| {
        let mut read = genome[rng.usize(..genome.len() - 80)..][..80].to_vec();
        read.iter_mut()
            .for_each(|base| *base = if rng.u8(..200) == 0 { b"ACGTNa"[rng.usize(..6)] } else { *base });
        if rng.bool() {
            reverse_complement(&mut read);
        }
        read
    };
    (0..count)
        .map(&mut read)
        .chain([vec![], b"AC".to_vec(), vec![b'N'; 70], genome[..3000].to_vec()])
        .collect()
}

#[test]
fn deep_reads_give_about_the_genome_at_any_number_of_threads() {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut genome = Vec::from_iter((0..20_000).map(|_| letter(rng.u8(..4))));
    genome[5000..5060].fill(b'A');
    genome.copy_within(100..700, 9000);
    let (sampled, mut reads) = (sample(&genome, 6000), Reads::default());
    sampled.iter().for_each(|read| reads.extend(read, &[read.len() as u32]));
    for thorough in [false, true] {
        let [one, three] = [1, 3].map(|threads| {
            rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap()
                .install(|| assemble(&reads, thorough))
        });
        assert!(one.places == three.places);
        assert!(one.reference.len() < 27_000, "{}", one.reference.len());
        let mut mismatches = 0;
        for (number, (read, place)) in sampled.iter().zip(&one.places).enumerate() {
            let (mut unpacked, mut lying) = (Vec::new(), Vec::new());
            reads.unpack(number, &mut unpacked);
            assert_eq!(unpacked, *read);
            let span = place.start()..place.start() + read.len();
            assert!(!one.contig_ends.iter().any(|&end| span.start < end && end < span.end));
            one.reference.unpack(span, &mut lying);
            if place.is_flipped() {
                reverse_complement(&mut lying);
            }
            mismatches += lying.iter().zip(read).filter(|(a, b)| a != b).count();
        }
        assert!(mismatches < 3000, "{mismatches}");
    }
}
