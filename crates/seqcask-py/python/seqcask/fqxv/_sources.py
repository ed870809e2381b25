"""Sources and stream names as the native module takes them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, TypeAlias

from .._paths import PathLike, anchored
from ..errors import RequestError


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


Source: TypeAlias = "PathLike | bytes | bytearray | memoryview | Readable"
Headers: TypeAlias = "Mapping[str, str] | None"
Streams: TypeAlias = "str | Iterable[str] | None"
Groups: TypeAlias = "Iterable[int] | None"

NAMES, SEQUENCE, QUALITY = range(3)
_SPELLINGS = [("names", "name"), ("sequence", "sequences", "seq"), ("quality", "qualities", "qual")]


def given(source: Source, headers: Headers = None) -> Any:
    """Bytes, a file object, or a path or URL with its headers."""
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        return anchored(source), list((headers or {}).items())
    if not hasattr(source, "read"):
        raise TypeError("the source must be a path, a URL, bytes or a file object")
    return source


def stream_number(name: str) -> int:
    for number, spellings in enumerate(_SPELLINGS):
        if name.lower() in spellings:
            return number
    raise RequestError(f"there is no stream {name!r}; the choices are names, sequence and quality")


def chosen(streams: Streams) -> tuple[bool, bool, bool]:
    names = ["names", "sequence", "quality"] if streams is None else [streams] if isinstance(streams, str) else streams
    numbers = set(map(stream_number, names))
    if not numbers:
        raise RequestError("at least one stream is needed")
    return NAMES in numbers, SEQUENCE in numbers, QUALITY in numbers


def numbers(groups: Groups) -> list[int] | None:
    return None if groups is None else list(groups)
