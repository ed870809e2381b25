"""The values that describe a read."""

from __future__ import annotations

import enum
import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any

import numpy as np

from .signal_tools import Cell, vbz_decompress_signal_chunked

if TYPE_CHECKING:
    from uuid import UUID

    from numpy.typing import NDArray

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_MILLISECOND = timedelta(milliseconds=1)
_TIMES = ("acquisition_start_time", "protocol_start_time")
_TAGS = ("context_tags", "tracking_id")


class SignalType(enum.IntEnum):
    """How a file stores its samples."""

    UncompressedSignal = 0
    VbzSignal = 1


class EndReasonEnum(enum.Enum):
    """Why a read ended."""

    UNKNOWN = 0
    MUX_CHANGE = 1
    UNBLOCK_MUX_CHANGE = 2
    DATA_SERVICE_UNBLOCK_MUX_CHANGE = 3
    SIGNAL_POSITIVE = 4
    SIGNAL_NEGATIVE = 5
    API_REQUEST = 6
    DEVICE_DATA_ERROR = 7
    ANALYSIS_CONFIG_CHANGE = 8
    PAUSED = 9

    @classmethod
    def of_name(cls, name: str) -> EndReasonEnum:
        """The reason of this name. One from a later release of the format keeps its name, with the value -1."""
        reason = cls.__members__.get(name.upper())
        if reason is None:
            reason = object.__new__(cls)
            reason._name_, reason._value_ = name.upper(), -1
        return reason

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return self.of_name, (self.name,)


@dataclass(frozen=True)
class EndReason:
    """Why a read ended, and whether it was cut off."""

    reason: EndReasonEnum
    forced: bool

    @property
    def name(self) -> str:
        return self.reason.name.lower()

    @classmethod
    def from_reason_with_default_forced(cls, reason: EndReasonEnum) -> EndReason:
        natural = (EndReasonEnum.UNKNOWN, EndReasonEnum.SIGNAL_POSITIVE, EndReasonEnum.SIGNAL_NEGATIVE)
        return cls(reason, reason not in natural)


@dataclass
class Pore:
    """Where a read was measured. Channels and wells count from 1."""

    channel: int
    well: int
    pore_type: str


@dataclass
class Calibration:
    """Picoamperes are `(sample + offset) * scale`."""

    offset: float
    scale: float

    @classmethod
    def from_range(cls, offset: float, adc_range: float, digitisation: float) -> Calibration:
        return cls(offset, adc_range / digitisation)


@dataclass
class ShiftScalePair:
    """A shift and a scale that normalise a read's current."""

    shift: float = math.nan
    scale: float = math.nan


@dataclass(frozen=True)
class RunInfo:
    """What all reads of one acquisition share."""

    acquisition_id: str
    acquisition_start_time: datetime
    adc_max: int
    adc_min: int
    context_tags: dict[str, str] = field(hash=False)
    experiment_name: str
    flow_cell_id: str
    flow_cell_product_code: str
    protocol_name: str
    protocol_run_id: str
    protocol_start_time: datetime
    sample_id: str
    sample_rate: int
    sequencing_kit: str
    sequencer_position: str
    sequencer_position_type: str
    software: str
    system_name: str
    system_type: str
    tracking_id: dict[str, str] = field(hash=False)


def run_from_fields(fields: dict[str, Any]) -> RunInfo:
    fields |= {name: _EPOCH + fields[name] * _MILLISECOND for name in _TIMES}
    fields |= {name: dict(fields[name]) for name in _TAGS}
    return RunInfo(**fields)


def fields_of_run(run: RunInfo) -> dict[str, Any]:
    def milliseconds(time: datetime | int) -> int:
        return (time.astimezone(timezone.utc) - _EPOCH) // _MILLISECOND if isinstance(time, datetime) else time

    times = {name: milliseconds(getattr(run, name)) for name in _TIMES}
    return vars(run) | times | {name: list(dict(getattr(run, name)).items()) for name in _TAGS}


@dataclass
class BaseRead:
    """A read without its signal."""

    read_id: UUID | str
    pore: Pore
    calibration: Calibration
    read_number: int
    start_sample: int
    median_before: float
    end_reason: EndReason
    run_info: RunInfo
    num_minknow_events: int = 0
    tracked_scaling: ShiftScalePair = field(default_factory=ShiftScalePair)
    predicted_scaling: ShiftScalePair = field(default_factory=ShiftScalePair)
    num_reads_since_mux_change: int = 0
    time_since_mux_change: float = 0.0
    open_pore_level: float = math.nan
    expected_open_pore_level: float = math.nan
    selected_read_level: float = math.nan


@dataclass
class Read(BaseRead):
    """A read that can be changed and written."""

    signal: NDArray[np.int16] = field(default_factory=lambda: np.empty(0, np.int16))

    @property
    def sample_count(self) -> int:
        return len(self.signal)


@dataclass
class CompressedRead(BaseRead):
    """A read whose signal is already in VBZ chunks."""

    signal_chunks: list[Cell] = field(default_factory=list)
    signal_chunk_lengths: list[int] = field(default_factory=list)

    @property
    def sample_count(self) -> int:
        return sum(self.signal_chunk_lengths)

    @property
    def decompressed_signal(self) -> NDArray[np.int16]:
        return vbz_decompress_signal_chunked(self.signal_chunks, self.signal_chunk_lengths)
