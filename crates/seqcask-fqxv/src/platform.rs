use seqcask_fastq::Batch;

/// How many reads are looked at to tell what an input is.
pub(crate) const SAMPLE_READS: usize = 16;

/// The kind of sequencer that made the reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Platform {
    /// Not known.
    #[default]
    Unknown,
    /// Illumina.
    Illumina,
    /// Oxford Nanopore.
    Nanopore,
    /// PacBio.
    PacBio,
    /// MGI or BGI.
    Mgi,
}

impl Platform {
    /// Every platform, in the order of the format's codes.
    pub const ALL: [Self; 5] = [Self::Unknown, Self::Illumina, Self::Nanopore, Self::PacBio, Self::Mgi];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        ["unknown", "illumina", "nanopore", "pacbio", "mgi"][self as usize]
    }

    pub(crate) fn from_code(code: u8) -> Self {
        Self::ALL.get(usize::from(code)).copied().unwrap_or_default()
    }

    /// The platform that most of the first names point to, or else that the qualities of long reads suggest.
    pub(crate) fn detect(batch: &Batch) -> Self {
        let sample = batch.iter().take(SAMPLE_READS);
        let votes: Vec<_> = sample.clone().filter_map(|record| Self::of_name(record.name)).collect();
        let count = |platform: &Self| votes.iter().filter(|&vote| vote == platform).count();
        if !votes.is_empty() {
            return Self::ALL.into_iter().rev().max_by_key(count).unwrap_or_default();
        }
        let bases: usize = sample.clone().map(|record| record.bases.len()).sum();
        let qualities = sample.clone().flat_map(|record| record.qualities);
        let score: usize = qualities.map(|quality| usize::from(quality.saturating_sub(33))).sum();
        match () {
            _ if bases <= 500 * sample.len() => Self::Unknown,
            _ if score >= 32 * bases => Self::PacBio,
            _ if score <= 28 * bases => Self::Nanopore,
            _ => Self::Unknown,
        }
    }

    fn of_name(name: &[u8]) -> Option<Self> {
        let name = String::from_utf8_lossy(name);
        let (id, rest) = name.split_once([' ', '\t']).unwrap_or((&name, ""));
        if is_uuid(id) || ["runid=", "read=", "ch=", "start_time="].iter().any(|key| rest.contains(key)) {
            return Some(Self::Nanopore);
        }
        // Public archives put their accession first and the instrument's own name second.
        [id, rest.split(' ').next().unwrap_or_default()].into_iter().find_map(|id| {
            let stem = id.strip_suffix("/1").or(id.strip_suffix("/2")).unwrap_or(id);
            let tests = [
                (is_pacbio(id), Self::PacBio),
                (is_mgi(stem), Self::Mgi),
                (is_illumina(stem), Self::Illumina),
            ];
            tests.into_iter().find_map(|(matches, platform)| matches.then_some(platform))
        })
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && id.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit())
}

fn is_pacbio(id: &str) -> bool {
    let [movie, well, _, ..] = id.split('/').collect::<Vec<_>>()[..] else { return false };
    movie.starts_with('m') && movie.contains(|c: char| c.is_ascii_digit()) && is_number(well)
}

fn is_mgi(stem: &str) -> bool {
    let numbered = stem.trim_start_matches(|c: char| c.is_ascii_uppercase());
    let lane = numbered.trim_start_matches(|c: char| c.is_ascii_digit());
    let has_flow_cell = (1..=3).contains(&(stem.len() - numbered.len())) && lane.len() < numbered.len();
    let is_lane = matches!(lane.as_bytes(), [b'L', b'0'..=b'9', ..]);
    has_flow_cell && is_lane && lane.contains('C') && lane.contains('R')
}

fn is_illumina(stem: &str) -> bool {
    let fields: Vec<_> = stem.split('#').next().unwrap_or_default().split(':').collect();
    matches!(fields[..], [_, _, _, .., x, y] if is_number(x) && is_number(y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_the_platform() {
        for (name, platform) in [
            ("A00742:412:HN2W7DSX3:1:1650:27218:28745 1:N:0:CG", Some(Platform::Illumina)),
            ("HWI-ST593:1:1101:1256:2109#ACA/1", Some(Platform::Illumina)),
            ("ERR6005894.15 K00287:38:HTHV5BBXX:7:1101:13403:12023/1", Some(Platform::Illumina)),
            ("0A1b2c3d-0000-4000-8000-123456789abc\tqs:i:9", Some(Platform::Nanopore)),
            ("SRR1.1 runid=7", Some(Platform::Nanopore)),
            ("m64011_190830_220126/1/ccs", Some(Platform::PacBio)),
            ("V300012345L1C001R0010000001/2", Some(Platform::Mgi)),
            ("SRR1.1 length=100", None),
        ] {
            assert_eq!(Platform::of_name(name.as_bytes()), platform, "{name}");
        }
    }
}
