"""Reading archives. A source is a path, a URL or bytes; where no seeking is needed, also a file object."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from .. import _native
from .._native import Record
from .._paths import PathLike, anchored
from ..errors import RequestError
from ._index import Index
from ._sources import NAMES, QUALITY, SEQUENCE, Groups, Headers, Source, Streams, chosen, given, numbers

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_PLATFORMS = {"illumina": "Illumina", "nanopore": "Oxford Nanopore", "pacbio": "PacBio", "mgi": "MGI/BGI"}


@dataclass(frozen=True, eq=False)
class Batch:
    """Consecutive reads as arrays of characters. Read `i` has the bases `sequences[offsets[i]:offsets[i + 1]]`."""

    first_read: int
    names: NDArray[np.uint8]
    name_offsets: NDArray[np.int64]
    sequences: NDArray[np.uint8]
    qualities: NDArray[np.uint8]
    offsets: NDArray[np.int64]
    """For both the sequences and the qualities."""

    def __len__(self) -> int:
        return len(self.offsets) - 1


class Reader(_native.Reader):
    """An iterator over an archive's records. Unless it reads a file object, it pickles and survives `fork`."""

    def __enter__(self) -> Reader:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def read_batch(self, n: int) -> list[Record]:
        """The next `n` records, or fewer at the end."""
        return list(islice(self, n))

    def read_arrays(self, n: int) -> Batch:
        """The next `n` reads, or fewer at the end, with no Python object for each."""
        return Batch(*self._read_arrays(n))

    def batches(self, size: int = 65536) -> Iterator[Batch]:
        """The remaining reads as arrays, `size` at a time."""
        if size < 1:
            raise RequestError("a batch needs room for at least one read")
        while batch := self.read_arrays(size):
            yield batch


@dataclass(frozen=True)
class Info:
    """What an archive's header and index say. `blocks` and `whole_file_crc` are `None` if it is reordered."""

    reads: int
    blocks: int | None
    whole_file_crc: int | None
    names_bytes: int
    sequence_bytes: int
    quality_bytes: int
    format_version: int
    required_features: int
    platform: str
    group_size: int
    member_labels: list[str]
    seq_order: int
    quality_binning: int | None
    reordered: bool
    keep_order: bool
    regenerated_names: bool


def open(
    source: Source,
    *,
    threads: int = 0,
    streams: Streams = None,
    start: int = 0,
    stop: int | None = None,
    headers: Headers = None,
) -> Reader:
    """The records from number `start` up to `stop`. Only the `streams` named (names, sequence, quality) are decoded."""
    return Reader(given(source, headers), chosen(streams), threads, start, stop)


def inspect(source: Source) -> Info:
    """Describes an archive without decoding it."""
    facts = _native.Archive(given(source)).describe()
    facts["platform"] = _PLATFORMS.get(facts["platform"], facts["platform"])
    return Info(**facts)


def verify(source: Source, *, threads: int = 0, full: bool = False) -> None:
    """Raises unless every checksum is right. With `full`, everything is decoded and checked too."""
    _native.Archive(given(source)).verify(full, threads)


def open_index(source: Source) -> Index:
    return Index(_native.Archive(given(source)).index())


def read_names(source: Source, groups: Groups = None) -> list[bytes]:
    """The names in all or these row groups. Nothing else is fetched or decoded."""
    return _native.Archive(given(source)).read(numbers(groups), NAMES)


def read_sequences(source: Source, groups: Groups = None) -> list[bytes]:
    return _native.Archive(given(source)).read(numbers(groups), SEQUENCE)


def read_qualities(source: Source, groups: Groups = None) -> list[bytes]:
    return _native.Archive(given(source)).read(numbers(groups), QUALITY)


def read_block(source: Source, group: int) -> list[Record]:
    """The records of one row group."""
    return _native.Archive(given(source)).read([group], None)


def decompress_to_bytes(source: Source, *, threads: int = 0, fasta: bool = False) -> bytes:
    """All reads as FASTQ or FASTA, with mates interleaved."""
    text: bytes = _native.decompress(given(source), None, False, threads, fasta)
    return text


def decompress_to_path(
    source: Source,
    dest: PathLike,
    *,
    threads: int = 0,
    fasta: bool = False,
    overwrite: bool = False,
    headers: Headers = None,
) -> int:
    """Writes all reads, and returns their number. A name that ends in `.gz` gets BGZF."""
    reads: int = _native.decompress(given(source, headers), anchored(dest), overwrite, threads, fasta)
    return reads
