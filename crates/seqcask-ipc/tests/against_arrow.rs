//! arrow-rs as the oracle, in both directions.

use std::sync::Arc;

use arrow_array::builder::{MapBuilder, StringBuilder};
use arrow_array::types::{Int16Type, UInt64Type};
use arrow_array::{self as arrow, ArrayRef, RecordBatch};
use arrow_ipc::writer::{DictionaryHandling, FileWriter, IpcWriteOptions};
use seqcask_io::{BytesSource, ErrorKind, Result, Source};
use seqcask_ipc::{
    Array, Column, DataType, Field, Framing, IntType, Schema, Table, encode_batch, encode_dictionary,
};

fn arrow_file(batches: &[RecordBatch]) -> Vec<u8> {
    let options = IpcWriteOptions::default().with_dictionary_handling(DictionaryHandling::Delta);
    let mut writer = FileWriter::try_new_with_options(Vec::new(), &batches[0].schema(), options).unwrap();
    batches.iter().for_each(|batch| writer.write(batch).unwrap());
    writer.into_inner().unwrap()
}

fn words(keys: [i16; 2], values: &[&str]) -> ArrayRef {
    let values = Arc::new(arrow::StringArray::from(values.to_vec()));
    Arc::new(arrow::DictionaryArray::<Int16Type>::new(keys.to_vec().into(), values))
}

fn lists() -> ArrayRef {
    Arc::new(arrow::ListArray::from_iter_primitive::<UInt64Type, _, _>([
        Some(vec![]),
        Some(vec![Some(1), Some(2)]),
    ]))
}

fn every_type(words: ArrayRef) -> RecordBatch {
    let mut map = MapBuilder::new(None, StringBuilder::new(), StringBuilder::new());
    map.keys().append_value("k");
    map.values().append_null();
    map.append(true).unwrap();
    map.append(false).unwrap();
    let columns: [(&str, ArrayRef); 12] = [
        ("i8", Arc::new(arrow::Int8Array::from(vec![Some(-128), None]))),
        ("u64", Arc::new(arrow::UInt64Array::from(vec![0, u64::MAX]))),
        ("f32", Arc::new(arrow::Float32Array::from(vec![None, Some(0.5)]))),
        ("f64", Arc::new(arrow::Float64Array::from(vec![-2.25, 1e3]))),
        ("bool", Arc::new(arrow::BooleanArray::from(vec![false, true]))),
        ("time", Arc::new(arrow::TimestampMicrosecondArray::from(vec![-1, 5999]).with_timezone("UTC"))),
        ("fixed", Arc::new(arrow::FixedSizeBinaryArray::try_from_iter([b"ab", b"cd"].into_iter()).unwrap())),
        ("binary", Arc::new(arrow::LargeBinaryArray::from(vec![&b""[..], b"xyz"]))),
        ("text", Arc::new(arrow::StringArray::from(vec!["é", ""]))),
        ("list", lists()),
        ("map", Arc::new(map.finish())),
        ("words", words),
    ];
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, column)| (name, column, true))).unwrap()
}

fn show(array: Array, data_type: &DataType, row: usize) -> Result<String> {
    let child = |index: usize, row| show(array.child(index)?, &data_type.children()[index].data_type, row);
    Ok(match data_type {
        _ if array.is_null(row) => "null".into(),
        DataType::Int(_) | DataType::Dictionary { .. } => array.integer::<i128>(row)?.to_string(),
        DataType::Float32 | DataType::Float64 => array.float(row)?.to_string(),
        DataType::Bool => array.boolean(row)?.to_string(),
        DataType::Timestamp { .. } => array.milliseconds(row)?.to_string(),
        DataType::FixedBinary(_) | DataType::Binary { .. } | DataType::Text { .. } => {
            format!("'{}'", array.text(row)?)
        }
        DataType::Struct(fields) => {
            (0..fields.len()).map(|index| child(index, row)).collect::<Result<Vec<_>>>()?.join(" ")
        }
        _ => format!(
            "[{}]",
            array.items(row)?.map(|item| child(0, item)).collect::<Result<Vec<_>>>()?.join(",")
        ),
    })
}

