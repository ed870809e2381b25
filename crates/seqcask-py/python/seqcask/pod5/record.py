"""One read of an open file."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar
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

T = TypeVar("T")


class SignalRowInfo(NamedTuple):
    """One row of POD5's signal table."""

    batch_index: int
    batch_row_index: int
    sample_count: int
    byte_count: int


class Page:
    """Neighbouring reads of one file, with what their records share."""

    def __init__(self, files: Files, native: _native.Page) -> None:
        self.files = files
        self.native = native
        self.runs: dict[int, RunInfo] = {}

    def records(self) -> list[ReadRecord]:
        return [ReadRecord(self, index) for index in range(len(self.native))]


class _Field(Generic[T]):
    """A field of the reads table that needs no conversion."""

    def __init__(self, column: str | None = None) -> None:
        self._column = column

    def __set_name__(self, owner: type, name: str) -> None:
        self._column = self._column or name

    def __get__(self, record: ReadRecord | None, owner: type | None = None) -> T:
        return self if record is None else record._fields()[self._column]  # type: ignore[return-value, index]


class ReadRecord:
    """A read whose signal is decoded when it is asked for. It outlives its reader, and pickles as a reference."""

    __slots__ = ("_index", "_known", "_page")

    def __init__(self, page: Page, index: int) -> None:
        self._page = page
        self._index = index
        self._known: dict[str, Any] | None = None

    def __repr__(self) -> str:
        return f"ReadRecord({self.read_id}, {self.num_samples} samples)"

    def __reduce__(self) -> tuple[Any, ...]:
        page = self._page
        return _load, (page.files, page.native.file, page.native.position(self._index), self.read_id)

    def _fields(self) -> dict[str, Any]:
        if self._known is None:
            self._known = self._page.native.fields(self._index)
        return self._known

    read_number = _Field[int]()
    start_sample = _Field[int]("start")
    median_before = _Field[float]()
    num_minknow_events = _Field[int]()
    num_reads_since_mux_change = _Field[int]()
    time_since_mux_change = _Field[float]()
    open_pore_level = _Field[float]()
    expected_open_pore_level = _Field[float]()
    selected_read_level = _Field[float]()

    @property
    def read_id(self) -> UUID | str:
        """A UUID, or text for the odd FAST5 file whose ids are none."""
        text = self._page.native.read_id(self._index)
        try:
            return UUID(text)
        except ValueError:
            return text

    @property
    def signal(self) -> NDArray[np.int16]:
        """The raw samples, in a new array."""
        return self._page.native.signal(self._index)

    @property
    def signal_pa(self) -> NDArray[np.float32]:
        """The current in picoamperes, in a new array."""
        return self._page.native.signal_pa(self._index)

    @property
    def num_samples(self) -> int:
        return self._page.native.num_samples(self._index)

    sample_count = num_samples

    @property
    def pore(self) -> Pore:
        fields = self._fields()
        return Pore(fields["channel"], fields["well"], fields["pore_type"])

    @property
    def calibration(self) -> Calibration:
        fields = self._fields()
        return Calibration(fields["calibration_offset"], fields["calibration_scale"])

    @property
    def calibration_digitisation(self) -> int:
        return self.run_info.adc_max - self.run_info.adc_min + 1

    @property
    def calibration_range(self) -> float:
        return self.calibration.scale * self.calibration_digitisation

    @property
    def end_reason(self) -> EndReason:
        fields = self._fields()
        return EndReason(EndReasonEnum.of_name(fields["end_reason"]), fields["end_reason_forced"])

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
        fields = self._fields()
        return ShiftScalePair(fields["tracked_scaling_shift"], fields["tracked_scaling_scale"])

    @property
    def predicted_scaling(self) -> ShiftScalePair:
        fields = self._fields()
        return ShiftScalePair(fields["predicted_scaling_shift"], fields["predicted_scaling_scale"])

    @property
    def signal_rows(self) -> list[SignalRowInfo]:
        """Where POD5 stores the signal."""
        page = self._page
        starts = np.cumsum([0, *page.files.native.signal_batch_sizes(page.native.file)])
        rows = page.native.signal_rows(self._index)
        batches = np.searchsorted(starts, [row[0] for row in rows], "right") - 1
        pairs = zip(batches, rows, strict=True)
        return [SignalRowInfo(int(batch), row[0] - int(starts[batch]), *row[1:]) for batch, row in pairs]

    @property
    def byte_count(self) -> int:
        """The bytes that the signal takes in POD5."""
        return sum(row[2] for row in self._page.native.signal_rows(self._index))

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
    record = None if page is None else ReadRecord(Page(files, page), 0)
    if record is None or record.read_id != read_id:
        raise MissingReadError(f"{_native.public_name(files.paths[file])}: read {read_id} is no longer where it was")
    return record
