use seqcask_io::Error;

/// What a check of a signal file found.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The reads that are sound.
    pub reads: u64,
    /// Their samples.
    pub samples: u64,
    /// How many of those samples are under a checksum. Damage to the others can decode without an error.
    pub protected_samples: u64,
    /// What is wrong with the file or with one of its reads.
    pub faults: Vec<Error>,
    /// What is unusual but harmless.
    pub notices: Vec<String>,
}
