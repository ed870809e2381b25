//! FQXV's codecs, below the container's checksums and digests.
//!
//! An input's first byte says what to do. If it is even, the rest is decoded. If it is odd, the rest is cut into reads
//! at its line ends, and must come back from the codec that the other bits choose.

use seqcask_entropy::machine::{self, Machine};
use seqcask_entropy::rans::{self, Order};
use seqcask_fqxv::{Archive, Batch, Binning, decode_names, decode_qualities, decode_sequences};
use seqcask_io::{BytesSource, Cursor};
use seqcask_streams::long::{self, Block, Effort, Reference};
use seqcask_streams::sequence::{self, Orders};
use seqcask_streams::{fast, lzma, mixer, names, quality};

use crate::archive::{archive_fixtures, first_reads};

const EFFORTS: [Effort; 3] = [Effort::Quick, Effort::Balanced, Effort::Max];

/// What the reads of an input became, if they were coded.
type RoundTrip = fn(usize, &[u8], &[u32]) -> Vec<u8>;

fn run(input: &[u8], decode: fn(usize, &[u8]), round_trip: RoundTrip) {
    let Some((&choice, rest)) = input.split_first() else { return };
    if choice % 2 == 0 {
        return decode(usize::from(choice / 2), rest);
    }
    let reads = Vec::from_iter(rest.split(|&byte| byte == b'\n'));
    round_trip(
        usize::from(choice / 2),
        &reads.concat(),
        &Vec::from_iter(reads.iter().map(|read| read.len() as u32)),
    );
}

/// The first reads of the fixtures as lines and coded, each way in turn, and the fixtures' own smaller streams.
fn seeds(ways: u8, streams: &[usize], round_trip: RoundTrip) -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    let batches = [first_reads(8, 60), first_reads(5, 900)].concat();
    for (way, (batch, &stream)) in (0..ways)
        .cycle()
        .zip(batches.iter().flat_map(|batch| streams.iter().map(move |stream| (batch, stream))))
    {
        let lines = Vec::from_iter(batch.iter().map(|read| [read.name, read.bases, read.qualities][stream]));
        let lengths = Vec::from_iter(lines.iter().map(|line| line.len() as u32));
        seeds.push([vec![2 * way + 1], lines.join(&b'\n')].concat());
        seeds.push([vec![2 * way], round_trip(way.into(), &lines.concat(), &lengths)].concat());
    }
    for bytes in archive_fixtures() {
        let archive = Archive::open(BytesSource::new("seed", bytes.clone())).unwrap();
        for block in archive.index().iter().flat_map(|index| index.blocks()) {
            let ranges = block.streams.each_ref().map(|stream| stream.range.clone()).into_array();
            for (way, &stream) in (0..).zip(streams) {
                let coded = &bytes[ranges[stream].start as usize..ranges[stream].end as usize];
                if coded.len() < 16_000 && fast::is_fast(coded) == (streams.len() > 1) {
                    seeds.push([&[2 * way], coded].concat());
                }
            }
        }
    }
    seeds
}

pub(crate) fn rans(input: &[u8]) {
    let decode = |way: usize, coded: &[u8]| {
        let _ = rans::decode(coded, 1 << 20);
        let _ = machine::decode(coded, &mut vec![0; 1 << (way % 14)]);
        let _ = lzma::decode(coded, 1 << (way % 14), &mut Vec::new());
    };
    run(input, decode, bytes_round_trip);
}

pub(crate) fn rans_seeds() -> Vec<Vec<u8>> {
    seeds(5, &[2], bytes_round_trip)
}

fn bytes_round_trip(way: usize, bytes: &[u8], _: &[u32]) -> Vec<u8> {
    let (mut coded, mut decoded) = (Vec::new(), vec![0; bytes.len()]);
    match way % 5 {
        0 => rans::encode(bytes, &mut coded),
        1 => rans::encode_with_order(bytes, Order::Zero, &mut coded),
        2 => rans::encode_with_order(bytes, Order::One, &mut coded),
        3 => Machine::fit(bytes).encode(bytes, &mut coded),
        _ => lzma::encode(bytes, way, &mut coded),
    }
    match way % 5 {
        ..3 => decoded = rans::decode(&coded, bytes.len()).unwrap(),
        3 => machine::decode(&coded, &mut decoded).unwrap(),
        _ => lzma::decode(&coded, bytes.len(), &mut decoded).unwrap(),
    }
    assert_eq!(decoded, bytes);
    coded
}

pub(crate) fn names(input: &[u8]) {
    run(input, |_, coded| drop(decode_names(coded)), names_round_trip);
}

pub(crate) fn names_seeds() -> Vec<Vec<u8>> {
    seeds(1, &[0], names_round_trip)
}

fn names_round_trip(_: usize, text: &[u8], lengths: &[u32]) -> Vec<u8> {
    let mut coded = Vec::new();
    names::encode(text, lengths, &mut coded);
    let Batch { names, name_lengths, .. } = decode_names(&coded).unwrap();
    assert_eq!((&names[..], &name_lengths[..]), (text, lengths));
    coded
}

