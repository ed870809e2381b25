//! The container against the format's examples, and against damage.

use seqcask_fastq::{Format, Input};
use seqcask_fqxv::{
    Archive, Batch, BlockDecoder, Columns, Depth, Fidelity, Header, Index, Options, Reader, Selection,
    Streams, Suffix, Unseekable, compress,
};
use seqcask_io::{BytesSource, Result};

fn hex(text: &str) -> Vec<u8> {
    text.split_whitespace().map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect()
}

fn archived(text: &[u8], options: &Options) -> Vec<u8> {
    let mut bytes = Vec::new();
    compress(vec![Input::new("text", text).unwrap()], &mut bytes, options).unwrap();
    bytes
}

fn open(bytes: &[u8]) -> Result<Archive> {
    Archive::open(BytesSource::new("archive", Box::<[u8]>::from(bytes)))
}

fn text_of(archive: &Archive) -> Result<Vec<u8>> {
    let mut writer = archive.header().text_writer(vec![Vec::new()], Format::Fastq);
    archive.scan(&Selection::default(), |batch| writer.write(batch))?;
    Ok(writer.finish(true)?.remove(0))
}

fn piped(bytes: &[u8], selection: &Selection) -> Result<Batch> {
    let mut all = Batch::default();
    Reader::new("pipe", bytes)?.scan(selection, |batch| {
        all.extend(batch.iter());
        Ok(())
    })?;
    Ok(all)
}

/// Interleaved pairs.
fn fastq(reads: usize) -> String {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut record = |read: usize| {
        let length = rng.usize(..40);
        let mut draw = |letters: &[u8]| {
            String::from_iter((0..length).map(|_| char::from(*rng.choice(letters).unwrap())))
        };
        format!("@r{}/{}\n{}\n+\n{}\n", read / 2, read % 2 + 1, draw(b"ACGTACGTNa"), draw(b"#5FF"))
    };
    (0..reads).map(&mut record).collect()
}

fn in_blocks(reads: usize) -> Options {
    Options { block_reads: Some(reads), ..Options::default() }
}

#[test]
fn the_empty_archive_is_the_one_of_the_format() {
    let expected = hex(
        "46 51 58 56 01 00 00 00 00 00 00 00 00 00 0b 00 01 01 00 00 00 5e 8e 7e e8 46 51 58 42 00 00 00 00 00 00 00 00
         00 00 00 00 00 00 00 00 00 00 00 00 eb a0 b7 73 f7 f8 7e 31 25 00 00 00 00 00 00 00 46 51 58 46",
    );
    assert_eq!(archived(b"", &Options::default()), expected);
    assert_eq!(text_of(&open(&expected).unwrap()).unwrap(), b"");
}

#[test]
fn the_digests_are_those_of_the_format() {
    let text = "@r7:0098\nACGTACGTACGTACGTACGTAC\n+\nIIIIIIIIIIIIIIIIII5555\n@r8:0400\nACNNgT\n+\nII##5I\n@r8/x\n\n+\n\n";
    let expected = hex("5c 86 ab 9e 5b 99 1f 45 69 f9 d7 fa d0 c5 ab 82 4a a0 5b 6a 39 7f f0 02 03 00 00 00");
    assert_eq!(archived(text.as_bytes(), &Options::default())[41..69], expected);
}

#[test]
fn headers_are_refused_with_their_reason() {
    let header = |change: &dyn Fn(&mut Vec<u8>), records: &[u8]| {
        let mut bytes = hex("46 51 58 56 01 07 00 00 00 00 00 00 00 00 0b 00 01 02 09");
        bytes.extend((records.len() as u16).to_le_bytes().iter().chain(records));
        change(&mut bytes);
        bytes.extend(crc32c::crc32c(&bytes).to_le_bytes());
        Header::read(&bytes[..])
    };
    for (place, value, reason) in [
        (0, b'G', "not an FQXV"),
        (4, 2, "version 2"),
        (6, 2, "encrypted"),
        (6, 4, "grouped reads"),
        (6, 8, "shared reference"),
        (6, 32, "static quality table"),
        (7, 1, "feature bit 8"),
        (16, 0x41, "flags"),
        (19, 9, "ends inside"),
    ] {
        let message = header(&|bytes| bytes[place] = value, &[]).unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
    assert!(header(&|_| (), &[0x90, 0, 0]).unwrap_err().to_string().contains("tag 0x90"));
    assert!(header(&|_| (), &[0x05, 9, 0]).is_err());
    assert_eq!(
        header(&|_| (), &hex("02 01 00 ff 01 07 00 02 02 52 31 02 49 31")).unwrap().labels,
        ["R1", "I1"]
    );
    assert_eq!(header(&|_| (), &hex("01 07 00 02 02 2e 2f 02 49 31")).unwrap().file_labels(), ["R1", "R2"]);
}

#[test]
fn the_bytes_do_not_depend_on_the_number_of_threads() {
    let text = fastq(400);
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let bytes = archived(text.as_bytes(), &in_blocks(7));
            assert_eq!(text_of(&open(&bytes).unwrap()).unwrap(), text.as_bytes());
            bytes
        })
    });
    assert!(one == three);
}

