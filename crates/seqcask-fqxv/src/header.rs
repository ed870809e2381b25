use std::io::{Read, Write};

use seqcask_fastq::{Format, Style};
use seqcask_io::{Context, Cursor, Error, Result};
use seqcask_streams::quality::Binning;

use crate::Platform;
use crate::frame::read_up_to;

const MAGIC: &[u8; 4] = b"FQXV";
const FIXED_SIZE: usize = 21;

const BARE_PLUS: u8 = 0x01;
const REORDERED: u8 = 0x02;
const KEEPS_ORDER: u8 = 0x04;
const REORDERED_LAYOUT: u8 = 0x08;
const RENUMBERED: u8 = 0x10;
const HAS_REFERENCE: u8 = 0x20;
const UNDEFINED_FLAGS: u8 = 0xC0;

const REFERENCE_FEATURE: u64 = 1;
/// fqxv takes feature bits from the lowest up, and refuses an archive with one that it does not know.
pub(crate) const FAST_FEATURE: u64 = 1 << 63;
const KNOWN_FEATURES: u64 = REFERENCE_FEATURE | FAST_FEATURE;

const LABELS_TAG: u8 = 0x01;
const STYLES_TAG: u8 = 0x7F;
/// Opens the styles record, since no range of tags is reserved for other writers than fqxv.
const STYLES_MARK: &[u8] = b"sc";
const LAST_SKIPPABLE_TAG: u8 = 0x7F;
pub(crate) const MAX_LABEL_SIZE: usize = 15;

/// How an archive's body is arranged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    /// Blocks of consecutive reads, with an index.
    #[default]
    Plain,
    /// Reads stored by their place in an assembly, with no index.
    Reordered {
        /// Whether the reads come back in their first order.
        keeps_order: bool,
        /// Whether names were replaced by a counter.
        renumbered: bool,
    },
}

/// What an archive says about itself before its first read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Header {
    /// The format's minor version. The major one is 1.
    pub minor_version: u8,
    /// The feature bits that a reader must know.
    pub features: u64,
    /// The context order that the writer's level stood for.
    pub sequence_order: u8,
    /// The binning that was applied, unless it is one that this reader does not know.
    pub binning: Option<Binning>,
    /// How the body is arranged.
    pub layout: Layout,
    /// Whether the body holds a reference that reads are coded against.
    pub has_reference: bool,
    /// The number of reads per spot: 1 for single reads, 2 for pairs. Read `i` is member `i % group_size`.
    pub group_size: u8,
    /// The kind of sequencer.
    pub platform: Platform,
    /// A label such as `R1` for each member, or none. Use [`Header::file_labels`] for paths.
    pub labels: Vec<String>,
    /// How each member's lines were laid out, or nothing if that was not noted.
    pub styles: Vec<Style>,
}

impl Default for Header {
    fn default() -> Self {
        Self {
            minor_version: 0,
            features: 0,
            sequence_order: 11,
            binning: Some(Binning::Lossless),
            layout: Layout::Plain,
            has_reference: false,
            group_size: 1,
            platform: Platform::Unknown,
            labels: Vec::new(),
            styles: Vec::new(),
        }
    }
}

impl Header {
    /// Whether a file that starts with these bytes is an archive.
    pub fn recognises(start: &[u8]) -> bool {
        start.starts_with(MAGIC)
    }

    /// Whether the archive is in the fast profile, which only seqcask reads.
    pub fn is_fast(&self) -> bool {
        self.features & FAST_FEATURE != 0
    }

    /// Reads and checks a header, and nothing past it. A slice will do as the input.
    pub fn read(mut input: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        read_up_to(&mut input, FIXED_SIZE, &mut bytes)?;
        if !bytes.iter().zip(MAGIC).all(|(byte, expected)| byte == expected) {
            return Err(Error::unsupported("this is not an FQXV archive"));
        }
        let cut_short = || Error::corrupt("the file ends inside the FQXV header");
        let fixed: [u8; FIXED_SIZE] = bytes[..].try_into().map_err(|_| cut_short())?;
        let mut cursor = Cursor::new(&fixed[MAGIC.len()..]);
        let [major, minor_version] = cursor.array()?;
        if major != 1 {
            return Err(Error::unsupported(format_args!("FQXV version {major} needs a newer reader")));
        }
        let features = cursor.u64()?;
        check_features(features)?;
        let [sequence_order, binning, flags, group_size, platform] = cursor.array()?;
        if !read_up_to(&mut input, usize::from(cursor.u16()?) + 4, &mut bytes)? {
            return Err(cut_short());
        }
        let (covered, crc) = bytes.split_at(bytes.len() - 4);
        if crc32c::crc32c(covered).to_le_bytes() != crc {
            return Err(Error::corrupt("the header's checksum is wrong"));
        }
        if flags & UNDEFINED_FLAGS != 0 {
            return Err(Error::unsupported(format_args!("header flags 0x{flags:02X} need a newer reader")));
        }
        let reordered =
            Layout::Reordered { keeps_order: flags & KEEPS_ORDER != 0, renumbered: flags & RENUMBERED != 0 };
        let mut header = Self {
            minor_version,
            features,
            sequence_order,
            binning: Binning::from_tag(binning).ok(),
            layout: if flags & REORDERED_LAYOUT == 0 { Layout::Plain } else { reordered },
            has_reference: flags & HAS_REFERENCE != 0,
            group_size: group_size.max(1),
            platform: Platform::from_code(platform),
            ..Self::default()
        };
        header.read_records(&covered[FIXED_SIZE..]).at("header records")?;
        Ok(header)
    }

