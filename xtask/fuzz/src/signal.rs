//! POD5 and FAST5, and the layers under them.

use std::sync::Arc;

use seqcask_cpu::Level;
use seqcask_io::{BytesSource, Destination, Result, Source};
use seqcask_ipc::{Array, DataType, Field, Table};
use seqcask_pod5::{Salvage, Writer, WriterOptions};
use seqcask_signal::{File, SignalFile, Summary, Unit};
use seqcask_vbz::{Decoder, Encoder, Filter};

use crate::fixtures;

const ARROW_MAGIC: &[u8] = b"ARROW1";

pub(crate) fn pod5_seeds() -> Vec<Vec<u8>> {
    fixtures(&["pod5", "pod5/odd", "pod5/written", "pod5/unfinished"], ".pod5")
}

pub(crate) fn fast5_seeds() -> Vec<Vec<u8>> {
    fixtures(&["fast5", "fast5/odd"], ".fast5")
}

pub(crate) fn file(input: &[u8]) {
    let Ok(file) = File::new(Arc::new(BytesSource::new("input", input.to_vec()))) else { return };
    let _ = file.verify();
    let _ = Summary::of(&file.scan());
    let _ = file.scan().for_each_batch(Unit::Picoamperes, |_| Ok(()));
    if let (Ok(reader), Ok(read)) = (file.pod5(), file.read(0)) {
        let _ = reader.sample_range(&read, read.num_samples / 2..read.num_samples);
    }
}

/// Whatever is salvaged must make a sound file.
pub(crate) fn recover(input: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let (damaged, saved) = (folder.path().join("in.pod5"), folder.path().join("out.pod5"));
    std::fs::write(&damaged, input).unwrap();
    let salvage = || -> Result<_> {
        let mut salvage = Salvage::open(&damaged)?;
        let options = WriterOptions { compression: salvage.compression(), ..WriterOptions::default() };
        let mut writer = Writer::new(Destination::new(false).create(&saved)?, options)?;
        let account = salvage.write(&mut writer)?;
        salvage.for_each_orphan(|_, _| Ok(()))?;
        writer.finish().map(|_| account.reads)
    };
    if let Ok(reads) = salvage() {
        let file = File::open(&saved).unwrap();
        assert_eq!(file.read_count(), reads);
        file.scan().for_each_batch(Unit::Raw, |_| Ok(())).unwrap();
    }
}

/// The Arrow files that lie in the POD5 fixtures.
pub(crate) fn ipc_seeds() -> Vec<Vec<u8>> {
    let tables = |file: &Vec<u8>| {
        let marks = Vec::from_iter((0..file.len()).filter(|&at| file[at..].starts_with(ARROW_MAGIC)));
        let table = |&[start, end]: &[usize; 2]| file[start..end + ARROW_MAGIC.len()].to_vec();
        Vec::from_iter(marks.as_chunks().0.iter().map(table))
    };
    pod5_seeds().iter().flat_map(tables).chain(fixtures(&["export"], ".arrow")).collect()
}

pub(crate) fn ipc(input: &[u8]) {
    let source = BytesSource::new("input", input.to_vec());
    for table in [Table::open, Table::salvage].map(|open| open(&source, 0..source.size())).iter().flatten() {
        let _ = table.for_each_layout(&source, |_, _| Ok(()));
        let _ = table.for_each_dictionary(&source, |_, batch| {
            read_values(batch.array(), &[]);
            Ok(())
        });
        for index in 0..table.blocks().len() {
            if let Ok(batch) = table.batch(&source, index, &mut Vec::new()) {
                read_values(batch.array(), table.fields());
            }
        }
    }
}

/// Asks for the first and last values as every type, right or wrong.
fn read_values(array: Array<'_>, children: &[Field]) {
    for row in (0..4).chain([array.rows().saturating_sub(1), array.rows()]) {
        let _ = (array.is_null(row), array.integer::<i64>(row), array.float(row), array.boolean(row));
        let _ = (array.milliseconds(row), array.bytes(row), array.text(row), array.items(row));
    }
    for (index, field) in children.iter().enumerate() {
        if let Ok(child) = array.child(index) {
            read_values(child, DataType::children(&field.data_type));
        }
    }
}