#[test]
fn any_selection_gives_the_same_by_index_by_pipe_and_by_hand() {
    let bytes = archived(fastq(100).as_bytes(), &in_blocks(30));
    let (archive, all) = (open(&bytes).unwrap(), piped(&bytes, &Selection::default()).unwrap());
    for columns in [Columns::NAMES, Columns::BASES, Columns::QUALITIES, Columns::ALL] {
        for reads in [0..0, 29..31, 30..60, 95..200] {
            let wanted = all.iter().take(reads.end as usize).skip(reads.start as usize);
            let expected = Vec::from_iter(wanted.map(|read| {
                let keep = |is_kept: bool, field: &[u8]| if is_kept { field.to_vec() } else { Vec::new() };
                [
                    keep(columns.names, read.name),
                    keep(columns.bases, read.bases),
                    keep(columns.qualities, read.qualities),
                ]
            }));
            let (selection, mut by_index, mut by_pipe) =
                (Selection { columns, reads }, Vec::new(), Vec::new());
            let fields = |batch: &Batch| {
                Vec::from_iter(
                    batch.iter().map(|read| [read.name, read.bases, read.qualities].map(<[u8]>::to_vec)),
                )
            };
            archive
                .scan(&selection, |batch| {
                    by_index.extend(fields(batch));
                    Ok(())
                })
                .unwrap();
            let (mut reader, mut batch) = (Reader::new("pipe", &bytes[..]).unwrap(), Batch::default());
            while reader.read_batch(&selection, &mut batch).unwrap() {
                by_pipe.extend(fields(&batch));
            }
            assert_eq!((&by_index, &by_pipe), (&expected, &expected));
        }
    }
    let size = bytes.len() as u64;
    let Suffix::Needs(needed) = Index::parse(&bytes[bytes.len() - 20..], size).unwrap() else {
        panic!("too short")
    };
    let Suffix::Index(index) = Index::parse(&bytes[(size - needed) as usize..], size).unwrap() else {
        panic!("enough")
    };
    let (entry, mut batch) = (&index.blocks()[1], Batch::default());
    let fetch = |range: std::ops::Range<u64>| &bytes[range.start as usize..range.end as usize];
    let streams: Streams<&[u8]> = entry.ranges(Columns::NAMES).map(|range| range.map_or(&[][..], fetch));
    let decoder = BlockDecoder::new(archive.header(), &[][..]).unwrap();
    decoder.decode_streams(entry, fetch(entry.head()), streams, Columns::NAMES, &mut batch).unwrap();
    assert!(batch.names.starts_with(b"r15/1r15/2r16/1"));
}

#[test]
fn every_changed_byte_and_every_cut_is_noticed() {
    let bytes = archived(fastq(40).as_bytes(), &in_blocks(20));
    for place in (0..bytes.len()).filter(|place| place % 97 == 0 || *place < 80 || bytes.len() - place < 200)
    {
        let mut damaged = bytes.clone();
        damaged[place] ^= 0x10;
        for damaged in [&damaged[..], &bytes[..place]] {
            assert!(
                !open(damaged)
                    .and_then(|archive| archive.verify(Depth::File))
                    .is_ok_and(|damage| damage.is_empty())
            );
            assert!(piped(damaged, &Selection::default()).is_err(), "byte {place}");
        }
    }
    let twice = bytes.repeat(2);
    assert!(text_of(&open(&twice).unwrap()).is_err() && piped(&twice, &Selection::default()).is_err());
}