/// Every dictionary value and every row as text, read from an odd address.
fn read_all(file: &[u8]) -> Result<Vec<String>> {
    let source = BytesSource::new("test", [&[0; 3], file].concat());
    let table = Table::open(&source, 3..source.size())?;
    let (mut lines, mut buffer) = (Vec::new(), Vec::new());
    table.for_each_dictionary(&source, |_, values| {
        (0..values.array().rows())
            .try_for_each(|row| values.array().text(row).map(|text| lines.push(text.into())))
    })?;
    for index in 0..table.blocks().len() {
        let batch = table.batch(&source, index, &mut buffer)?;
        for row in 0..batch.array().rows() {
            lines.push(show(batch.array(), &DataType::Struct(table.fields().to_vec()), row)?);
        }
    }
    Ok(lines)
}

fn sample_file() -> Vec<u8> {
    arrow_file(&[every_type(words([1, 0], &["a", "b"])), every_type(words([2, 2], &["a", "b", "c"]))])
}

#[test]
fn reads_every_type_with_nulls_and_deltas() {
    let first = |key| format!("-128 0 null -2.25 false -1 'ab' '' 'é' [] ['k' null] {key}");
    let second = |key| format!("null 18446744073709551615 0.5 1000 true 5 'cd' 'xyz' '' [1,2] null {key}");
    assert_eq!(
        read_all(&sample_file()).unwrap(),
        ["a", "b", "c", &first(1), &second(0), &first(2), &second(2)]
    );
}

#[test]
fn another_type_is_refused_by_name() {
    let column: ArrayRef = Arc::new(arrow::Date32Array::from(vec![1]));
    let error = read_all(&arrow_file(&[RecordBatch::try_from_iter([("day", column)]).unwrap()])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(error.to_string(), "column day: Arrow type Date is not supported");
}

#[test]
fn cuts_are_refused_and_no_changed_byte_panics() {
    let file = sample_file();
    for at in 0..file.len() {
        assert!(read_all(&file[..at]).is_err());
        for flip in [1, 0x80] {
            let mut damaged = file.clone();
            damaged[at] ^= flip;
            let _ = read_all(&damaged);
        }
    }
}

#[test]
fn arrow_reads_what_we_write() {
    let text = DataType::Text { large: false };
    let keys = IntType { bytes: 2, signed: true };
    let fields = vec![
        Field::new("bool", DataType::Bool),
        Field::new(
            "list",
            DataType::List { large: false, item: Box::new(Field::new("item", DataType::uint(8))) },
        ),
        Field::new("words", DataType::Dictionary { id: 0, keys, values: Box::new(text.clone()) }),
    ];
    let mut columns = Vec::from_iter(fields.iter().map(|field| Column::new(&field.data_type)));
    for (flag, list, key) in [(true, &[][..], 1i16), (false, &[1u64, 2], 0)] {
        columns[0].push_bool(flag);
        columns[1].push_nested(|items| list.iter().for_each(|item| items[0].push_fixed(item.to_le_bytes())));
        columns[2].push_fixed(key.to_le_bytes());
    }
    let mut values = Column::new(&text);
    [b"a", b"b"].iter().for_each(|value| values.push_bytes(*value));

    let mut file = Vec::new();
    let mut framing = Framing::begin(Schema { fields, metadata: vec![("k".into(), "v".into())] }, &mut file);
    framing.add_dictionary(encode_dictionary(0, &values, &mut file));
    framing.add_batch(encode_batch(&columns, &mut file));
    framing.finish(&mut file);

    let mut reader = arrow_ipc::reader::FileReader::try_new(std::io::Cursor::new(file), None).unwrap();
    assert_eq!(reader.schema().metadata()["k"], "v");
    let flags: ArrayRef = Arc::new(arrow::BooleanArray::from(vec![true, false]));
    assert_eq!(reader.next().unwrap().unwrap().columns(), [flags, lists(), words([1, 0], &["a", "b"])]);
}
