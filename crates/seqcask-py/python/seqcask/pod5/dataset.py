"""Many POD5 and FAST5 files as one."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from .. import _native
from .._paths import PathLike, Paths, as_path, listed
from ._files import Files, Ids
from .reader import Reader, shown
from .record import ReadRecord
from .selection import Selectable

if TYPE_CHECKING:
    from pathlib import Path
    from uuid import UUID


def _find_files(path: str, recursive: bool, pattern: str | None) -> list[str]:
    if not _native.is_url(path):
        os.stat(path)
    if pattern is None or not os.path.isdir(path):
        return _native.collect_inputs([path], recursive, False)
    matches = as_path(path).rglob(pattern) if recursive else as_path(path).glob(pattern)
    return [str(match) for match in matches if match.is_file() and not match.name.startswith(".")]


class DatasetReader(Selectable):
    """Files, folders and URLs as one sequence of reads, sorted by path. Only a few files are open at a time.

    A folder stands for its POD5 and FAST5 files, or for those that match `pattern`. `threads`, `max_cached_readers` and
    `preload` are accepted and not needed: see `seqcask.set_threads`.
    """

    def __init__(
        self,
        paths: Paths,
        recursive: bool = False,
        pattern: str | None = None,
        index: bool = False,
        threads: int | None = None,
        max_cached_readers: int | None = None,
        warn_duplicate_indexing: bool = True,
    ) -> None:
        found = sorted(file for path in listed(paths) for file in _find_files(path, recursive, pattern))
        self._open_files = Files(_native.collect_inputs(list(dict.fromkeys(found)), False, False))
        self.warn_duplicate_indexing = warn_duplicate_indexing
        self._has_duplicate: bool | None = None
        if index:
            self.index_read_ids()

    def __enter__(self) -> DatasetReader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear_readers()

    def __len__(self) -> int:
        return self.num_reads

    @cached_property
    def num_reads(self) -> int:
        return sum(self._files.native.read_counts())

    @property
    def paths(self) -> list[Path | str]:
        return [shown(path) for path in self._files.paths]

    @property
    def read_ids(self) -> Iterator[str]:
        for file in range(len(self._files.paths)):
            yield from self._files.native.read_ids(file)

    def reads(
        self, selection: Ids | None = None, preload: Iterable[str] | None = None, *, ordered: bool = False
    ) -> Iterator[ReadRecord]:
        """All reads or those with these ids, in file order or the order given. As in pod5, missing ids are skipped."""
        return iter(self.select(selection, missing_ok=True, ordered=ordered))

    def get_read(self, read_id: str | UUID) -> ReadRecord | None:
        """The first read with this id."""
        self._expect_lookups()
        return next(iter(self.select([read_id], missing_ok=True)), None)

    def get_path(self, read_id: str | UUID) -> Path | str | None:
        """The first file that has this id."""
        self._expect_lookups()
        positions = self._files.locate([read_id], missing_ok=True, ordered=True)
        return shown(self._files.paths[positions[0, 0]]) if len(positions) else None

    def get_reader(self, path: PathLike) -> Reader:
        return Reader(path)

    def has_duplicate(self) -> bool:
        """Whether any id is there twice."""
        if self._has_duplicate is None:
            self._has_duplicate = self._files.native.build_index()
        return self._has_duplicate

    def index_read_ids(self) -> None:
        """Reads all ids now, rather than at the first lookup. The index takes 40 bytes for each read."""
        self._has_duplicate = None
        self.has_duplicate()

    def clear_index(self) -> None:
        """Frees the index and closes the files, unless records still use them."""
        self._open_files = Files(self._files.paths)
        self._has_duplicate = None

    clear_readers = clear_index

    def _expect_lookups(self) -> None:
        if self.has_duplicate() and self.warn_duplicate_indexing:
            warnings.warn("duplicate read_ids found in dataset", stacklevel=3)
