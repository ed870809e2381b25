"""Inputs cut into pieces of about equal work."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._paths import Paths, listed
from .errors import FormatError, RequestError

if TYPE_CHECKING:
    from .fqxv import Reader
    from .pod5 import Selection


@dataclass(frozen=True)
class Piece:
    """The reads `start` to `stop` of one file, numbered from 0."""

    path: str
    format: str
    """`pod5`, `fast5` or `fqxv`."""
    file_size: int
    start: int
    stop: int

    def __repr__(self) -> str:
        return f"Piece({_native.public_name(self.path)!r}, {self.start}, {self.stop})"

    def open(self, **options: Any) -> Selection | Reader:
        """The reads. `options` are those of `seqcask.fqxv.open`, and only for archives."""
        from . import fqxv, pod5

        if _native.file_size(self.path) != self.file_size:
            raise FormatError(f"{_native.public_name(self.path)}: the file changed after it was cut into shards")
        if self.format == "fqxv":
            return fqxv.open(self.path, start=self.start, stop=self.stop, **options)
        return pod5.Reader(self.path, **options).select_range(self.start, self.stop)


@dataclass(frozen=True)
class Shard:
    """Consecutive reads of one or more files. It is small, holds nothing open, and pickles."""

    pieces: tuple[Piece, ...]

    @property
    def num_reads(self) -> int:
        return sum(piece.stop - piece.start for piece in self.pieces)

    def reads(self) -> Iterator[Any]:
        """A `pod5.ReadRecord` for each read of a signal file, and a `fqxv.Record` for each of an archive."""
        for piece in self.pieces:
            yield from piece.open()

    def batches(self, size: int | None = None, **options: Any) -> Iterator[Any]:
        """Batches of at most `size` reads of one file.

        Signal files give `pod5.SignalBatch` and take the options of `pod5.Reader.signal_batches`.
        Archives give `fqxv.Batch` and take `streams`.
        """
        sizes = () if size is None else (size,)
        for piece in self.pieces:
            if piece.format == "fqxv":
                yield from piece.open(**options).batches(*sizes)
            else:
                yield from piece.open().batches(*sizes, **options)


def shards(paths: Paths, count: int | None = None, *, size: int = 256 << 20, recursive: bool = False) -> list[Shard]:
    """Cuts POD5, FAST5 and FQXV files, folders of them and URLs into shards that hold each read once, in order.

    There are exactly `count` shards, some perhaps empty, or else as many as make each about `size` bytes of input.
    The same inputs always give the same shards.
    """
    if size < 1 or (count is not None and count < 1):
        raise RequestError("count and size must be at least 1")
    files = _native.collect_inputs(listed(paths), recursive, True)
    plan = _native.plan_shards(files, count, size)
    return [Shard(tuple(Piece(files[piece[0]], *piece[1:]) for piece in pieces)) for pieces in plan]
