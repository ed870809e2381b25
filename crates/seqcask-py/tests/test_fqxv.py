"""`seqcask.fqxv` beside the `fqxv` package."""

import dataclasses
import gzip
import hashlib
import io
import pickle
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pytest
import seqcask
from conftest import FIXTURES, Server, files
from seqcask import fqxv

import fqxv as official


def triples(records: Iterable[Any]) -> list[tuple[bytes, bytes, bytes]]:
    return [(record.name, record.sequence, record.quality) for record in records]


def as_text(records: Iterable[Any]) -> bytes:
    return b"".join(b"@%b\n%b\n+\n%b\n" % triple for triple in triples(records))


def reference_archives() -> list[Path]:
    """Those that the `fqxv` package reads: it has no `--fast` codecs."""
    return [path for path in files("fqxv", "*.fqxv") if "fast" not in path.parent.name]


@pytest.mark.parametrize("path", reference_archives(), ids=str)
def test_every_value_is_that_of_fqxv(path: Path) -> None:
    expected = triples(official.open(path))
    assert triples(fqxv.open(path)) == expected
    ours, theirs = dataclasses.asdict(fqxv.inspect(path)), official.inspect(path)
    if theirs.reordered:
        assert ours["reads"] == theirs.reads
        return
    assert ours == {name: getattr(theirs, name) for name in ours}

    data, index, reference = path.read_bytes(), fqxv.open_index(path), official.open_index(path)
    assert index.groups() == [(group.block_offset, group.read_count) for group in reference.groups()]
    streams, first = ["names", "sequence", "quality"], expected[: index.groups()[0].read_count]
    assert [index.stream_range(0, stream) for stream in streams] == [reference.stream_range(0, s) for s in streams]
    names, sequences, qualities = (data[slice(*index.stream_range(0, stream))] for stream in streams)
    bases = [record[1] for record in first]
    assert fqxv.decode_names_bytes(names) == [record[0] for record in first]
    assert fqxv.decode_qualities_bytes(qualities, b"".join(bases)) == [record[2] for record in first]
    if not theirs.required_features:
        assert fqxv.decode_sequences_bytes(sequences) == bases


def test_every_kind_of_source_and_selection(archive: Path, fastq: bytes) -> None:
    data = archive.read_bytes()
    for source in [archive, str(archive), data, memoryview(data), io.BytesIO(data)]:
        with fqxv.open(source) as reader:
            assert as_text(reader) == fastq
    for streams in ["names", "qual", ["seq", "names"]]:
        assert triples(fqxv.open(archive, streams=streams)) == triples(official.open(archive, streams=streams))
    for name in ["read_names", "read_sequences", "read_qualities"]:
        for groups in [None, [3, 1]]:
            assert getattr(fqxv, name)(data, groups) == getattr(official, name)(data, groups)
    assert triples(fqxv.read_block(archive, 2)) == triples(fqxv.open(archive, start=1000, stop=1500))
    assert fqxv.decompress_to_bytes(data, fasta=True) == official.decompress_to_bytes(data, fasta=True)


def test_batches_are_arrays_and_a_pickled_reader_goes_on_where_it_was(archive: Path) -> None:
    records, reader = list(fqxv.open(archive)), fqxv.open(archive)
    assert reader.read_batch(700) == pickle.loads(pickle.dumps(records[:700]))
    assert list(pickle.loads(pickle.dumps(reader))) == records[700:]
    batches = list(reader.batches(1000))
    assert [(batch.first_read, len(batch)) for batch in batches] == [(700, 1000), (1700, 1000), (2700, 300)]
    batch, record = batches[1], records[1705]
    assert batch.names[slice(*batch.name_offsets[5:7])].tobytes() == record.name
    assert batch.qualities[slice(*batch.offsets[5:7])].tobytes() == record.quality


def test_the_index_comes_from_a_suffix_and_checks_streams(archive: Path) -> None:
    data = archive.read_bytes()
    index, needed = fqxv.parse_index_suffix(data[-20:], len(data))
    assert (index, needed) == official.parse_index_suffix(data[-20:], len(data)) and needed
    index, _ = fqxv.parse_index_suffix(data[-needed:], len(data))
    assert index and (index.total_reads, index.num_groups) == (3000, 6)
    coded = data[slice(*index.stream_range(4, "quality"))]
    index.verify_stream(4, "quality", coded)
    with pytest.raises(fqxv.FqxvError, match="row group 3"):
        index.verify_stream(3, "quality", coded)


def test_fqxv_reads_what_compress_and_the_writer_write(archive: Path, fastq: bytes, tmp_path: Path) -> None:
    assert official.decompress_to_bytes(archive) == fastq
    (tmp_path / "r1.gz").write_bytes(gzip.compress(fastq))
    report = fqxv.compress([tmp_path / "r1.gz", io.BytesIO(fastq)], tmp_path / "pairs.fqxv", verify=True)
    assert (report.reads, report.fidelity) == (6000, "byte-identical")
    assert as_text(list(official.open(tmp_path / "pairs.fqxv"))[1::2]) == fastq
    with fqxv.Writer(tmp_path / "written.fqxv", level=1) as writer:
        with pytest.raises(ValueError, match="line end"):
            writer.write("a\nAC\n+\nII\n@b", "AC", "II")
        writer.write_records(list(fqxv.open(archive)) * 4)
    assert official.decompress_to_bytes(tmp_path / "written.fqxv") == fastq * 4
    forecast, actual = fqxv.estimate(fastq), fqxv.compress(fastq, tmp_path / "default.fqxv")
    assert forecast.exhausted and forecast.archive_bytes == pytest.approx(actual.archive_bytes, rel=0.05)


