"""The reads of the signal fixtures. `tests/tests/all/simulated.rs` states the same formulas, and the tests compare."""

import uuid

import numpy as np
import numpy.typing as npt

READS = 120


def read_id(index: int) -> uuid.UUID:
    return uuid.UUID(int=(index + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)


def signal(index: int) -> npt.NDArray[np.int16]:
    """Read 1 is empty, and read 2 fills more than one row."""
    length = {0: 1500, 1: 0, 2: 102_500}.get(index, 20 + index % 50)
    place = np.arange(length)
    return ((place * 37 + index * 11) % 101 + 400 - 3000 * (place % 16 == 15)).astype(np.int16)
