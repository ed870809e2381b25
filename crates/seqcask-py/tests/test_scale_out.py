"""Shards, alone and on a Dask cluster on loopback."""

import os
import pickle
import shutil
import signal
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pytest
import seqcask
import seqcask.dask
from conftest import FIXTURES, POD5
from distributed import Client, LocalCluster
from seqcask import fqxv, pod5


@pytest.mark.parametrize("count", [1, 3, 7, 5000])
def test_shards_hold_each_read_once_and_in_order(large: Path, archive: Path, count: int) -> None:
    paths = [POD5, FIXTURES / "pod5/empty.pod5", FIXTURES / "fast5/multi.fast5", large, archive]
    shards = pickle.loads(pickle.dumps(seqcask.shards(paths, count)))
    assert len(shards) == count
    pieces = [
        (piece.path, read) for shard in shards for piece in shard.pieces for read in range(piece.start, piece.stop)
    ]
    counts = [pod5.Reader(path).num_reads for path in paths[:-1]] + [3000]
    assert pieces == [(str(path), read) for path, reads in zip(paths, counts, strict=True) for read in range(reads)]


def test_shards_are_balanced_by_samples_and_notice_a_changed_file(large: Path, archive: Path, tmp_path: Path) -> None:
    sizes = [sum(read.num_samples for read in shard.reads()) for shard in seqcask.shards(large, 2)]
    assert sizes[0] == pytest.approx(sizes[1], abs=600_000) and sum(sizes) > 6_000_000
    shards = seqcask.shards(archive, size=archive.stat().st_size // 3 + 1)
    assert [record for shard in shards for record in shard.reads()] == list(fqxv.open(archive))
    assert [shard.num_reads for shard in shards] == [1000] * 3
    (shard,) = seqcask.shards(shutil.copy(POD5, tmp_path), 1)
    shutil.copy(large, shard.pieces[0].path)
    with pytest.raises(seqcask.FormatError, match="changed"):
        next(shard.reads())


@pytest.fixture(scope="module")
def client() -> Iterator[Any]:
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as connected:
        yield connected


def test_dataframes_equal_the_single_process_tables(client: Any, large: Path, archive: Path) -> None:
    frame = seqcask.dask.reads([POD5, large], 5).compute()
    expected = pa.concat_tables(pa.table(pod5.Reader(path)) for path in [POD5, large])
    for column in ["read_id", "samples", "start", "sweep", "end_reason"]:
        assert frame[column].to_list() == expected[column].to_pylist()
    assert frame["file"].value_counts().to_dict() == {str(POD5): 120, str(large): 2500}
    frame = seqcask.dask.reads(archive, 4).compute()
    assert frame["quality"].to_list() == [record.quality.decode() for record in fqxv.open(archive)]
    assert len(seqcask.dask.reads(FIXTURES / "pod5/empty.pod5").compute()) == 0


@pytest.mark.parametrize("kill", [False, True])
def test_a_map_equals_the_single_process_result(client: Any, large: Path, tmp_path: Path, kill: bool) -> None:
    reader = pod5.Reader(large)
    expected = [(str(read.read_id), zlib.crc32(read.signal_pa)) for read in reader]
    doomed, mark = reader.read_ids[1900], tmp_path / "killed"

    def checksums(batch: pod5.SignalBatch) -> list[tuple[str, int]]:
        if kill and doomed in batch.read_ids and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return list(zip(batch.read_ids, map(zlib.crc32, batch), strict=True))

    assert seqcask.dask.map_batches(checksums, large, 8, batch_size=100, pa=True).flatten().compute() == expected
    assert mark.exists() == kill
