"""Copies reads between files. Unlike pod5's, each call returns when its reads are written."""

from __future__ import annotations

from collections.abc import Iterator

from ..errors import RequestError
from ._files import Ids
from .reader import Reader
from .record import ReadRecord
from .writer import Writer


class Repacker:
    """pod5's way to copy reads. `Writer.add_reads(reader.reads())` does the same."""

    is_complete = True

    def __init__(self) -> None:
        self.reads_completed = 0
        self._seen: dict[Writer, set[str] | None] = {}

    def add_output(self, output_file: Writer, check_duplicate_read_ids: bool = True) -> Writer:
        self._seen[output_file] = set() if check_duplicate_read_ids else None
        return output_file

    def add_all_reads_to_output(self, output_ref: Writer, reader: Reader) -> None:
        self.add_selected_reads_to_output(output_ref, reader, None)

    def add_selected_reads_to_output(self, output_ref: Writer, reader: Reader, selected_read_ids: Ids | None) -> None:
        output_ref.add_reads(self._admitted(output_ref, reader.reads(selected_read_ids)))

    def _admitted(self, output: Writer, reads: Iterator[ReadRecord]) -> Iterator[ReadRecord]:
        seen = self._seen[output]
        for read in reads:
            if seen is not None:
                if (read_id := read._page.native.read_id(read._index)) in seen:
                    raise RequestError(f"read {read_id} is already in {output.path}")
                seen.add(read_id)
            yield read
            self.reads_completed += 1

    def set_output_finished(self, output: Writer) -> None:
        """No more reads may go to this output. Its writer is still to be closed."""
        del self._seen[output]

    def finish(self) -> None:
        self._seen.clear()
