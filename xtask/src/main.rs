//! `cargo xtask`: the checks and measurements that need real files or the reference tools.
#![forbid(unsafe_code)]

mod bench;
mod corpus;
mod cpus;
mod damage;
mod fuzz;
mod generate;
mod install;
mod samples;
mod simulate;
mod tools;
mod trial;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Check every file of a corpus against its tables
    Corpus(corpus::Args),
    /// Run every verb on cut, flipped, absurd and shrinking files, within limits of memory and time
    Damage(damage::Args),
    /// Run the tests and compare outputs at every SIMD level, under valgrind, and on Arm
    Cpus(cpus::Args),
    /// Package, install and use the project outside the checkout
    Install(install::Args),
    /// Make large inputs, and time seqcask beside its peers
    Bench(bench::Args),
    /// Fuzz the parsers and codecs; needs a C++ compiler
    Fuzz(fuzz::Args),
    /// Make the fixtures that are missing, from simulated signal, with the official writers
    Fixtures,
    /// Regenerate the FlatBuffers code; needs flatc 25 or later
    Flatbuffers,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Corpus(args) => args.run(),
        Task::Damage(args) => args.run(),
        Task::Cpus(args) => args.run(),
        Task::Install(args) => args.run(),
        Task::Bench(args) => args.run(),
        Task::Fuzz(args) => args.run(),
        Task::Fixtures => generate::fixtures(),
        Task::Flatbuffers => generate::flatbuffers(),
    }
}
