//! Simulated long reads, whose errors fall where their qualities say they should.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use fastrand::Rng;
use seqcask_overlap::nucleotide::{code, letter, reverse_complement};

/// What is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// PacBio HiFi reads of about 15 kb, with 0.2% errors.
    Hifi,
    /// Nanopore R10 reads of about 9 kb, with 2% errors.
    R10,
    /// R10 reads of eight related 1.5 kb targets.
    Amplicons,
    /// One R10 read of 1 kb, again and again.
    Repeated,
    /// R10 reads of a genome made of runs of up to 2,000 equal bases.
    Homopolymers,
    /// R10 reads of 4 Mb.
    Giant,
}

impl Kind {
    /// Writes at least `bases` bases of reads from `genome`, which is upper-case and holds 10 kb or more, as FASTQ.
    pub(crate) fn write(self, genome: &[u8], bases: usize, path: &Path) -> io::Result<()> {
        let mut out = BufWriter::new(File::create(path)?);
        write_reads(self, genome, bases, &mut out)?;
        out.flush()
    }
}

fn write_reads(kind: Kind, genome: &[u8], bases: usize, out: &mut impl Write) -> io::Result<()> {
    let mut rng = Rng::with_seed(kind as u64);
    let targets: Vec<Vec<u8>> = match kind {
        Kind::Amplicons => (0..8).map(|_| variant(&mut rng, &genome[..1500])).collect(),
        Kind::Repeated => vec![genome[..1000].to_vec()],
        Kind::Homopolymers => {
            vec![genome[..10_000].iter().flat_map(|&base| vec![base; rng.usize(1..=2000)]).collect()]
        }
        _ => vec![genome.to_vec()],
    };
    let (mut read, mut written) = (Read::default(), 0);
    for number in 0.. {
        if written >= bases {
            break;
        }
        if kind != Kind::Repeated || number == 0 {
            let target = &targets[rng.usize(..targets.len())];
            let length = match kind {
                Kind::Hifi => (15_000.0 + 3000.0 * bell(&mut rng)) as usize,
                Kind::R10 | Kind::Homopolymers => (6500.0 * (0.8 * bell(&mut rng)).exp()) as usize,
                Kind::Giant => 4_000_000,
                Kind::Amplicons | Kind::Repeated => target.len(),
            };
            let length = length.min(target.len());
            let mut template = target[rng.usize(..=target.len() - length)..][..length].to_vec();
            if rng.bool() {
                reverse_complement(&mut template);
            }
            read.sequence(&mut rng, &template, kind == Kind::Hifi);
        }
        write_name(&mut rng, kind, number, out)?;
        [&read.bases[..], b"\n+\n", &read.qualities, b"\n"]
            .iter()
            .try_for_each(|part| out.write_all(part))?;
        written += read.bases.len();
    }
    Ok(())
}

fn write_name(rng: &mut Rng, kind: Kind, number: usize, out: &mut impl Write) -> io::Result<()> {
    if kind == Kind::Hifi {
        return writeln!(out, "@m64011_190830_220126/{}/ccs", 70 * number + rng.usize(..70));
    }
    let id = [8, 4, 4, 4, 12].map(|digits| (0..digits).map(|_| rng.digit(16)).collect::<String>()).join("-");
    let (run, channel) = ("49866b12a68a9d2b0f370e21e4f7eee77642831c", rng.u32(1..=3000));
    let time =
        format!("2024-03-07T{:02}:{:02}:{:02}Z", number / 36_000 % 24, number / 600 % 60, rng.u32(..60));
    writeln!(out, "@{id} runid={run} read={} ch={channel} start_time={time}", number / 30 + rng.usize(..2000))
}

/// Roughly normal, with mean 0 and deviation 1.
fn bell(rng: &mut Rng) -> f32 {
    let sum: u32 = rng.u32(..).to_le_bytes().map(u32::from).iter().sum();
    (sum as f32 - 510.0) / 147.8
}

fn any_base(rng: &mut Rng) -> u8 {
    letter(rng.u8(..4))
}

fn variant(rng: &mut Rng, bases: &[u8]) -> Vec<u8> {
    bases.iter().map(|&base| if rng.u32(..25) == 0 { any_base(rng) } else { base }).collect()
}

#[derive(Default)]
struct Read {
    bases: Vec<u8>,
    qualities: Vec<u8>,
}

impl Read {
    /// Quality drifts around a level of the read's own, and drops inside homopolymers.
    fn sequence(&mut self, rng: &mut Rng, template: &[u8], is_hifi: bool) {
        let (level, memory, jitter, top) = if is_hifi {
            (100.0 + 22.0 * bell(rng), 0.5, 22.0, 93.0)
        } else {
            (31.0 + 4.0 * bell(rng), 0.93, 3.8, 50.0)
        };
        let error_rates: [f32; 94] = std::array::from_fn(|quality| 10f32.powf(-0.1 * quality as f32));
        self.bases.clear();
        self.qualities.clear();
        let (mut drift, mut run, mut last) = (0.0, 0u8, 0);
        for &base in template {
            (run, last) = (if base == last { (run + 1).min(6) } else { 0 }, base);
            drift = memory * drift + jitter * bell(rng);
            let quality = ((level + drift) * (1.0 - 0.08 * f32::from(run))).clamp(3.0, top) as u8;
            let mut call = |base| {
                self.bases.push(base);
                self.qualities.push(b'!' + quality);
            };
            match (rng.f32() < error_rates[usize::from(quality)]).then(|| rng.u32(..10)) {
                None => call(base),
                Some(0..4) => call(letter((code(base) + rng.u8(1..4)) % 4)),
                Some(4..6) => [base, base].into_iter().for_each(call),
                Some(6) => [base, any_base(rng)].into_iter().for_each(call),
                Some(_) => {}
            }
        }
    }
}