#[test]
fn damage_under_a_matching_checksum_is_an_error_and_no_panic() {
    let text = fastq(40);
    let bytes = archived(text.as_bytes(), &Options::default());
    let entry = open(&bytes).unwrap().index().unwrap().blocks()[0].clone();
    let (start, end) = (entry.head().start as usize, entry.frame().end as usize);
    for place in (start..start + 40).chain(entry.streams.sequence.range.start as usize..end) {
        let mut damaged = bytes.clone();
        damaged[place] ^= 1 << (place % 8);
        let crc = crc32c::crc32c(&damaged[start..end]);
        damaged[start - 4..start].copy_from_slice(&crc.to_le_bytes());
        assert!(text_of(&open(&damaged).unwrap()).ok().is_none_or(|decoded| decoded == text.as_bytes()));
    }
}

#[test]
fn recovery_saves_the_sound_blocks_with_or_without_the_index() {
    let mut bytes = archived(fastq(100).as_bytes(), &in_blocks(30));
    let blocks = open(&bytes).unwrap().index().unwrap().blocks().to_vec();
    let recover = |bytes: &[u8]| open(bytes).unwrap().recover(|_| Ok(())).unwrap();
    let without_index = recover(&bytes[..bytes.len() - 5]);
    assert!(without_index.reads == 100 && without_index.is_complete());
    bytes[blocks[1].streams.quality.range.start as usize + 9] ^= 1;
    let with_index = recover(&bytes);
    assert_eq!((with_index.reads, with_index.lost_blocks[0].reads.clone()), (70, 30..60));
    for depth in [Depth::Quick, Depth::File, Depth::Full] {
        assert_eq!(
            Vec::from_iter(open(&bytes).unwrap().verify(depth).unwrap().iter().map(|damage| damage.block)),
            [1]
        );
    }
    let cut = recover(&bytes[..blocks[3].offset as usize]);
    assert_eq!((cut.reads, cut.is_cut_short, &cut.lost_bytes[..]), (60, true, &[blocks[1].frame()][..]));
}

#[test]
fn a_style_that_shows_late_is_patched_in_where_the_output_can_seek() {
    let text = fastq(100).replace('\n', "\r\n") + "@z/1\r\nA\r\n+\r\nI\r\n@z/2\r\nA\r\n+\r\nI";
    let archive = open(&archived(text.as_bytes(), &in_blocks(20))).unwrap();
    assert!(archive.verify(Depth::Full).unwrap().is_empty());
    assert_eq!(text_of(&archive).unwrap(), text.as_bytes());
    let inputs = vec![Input::new("text", text.as_bytes()).unwrap()];
    assert_eq!(
        compress(inputs, Unseekable(Vec::new()), &in_blocks(20)).unwrap().fidelity,
        Fidelity::SameRecords
    );
}

#[test]
fn mates_that_stop_alternating_are_kept_as_single_reads() {
    let text = fastq(101);
    let archive = open(&archived(text.as_bytes(), &in_blocks(20))).unwrap();
    assert_eq!((archive.header().group_size, text_of(&archive).unwrap()), (1, text.clone().into_bytes()));
    let options = Options { interleaved: Some(2), ..Options::default() };
    assert!(compress(vec![Input::new("text", text.as_bytes()).unwrap()], Vec::new(), &options).is_err());
}

#[test]
fn an_estimate_from_a_part_of_the_reads_allows_for_their_depth() {
    let (mut rng, mut text) = (fastrand::Rng::with_seed(1), Vec::new());
    let genome = Vec::from_iter((0..200_000).map(|_| b"ACGT"[rng.usize(..4)]));
    for read in 0..60_000 {
        text.extend(format!("@r{read}\n").bytes());
        text.extend(&genome[rng.usize(..genome.len() - 100)..][..100]);
        text.extend(b"\n+\n");
        text.extend((0..100).map(|_| if rng.u8(..20) == 0 { b'5' } else { b'F' }).chain(*b"\n"));
    }
    let estimate = seqcask_fqxv::estimate(vec![Input::new("text", &text[..]).unwrap()], &Options::default());
    let (forecast, actual) =
        (estimate.unwrap().archive_size(), archived(&text, &Options::default()).len() as u64);
    assert!(forecast.abs_diff(actual) < actual / 20, "{forecast} for {actual}");
}
