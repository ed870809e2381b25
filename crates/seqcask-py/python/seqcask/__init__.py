"""POD5, FAST5 and FQXV in Python.

`seqcask.pod5` and `seqcask.fqxv` stand in for the packages of those names. `shards` and `seqcask.dask` spread the work.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from ._native import VERSION as __version__
from ._native import get_threads, set_threads
from ._shards import Piece, Shard, shards
from .errors import Error, FormatError, MissingReadError, RequestError

if TYPE_CHECKING:
    from . import dask, fqxv, pod5  # noqa: F401

__all__ = [
    "Error",
    "FormatError",
    "MissingReadError",
    "Piece",
    "RequestError",
    "Shard",
    "__version__",
    "get_threads",
    "set_threads",
    "shards",
]


def __getattr__(name: str) -> ModuleType:
    if name in ("dask", "fqxv", "pod5"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
