//! Damages files of every kind, and runs every verb on them within limits of memory and time.

mod endless;
mod harm;
mod judge;
// A link to the fuzz targets' file, since `cargo package` refuses a dependency that is not published.
mod seal;
mod shrink;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::prelude::*;

use self::harm::Harm;
use crate::samples::{self, Kind, Packing, Sample};
use crate::tools::{self, fresh_folder, work_folder};
use crate::trial::{LIMITED, Outcome, Trial};

/// Larger files of a corpus take longer and have no more structure.
const LARGEST: u64 = 200_000;
/// A change before this offset, once sealed, may describe another valid archive: other mates, or other line ends.
const FQXV_HEADER: usize = 64;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of real files, of which the small ones are damaged too
    corpus: Option<PathBuf>,
    /// The same seed gives the same damage
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Damaged copies of each archive; other files, which are quicker, get six times as many
    #[arg(long, default_value_t = 12)]
    copies: usize,
    /// Damage only the files whose names contain this; "shrinking" and "endless" choose those inputs
    #[arg(long, default_value = "", hide_default_value = true)]
    only: String,
}

#[derive(Default)]
struct Tally {
    sound_files: usize,
    damaged_files: usize,
    /// Runs by exit status, with all that is not 0, 1 or 3 at index 2.
    statuses: [usize; 4],
    cpu_seconds: f64,
    slowest: f64,
    findings: Vec<String>,
}

impl Args {
    pub(crate) fn run(self) -> Result<()> {
        let seqcask = tools::seqcask()?.into_os_string();
        let program = Vec::from_iter(LIMITED.map(OsString::from).into_iter().chain([seqcask.clone()]));
        let mut samples = samples::of_fixtures(20_000)?;
        if let Some(corpus) = &self.corpus {
            samples.extend(samples::stored(corpus, LARGEST)?);
        }
        fresh_folder("damage")?;
        let chosen = samples.par_iter().enumerate().filter(|(_, sample)| sample.name.contains(&self.only));
        let tallies =
            chosen.map(|(number, sample)| Ok((sample.kind, self.try_sample(&program, number, sample)?)));
        let mut kinds = BTreeMap::<Kind, Tally>::new();
        for (kind, tally) in tallies.collect::<Result<Vec<_>>>()? {
            kinds.entry(kind).or_default().absorb(tally);
        }
        println!("| Kind | Files | Damaged copies | Runs | Exit 0 | 1 | 3 | CPU s | Slowest | Findings |");
        println!("|---{}|", "|--:".repeat(9));
        let mut all = Tally::default();
        for (kind, tally) in kinds {
            tally.print(&format!("{kind:?}"));
            all.absorb(tally);
        }
        all.print("All");
        let mut add = |label: &str, verdicts: Vec<(String, Result<()>)>| {
            let findings =
                verdicts.iter().filter_map(|(name, verdict)| Some((name, verdict.as_ref().err()?)));
            println!("\n{label}: {} commands, {} findings", verdicts.len(), findings.clone().count());
            all.findings.extend(findings.map(|(name, error)| format!("{name}: {error:#}")));
        };
        if "endless".contains(&self.only) {
            add("Texts without end", endless::check(&program)?);
        }
        if cfg!(target_os = "linux") && "shrinking".contains(&self.only) {
            add("Inputs that shrink", shrink::check(&[seqcask], &mut Rng::with_seed(self.seed))?);
        }
        all.findings.iter().for_each(|finding| eprintln!("{finding}"));
        ensure!(all.findings.is_empty(), "{} findings", all.findings.len());
        Ok(())
    }

    fn try_sample(&self, program: &[OsString], number: usize, sample: &Sample) -> Result<Tally> {
        let Sample { name, kind, packing, content } = sample;
        let prepare = |bytes: &[u8]| Trial::new(program, &format!("damage/{number}"), *kind, name, bytes);
        let trial = prepare(&packing.pack(content)?)?;
        let run_if_compared =
            |arguments: &&str| arguments.starts_with("decompress").then(|| trial.run(arguments));
        let sound = kind.commands().iter().map(|arguments| run_if_compared(arguments).transpose());
        let sound = sound.collect::<Result<Vec<_>>>()?;
        let copies = self.copies * if *kind == Kind::Fqxv { 1 } else { 6 };
        let mut tally = Tally { sound_files: 1, damaged_files: copies, ..Tally::default() };
        let mut rng =
            Rng::with_seed(name.bytes().fold(self.seed, |seed, byte| seed.rotate_left(7) ^ u64::from(byte)));
        for (copy, harm) in Harm::IN_TURN.into_iter().cycle().take(copies).enumerate() {
            let damaged = harm.apply(sample, &mut rng)?;
            let trial = prepare(&damaged.bytes)?;
            let is_another_archive = harm.is_sealed() && damaged.offset < FQXV_HEADER;
            // Only a checksum can tell damaged text from other text.
            let text = if *packing == Packing::Plain || harm.is_sealed() { &damaged.bytes } else { content };
            for (arguments, sound) in kind.commands().iter().zip(&sound) {
                let outcome = trial.run(arguments)?;
                tally.count(&outcome);
                let verdict = judge::ended_well(&outcome).and_then(|()| match sound {
                    Some(sound) if !is_another_archive => judge::gave_the_same(&outcome, sound),
                    _ if arguments.starts_with("compress") => judge::archived(&outcome, text),
                    _ => Ok(()),
                });
                if let Err(error) = verdict {
                    let kept = work_folder("damage/found")?.join(format!("{number}-{copy}-{name}"));
                    fs::write(&kept, &damaged.bytes)?;
                    let place = format!("{} ({harm:?} at {})", kept.display(), damaged.offset);
                    tally.findings.push(format!("{place}: {arguments}: {error:#}"));
                }
            }
            ensure!(fs::read(trial.input())? == damaged.bytes, "{} was changed", trial.input().display());
        }
        fs::remove_dir_all(trial.folder())?;
        Ok(tally)
    }
}

impl Tally {
    fn count(&mut self, outcome: &Outcome) {
        self.statuses[outcome.status.code().filter(|code| *code <= 3).unwrap_or(2) as usize] += 1;
        self.cpu_seconds += outcome.cpu_seconds;
        self.slowest = self.slowest.max(outcome.cpu_seconds);
    }

    fn absorb(&mut self, other: Self) {
        self.sound_files += other.sound_files;
        self.damaged_files += other.damaged_files;
        self.statuses.iter_mut().zip(other.statuses).for_each(|(sum, count)| *sum += count);
        self.cpu_seconds += other.cpu_seconds;
        self.slowest = self.slowest.max(other.slowest);
        self.findings.extend(other.findings);
    }

    fn print(&self, label: &str) {
        let Self { sound_files, damaged_files, statuses, cpu_seconds, slowest, findings } = self;
        let (runs, [done, failed, _, partial]) = (statuses.iter().sum::<usize>(), statuses);
        println!(
            "| {label} | {sound_files} | {damaged_files} | {runs} | {done} | {failed} | {partial} | {cpu_seconds:.0} | {slowest:.2} | {} |",
            findings.len()
        );
    }
}
