"""One POD5 or FAST5 file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np

from .. import _native
from .._paths import PathLike, anchored, as_path
from ..errors import RequestError
from ._files import Files, Ids, Positions, positions_in
from .api_utils import pack_read_ids
from .record import Page, ReadRecord
from .selection import Selectable, Selection

if TYPE_CHECKING:
    from pathlib import Path

    from numpy.typing import NDArray


def shown(path: str) -> Path | str:
    """A URL stays text, since `Path` would join its two slashes."""
    return path if _native.is_url(path) else as_path(path)


class Columns:
    """The columns of some reads as attributes. Each becomes an array when it is first asked for."""

    def __init__(self, pages: list[Page]) -> None:
        self._pages = [page.native for page in pages]

    def __reduce__(self) -> tuple[Any, ...]:
        return SimpleNamespace, (), {name: getattr(self, name) for name in dir(self)}

    def __dir__(self) -> list[str]:
        return ["read_id", *_native.Page.column_names()]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in dir(self):
            raise AttributeError(f"the reads table has no column {name!r}")
        if name == "read_id":
            column = pack_read_ids(read_id for page in self._pages for read_id in page.read_ids())
        else:
            column = np.concatenate([page.column(name) for page in self._pages] or [[]])
        setattr(self, name, column)
        return column


class ReadRecordBatch:
    """One batch of the reads table. If some of its reads were selected, `reads` and the columns hold only those."""

    def __init__(self, files: Files, rows: range, chosen: Positions | None) -> None:
        self._all = Selection(files, positions_in(0, np.arange(rows.start, rows.stop)))
        self._chosen = self._all if chosen is None else Selection(files, chosen)
        self.num_reads = len(rows)

    @cached_property
    def _records(self) -> list[ReadRecord]:
        return list(self._all)

    def reads(self) -> Iterator[ReadRecord]:
        return iter(self._chosen)

    def get_read(self, row: int) -> ReadRecord:
        """The read in this row of the whole batch."""
        return self._records[row]

    @cached_property
    def columns(self) -> Columns:
        """A NumPy array for each column of the whole batch."""
        return Columns(self._all._take_all())

    @cached_property
    def _chosen_columns(self) -> Columns:
        return self.columns if self._chosen is self._all else Columns(self._chosen._take_all())

    @property
    def read_id_column(self) -> NDArray[np.uint8]:
        return np.array(self._chosen_columns.read_id, np.uint8)

    @property
    def read_number_column(self) -> NDArray[np.uint32]:
        return np.array(self._chosen_columns.read_number, np.uint32)

    @property
    def cached_sample_count_column(self) -> NDArray[np.uint64]:
        return np.array(self._chosen_columns.num_samples, np.uint64)

    @cached_property
    def cached_samples_column(self) -> list[NDArray[np.int16]]:
        return [read.signal for read in self._chosen]


class Reader(Selectable):
    """A POD5 or FAST5 file, by path or URL. It pickles, survives `fork`, and may be shared between threads.

    `preload` is accepted and not needed: a loop that takes the signal of read after read is decoded ahead by itself.
    """

    def __init__(self, path: PathLike) -> None:
        self._path = anchored(path)
        self._open_files = Files([self._path])
        self._facts = self._files.native.describe(0)
        self._bounds: list[int] = [0, *self._facts["batch_ends"]]

    def __repr__(self) -> str:
        return f"Reader({_native.public_name(self._path)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._path,)

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Lets go of the file. Records and selections that are still alive keep it open."""
        self._open_files = None

    @property
    def path(self) -> Path | str:
        return shown(self._path)

    @property
    def format(self) -> str:
        """`pod5` or `fast5`."""
        return str(self._facts["format"])

    @property
    def num_reads(self) -> int:
        return self._bounds[-1]

    @property
    def batch_count(self) -> int:
        return len(self._bounds) - 1

    @property
    def read_ids(self) -> list[str]:
        return self._files.native.read_ids(0)

    @property
    def read_ids_raw(self) -> NDArray[np.uint8]:
        return pack_read_ids(self.read_ids)

    def _pod5_fact(self, name: str) -> Any:
        if name not in self._facts:
            raise RequestError(f"{_native.public_name(self._path)}: only POD5 files have this")
        return self._facts[name]

    @property
    def file_identifier(self) -> UUID:
        return UUID(self._pod5_fact("identifier"))

    @property
    def writing_software(self) -> str:
        return str(self._pod5_fact("software"))

    @property
    def file_version(self) -> str:
        """The version that the file states. Old files are read as they are, so all four names give it."""
        return str(self._pod5_fact("version"))

    file_version_pre_migration = logical_file_version = original_file_version = file_version

    @property
    def reads_table_version(self) -> int:
        """The generation of the reads table, 0 to 7."""
        return int(self._pod5_fact("generation"))

    @property
    def is_vbz_compressed(self) -> bool:
        return bool(self._pod5_fact("is_vbz"))

    @property
    def signal_batch_row_count(self) -> int:
        return next(iter(self._files.native.signal_batch_sizes(0)), 0)

    def reads(
        self,
        selection: Ids | None = None,
        missing_ok: bool = False,
        preload: Iterable[str] | None = None,
        *,
        ordered: bool = False,
    ) -> Iterator[ReadRecord]:
        """All reads or those with these ids, in file order as pod5 gives them or, if `ordered`, in the order given."""
        return iter(self.select(selection, missing_ok, ordered=ordered))

    def select_range(self, start: int, stop: int) -> Selection:
        """The reads from number `start` up to but not including `stop`."""
        rows = range(self.num_reads)[start:stop]
        return Selection(self._files, positions_in(0, np.arange(rows.start, rows.stop)))

    def get_batch(self, index: int) -> ReadRecordBatch:
        index = range(self.batch_count)[index]
        return ReadRecordBatch(self._files, range(*self._bounds[index : index + 2]), None)

    def read_batches(
        self,
        selection: Ids | None = None,
        batch_selection: Iterable[int] | None = None,
        missing_ok: bool = False,
        preload: Iterable[str] | None = None,
    ) -> Iterator[ReadRecordBatch]:
        """Every batch with the reads of it that are selected, or else the batches with these numbers."""
        if selection is None:
            return map(self.get_batch, range(self.batch_count) if batch_selection is None else batch_selection)
        if batch_selection is not None:
            raise RequestError("give selection or batch_selection, not both")
        files, chosen = self._files, self._files.locate(selection, missing_ok, ordered=False)
        parts = np.split(chosen, np.searchsorted(chosen[:, 1], self._bounds[1:-1]))
        rows = map(range, self._bounds, self._bounds[1:])
        return (ReadRecordBatch(files, *pair) for pair in zip(rows, parts, strict=False))