pub(crate) fn sequence(input: &[u8]) {
    let decode = |_, coded: &[u8]| {
        let _ = decode_sequences(coded);
        // A reference frame, then a stream that may use it.
        let mut cursor = Cursor::new(coded);
        if let Ok(reference) = cursor.blob().and_then(Reference::decode)
            && let Ok(count @ ..10_000) = long::stored_count(cursor.rest())
        {
            let (mut bases, mut lengths) = Default::default();
            let _ = long::decode_sequence(
                cursor.rest(),
                count as usize,
                Some(&reference),
                &mut bases,
                &mut lengths,
            );
        }
    };
    run(input, decode, sequence_round_trip);
}

pub(crate) fn sequence_seeds() -> Vec<Vec<u8>> {
    let mut seeds = seeds(6, &[1], sequence_round_trip);
    for bytes in archive_fixtures() {
        let archive = Archive::open(BytesSource::new("seed", bytes.clone())).unwrap();
        let (true, Ok(index)) = (archive.header().has_reference, archive.index()) else { continue };
        let Some(start) = (0..bytes.len()).find(|&at| bytes[at..].starts_with(b"LRR")) else { continue };
        for block in index.blocks() {
            let (mut seed, stream) = (vec![0], &block.streams.sequence.range);
            seqcask_streams::varint::put_blob(&mut seed, &bytes[start..index.blocks()[0].offset as usize]);
            seed.extend(&bytes[stream.start as usize..stream.end as usize]);
            seeds.push(seed);
        }
    }
    seeds
}

fn sequence_round_trip(way: usize, bases: &[u8], lengths: &[u32]) -> Vec<u8> {
    let mut coded = Vec::new();
    if let Some(&effort) = EFFORTS.get(way % 6) {
        let qualities = vec![b"&7Z"[way / 6 % 3]; bases.len()];
        Block { bases, qualities: &qualities, lengths }.encode_sequence(effort, None, &mut coded);
    } else {
        let plain = sequence::fixed_order(bases.len(), 11);
        let hashed =
            Orders { hashed: 2 + way as u8 / 6, slot_bits: bases.len().max(1).ilog2() as u8, ..plain };
        let orders = [plain, hashed, sequence::choose_orders(bases, sequence::Effort::Hashed)][way % 3];
        coded.push(0);
        sequence::encode(bases, lengths, orders, &mut coded);
    }
    let decoded = decode_sequences(&coded).unwrap();
    assert_eq!((&decoded.bases[..], &decoded.lengths[..]), (bases, lengths));
    coded
}

/// Bases for the quality modes that need some.
fn bases_for(total: usize) -> Vec<u8> {
    b"ACCGTTTTNAGGGGGGGGCT".iter().copied().cycle().take(total).collect()
}

pub(crate) fn quality(input: &[u8]) {
    let decode = |_, coded: &[u8]| {
        let lengths = quality::Stream::parse(coded).map(|stream| stream.lengths);
        let lengths = lengths.or_else(|_| mixer::Stream::parse(coded).map(|stream| stream.lengths));
        let total: usize = lengths.iter().flatten().map(|&length| length as usize).sum();
        let _ = decode_qualities(coded, Some(&bases_for(total.min(1 << 17))));
    };
    run(input, decode, quality_round_trip);
}

pub(crate) fn quality_seeds() -> Vec<Vec<u8>> {
    seeds(4, &[2], quality_round_trip)
}

fn quality_round_trip(way: usize, qualities: &[u8], lengths: &[u32]) -> Vec<u8> {
    let (bases, mut coded) = (bases_for(qualities.len()), Vec::new());
    let outcome = match EFFORTS.get(way % 4) {
        Some(&effort) => {
            Block { bases: &bases, qualities, lengths }.encode_quality(effort, Binning::Lossless, &mut coded)
        }
        None => quality::encode(qualities, lengths, None, Binning::Lossless, &mut coded),
    };
    if outcome.is_ok() {
        let decoded = decode_qualities(&coded, Some(&bases)).unwrap();
        assert_eq!((&decoded.qualities[..], &decoded.lengths[..]), (qualities, lengths));
    }
    coded
}

pub(crate) fn fast(input: &[u8]) {
    run(input, |way, coded| drop(decode_fast(way, coded)), fast_round_trip);
}

pub(crate) fn fast_seeds() -> Vec<Vec<u8>> {
    seeds(3, &[0, 1, 2], fast_round_trip)
}

fn decode_fast(way: usize, coded: &[u8]) -> seqcask_io::Result<(Vec<u8>, Vec<u32>)> {
    let count = Cursor::new(coded.get(1..).unwrap_or_default()).varint()? as usize;
    let (mut bytes, mut lengths) = Default::default();
    match way % 3 {
        0 => fast::decode_names(coded, count, &mut bytes, &mut lengths)?,
        1 => lengths = fast::decode_sequence(coded, count, &mut bytes)?,
        _ => lengths = fast::decode_quality(coded, count, &mut bytes)?,
    }
    Ok((bytes, lengths))
}

fn fast_round_trip(way: usize, bytes: &[u8], lengths: &[u32]) -> Vec<u8> {
    let mut coded = Vec::new();
    [fast::encode_names, fast::encode_sequence, fast::encode_quality][way % 3](bytes, lengths, &mut coded);
    assert_eq!(decode_fast(way, &coded).unwrap(), (bytes.to_vec(), lengths.to_vec()));
    coded
}
