//! FASTQ as people save it, whole and broken.

use std::io::Write;

use seqcask_fastq::{Batch, BgzfWriter, Format, Input, Reader, Record, Style, Writer};
use seqcask_io::Result;

fn read(texts: &[&[u8]]) -> Result<(Batch, Vec<Option<Style>>)> {
    let inputs = (1..).zip(texts).map(|(number, &text)| Input::new(format!("R{number}"), text));
    let (mut reader, mut batch) = (Reader::new(inputs.collect::<Result<_>>()?), Batch::default());
    while reader.read_more(&mut batch, usize::MAX)? {}
    Ok((batch, reader.styles()))
}

fn write(batch: &Batch, styles: &[Style]) -> Vec<Vec<u8>> {
    let mut writer = Writer::new(vec![Vec::new(); styles.len()], Format::Fastq).with_styles(styles);
    writer.write(batch).unwrap();
    writer.finish(true).unwrap()
}

fn random_reads(count: usize, longest: usize) -> Batch {
    let (mut rng, mut batch) = (fastrand::Rng::with_seed(count as u64), Batch::default());
    for read in 0..count {
        let length = rng.usize(..=longest);
        let bases: Vec<u8> = (0..length).map(|_| b"ACGTN"[rng.usize(..5)]).collect();
        let qualities: Vec<u8> = (0..length).map(|_| rng.u8(b'!'..=b'~')).collect();
        batch.push(Record { name: format!("r{read} x").as_bytes(), bases: &bases, qualities: &qualities });
    }
    batch
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn bgzf(text: &[u8]) -> Vec<u8> {
    let mut writer = BgzfWriter::new(Vec::new());
    writer.write_all(text).unwrap();
    writer.finish().unwrap()
}

#[test]
fn every_style_is_noticed_in_mates_and_across_buffers() {
    for batch in [random_reads(6000, 120), random_reads(4, 300_000), random_reads(2, 0)] {
        for bits in 0..8 {
            let style =
                Style { repeats_name: bits & 1 != 0, crlf: bits & 2 != 0, unterminated: bits & 4 != 0 };
            let texts = write(&batch, &[style, Style::default()]);
            let (again, styles) = read(&[&texts[0], &texts[1]]).unwrap();
            assert!(again == batch);
            assert_eq!(styles, [Some(style), Some(Style::default())]);
        }
    }
}

#[test]
fn untidy_files_give_the_same_records_and_no_style() {
    let clean = read(&[b"@a b\nACGT\n+\n@II+\n@c\nGG\n+\nII\n"]).unwrap().0;
    for text in [
        "@a b\nAC\nGT\n+\n@I\nI+\n@c\nGG\n+\nII\n",
        "@a b\nACGT\n+\n@\nII\n+\n@c\nGG\n+\nII\n",
        "\n@a b\nACGT\n+\n@II+\n \t\n\n@c\nGG\n+\nII\n",
        "@a b\nACGT\n+\n@II+\n@c\nGG\n+\nII\n\n",
        "@a b\nACGT\n+\n@II+\n@c\nGG\n+\nII\n  ",
        "\u{FEFF}@a b\nACGT\n+\n@II+\n@c\nGG\n+\nII\n",
        "@a b\r\nACGT\n+\n@II+\n@c\nGG\n+\nII\n",
        "@a b\nACGT\n+a b\n@II+\n@c\nGG\n+\nII\n",
        "@a b\nACGT\n+a\n@II+\n@c\nGG\n+c\nII\n",
        "@a b\r\nACGT\r\n+\r\n@II+\r\n@c\r\nGG\r\n+\r\nII\r",
    ] {
        assert_eq!(read(&[text.as_bytes()]).unwrap(), (clean.clone(), vec![None]), "{text:?}");
    }
}

#[test]
fn a_broken_record_is_named_with_its_cause() {
    for (text, cause) in [
        ("@b\nACGT\n+\nIII\n@c d\nA\n+\nI\n", "4 bases but 3 qualities"),
        ("@b\nACGT\n+\nIIIII\n", "4 bases but 5 qualities"),
        ("@b\nACGT\n+\nII", "cut short"),
        ("@b\nACGT\n+", "cut short"),
        ("@b\nACGT\n", "cut short"),
        ("@b", "cut short"),
        ("@b\nACGT\n+c\nIIII\n", "not the record's name"),
        ("@b\nACGT\n+\nI II\n", "0x20"),
        ("@b\nACGT\n@b\nACGT\n+\nIIII\n", "'+' line"),
        ("@b\rACGT\r+\rIIII\r", "CR alone"),
        ("@b \nACGT \n+ \nIIII \n", "white space"),
        (">b\nACGT\n", "FASTA"),
        ("+\nIIII\n", "starts with \"+\""),
    ] {
        let message = read(&[format!("@a\nA\n+\nI\n{text}").as_bytes()]).unwrap_err().to_string();
        assert!(message.starts_with("R1: record 2: ") && message.contains(cause), "{message}");
    }
    let message = read(&[b"@a\nA\n+\nI\n@b\nA\n+\nI\n", b"@a\nA\n+\nI\n"]).unwrap_err().to_string();
    assert_eq!(message, "R2: record 2: the file ends, but its mate R1 has more records");
}

#[test]
fn compressed_input_is_read_whole_or_refused() {
    let batch = random_reads(3000, 120);
    let text = write(&batch, &[Style::default()]).remove(0);
    let (front, back) = text.split_at(100_001);
    let zstd = |text| zstd::encode_all(text, 1).unwrap();
    for (first, second) in [
        (gzip(front), gzip(back)),
        (bgzf(front), bgzf(back)),
        (bgzf(front), gzip(back)),
        (zstd(front), zstd(back)),
    ] {
        let whole = [first, second].concat();
        assert!(read(&[&whole]).unwrap().0 == batch);
        for lost in [1, 28, 5000] {
            let message = read(&[&whole[..whole.len() - lost]]).unwrap_err().to_string();
            assert!(message.contains("cut short"), "{message}");
        }
    }
}

#[test]
fn keeping_a_range_cuts_every_column() {
    let whole = Batch { first_read: 100, ..random_reads(10, 9) };
    let mut part = whole.clone();
    part.keep(&(103..107));
    assert_eq!(part.first_read, 103);
    assert!(part.iter().eq(whole.iter().skip(3).take(4)));
}

#[test]
fn damage_never_panics() {
    let text = write(&random_reads(5, 6), &[Style::default()]).remove(0);
    let mut rng = fastrand::Rng::with_seed(9);
    for _ in 0..3000 {
        let mut damaged = text[..rng.usize(1..text.len())].to_vec();
        let place = rng.usize(..damaged.len());
        damaged[place] = b"\n\r@+ I"[rng.usize(..6)];
        if let Ok((batch, styles)) = read(&[&damaged])
            && let [Some(style)] = styles[..]
        {
            assert_eq!(write(&batch, &[style]), [damaged]);
        }
    }
}
