"""Read ids as text and as rows of 16 bytes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np

from .. import _native

if TYPE_CHECKING:
    from numpy.typing import NDArray


def pack_read_ids(read_ids: Iterable[str | UUID], invalid_ok: bool = False) -> NDArray[np.uint8]:
    """A row of 16 bytes for each id. With `invalid_ok`, what is no UUID is left out."""
    return _native.pack_ids(read_ids, invalid_ok).reshape(-1, 16)


def format_read_id_to_str(read_ids: NDArray[np.uint8]) -> list[str]:
    """The text of each 16 bytes."""
    return _native.format_ids(np.asarray(read_ids, np.uint8).reshape(-1, 16).ravel())


def format_read_ids(read_ids: Any) -> list[str]:
    """The text of ids that are packed, UUIDs, text, or in an Arrow array."""
    if isinstance(read_ids, np.ndarray) and read_ids.dtype == np.uint8:
        return format_read_id_to_str(read_ids)
    if isinstance(read_ids, str | UUID):
        raise TypeError("a collection of read ids is needed, not one id")
    values = read_ids.to_pylist() if hasattr(read_ids, "to_pylist") else read_ids
    return [_text(value) if isinstance(value, bytes) else str(value) for value in values]


def _text(read_id: bytes) -> str:
    return str(UUID(bytes=read_id)) if len(read_id) == 16 else read_id.decode()


def load_read_id_iterable(read_ids: Iterable[str | UUID], output: NDArray[np.uint8]) -> int:
    """Packs the ids that are UUIDs into the first rows of `output`, and returns how many they are."""
    packed = pack_read_ids(read_ids, invalid_ok=True)
    output[: len(packed)] = packed
    return len(packed)
