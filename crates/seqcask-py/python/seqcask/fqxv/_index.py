"""The pieces that do no I/O, for those who fetch the bytes themselves."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from .. import _native
from ._sources import NAMES, QUALITY, SEQUENCE, stream_number


class GroupLoc(NamedTuple):
    """Where a row group starts, and how many reads it holds."""

    block_offset: int
    read_count: int


class Index:
    """The row groups of an archive."""

    def __init__(self, native: _native.Index) -> None:
        self._native = native
        self.num_groups = len(self.groups())
        self.total_reads = sum(group.read_count for group in self.groups())
        self.whole_file_crc = native.file_crc()

    def __repr__(self) -> str:
        return f"Index(total_reads={self.total_reads}, num_groups={self.num_groups})"

    def groups(self) -> list[GroupLoc]:
        return [GroupLoc(*block) for block in self._native.blocks()]

    def stream_range(self, group: int, stream: str) -> tuple[int, int]:
        """The first byte of a coded stream in the file, and the byte after its last."""
        return self._native.entry(group, stream_number(stream))[:2]

    def stream_crc(self, group: int, stream: str) -> int:
        return self._native.entry(group, stream_number(stream))[2]

    def verify_stream(self, group: int, stream: str, coded: bytes) -> None:
        """Raises unless these are the stream's bytes."""
        self._native.verify(group, stream_number(stream), coded)


def parse_index_suffix(suffix: bytes, file_len: int) -> tuple[Index | None, int | None]:
    """The index from a file's last bytes and `None`, or else `None` and how many last bytes it takes."""
    index, needed = _native.parse_index_suffix(suffix, file_len)
    return None if index is None else Index(index), needed


def decode_names_bytes(coded: bytes) -> list[bytes]:
    """The names in one coded stream."""
    return _native.decode_stream(NAMES, coded, None)


def decode_sequences_bytes(coded: bytes) -> list[bytes]:
    """The sequences in one coded stream, unless it is coded against the archive's reference."""
    return _native.decode_stream(SEQUENCE, coded, None)


def decode_qualities_bytes(coded: bytes, seq: bytes | Iterable[bytes] | None = None) -> list[bytes]:
    """The qualities in one coded stream. If `quality_needs_sequence_bytes`, `seq` is the row group's bases."""
    return _native.decode_stream(QUALITY, coded, seq if seq is None or isinstance(seq, bytes) else b"".join(seq))
