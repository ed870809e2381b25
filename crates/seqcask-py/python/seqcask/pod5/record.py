"""One read of an open file."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import UUID

import numpy as np

from .. import _native
from ..errors import MissingReadError
from ._files import Files, positions_in
from .pod5_types import (
    BaseRead,
    Calibration,
    EndReason,
    EndReasonEnum,
    Pore,
    Read,
    RunInfo,
    ShiftScalePair,
    run_from_fields,
)

if TYPE_CHECKING:
    from numpy.typing import NDArray


class SignalRowInfo(NamedTuple):
    """One row of POD5's signal table."""

    batch_index: int
    batch_row_index: int
    sample_count: int
    byte_count: int


class Page(dict[str, list[Any]]):
    """Neighbouring reads of one file, with what their records share. It maps a column's name to its values."""

    __slots__ = ("files", "native", "runs")

    def __init__(self, files: Files, native: _native.Page) -> None:
        self.files = files
        self.native = native
        self.runs: dict[int, RunInfo] = {}

    def __missing__(self, name: str) -> list[Any]:
        column = self.native.byte_counts() if name == "byte_count" else self.native.column(name)
        values = self[name] = column if isinstance(column, list) else column.tolist()
        return values

    def records(self) -> Iterator[ReadRecord]:
        return map(ReadRecord, repeat(self), repeat(self.native), range(len(self.native)))


class ReadRecord(_native.ReadBase):
    """A read whose signal is decoded when it is asked for. It outlives its reader, and pickles as a reference."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"ReadRecord({self.read_id}, {self.num_samples} samples)"

    def __reduce__(self) -> tuple[Any, ...]:
        page = self._page
        return _load, (page.files, page.native.file, page.native.position(self._index), self.read_id)

    @property
    def read_id(self) -> UUID | str:
        """A UUID, or text for the odd FAST5 file whose ids are none."""
        text = self._page.native.read_id(self._index)
        try:
            return UUID(text)
        except ValueError:
            return text

    @property
    def pore(self) -> Pore:
        page, index = self._page, self._index
        return Pore(page["channel"][index], page["well"][index], page["pore_type"][index])

    @property
    def calibration(self) -> Calibration:
        page, index = self._page, self._index
        return Calibration(page["calibration_offset"][index], page["calibration_scale"][index])

    @property
    def calibration_digitisation(self) -> int:
        return self.run_info.adc_max - self.run_info.adc_min + 1

    @property
    def calibration_range(self) -> float:
        return self.calibration.scale * self.calibration_digitisation

    @property
    def end_reason(self) -> EndReason:
        page, index = self._page, self._index
        return EndReason(EndReasonEnum.of_name(page["end_reason"][index]), page["end_reason_forced"][index])

    @property
    def end_reason_index(self) -> int:
        """The reason's value in `EndReasonEnum`."""
        return self.end_reason.reason.value

    @property
    def run_info(self) -> RunInfo:
        page = self._page
        key = page.native.run_key(self._index)
        if key not in page.runs:
            page.runs[key] = run_from_fields(page.native.run(self._index))
        return page.runs[key]

    @property
    def run_info_index(self) -> int | None:
        """The run's row in POD5's run-info table."""
        return self._page.native.run_index(self._index)

    @property
    def tracked_scaling(self) -> ShiftScalePair:
        page, index = self._page, self._index
        return ShiftScalePair(page["tracked_scaling_shift"][index], page["tracked_scaling_scale"][index])

    @property
    def predicted_scaling(self) -> ShiftScalePair:
        page, index = self._page, self._index
        return ShiftScalePair(page["predicted_scaling_shift"][index], page["predicted_scaling_scale"][index])

    @property
    def signal_rows(self) -> list[SignalRowInfo]:
        """Where POD5 stores the signal."""
        page = self._page
        starts = page.files.signal_batch_starts(page.native.file)
        rows = page.native.signal_rows(self._index)
        batches = np.searchsorted(starts, [row[0] for row in rows], "right") - 1
        pairs = zip(batches, rows, strict=True)
        return [SignalRowInfo(int(batch), row[0] - int(starts[batch]), *row[1:]) for batch, row in pairs]

    @property
    def byte_count(self) -> int:
        """The bytes that the signal takes in POD5."""
        count: int | None = self._page["byte_count"][self._index]
        # The rows of a bad read raise its fault.
        return sum(row.byte_count for row in self.signal_rows) if count is None else count

    def signal_for_chunk(self, index: int) -> NDArray[np.int16]:
        """The samples of one of the `signal_rows`."""
        return self._page.native.signal_row(self._index, range(len(self.signal_rows))[index])

    def calibrate_signal_array(self, signal_array_adc: NDArray[np.int16]) -> NDArray[np.float32]:
        """The picoamperes of any raw samples, by this read's calibration."""
        calibration = self.calibration
        current: NDArray[np.float32] = (signal_array_adc + np.float32(calibration.offset)) * np.float32(
            calibration.scale
        )
        return current

    def to_read(self) -> Read:
        """A copy that holds its signal, and can be changed and written."""
        return Read(**{name: getattr(self, name) for name in BaseRead.__dataclass_fields__}, signal=self.signal)


def _load(files: Files, file: int, position: int, read_id: UUID | str) -> ReadRecord:
    page = files.native.cursor(positions_in(file, [position])).next_page(1)
    record = None if page is None else ReadRecord(Page(files, page), page, 0)
    if record is None or record.read_id != read_id:
        raise MissingReadError(f"{_native.public_name(files.paths[file])}: read {read_id} is no longer where it was")
    return record
