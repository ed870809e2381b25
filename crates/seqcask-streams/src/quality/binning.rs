use seqcask_io::{Error, Result};

/// A lossy mapping of quality scores to a few values, applied before coding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Binning {
    /// Scores are kept as they are.
    #[default]
    Lossless,
    /// Illumina's eight levels.
    Bin8,
    /// Four levels.
    Bin4,
    /// Two levels.
    Bin2,
    /// Four levels for Nanopore reads.
    Ont,
    /// Five levels for PacBio HiFi reads.
    Hifi,
}

impl Binning {
    /// Every binning, in the order of the format's tags.
    pub const ALL: [Self; 6] = [Self::Lossless, Self::Bin8, Self::Bin4, Self::Bin2, Self::Ont, Self::Hifi];

    /// The binning that the format calls `tag`.
    pub fn from_tag(tag: u8) -> Result<Self> {
        let known = Self::ALL.get(usize::from(tag)).copied();
        known.ok_or_else(|| Error::unsupported(format_args!("quality binning {tag} needs a newer reader")))
    }

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        ["lossless", "bin8", "bin4", "bin2", "ont", "hifi"][self as usize]
    }

    /// Maps quality characters in place, and returns whether any changed.
    pub fn apply(self, qualities: &mut [u8]) -> bool {
        let bins: &[(u8, u8)] = match self {
            Self::Lossless => return false,
            Self::Bin8 => {
                &[(0, 0), (1, 1), (2, 6), (10, 15), (20, 22), (25, 27), (30, 33), (35, 37), (40, 40)]
            }
            Self::Bin4 => &[(0, 2), (3, 12), (18, 24), (30, 40)],
            Self::Bin2 => &[(0, 15), (25, 37)],
            Self::Ont => &[(0, 3), (7, 10), (14, 18), (26, 35)],
            Self::Hifi => &[(0, 3), (7, 10), (14, 18), (26, 35), (93, 93)],
        };
        let mut table = [33 + bins[0].1; 256];
        for &(lowest, stored) in bins {
            table[usize::from(33 + lowest)..].fill(33 + stored);
        }
        let mut changed = false;
        for quality in qualities {
            let binned = table[usize::from(*quality)];
            changed |= std::mem::replace(quality, binned) != binned;
        }
        changed
    }
}
