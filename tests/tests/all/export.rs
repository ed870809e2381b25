//! `export` and `preview`. pyarrow and DuckDB read the exports in the Python tests and in `xtask corpus --oracle`.

use std::fs::File;
use std::path::Path;

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::RowAccessor;

use crate::simulated::{id, samples};
use crate::support::{Sandbox, fixture};

type Row = (u32, f64, f32);

fn trace(sweeps: &[usize], first_sweep: usize) -> Vec<Row> {
    let of_read = |&read: &usize| {
        let rate = if read < 100 { 4000.0 } else { 5000.0 };
        let row = move |(index, raw)| {
            ((first_sweep + read) as u32, index as f64 / rate, (f32::from(raw) - read as f32) / 4.0)
        };
        samples(read).into_iter().enumerate().map(row)
    };
    sweeps.iter().flat_map(of_read).collect()
}

fn read_parquet(path: &Path) -> (Vec<Row>, String) {
    let reader = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let facts = reader.metadata().file_metadata().key_value_metadata().unwrap();
    let flow_cell = facts.iter().find(|fact| fact.key == "flow_cell").and_then(|fact| fact.value.clone());
    let rows = reader.into_iter().map(Result::unwrap);
    let rows =
        rows.map(|row| (row.get_uint(0).unwrap(), row.get_double(1).unwrap(), row.get_float(2).unwrap()));
    (rows.collect(), flow_cell.unwrap())
}

#[test]
fn a_trace_holds_every_sample_in_the_order_asked_for() {
    let sandbox = Sandbox::new();
    let export = "export --trace 0 @pod5/generation-3.pod5 @pod5/generation-7.pod5";
    let picks = "--sweep 230 --sweep 122 --sweep 121 --sweep 120";
    let expected = trace(&[110, 2, 1, 0], 120);
    sandbox.ok(&format!("{export} {picks} -o trace.parquet"));
    assert!(read_parquet(&sandbox.path("trace.parquet")) == (expected.clone(), "SIM00001".into()));

    let csv = sandbox.ok(&format!("{export} {picks}"));
    let cells = csv.text().lines().skip(1).map(|line| Vec::from_iter(line.split(',')));
    assert!(
        cells
            .map(|row| (row[0].parse().unwrap(), row[1].parse().unwrap(), row[2].parse().unwrap()))
            .eq(expected)
    );
}

#[test]
fn frozen_exports_still_read_and_arrow_is_still_written_so() {
    assert_eq!(read_parquet(&fixture("export/trace.parquet")).0, trace(&[3, 110], 0));
    let arrow = Sandbox::new().ok("export --format arrow --sweep 3 --sweep 110 @pod5/generation-7.pod5");
    assert!(arrow.stdout == std::fs::read(fixture("export/reads.arrow")).unwrap());
}

#[test]
fn tables_have_their_columns_even_with_no_rows() {
    let sandbox = Sandbox::new();
    let table = sandbox.ok("export @pod5/generation-7.pod5");
    let lines = Vec::from_iter(table.text().lines());
    assert!(lines[4].starts_with(&format!(
        "{},4,4,3,0.75,0.00575,23,200.375,,data_service_unblock_mux_change,true,-3.0,0.25,",
        id(3)
    )));
    assert_eq!(sandbox.ok("export @pod5/empty.pod5").text().trim_end(), lines[0]);
    sandbox.write("reads.fastq", "@=a,b\nACGT\n+\n@\"II\n");
    sandbox.ok("compress reads.fastq -o reads.fqxv");
    assert_eq!(sandbox.ok("export reads.fqxv").text(), "name,sequence,quality\n\"'=a,b\",ACGT,\"@\"\"II\"\n");
}

#[test]
fn a_refused_or_failed_export_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.ends(2, "tells no format", "export @pod5/empty.pod5 -o reads.xlsx");
    sandbox.ends(2, "--trace", "export @pod5/empty.pod5 --trace 1");
    sandbox.ends(1, "bad-reads.pod5", "export --trace 0 @pod5/odd/bad-reads.pod5 -o trace.parquet");
    sandbox.ends(1, "No space left", "export @pod5/generation-7.pod5 --format parquet -o /dev/full");
    assert_eq!(sandbox.list("."), [""; 0]);
}

#[test]
fn previews_draw_long_short_and_empty_reads_and_keep_text_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("<b>&\x1b.pod5", std::fs::read(fixture("pod5/generation-7.pod5")).unwrap());
    for read in 0..4 {
        let preview = |options| sandbox.ok(&format!("preview <b>&\x1b.pod5 --id {} {options}", id(read)));
        let (text, svg) = (preview(""), preview("--format svg"));
        assert!(text.text().contains(&format!("{} samples at 4000 Hz", samples(read).len())));
        assert!(text.text().contains("the file's 119 reads (1 left out)") && !text.text().contains('\x1b'));
        assert!(svg.text().contains(r"&lt;b&gt;&amp;\u{1b}.pod5") && svg.text().contains("current (pA)"));
        assert_eq!(svg.text().matches("<circle").count(), [150, 0, 150, 2 * 23][read]);
        preview("-f -o read.PNG");
        assert!(sandbox.read("read.PNG").starts_with(b"\x89PNG"));
    }
    sandbox.ends(1, "there is no read 0", "preview @pod5/empty.pod5");
}
