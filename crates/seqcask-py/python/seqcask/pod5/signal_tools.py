"""VBZ, as POD5 uses it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from .. import _native
from ..errors import RequestError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Cell: TypeAlias = "NDArray[np.uint8] | bytes | memoryview"


def as_samples(signal: ArrayLike) -> NDArray[np.int16]:
    """One dimension of int16. Values that this would change are refused."""
    given = np.asarray(signal)
    if given.dtype == np.int16 and given.ndim == 1 and given.flags.carray:
        return given
    with np.errstate(invalid="ignore"):
        samples = np.require(given, np.int16, ["C", "A"])
    if given.ndim != 1 or (given.dtype != np.int16 and not np.array_equal(samples, given)):
        raise RequestError("signal must be one dimension of raw samples: whole numbers that fit in int16")
    return samples


def as_cell(cell: Cell) -> NDArray[np.uint8]:
    return np.ascontiguousarray(cell).view(np.uint8) if isinstance(cell, np.ndarray) else np.frombuffer(cell, np.uint8)


def vbz_compress_signal(signal: ArrayLike) -> NDArray[np.uint8]:
    """The compressed bytes of int16 samples."""
    return _native.vbz_compress(as_samples(signal))


def vbz_decompress_signal_into(compressed_signal: Cell, output_array: NDArray[np.int16]) -> NDArray[np.int16]:
    """Decodes into an array of exactly the signal's length, and returns that array."""
    _native.vbz_decompress(as_cell(compressed_signal), output_array)
    return output_array


def vbz_decompress_signal(compressed_signal: Cell, sample_count: int) -> NDArray[np.int16]:
    """The samples of one compressed chunk."""
    return vbz_decompress_signal_into(compressed_signal, np.empty(sample_count, np.int16))


def vbz_decompress_signal_chunked(
    compressed_signal_chunks: Sequence[Cell], sample_counts: Sequence[int]
) -> NDArray[np.int16]:
    """The samples of several chunks, joined."""
    samples, start = np.empty(sum(sample_counts), np.int16), 0
    for chunk, count in zip(compressed_signal_chunks, sample_counts, strict=True):
        vbz_decompress_signal_into(chunk, samples[start : start + count])
        start += count
    return samples
