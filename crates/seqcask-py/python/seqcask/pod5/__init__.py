"""POD5 and FAST5 under the names of the `pod5` package: `import seqcask.pod5 as pod5`."""

from . import repack
from .api_utils import format_read_id_to_str, format_read_ids, load_read_id_iterable, pack_read_ids
from .dataset import DatasetReader
from .pod5_types import (
    Calibration,
    CompressedRead,
    EndReason,
    EndReasonEnum,
    Pore,
    Read,
    RunInfo,
    ShiftScalePair,
    SignalType,
)
from .reader import Reader, ReadRecordBatch
from .record import ReadRecord, SignalRowInfo
from .selection import Selection, SignalBatch
from .signal_tools import (
    vbz_compress_signal,
    vbz_decompress_signal,
    vbz_decompress_signal_chunked,
    vbz_decompress_signal_into,
)
from .writer import Writer

__all__ = [
    "Calibration",
    "CompressedRead",
    "DatasetReader",
    "EndReason",
    "EndReasonEnum",
    "Pore",
    "Read",
    "ReadRecord",
    "ReadRecordBatch",
    "Reader",
    "RunInfo",
    "Selection",
    "ShiftScalePair",
    "SignalBatch",
    "SignalRowInfo",
    "SignalType",
    "Writer",
    "format_read_id_to_str",
    "format_read_ids",
    "load_read_id_iterable",
    "pack_read_ids",
    "repack",
    "vbz_compress_signal",
    "vbz_decompress_signal",
    "vbz_decompress_signal_chunked",
    "vbz_decompress_signal_into",
]
