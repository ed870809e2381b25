//! FASTQ, and the lists and tables that name reads.

use std::io::Write;

use seqcask_calls::{Calls, Query};
use seqcask_fastq::{BgzfWriter, Format, Input, Writer};
use seqcask_fqxv::{Options, Order};
use seqcask_signal::{IdList, Routes, TableColumns};

use crate::archive::{check_round_trip, first_reads};
use crate::fixtures;

/// A byte of options, then FASTQ: plain, in other line layouts, and compressed.
pub(crate) fn fastq_seeds() -> Vec<Vec<u8>> {
    let mut texts = Vec::from_iter(first_reads(6, 700).iter().map(|batch| {
        let mut writer = Writer::new(vec![Vec::new()], Format::Fastq);
        writer.write(batch).unwrap();
        writer.finish(true).unwrap().remove(0)
    }));
    let mut bgzf = BgzfWriter::new(Vec::new());
    bgzf.write_all(&texts[0]).unwrap();
    texts.extend([bgzf.finish().unwrap(), zstd::bulk::compress(&texts[0], 1).unwrap()]);
    texts.push(b"@a/1\r\nAC\r\n+a/1\r\nII\r\n@a/2\r\n\r\n+a/2\r\n".into());
    texts.push(b"\xEF\xBB\xBF@a x\nAC\nGT\n+a\nI\n@II\n\n \n".into());
    (0..).zip(texts).map(|(choice, text)| [vec![choice], text].concat()).collect()
}

pub(crate) fn fastq(input: &[u8]) {
    let Some((&choice, text)) = input.split_first() else { return };
    let options = Options {
        level: [1, 5, 9, 5][usize::from(choice & 3)],
        fast: choice & 3 == 3,
        block_reads: (choice & 4 != 0).then_some(3),
        reorder: choice & 3 == 2 && choice & 8 != 0,
        order: if choice & 16 == 0 { Order::Preserve } else { Order::Any },
        ..Options::default()
    };
    let texts = if choice & 32 == 0 { vec![text] } else { text.split(|&byte| byte == 0).take(2).collect() };
    if texts.iter().all(|text| Input::new("input", *text).is_ok()) {
        check_round_trip(&texts, &options);
    }
}

pub(crate) fn id_list_seeds() -> Vec<Vec<u8>> {
    let [a, b] = ["0000173c-bf67-44e7-9a9c-1ad0bc728e74", "002FDE30-9E23-4125-9EAE-D112C18A81A7"];
    let texts = [
        format!("{a}\n{b}\n"),
        format!("\u{feff}Title\r\n\r\n\"read_id\";barcode\r\n\"{a}\";x/y\r\n{b};12.0\r\n"),
        format!("read_id\tbarcode\n{a}\tone\n{b}\ttwo\n"),
        format!("target,read_id\none.pod5,{a}\ntwo.pod5,{b}\n"),
        format!("@{a};{b} pi:Z:{a}\tBC:Z:one\nAC\n+\nII\n"),
        format!(">{a} parent_read_id={b}\nAC\n"),
    ];
    let mut seeds = Vec::from_iter(texts.map(String::into_bytes));
    for file in fixtures(&["calls"], "am") {
        // BAM without its checksums too.
        let mut inflated = Vec::new();
        std::io::copy(&mut Input::new("seed", &file[..]).unwrap(), &mut inflated).unwrap();
        seeds.extend([inflated, file]);
    }
    seeds
}

pub(crate) fn id_lists(input: &[u8]) {
    let _ = IdList::read(input);
    let _ = Routes::from_csv(input);
    let (read_id, columns) = ("read_id".into(), vec!["barcode".into()]);
    let layout = TableColumns { read_id, columns, template: None, allow_incomplete_template: false };
    let _ = Routes::from_table(input, &layout);
    let tag = "BC".parse().unwrap();
    if let Ok(calls) = Calls::read("input", input, &Query { group_by: Some(tag), ..Query::default() }) {
        let _ = calls.routes(tag);
    }
}
