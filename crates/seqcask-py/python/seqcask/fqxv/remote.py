"""Archives behind HTTP and HTTPS, under the names of `fqxv.remote`. The rest of `seqcask.fqxv` takes URLs as well."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import _native
from .._paths import PathLike
from . import _read
from ._index import Index
from ._sources import NAMES, QUALITY, SEQUENCE, Groups, Headers, Streams, given, numbers


class RemoteRecord(NamedTuple):
    name: bytes
    sequence: bytes
    quality: bytes


class RemoteArchive:
    """An archive of which only the streams and row groups that are asked for are fetched."""

    def __init__(self, url: str, *, headers: Headers = None) -> None:
        self.url = url
        self._headers = headers
        self._archive = _native.Archive(given(url, headers))
        self.size = self._archive.size
        self.index = Index(self._archive.index())

    @classmethod
    def open(cls, url: str, *, tail: int | None = None, headers: Headers = None) -> RemoteArchive:
        """Fetches the header and the index. `tail` is accepted and not needed."""
        return cls(url, headers=headers)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopen, (self.url, self._headers)

    @property
    def bytes_fetched(self) -> int:
        return self._archive.bytes_read

    def names(self, groups: Groups = None) -> list[bytes]:
        return self._archive.read(numbers(groups), NAMES)

    def sequences(self, groups: Groups = None) -> list[bytes]:
        return self._archive.read(numbers(groups), SEQUENCE)

    def qualities(self, groups: Groups = None) -> list[bytes]:
        return self._archive.read(numbers(groups), QUALITY)

    def records(self, groups: Groups = None) -> list[RemoteRecord]:
        records = self._archive.read(numbers(groups), None)
        return [RemoteRecord(record.name, record.sequence, record.quality) for record in records]


def _reopen(url: str, headers: Headers) -> RemoteArchive:
    return RemoteArchive(url, headers=headers)


open_index = RemoteArchive.open


def read_names(url: str, groups: Groups = None, **options: Any) -> list[bytes]:
    return open_index(url, **options).names(groups)


def read_sequences(url: str, groups: Groups = None, **options: Any) -> list[bytes]:
    return open_index(url, **options).sequences(groups)


def read_qualities(url: str, groups: Groups = None, **options: Any) -> list[bytes]:
    return open_index(url, **options).qualities(groups)


def stream(url: str, *, headers: Headers = None, threads: int = 0, streams: Streams = None) -> _read.Reader:
    """The records: all of them in one request, or some streams by range requests."""
    return _read.open(url, headers=headers, threads=threads, streams=streams)


def download(url: str, dest: PathLike, **options: Any) -> int:
    """Writes the reads as `decompress_to_path` does, and returns their number."""
    return _read.decompress_to_path(url, dest, **options)
