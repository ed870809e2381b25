use seqcask_overlap::Sequences;

use super::field::put_packed;
use super::reference::put_table;
use super::*;

enum Field<'a> {
    Packed(&'a [u8]),
    Stored(&'a [u8]),
}
use Field::{Packed, Stored};

fn body(fields: &[Field<'_>]) -> Vec<u8> {
    let mut out = Vec::new();
    for field in fields {
        match field {
            Packed(bytes) => put_packed(&mut out, bytes),
            Stored(bytes) => out.extend(*bytes),
        }
    }
    out
}

fn contig_example(method: u8, table: &[u8], numbers: &[u8]) -> Vec<u8> {
    let opening = [Stored(b"LRO"), Stored(&[method, 3, 15]), Packed(&[4, 3, 8]), Stored(table)];
    let entries = [Packed(&[2, 1]), Packed(numbers), Packed(&[0, 0, 1]), Packed(&[0, 1]), Packed(&[2, 12])];
    let closing = [
        Stored(&[6, 5, 0x38, 0x99, 0x99, 0x94, 0]),
        Packed(&[3, 2, 4]),
        Stored(&[1, 4, 0x66, 0x66, 0x66, 0x66, 2, 4, 0x66, 0x66, 0x66, 0x66]),
        Packed(&[2, 1]),
        Packed(&[3, 4, 1]),
        Packed(&[5]),
        Packed(b"N"),
    ];
    [body(&opening), body(&entries), body(&closing)].concat()
}

#[test]
fn the_contig_example_decodes_from_its_block_and_from_a_frame() {
    let (contigs, mut table) = (Sequences::new(&b"ACGTACGGTCAT"[..], &[12]), Vec::new());
    put_table(&mut table, &contigs);
    let reference = Reference::decode(&Reference::encode(&contigs)).unwrap();
    let (mut bases, mut lengths) = (Vec::new(), Vec::new());
    for (method, table, reference) in [(1, &table[..], None), (2, &[], Some(&reference))] {
        decode_contigs(&contig_example(method, table, &[2, 0, 1]), 3, reference, &mut bases, &mut lengths)
            .unwrap();
        assert_eq!((&bases[..], &lengths[..]), (&b"TGACTNCCGTGGAGG"[..], &[4, 3, 8][..]));
    }
    let error = decode_contigs(&contig_example(1, &table, &[2, 0, 0]), 3, None, &mut bases, &mut lengths)
        .unwrap_err();
    assert!(error.message().contains("listed twice"), "{error}");
}

#[test]
fn the_tiling_example_decodes() {
    let opening = [Stored(b"LRT\x01\x02\x0f"), Packed(&[8, 7])];
    let pieces = [Packed(&[0, 0, 1]), Packed(&[6]), Packed(&[1]), Packed(&[1]), Packed(&[8, 1])];
    let closing = [
        Stored(&[3, 4, 0x36, 0x66, 0x66, 0x63]),
        Packed(&[3, 2]),
        Stored(&[1, 4, 0, 0, 0, 0, 0, 0]),
        Packed(&[]),
        Packed(&[0, 0, 1, 0, 2, 3, 3, 1, 2]),
        Packed(&[3]),
        Packed(b"N"),
    ];
    let (mut bases, mut lengths) = (Vec::new(), Vec::new());
    decode_tiles(&[body(&opening), body(&pieces), body(&closing)].concat(), 2, &mut bases, &mut lengths)
        .unwrap();
    assert_eq!((&bases[..], &lengths[..]), (&b"AACNGTTCGAACAGT"[..], &[8, 7][..]));
}

#[test]
fn a_body_is_padded_to_the_size_that_readers_demand() {
    let bases = vec![b'A'; 50_000_000];
    let (mut coded, mut decoded) = (Vec::new(), Vec::new());
    encode_tiles(&Sequences::new(&bases[..], &[50_000_000]), &bases, None, &mut coded);
    assert_eq!(coded.len(), bases.len() / MAX_EXPANSION);
    assert!(decode_tiles(&coded[..coded.len() - 2], 1, &mut decoded, &mut Vec::new()).is_err());
}