fn sample_seeds() -> Vec<Vec<i16>> {
    let file = File::open(&crate::fixture_paths(&["pod5"], "generation-7.pod5")[0]).unwrap();
    let reads = (0..file.read_count().min(6)).map(|read| file.samples(&file.read(read).unwrap()).unwrap());
    reads.flat_map(|samples| [samples[..samples.len().min(70)].to_vec(), samples]).collect()
}

fn bytes_of(samples: &[i16]) -> Vec<u8> {
    samples.iter().flat_map(|sample| sample.to_le_bytes()).collect()
}

/// A count of samples, then a cell.
pub(crate) fn vbz_seeds() -> Vec<Vec<u8>> {
    let coded = |samples: &Vec<i16>| {
        let mut seed = (samples.len() as u16).to_le_bytes().to_vec();
        Encoder::default().encode(samples, &mut seed).unwrap();
        [seed, bytes_of(samples)]
    };
    sample_seeds().iter().flat_map(coded).collect()
}

pub(crate) fn vbz(input: &[u8]) {
    let Some((&count, cell)) = input.split_first_chunk() else { return };
    let decode = |level, cell: &[u8], count| {
        let mut samples = vec![0; count];
        Decoder::with_level(level).decode(cell, &mut samples).ok().map(|()| samples)
    };
    // As it is, and as the content of a sound frame, which reaches the layer under zstd.
    for cell in [cell, &zstd::bulk::compress(cell, 1).unwrap()] {
        let counted = Decoder::default().count_samples(cell, 1 << 20).ok();
        for count in counted.into_iter().chain([u16::from_le_bytes(count).into()]) {
            assert_eq!(decode(Level::current(), cell, count), decode(Level::SCALAR, cell, count));
        }
    }
    let samples = Vec::from_iter(cell.as_chunks().0.iter().map(|&pair| i16::from_le_bytes(pair)));
    let [fast, scalar] = [Level::current(), Level::SCALAR].map(|level| {
        let mut cell = Vec::new();
        Encoder::with_level(level).encode(&samples, &mut cell).unwrap();
        cell
    });
    assert_eq!(fast, scalar);
    assert_eq!(decode(Level::current(), &fast, samples.len()), Some(samples));
}

fn filter_of(choice: u8) -> Filter {
    let [version, size, delta, zstd] = [choice & 1, choice >> 1 & 3, choice >> 3 & 1, choice >> 4 & 1];
    Filter::new(&[version, [0, 1, 2, 4][usize::from(size)], delta, zstd].map(u32::from)).unwrap()
}

/// The filter's parameters in a byte, then a chunk.
pub(crate) fn vbz_filter_seeds() -> Vec<Vec<u8>> {
    let seed = |(choice, samples): (u8, &Vec<i16>)| {
        let mut seed = vec![choice];
        let bytes = bytes_of(&samples[..samples.len() / 2 * 2]);
        Encoder::default().encode_chunk(filter_of(choice), &bytes, &mut seed).unwrap();
        seed
    };
    (0..32).zip(sample_seeds().iter().cycle()).map(seed).collect()
}

pub(crate) fn vbz_filter(input: &[u8]) {
    let Some((&choice, chunk)) = input.split_first() else { return };
    let decode = |level, chunk: &[u8]| {
        let mut bytes = vec![0; Filter::decoded_size(chunk).ok().filter(|&size| size <= 1 << 20)?];
        Decoder::with_level(level).decode_chunk(filter_of(choice), chunk, &mut bytes).ok().map(|()| bytes)
    };
    assert_eq!(decode(Level::current(), chunk), decode(Level::SCALAR, chunk));
    let (bytes, mut coded) = (&chunk[..chunk.len() / 4 * 4], Vec::new());
    Encoder::default().encode_chunk(filter_of(choice), bytes, &mut coded).unwrap();
    assert_eq!(decode(Level::current(), &coded).as_deref(), Some(bytes));
}
