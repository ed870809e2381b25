"""FQXV archives under the names of the `fqxv` package: `import seqcask.fqxv as fqxv`."""

from .._native import Record, quality_needs_sequence_bytes
from ..errors import Error as FqxvError
from . import remote
from ._index import (
    GroupLoc,
    Index,
    decode_names_bytes,
    decode_qualities_bytes,
    decode_sequences_bytes,
    parse_index_suffix,
)
from ._read import (
    Batch,
    Info,
    Reader,
    decompress_to_bytes,
    decompress_to_path,
    inspect,
    open,
    open_index,
    read_block,
    read_names,
    read_qualities,
    read_sequences,
    verify,
)
from ._write import Estimate, Report, Writer, compress, estimate

__all__ = [
    "Batch",
    "Estimate",
    "FqxvError",
    "GroupLoc",
    "Index",
    "Info",
    "Reader",
    "Record",
    "Report",
    "Writer",
    "compress",
    "decode_names_bytes",
    "decode_qualities_bytes",
    "decode_sequences_bytes",
    "decompress_to_bytes",
    "decompress_to_path",
    "estimate",
    "inspect",
    "open",
    "open_index",
    "parse_index_suffix",
    "quality_needs_sequence_bytes",
    "read_block",
    "read_names",
    "read_qualities",
    "read_sequences",
    "remote",
    "verify",
]
