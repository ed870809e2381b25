//! What a job tells its caller.

use std::ops::AddAssign;

use seqcask_io::Result;
use seqcask_model::Loss;

/// Hears how a long job is going. `()` ignores it all.
pub trait Observer {
    /// A file or read is bad.
    fn lost(&mut self, _loss: &Loss) {}

    /// Something is not quite as the user may expect, though no read is lost.
    fn notice(&mut self, _text: &str) {}

    /// So many reads are done. An error stops the job, and leaves no output.
    fn progress(&mut self, _done: u64, _total: u64) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}

/// What became of the reads that were asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Account {
    /// The reads in the outputs.
    pub written: u64,
    /// The reads that outputs of an earlier run already hold.
    pub kept: u64,
    /// The further copies of reads that were written once.
    pub repeated: u64,
    /// The ids that no input has.
    pub missing: u64,
    /// The reads that were bad.
    pub lost_reads: u64,
    /// The inputs that gave nothing, and whose number of reads is unknown.
    pub lost_files: u64,
    /// The files that were made.
    pub outputs: u64,
}

impl Account {
    /// Whether no read and no file was lost.
    pub fn is_whole(&self) -> bool {
        self.lost_reads == 0 && self.lost_files == 0
    }

    pub(crate) fn lose(&mut self, loss: &Loss, observer: &mut dyn Observer) {
        observer.lost(loss);
        self.lost_reads += loss.reads.unwrap_or(0);
        self.lost_files += u64::from(loss.reads.is_none());
    }
}

impl AddAssign for Account {
    fn add_assign(&mut self, other: Self) {
        self.written += other.written;
        self.kept += other.kept;
        self.repeated += other.repeated;
        self.missing += other.missing;
        self.lost_reads += other.lost_reads;
        self.lost_files += other.lost_files;
        self.outputs += other.outputs;
    }
}
