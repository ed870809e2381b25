"""The files behind readers, selections and records."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .. import _native
from ..errors import MissingReadError
from .api_utils import format_read_ids

if TYPE_CHECKING:
    from uuid import UUID

    from numpy.typing import NDArray

Ids: TypeAlias = "Iterable[str | UUID]"
Positions: TypeAlias = "NDArray[np.uint64]"
"""Rows of a file's index and a read's position in it."""


class Files:
    """Signal files in a fixed order. It pickles as its paths."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        self.native = _native.Files(paths)
        self._lookups = 0
        self._batch_starts: tuple[int, NDArray[np.int64]] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Files, (self.paths,)

    def signal_batch_starts(self, file: int) -> NDArray[np.int64]:
        """The first row of each batch of a file's signal table. Those of the last file are remembered."""
        known = self._batch_starts
        if known is None or known[0] != file:
            known = self._batch_starts = file, np.cumsum([0, *self.native.signal_batch_sizes(file)])
        return known[1]

    def locate(self, selection: Ids, missing_ok: bool, ordered: bool) -> Positions:
        """The first read of each id in the order given, or else all reads of the ids in file order."""
        ids = format_read_ids(selection)
        # One lookup is quickest as a pass over the ids, and needs no memory. A second suggests many.
        self._lookups += 1
        if self._lookups == 2:
            self.native.build_index()
        rows = self.native.locate(ids).reshape(-1, 3)
        found, first = np.unique(rows[:, 0], return_index=True)
        if len(found) < len(ids) and not missing_ok:
            missing = np.setdiff1d(np.arange(len(ids)), found.astype(np.int64))
            names = ", ".join(ids[index] for index in missing[:5])
            raise MissingReadError(f"Failed to find {len(missing)} requested reads, such as {names}")
        return rows[first if ordered else np.lexsort((rows[:, 2], rows[:, 1])), 1:]


def positions_in(file: int, reads: Any) -> Positions:
    positions = np.full((len(reads), 2), file, np.uint64)
    positions[:, 1] = reads
    return positions
