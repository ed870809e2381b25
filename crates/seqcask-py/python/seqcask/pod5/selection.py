"""Some reads, as records, as batches of signal or as a table."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _native
from ..errors import RequestError
from ._files import Files, Ids, Positions
from .record import Page, ReadRecord

if TYPE_CHECKING:
    from numpy.typing import NDArray


class SignalBatch:
    """The signal of several reads in one array. `batch[i]` is a view of read `i`, without padding."""

    samples: NDArray[Any]
    """int16, or float32 picoamperes: all reads end to end or, if padded, a matrix with a row for each."""
    lengths: NDArray[np.int64]
    """How many samples of each read are there."""
    offsets: NDArray[np.int64]
    """Where each read starts in the flattened samples, and then where they end."""

    def __init__(self, pages: list[Page], pa: bool, pad: bool | int, fill: float) -> None:
        natives = [page.native for page in pages]
        width = None if pad is False else max((page.longest() for page in natives), default=0) if pad is True else pad
        self._pages = pages
        self.samples, self.lengths = _native.decode_pages(natives, pa, width, fill)
        if width is None:
            self.offsets = np.concatenate(([0], np.cumsum(self.lengths)))
        else:
            self.samples = self.samples.reshape(len(self), width)
            self.lengths = np.minimum(self.lengths, width)
            self.offsets = np.arange(len(self) + 1) * width

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, index: int) -> NDArray[Any]:
        start = self.offsets[:-1][index]
        return self.samples.reshape(-1)[start : start + self.lengths[index]]

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return map(self.__getitem__, range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        # Records would be looked up again one by one, so a copy keeps only their places.
        pages = vars(self).get("_pages", [])
        places = [
            (page.native.file, page.native.position(index)) for page in pages for index in range(len(page.native))
        ]
        origin = Selection(pages[0].files, np.array(places, np.uint64)) if pages else vars(self).get("_origin", [])
        arrays = {name: getattr(self, name) for name in ("samples", "lengths", "offsets", "read_ids")}
        return arrays | {"_origin": origin}

    @cached_property
    def read_ids(self) -> list[str]:
        return [read_id for page in self._pages for read_id in page.native.read_ids()]

    @cached_property
    def reads(self) -> list[ReadRecord]:
        """The reads' metadata."""
        if "_origin" in vars(self):
            return list(vars(self)["_origin"])
        return [record for page in self._pages for record in page.records()]


class Selection:
    """Reads in a fixed order. It can be passed over many times, and pickles.

    pyarrow, pandas, polars and DuckDB take it as a table, through the Arrow C stream interface.
    """

    def __init__(self, files: Files, positions: Positions | None = None) -> None:
        self._files = files
        self._positions = positions

    def __iter__(self) -> Iterator[ReadRecord]:
        pages = iter(partial(self._files.native.cursor(self._positions).next_page, sys.maxsize), None)
        return chain.from_iterable(Page(self._files, page).records() for page in pages)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._files.native.table(self._positions)

    def batches(
        self, size: int = 256, *, pa: bool = False, pad: bool | int = False, fill: float = 0
    ) -> Iterator[SignalBatch]:
        """The signal, `size` reads at a time. The options are those of `signals`."""
        if size < 1:
            raise RequestError("a batch needs room for at least one read")
        cursor = self._files.native.cursor(self._positions)
        while pages := self._take(cursor, size):
            yield SignalBatch(pages, pa, pad, fill)

    def signals(self, *, pa: bool = False, pad: bool | int = False, fill: float = 0) -> SignalBatch:
        """The signal of all the reads, decoded in parallel.

        `pa` gives picoamperes. `pad=True` gives a matrix as wide as the longest read, and `pad=N` one that is N wide,
        in which longer reads are cut. Shorter reads are followed by `fill`.
        """
        return SignalBatch(self._take_all(), pa, pad, fill)

    def _take_all(self) -> list[Page]:
        return self._take(self._files.native.cursor(self._positions), sys.maxsize)

    def _take(self, cursor: _native.Cursor, count: int) -> list[Page]:
        pages = []
        while count > 0 and (page := cursor.next_page(count)) is not None:
            pages.append(Page(self._files, page))
            count -= len(page)
        return pages


class Selectable:
    """What `Reader` and `DatasetReader` have in common."""

    _open_files: Files | None

    @property
    def _files(self) -> Files:
        if self._open_files is None:
            raise RequestError("the reader is closed")
        return self._open_files

    def __iter__(self) -> Iterator[ReadRecord]:
        return iter(self.select())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.select().__arrow_c_stream__(requested_schema)

    def select(self, selection: Ids | None = None, missing_ok: bool = False, *, ordered: bool = True) -> Selection:
        """All reads, or those with these ids in the order given. With `ordered=False` they come in file order."""
        return Selection(self._files, None if selection is None else self._files.locate(selection, missing_ok, ordered))

    def signals(self, selection: Ids | None = None, missing_ok: bool = False, **options: Any) -> SignalBatch:
        """The signal of these reads, in the order given: `select(...).signals(**options)`."""
        return self.select(selection, missing_ok).signals(**options)

    def signal_batches(self, size: int = 256, selection: Ids | None = None, **options: Any) -> Iterator[SignalBatch]:
        """The signal of all or these reads, `size` at a time: `select(...).batches(size, **options)`."""
        return self.select(selection).batches(size, **options)
