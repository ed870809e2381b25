//! Whole FQXV archives.

use std::io::Read;

use seqcask_fastq::{Format, Input};
use seqcask_fqxv::{
    Archive, Batch, Columns, Depth, Fidelity, Header, Layout, Options, Order, Reader, Record, Selection,
    Writer, compress,
};
use seqcask_io::{BytesSource, Result};

use crate::fixtures;
use crate::seal::seal;

fn open(bytes: &[u8]) -> Result<Archive> {
    Archive::open(BytesSource::new("input", Vec::from(bytes)))
}

pub(crate) fn archive_fixtures() -> Vec<Vec<u8>> {
    fixtures(&["fqxv", "fqxv-long", "fqxv-fast"], ".fqxv")
}

/// The first reads of each of the smaller fixtures, cut to `longest` bases.
pub(crate) fn first_reads(count: u64, longest: usize) -> Vec<Batch> {
    let first = |bytes: &Vec<u8>| {
        let mut reads = Batch::default();
        let add = |batch: &mut Batch| {
            for Record { name, bases, qualities } in batch.iter() {
                let length = bases.len().min(longest);
                reads.push(Record { name, bases: &bases[..length], qualities: &qualities[..length] });
            }
            Ok(())
        };
        open(bytes).unwrap().scan(&Selection { reads: 0..count, ..Selection::default() }, add).unwrap();
        reads
    };
    let small = archive_fixtures().into_iter().filter(|bytes| (2_000..45_000).contains(&bytes.len()));
    small.map(|bytes| first(&bytes)).collect()
}

pub(crate) fn plain_seeds() -> Vec<Vec<u8>> {
    let write = |(number, batch): (usize, &mut Batch)| {
        let options = Options { fast: number % 2 == 0, ..Options::default() };
        let mut writer = Writer::new(Vec::new(), &Header::default(), &options).unwrap();
        (0..2).for_each(|_| writer.write(batch).unwrap());
        writer.finish().unwrap()
    };
    first_reads(4, 600).iter_mut().enumerate().map(write).collect()
}

/// The input as it is and with its checksums made right, through the index and as a stream.
pub(crate) fn read(input: &[u8]) {
    let mut sealed = input.to_vec();
    seal(&mut sealed);
    for bytes in [&sealed[..]].into_iter().chain(Some(input).filter(|input| *input != sealed)) {
        let Ok(archive) = open(bytes) else { continue };
        let _ = (archive.reads(), archive.stream_sizes(), archive.header().file_labels());
        let streamed = Reader::new("input", bytes).and_then(|reader| {
            let mut text = reader.header().text_writer(vec![Vec::new()], Format::Fastq);
            reader.scan(&Selection::default(), |batch| text.write(batch)).and_then(|()| text.finish(true))
        });
        let columns = [Columns::NAMES, Columns::QUALITIES, Format::Fasta.into()][bytes.len() % 3];
        let _ = archive.scan(&Selection { columns, reads: 1..5 }, |_| Ok(()));
        if archive.header().layout == Layout::Plain {
            let _ = (archive.verify(Depth::File), archive.recover(|_| Ok(())));
            if let Ok(streamed) = streamed {
                assert!(text_of(&archive, 1).unwrap() == streamed, "the index gives other reads");
            }
        }
    }
}

fn text_of(archive: &Archive, outputs: usize) -> Result<Vec<Vec<u8>>> {
    let mut text = archive.header().text_writer(vec![Vec::new(); outputs], Format::Fastq);
    archive.scan(&Selection::default(), |batch| text.write(batch))?;
    text.finish(true)
}

/// If the texts are taken at all, their archive must be as faithful as its report says.
pub(crate) fn check_round_trip(texts: &[&[u8]], options: &Options) -> Option<Vec<u8>> {
    let inputs = || Vec::from_iter(texts.iter().map(|text| Input::new("input", *text).unwrap()));
    let mut bytes = Vec::new();
    let report = compress(inputs(), &mut bytes, options).ok()?;
    let archive = open(&bytes).unwrap();
    assert!(archive.compare(inputs()).unwrap() <= report.fidelity);
    if report.fidelity == Fidelity::ByteIdentical {
        for (mut input, decoded) in inputs().into_iter().zip(text_of(&archive, texts.len()).unwrap()) {
            let mut text = Vec::new();
            input.read_to_end(&mut text).unwrap();
            assert!(text == decoded, "the text is not the same");
        }
    }
    Some(bytes)
}

pub(crate) fn reordered_seeds() -> Vec<Vec<u8>> {
    let mut seeds = archive_fixtures();
    seeds.retain(|bytes| bytes.len() < 30_000 && open(bytes).unwrap().header().layout != Layout::Plain);
    seeds.extend(plans().iter().filter_map(|plan| assemble(plan)));
    seeds
}

/// One plan for each order.
pub(crate) fn plans() -> Vec<Vec<u8>> {
    let noise = (0..60u8).flat_map(|read| crc32c::crc32c(&[read, read / 3, 7]).to_le_bytes());
    (0..3).map(|order| [order].into_iter().chain(noise.clone()).collect()).collect()
}

pub(crate) fn round_trip_plan(plan: &[u8]) {
    assemble(plan);
}

/// Four bytes of `plan` place a read on a genome and damage it. Each is sampled several times, so that assembly pays.
fn assemble(plan: &[u8]) -> Option<Vec<u8>> {
    let (&choice, plan) = plan.split_first()?;
    let base = |at: usize| b"ACGT"[crc32c::crc32c(&(at * at).to_be_bytes()) as usize % 4];
    let (genome, mut text) = (Vec::from_iter((0..2600).map(base)), Vec::new());
    for (copy, &[start, length, place, letter]) in
        (0..12).flat_map(|copy| plan.as_chunks().0.iter().take(80).map(move |read| (copy, read)))
    {
        let mut bases = genome[8 * usize::from(start) + 5 * copy..][..length.into()].to_vec();
        if let Some(base) = bases.get_mut(usize::from(place)).filter(|_| copy == 0) {
            *base = b"ACGTNacgtn.U"[usize::from(letter) % 12];
        }
        if letter >= 128 {
            bases.reverse();
            bases.iter_mut().for_each(|base| *base = b"TGAC"[usize::from(*base >> 1 & 3)]);
        }
        let qualities = Vec::from_iter((0..bases.len()).map(|at| if at < 3 { b'#' } else { b'I' }));
        text.extend([&b"@r\n"[..], &bases, b"\n+\n", &qualities, b"\n"].concat());
    }
    let order = [Order::Preserve, Order::Any, Order::Shuffle][usize::from(choice) % 3];
    let options = Options { reorder: true, order, rescue: choice < 128, level: 1, ..Options::default() };
    Some(check_round_trip(&[&text], &options).expect("this is FASTQ"))
}
