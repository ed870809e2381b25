use std::sync::Arc;

use seqcask::fastq::Style;
use seqcask::fqxv::{Archive, Binning, Layout};
use seqcask::io::Source;
use seqcask::{Format, Result};
use serde_json::{Value, json};

pub(super) fn describe(source: Arc<dyn Source>, with_statistics: bool) -> Result<Value> {
    let archive = Archive::open_shared(source)?;
    let (header, reads, sizes) = (archive.header(), archive.reads()?, archive.stream_sizes()?);
    let (layout, order) = match header.layout {
        Layout::Plain => ("plain", "kept"),
        Layout::Reordered { keeps_order: true, .. } => ("reordered", "kept"),
        Layout::Reordered { renumbered: false, .. } => ("reordered", "not kept"),
        Layout::Reordered { .. } => ("reordered", "not kept, names renumbered"),
    };
    let mut report = json!({
        "file": archive.name(),
        "format": Format::Fqxv.extension(),
        "bytes": archive.size(),
        "version": format!("1.{}", header.minor_version),
        "layout": layout,
        "profile": if header.is_fast() { "fast, which needs seqcask" } else { "default" },
        "read_order": order,
        "platform": header.platform.name(),
        "reads": reads,
        "group_size": header.group_size,
        "spots": reads / u64::from(header.group_size),
        "labels": header.labels,
        "line_styles": Vec::from_iter(header.styles.iter().map(describe_style)),
        "quality_binning": header.binning.map_or("unknown", Binning::name),
        "blocks": archive.index().ok().map(|index| index.blocks().len()),
        "has_reference": header.has_reference,
        "names_bytes": sizes.names,
        "sequence_bytes": sizes.sequence,
        "quality_bytes": sizes.quality,
    });
    if with_statistics {
        let statistics = archive.statistics()?;
        let rounded = |value: Option<f64>| json!(value.map(|value| (value * 1e4).round() / 1e4));
        report["bases"] = statistics.total_bases().into();
        report["shortest_read"] = json!(statistics.lengths.as_ref().map(|lengths| lengths.start()));
        report["longest_read"] = json!(statistics.lengths.as_ref().map(|lengths| lengths.end()));
        report["mean_length"] = rounded((reads > 0).then(|| statistics.total_bases() as f64 / reads as f64));
        report["n_bases"] = statistics.count(b"N").into();
        report["gc_fraction"] = rounded(statistics.gc_fraction());
        let used = (b'!'..=b'~').filter(|&character| statistics.qualities[usize::from(character)] > 0);
        report["quality_characters"] = String::from_iter(used.map(char::from)).into();
        report["mean_quality"] = rounded(statistics.mean_quality());
        report["q20_fraction"] = rounded(statistics.fraction_from(20));
        report["q30_fraction"] = rounded(statistics.fraction_from(30));
    }
    Ok(report)
}

fn describe_style(style: &Style) -> String {
    let line_end = if style.crlf { "CR LF" } else { "LF" };
    let plus = if style.repeats_name { " with +name" } else { "" };
    format!("{line_end}{plus}{}", if style.unterminated { " and no last line end" } else { "" })
}
