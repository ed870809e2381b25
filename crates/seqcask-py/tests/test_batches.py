"""What `seqcask.pod5` has beyond pod5."""

import pickle
import random
import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import polars
import pyarrow as pa
import pyarrow.parquet
import pytest
from conftest import FIXTURES, LARGE_READS, POD5, Server, files, large_id, large_signal
from seqcask import pod5


def test_signal_is_right_however_the_records_are_visited(large: Path) -> None:
    with pod5.Reader(large) as reader:
        records = list(reader)
    everything = range(LARGE_READS)

    def visit(order: list[int]) -> bool:
        return all(np.array_equal(records[index].signal, large_signal(index)) for index in order)

    orders = [[*everything], [*everything[::3]], [*everything[::-7]], random.Random(9).choices(everything, k=300)]
    assert all(map(visit, orders))
    with ThreadPoolExecutor(4) as threads:
        assert all(threads.map(visit, orders))


@pytest.mark.parametrize("as_current", [False, True])
@pytest.mark.parametrize("pad", [False, True, 100])
def test_batches_come_in_the_order_asked_for(large: Path, as_current: bool, pad: bool | int) -> None:
    order = [*random.Random(9).choices(range(1201, LARGE_READS), k=400), 0, *range(400)]
    dataset = pod5.DatasetReader([large, POD5])
    batches = list(dataset.signal_batches(300, map(large_id, order), pa=as_current, pad=pad, fill=-1))
    assert [len(batch) for batch in batches] == [300, 300, 201]
    assert [read_id for batch in batches for read_id in batch.read_ids] == [*map(large_id, order)]
    signals = iter(map(large_signal, order))
    for batch in batches:
        assert batch.samples.dtype == (np.float32 if as_current else np.int16)
        expected = [next(signals)[: 100 if pad == 100 else None] / (4 if as_current else 1) for _ in batch]
        assert all(map(np.array_equal, batch, expected))
        if pad:
            width = max(map(len, expected))
            expected = [np.pad(row, (0, width - len(row)), constant_values=-1) for row in expected]
        assert np.array_equal(batch.samples, np.stack(expected) if pad else np.concatenate(expected))


def test_an_array_keeps_its_memory_while_others_are_recycled(large: Path) -> None:
    reader = pod5.Reader(large)
    kept = reader.signals([large_id(5)])[0]
    assert sum(int(batch.lengths.sum()) for batch in reader.signal_batches(1)) > 6_000_000
    assert np.array_equal(kept, large_signal(5))
    assert reader.signals([], pad=True).samples.shape == (0, 0)


def test_readers_records_and_batches_pickle(large: Path) -> None:
    reader, ids = pod5.Reader(large), [large_id(1700), large_id(4)]
    originals = [
        reader,
        pod5.DatasetReader(large),
        reader.select(ids),
        next(reader.reads(ids[:1])),
        reader.signals(ids),
    ]
    reader, dataset, selection, record, batch = pickle.loads(pickle.dumps(originals))
    signals = [reader.signals(ids)[0], dataset.signals(ids)[0], selection.signals()[0], record.signal, batch[0]]
    assert all(np.array_equal(signal, large_signal(1700)) for signal in [*signals, batch.reads[0].signal])


def test_records_of_many_files_hold_few_open(tmp_path: Path) -> None:
    for number in range(200):
        shutil.copy(POD5, tmp_path / f"{number}.pod5")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (150, limits[1]))
    try:
        records = list(pod5.DatasetReader(tmp_path))[::120]
        assert [len(record.signal) for record in records] == [1500] * 200
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_the_reads_table_reaches_other_libraries_and_equals_the_export(tmp_path: Path) -> None:
    reads = pod5.Reader(POD5)
    table = pa.table(reads)
    table.validate(full=True)
    assert table["read_id"].to_pylist() == reads.read_ids
    assert table["end_reason_forced"].to_pylist() == [read.end_reason.forced for read in reads]
    assert polars.DataFrame(reads)["samples"].to_list() == [read.num_samples for read in reads]
    assert duckdb.sql("select count(*), max(duration) from reads").fetchall() == [(120, 25.625)]
    assert pa.table(reads.select(reads.read_ids[9:6:-1]))["sweep"].to_pylist() == [9, 8, 7]
    for name, read in [
        ("a.parquet", pyarrow.parquet.read_table),
        ("a.arrow", lambda path: pa.ipc.open_file(path).read_all()),
    ]:
        subprocess.run([sys.executable, "-m", "seqcask", "export", POD5, "-o", tmp_path / name], check=True)
        exported = read(tmp_path / name)
        assert exported.to_pandas().equals(table.to_pandas())
        assert exported.schema.metadata[b"flow_cell"] == b"SIM00001"
    assert duckdb.read_parquet(str(tmp_path / "a.parquet")).count("*").fetchall() == [(120,)]
    with pytest.raises(OSError, match="signature"):
        pa.table(pod5.DatasetReader([FIXTURES / "calls/calls.sam"]))


def test_a_url_reads_as_its_file(server: Server) -> None:
    reader = pod5.Reader(server.url(POD5))
    assert np.array_equal(reader.signals().samples, pod5.Reader(POD5).signals().samples)
    assert [len(read.signal) for read in reader] == [read.num_samples for read in reader]
    with pytest.raises(FileNotFoundError) as raised:
        pod5.Reader(server.url(POD5).replace("generation", "absent"))
    assert "SECRET" not in f"{raised.value} {reader!r}"


@pytest.mark.filterwarnings("ignore:.*signal")
@pytest.mark.parametrize("path", [FIXTURES / "fast5/single.fast5", *files("fast5", "multi*.fast5")], ids=str)
def test_fast5_gives_the_samples_that_the_command_gives(path: Path) -> None:
    reader = pod5.Reader(path)
    command = [sys.executable, "-m", "seqcask", "signal", "--format", "raw", path]
    expected = subprocess.run(command, check=True, capture_output=True).stdout
    assert reader.signals().samples.tobytes() == b"".join(read.signal.tobytes() for read in reader) == expected
    assert reader.format == "fast5"
