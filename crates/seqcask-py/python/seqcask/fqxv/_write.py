"""Writing archives."""

from __future__ import annotations

import io
import warnings
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from .. import _native
from .._native import Record
from .._paths import PathLike, anchored
from ..errors import RequestError
from ._sources import Source, given

_FEED_SIZE = 1 << 20


@dataclass(frozen=True)
class Report:
    """How an archive came out."""

    reads: int
    raw_bytes: int
    archive_bytes: int
    fidelity: str
    """`byte-identical`, `same records`, `same records, reordered` or `lossy`."""
    notices: list[str]
    warnings: list[str]


@dataclass(frozen=True)
class Estimate:
    """A forecast for the whole input, from its first `sample_reads` reads."""

    sample_reads: int
    reads: int
    raw_bytes: int
    names_bytes: int
    sequence_bytes: int
    quality_bytes: int

    @property
    def archive_bytes(self) -> int:
        return self.names_bytes + self.sequence_bytes + self.quality_bytes

    @property
    def ratio(self) -> float:
        return self.raw_bytes / max(self.archive_bytes, 1)

    @property
    def exhausted(self) -> bool:
        """Whether the sample was the whole input."""
        return self.sample_reads == self.reads


def _settings(
    *,
    level: int | None = None,
    fast: bool = False,
    max: bool = False,
    order: str = "preserve",
    memory: int | None = None,
    quality_binning: str = "lossless",
    block_reads: int | None = None,
    platform: str | None = None,
    interleaved: int | None = None,
    verify: bool = False,
) -> dict[str, Any]:
    return locals()


def _mates(source: Source | Sequence[Source]) -> list[Any]:
    return [given(mate) for mate in source] if isinstance(source, list | tuple) else [given(source)]  # type: ignore[arg-type]


def _finish(compression: _native.Compression) -> Report:
    report = Report(**compression.finish())
    for warning in report.warnings:
        warnings.warn(warning, stacklevel=3)
    return report


def estimate(source: Source | Sequence[Source], *, threads: int = 0, **options: Any) -> Estimate:
    """Forecasts what `compress` would give with these options."""
    sampled, reads, text, streams = _native.estimate(_mates(source), threads, _settings(**options))
    return Estimate(sampled, reads, text, *streams)


def compress(
    source: Source | Sequence[Source], dest: PathLike, *, threads: int = 0, overwrite: bool = False, **options: Any
) -> Report:
    """Archives FASTQ, plain or compressed: one source, or a list with one for each mate.

    The options are those of `seqcask compress`: `level`, `fast`, `max`, `order`, `memory` (in bytes),
    `quality_binning`, `block_reads`, `platform`, `interleaved` and `verify`.
    """
    return _finish(_native.Compression(_mates(source), anchored(dest), overwrite, threads, _settings(**options)))


class Writer:
    """Archives records one by one, with the options of `compress`.

    The file appears when the writer is closed. An exception that leaves a `with` block leaves no file.
    """

    def __init__(self, dest: PathLike, *, threads: int = 0, overwrite: bool = False, **options: Any) -> None:
        # The job gets its text from `feed`, and then reads this empty file to learn of the end.
        self._job = _native.Compression([io.BytesIO()], anchored(dest), overwrite, threads, _settings(**options))
        self._text = bytearray()
        self._unclosed = weakref.finalize(self, warnings.warn, f"{dest} was never closed, so it was not written")
        self.report: Report | None = None

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if kind is None:
            self.close()
        else:
            self._unclosed.detach()
            self._job.discard()

    def write(self, name: bytes | str, sequence: bytes | str, quality: bytes | str) -> None:
        """Adds a read. `name` is the header line without its `@`."""
        if not self._unclosed.alive:
            raise RequestError("the writer is closed")
        parts = tuple(part.encode() if isinstance(part, str) else part for part in (name, sequence, quality))
        text = b"@%b\n%b\n+\n%b\n" % parts
        if len(parts[1]) != len(parts[2]) or text.count(b"\n") != 4 or b"\r" in text:
            raise RequestError(f"read {name!r}: a quality is needed for each base, and no field may hold a line end")
        self._text += text
        if len(self._text) >= _FEED_SIZE:
            self._feed()

    def write_records(self, records: Iterable[Record]) -> None:
        for record in records:
            self.write(record.name, record.sequence, record.quality)

    def close(self) -> None:
        """Completes the archive, syncs it and moves it to its path. `report` then says how it came out."""
        if self._unclosed.detach():
            self._feed()
            self.report = _finish(self._job)

    def _feed(self) -> None:
        if self._text:
            self._job.feed(bytes(self._text))
            self._text.clear()