def test_errors_are_raised_and_leave_no_output(archive: Path, fastq: bytes, tmp_path: Path) -> None:
    data = bytearray(archive.read_bytes())
    data[len(data) // 2] ^= 1
    for fail in [
        lambda: fqxv.verify(data),
        lambda: list(fqxv.open(data)),
        lambda: fqxv.open(fastq),
        lambda: fqxv.decompress_to_path(io.BytesIO(data), tmp_path / "out"),
        lambda: fqxv.compress(fastq[:-20], tmp_path / "out"),
        lambda: fqxv.compress(fastq, tmp_path / "out", quality_binning="some"),
        lambda: fqxv.decompress_to_path(archive, archive, overwrite=True),
        lambda: fqxv.read_block(archive, 6),
    ]:
        with pytest.raises(fqxv.FqxvError):
            fail()
    with pytest.raises(TypeError, match="binary"):
        fqxv.compress(io.StringIO("@a"), tmp_path / "out")  # type: ignore[arg-type]
    with pytest.raises(KeyError), fqxv.Writer(tmp_path / "out"):
        raise KeyError
    assert list(tmp_path.iterdir()) == []
    assert fqxv.decompress_to_path(archive, tmp_path / "out.gz") == 3000
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()) == fastq
    with pytest.raises(FileExistsError):
        fqxv.decompress_to_path(archive, tmp_path / "out.gz")


def test_remote_archives_fetch_only_what_is_needed(archive: Path, fastq: bytes, server: Server, tmp_path: Path) -> None:
    url = server.url(archive)
    assert as_text(fqxv.remote.stream(url, headers={"Authorization": "Bearer x"})) == fastq
    assert [request["authorization"] for request in server.requests] == ["Bearer x"]
    remote = pickle.loads(pickle.dumps(fqxv.remote.RemoteArchive.open(url)))
    assert remote.names() == official.read_names(archive)
    assert remote.bytes_fetched <= fqxv.inspect(archive).names_bytes + 2 * 4096 + 6 * 64
    assert remote.records([5]) == triples(official.read_block(archive, 5))
    assert fqxv.remote.download(url, tmp_path / "out") == 3000 and (tmp_path / "out").read_bytes() == fastq


def test_compress_has_the_profiles_of_the_command(tmp_path: Path) -> None:
    genome = bytes(random.Random(7).choices(b"ACGT", k=3000))
    starts = random.Random(8).choices(range(2900), k=3000)
    text = b"".join(b"@r\n%b\n+\n%b\n" % (genome[start : start + 100], b"I" * 100) for start in starts)
    assert fqxv.compress(text, tmp_path / "max", max=True, verify=True).fidelity == "byte-identical"
    assert fqxv.inspect(tmp_path / "max").reordered
    assert official.decompress_to_bytes(tmp_path / "max") == text
    assert fqxv.compress(text, tmp_path / "any", order="any").fidelity == "same records, reordered"
    assert sorted(official.decompress_to_bytes(tmp_path / "any").split()) == sorted(text.split())
    fqxv.compress(text, tmp_path / "fast", fast=True)
    assert fqxv.inspect(tmp_path / "fast").required_features
    assert fqxv.decompress_to_bytes(tmp_path / "fast") == text
    with pytest.raises(ValueError, match="only one"):
        fqxv.compress(text, tmp_path / "both", fast=True, level=3)


def reordered_archives() -> list[tuple[str, str]]:
    """With the hash of their text."""
    rows = [line.split("\t") for line in (FIXTURES / "fqxv/SHA256.tsv").read_text().splitlines()]
    return [(name, digest) for name, digest in rows if fqxv.inspect(FIXTURES / "fqxv" / name).reordered]


@pytest.mark.parametrize(("name", "digest"), reordered_archives())
def test_reordered_archives_are_read_in_every_way(name: str, digest: str) -> None:
    path = FIXTURES / "fqxv" / name
    records = list(fqxv.open(path))
    text = as_text(records)
    assert hashlib.sha256(text).hexdigest() == digest
    assert fqxv.decompress_to_bytes(io.BytesIO(path.read_bytes())) == text
    assert fqxv.inspect(path).reads == len(records)
    fqxv.verify(path)
    assert list(fqxv.open(path, start=7, stop=len(records) // 2 + 7)) == records[7 : len(records) // 2 + 7]
    assert [record.name for record in fqxv.open(path, streams="names")] == [record.name for record in records]
    bases = b"".join(batch.sequences.tobytes() for batch in fqxv.open(path).batches(1000))
    assert bases == b"".join(record.sequence for record in records)
    assert [record for shard in seqcask.shards(path, 3) for record in shard.reads()] == records
    reader = fqxv.open(path)
    assert reader.read_batch(5) + list(pickle.loads(pickle.dumps(reader))) == records
    with pytest.raises(fqxv.FqxvError, match="reordered"):
        fqxv.open_index(path)
