//! Simulated Illumina pairs: fragments of a genome, with substitutions, and qualities that follow real ones.

pub(crate) mod long_reads;

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use fastrand::Rng;
use seqcask::fastq::{Batch, Format, Input, Reader, Record, Writer};

use crate::tools;

pub(crate) const ECOLI_ARCHIVE: &str = "/usr/share/doc/wtdbg2-examples/selfSampleData.tar.gz";

/// The genome of E. coli in Debian's `wtdbg2-examples`.
pub(crate) fn ecoli() -> Result<Vec<u8>> {
    let arguments = ["--occurrence", "-xzOf", ECOLI_ARCHIVE, "selfSampleData/reference.fasta"];
    let fasta = tools::output(Command::new("tar").args(arguments)).context("install wtdbg2-examples")?;
    let lines = fasta.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b">"));
    Ok(lines.flatten().copied().filter(|base| b"ACGT".contains(base)).collect())
}

/// Random bases, of which about `repeat_percent` are tandem repeats and copies, up to 12% diverged, of 20 elements.
pub(crate) fn random_genome(size: usize, repeat_percent: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(size as u64);
    let random = |rng: &mut Rng, size: usize| Vec::from_iter((0..size).map(|_| b"ACGT"[rng.usize(..4)]));
    let elements =
        Vec::from_iter((0..20).map(|number| random(&mut rng, if number < 16 { 300 } else { 4000 })));
    let mut genome = Vec::new();
    while genome.len() < size {
        let mut piece = match (rng.usize(..100) < repeat_percent, rng.usize(..22)) {
            (false, _) => random(&mut rng, 1000),
            (true, number @ ..20) => elements[number].clone(),
            (true, _) => {
                let period = [2, 5, 171][rng.usize(..3)];
                random(&mut rng, period).into_iter().cycle().take(700).collect()
            }
        };
        let divergence = rng.f64() * 0.12;
        substitute(&mut piece, divergence, &mut rng);
        genome.extend(piece);
    }
    genome.truncate(size);
    genome
}

fn substitute(bases: &mut [u8], rate: f64, rng: &mut Rng) {
    for base in bases {
        if rng.f64() < rate {
            *base =
                b"ACGT".iter().copied().filter(|other| other != base).nth(rng.usize(..3)).unwrap_or(*base);
        }
    }
}

/// The real qualities that followed each pair of qualities in each sixteenth of a read.
pub(crate) struct QualityModel(Vec<Vec<u8>>);

impl QualityModel {
    pub(crate) fn learn(fastq: &Path) -> Result<Self> {
        let (mut reader, mut batch) = (Reader::new(vec![Input::open(fastq)?]), Batch::default());
        while reader.read_more(&mut batch, usize::MAX)? {}
        let mut followers = vec![Vec::new(); 17 << 14];
        for Record { qualities, .. } in batch.iter() {
            for (position, &quality) in qualities.iter().enumerate() {
                for context in Self::contexts(&qualities[..position], qualities.len()) {
                    followers[context].push(quality);
                }
            }
        }
        Ok(Self(followers))
    }

    /// The context after `before`, then coarser ones for when that was never seen.
    fn contexts(before: &[u8], length: usize) -> [usize; 3] {
        let back =
            |steps| before.len().checked_sub(steps).map_or(0, |position| usize::from(before[position]));
        [(16 * before.len() / length) << 14 | back(1) << 7 | back(2), 16 << 14 | back(1) << 7 | 1, 16 << 14]
    }

    fn draw(&self, length: usize, rng: &mut Rng) -> Vec<u8> {
        let mut qualities = Vec::with_capacity(length);
        while qualities.len() < length {
            let seen = Self::contexts(&qualities, length)
                .into_iter()
                .find_map(|context| rng.choice(&self.0[context]));
            qualities.push(seen.copied().unwrap_or(b'I'));
        }
        qualities
    }
}

pub(crate) struct Pairs<'a> {
    pub(crate) genome: &'a [u8],
    pub(crate) count: usize,
    pub(crate) read_length: usize,
    pub(crate) error_rate: f64,
    pub(crate) qualities: &'a QualityModel,
}

impl Pairs<'_> {
    /// Writes the first mates to one file and the second to the other.
    pub(crate) fn write(&self, paths: [&Path; 2]) -> Result<()> {
        let mut writer = Writer::new(vec![File::create(paths[0])?, File::create(paths[1])?], Format::Fastq);
        let (mut rng, mut batch) = (Rng::with_seed(self.count as u64), Batch::default());
        for pair in 0..self.count {
            // The sum is nearly normal: 350 bases, give or take 35.
            let size = (230 + (0..4).map(|_| rng.usize(..=60)).sum::<usize>()).max(self.read_length);
            let fragment = &self.genome[rng.usize(..=self.genome.len() - size)..][..size];
            let complement = |base: &u8| b"TGAC"[usize::from(base >> 1 & 3)];
            let mut mates: [Vec<u8>; 2] = [
                fragment[..self.read_length].into(),
                fragment.iter().rev().take(self.read_length).map(complement).collect(),
            ];
            mates.rotate_left(rng.usize(..2));
            let (tile, x, y) = (1101 + pair / 200_000, rng.u32(1000..32_000), 1000 + pair % 200_000 / 6);
            batch.clear();
            for (mate, bases) in (1..).zip(&mut mates) {
                substitute(bases, self.error_rate, &mut rng);
                let name = format!("A00100:7:HSIMULATE:1:{tile}:{x}:{y} {mate}:N:0:ACGTTGCA");
                let qualities = &self.qualities.draw(self.read_length, &mut rng);
                batch.push(Record { name: name.as_bytes(), bases, qualities });
            }
            writer.write(&batch)?;
        }
        writer.finish(true)?;
        Ok(())
    }
}
