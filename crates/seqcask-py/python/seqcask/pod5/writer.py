"""New POD5 files."""

from __future__ import annotations

import os
import warnings
import weakref
from collections.abc import Iterable
from typing import Any

from .. import _native
from .._paths import PathLike, anchored, as_path
from .pod5_types import BaseRead, CompressedRead, Read, RunInfo, SignalType, fields_of_run
from .record import ReadRecord
from .signal_tools import as_cell, as_samples

_MOST_WAITING = 1000
_PLAIN_FIELDS = (
    "read_number",
    "median_before",
    "num_minknow_events",
    "num_reads_since_mux_change",
    "time_since_mux_change",
    "open_pore_level",
    "expected_open_pore_level",
    "selected_read_level",
)


def _fields_of(read: BaseRead) -> dict[str, Any]:
    return {name: getattr(read, name) for name in _PLAIN_FIELDS} | {
        "start": read.start_sample,
        "num_samples": 0,
        "channel": read.pore.channel,
        "well": read.pore.well,
        "pore_type": read.pore.pore_type,
        "calibration_offset": read.calibration.offset,
        "calibration_scale": read.calibration.scale,
        "end_reason": read.end_reason.name,
        "end_reason_forced": bool(read.end_reason.forced),
        "tracked_scaling_shift": read.tracked_scaling.shift,
        "tracked_scaling_scale": read.tracked_scaling.scale,
        "predicted_scaling_shift": read.predicted_scaling.shift,
        "predicted_scaling_scale": read.predicted_scaling.scale,
    }


def _finish_forgotten(native: _native.Writer, path: PathLike, process: int) -> None:
    if process == os.getpid():
        native.finish()
        warnings.warn(f"{path} was never closed; it holds the reads added so far", RuntimeWarning, stacklevel=1)


class Writer:
    """Writes POD5 that the official tools read.

    The file appears when the writer is closed. An exception that leaves a `with` block leaves no file.
    """

    def __init__(
        self,
        path: PathLike,
        software_name: str = "Python API",
        signal_compression_type: SignalType = SignalType.VbzSignal,
        *,
        overwrite: bool = False,
    ) -> None:
        self.path = as_path(anchored(path))
        self.software_name = software_name
        self.signal_compression_type = SignalType(int(signal_compression_type))
        is_vbz = self.signal_compression_type == SignalType.VbzSignal
        self._native = _native.Writer(self.path, software_name, is_vbz, overwrite)
        self._runs: dict[RunInfo, int] = {}
        self._last_run: tuple[RunInfo, int] | None = None
        # Scripts for pod5 may never close their writer, and their reads must not vanish.
        self._unclosed = weakref.finalize(self, _finish_forgotten, self._native, self.path, os.getpid())

    def __enter__(self) -> Writer:
        return self

    def __exit__(self, kind: type[BaseException] | None, *exception: object) -> None:
        if kind is None:
            self.close()
        else:
            self._unclosed.detach()
            self._native.discard()

    def close(self) -> None:
        """Completes the file, syncs it and moves it to its path."""
        self._unclosed.detach()
        self._native.finish()

    def add_read(self, read: Read | CompressedRead | ReadRecord) -> None:
        """Adds a read. A record of an open file is copied without compressing its signal again."""
        if isinstance(read, ReadRecord):
            return self._native.push_records(read._page.native, [read._index])
        about = str(read.read_id), self._number_of(read.run_info), _fields_of(read)
        if not isinstance(read, CompressedRead):
            return self._native.push(*about, as_samples(read.signal))
        if self.signal_compression_type != SignalType.VbzSignal:
            return self._native.push(*about, read.decompressed_signal)
        chunks = zip(map(as_cell, read.signal_chunks), read.signal_chunk_lengths, strict=True)
        return self._native.push_compressed(*about, list(chunks))

    def add_reads(self, reads: Iterable[Read | CompressedRead | ReadRecord]) -> None:
        """Adds reads. Records that follow each other are copied together, in parallel."""
        waiting: list[ReadRecord] = []
        try:
            for read in reads:
                if waiting and (getattr(read, "_page", None) is not waiting[0]._page or len(waiting) == _MOST_WAITING):
                    self._copy(waiting)
                if isinstance(read, ReadRecord):
                    waiting.append(read)
                else:
                    self.add_read(read)
        finally:
            self._copy(waiting)

    def _number_of(self, run: RunInfo) -> int:
        # Hashing a run takes longer than all else that a read needs.
        if self._last_run is None or self._last_run[0] is not run:
            if run not in self._runs:
                self._runs[run] = self._native.add_run(fields_of_run(run))
            self._last_run = run, self._runs[run]
        return self._last_run[1]

    def _copy(self, records: list[ReadRecord]) -> None:
        """Writes some records of one page, and empties the list."""
        if records:
            page, indices = records[0]._page.native, [record._index for record in records]
            records.clear()
            self._native.push_records(page, indices)