    /// A label for each member that is safe in a file name: the stored ones, or else `R1`, `R2` and so on.
    pub fn file_labels(&self) -> Vec<String> {
        let is_safe = |label: &String| label.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let mut distinct: Vec<_> = self.labels.iter().map(|label| label.to_ascii_lowercase()).collect();
        distinct.sort();
        distinct.dedup();
        if distinct.len() == usize::from(self.group_size) && self.labels.iter().all(is_safe) {
            return self.labels.clone();
        }
        (1..=self.group_size).map(|member| format!("R{member}")).collect()
    }

    /// A writer that lays this archive's reads out as they came in: to one output, or to one for each member.
    pub fn text_writer<W: Write>(&self, outputs: Vec<W>, format: Format) -> seqcask_fastq::Writer<W> {
        seqcask_fastq::Writer::new(outputs, format).with_styles(&self.styles)
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut records = Vec::new();
        let mut record = |tag: u8, payload: Vec<u8>| {
            records.push(tag);
            records.extend((payload.len() as u16).to_le_bytes());
            records.extend(payload);
        };
        if !self.labels.is_empty() {
            let labels =
                self.labels.iter().flat_map(|label| [label.len() as u8].into_iter().chain(label.bytes()));
            record(LABELS_TAG, [self.labels.len() as u8].into_iter().chain(labels).collect());
        }
        if !self.styles.is_empty() {
            let bits = |style: &Style| {
                u8::from(style.repeats_name) | u8::from(style.crlf) << 1 | u8::from(style.unterminated) << 2
            };
            record(STYLES_TAG, STYLES_MARK.iter().copied().chain(self.styles.iter().map(bits)).collect());
        }
        let flag = |is_set: bool, mask: u8| if is_set { mask } else { 0 };
        let layout = match self.layout {
            Layout::Plain => 0,
            Layout::Reordered { keeps_order, renumbered } => {
                REORDERED | REORDERED_LAYOUT | flag(keeps_order, KEEPS_ORDER) | flag(renumbered, RENUMBERED)
            }
        };
        let flags = BARE_PLUS | layout | flag(self.has_reference, HAS_REFERENCE);
        let features = self.features & !REFERENCE_FEATURE | u64::from(self.has_reference);
        let binning = self.binning.unwrap_or_default() as u8;
        let mut bytes = [&MAGIC[..], &[1, self.minor_version], &features.to_le_bytes()].concat();
        bytes.extend([self.sequence_order, binning, flags, self.group_size, self.platform as u8]);
        bytes.extend((records.len() as u16).to_le_bytes());
        bytes.extend(records);
        bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
        bytes
    }

    fn read_records(&mut self, records: &[u8]) -> Result<()> {
        let (mut cursor, members) = (Cursor::new(records), usize::from(self.group_size));
        while !cursor.is_empty() {
            let (tag, size) = (cursor.u8()?, cursor.u16()?);
            let payload = cursor.take(size)?;
            match tag {
                LABELS_TAG => self.labels = read_labels(payload, members).unwrap_or_default(),
                STYLES_TAG => self.styles = read_styles(payload, members).unwrap_or_default(),
                ..=LAST_SKIPPABLE_TAG => {}
                0x81 => return Err(later_addition("encryption parameters")),
                0x82 => return Err(later_addition("a quality table")),
                _ => return Err(Error::unsupported(format_args!("tag 0x{tag:02X} needs a newer reader"))),
            }
        }
        Ok(())
    }
}

/// The refusal of something that fqxv added to the format after 0.7.
pub(crate) fn later_addition(what: &str) -> Error {
    Error::unsupported(format_args!("the archive uses {what}, which only fqxv releases after 0.7 read"))
}

fn check_features(features: u64) -> Result<()> {
    let unknown = features & !KNOWN_FEATURES;
    match unknown.trailing_zeros() {
        64 => Ok(()),
        1 => Err(later_addition("encryption (it is encrypted)")),
        2 => Err(later_addition("grouped reads")),
        3 => Err(later_addition("a shared reference")),
        5 => Err(later_addition("a static quality table")),
        bit => Err(Error::unsupported(format_args!("feature bit {bit} needs a newer reader"))),
    }
}

fn read_labels(payload: &[u8], members: usize) -> Option<Vec<String>> {
    let mut cursor = Cursor::new(payload);
    cursor.u8().ok().filter(|&count| usize::from(count) == members)?;
    let label = |_| {
        let size = cursor.u8().ok().filter(|&size| (1..=MAX_LABEL_SIZE).contains(&size.into()))?;
        String::from_utf8(cursor.take(size).ok()?.to_vec()).ok()
    };
    (0..members).map(label).collect()
}

fn read_styles(payload: &[u8], members: usize) -> Option<Vec<Style>> {
    let style = |&bits: &u8| {
        (bits < 8).then_some(Style {
            repeats_name: bits & 1 != 0,
            crlf: bits & 2 != 0,
            unterminated: bits & 4 != 0,
        })
    };
    payload.strip_prefix(STYLES_MARK)?.get(..members)?.iter().map(style).collect()
}
