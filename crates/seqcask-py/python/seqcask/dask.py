"""Shards as Dask collections. It needs `pip install 'seqcask[dask]'`, and paths that every worker can reach."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.bag
import dask.dataframe
import pandas
import pyarrow

from . import _native
from ._paths import Paths
from ._shards import Piece, Shard, shards
from .errors import RequestError
from .fqxv import Reader

__all__ = ["map_batches", "reads"]


def reads(paths: Paths, count: int | None = None, **cutting: Any) -> Any:
    """A Dask DataFrame with a row for each read and a partition for each shard. The arguments are those of `shards`.

    Signal files give the columns of `seqcask export`, where `sweep` is the read's number in its file. Archives give
    `name`, `sequence` and `quality`. Both add `file`.
    """
    parts = [shard for shard in shards(paths, count, **cutting) if shard.pieces]
    kinds = {piece.format == "fqxv" for shard in parts for piece in shard.pieces}
    if len(kinds) > 1:
        raise RequestError("signal files and archives have different columns, so they cannot share a DataFrame")
    schema = _SEQUENCES if True in kinds else pyarrow.table(_NoReads()).schema
    meta = _with_file(schema.empty_table(), "").to_pandas()
    if not parts:
        return dask.dataframe.from_pandas(meta, npartitions=1)
    return dask.dataframe.from_map(_frame, parts, meta=meta, label="seqcask-reads")


def map_batches(
    function: Callable[[Any], Any],
    paths: Paths,
    count: int | None = None,
    *,
    batch_size: int | None = None,
    size: int = 256 << 20,
    recursive: bool = False,
    **options: Any,
) -> Any:
    """A Dask Bag of `function(batch)` for every batch of every shard, in order. `options` go to `Shard.batches`."""
    parts = shards(paths, count, size=size, recursive=recursive)
    bag = dask.bag.from_sequence(parts, partition_size=1)
    return bag.map(partial(_map_shard, function, batch_size, options)).flatten()


_SEQUENCES = pyarrow.schema([(name, pyarrow.large_string()) for name in ["name", "sequence", "quality"]])


class _NoReads:
    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.Files([]).table(None)


def _map_shard(function: Callable[[Any], Any], size: int | None, options: dict[str, Any], shard: Shard) -> list[Any]:
    return [function(batch) for batch in shard.batches(size, **options)]


def _frame(shard: Shard) -> pandas.DataFrame:
    return pyarrow.concat_tables(_with_file(_table(piece), piece.path) for piece in shard.pieces).to_pandas()


def _with_file(table: Any, path: str) -> Any:
    return table.append_column("file", pyarrow.repeat(_native.public_name(path), len(table)))


def _table(piece: Piece) -> Any:
    opened = piece.open()
    if not isinstance(opened, Reader):
        return pyarrow.table(opened)
    batch = opened.read_arrays(piece.stop - piece.start)
    columns = [(batch.name_offsets, batch.names), (batch.offsets, batch.sequences), (batch.offsets, batch.qualities)]
    buffers = [[None, *map(pyarrow.py_buffer, column)] for column in columns]
    arrays = [pyarrow.Array.from_buffers(pyarrow.large_binary(), len(batch), column) for column in buffers]
    return pyarrow.table(arrays, names=_SEQUENCES.names).cast(_SEQUENCES)
