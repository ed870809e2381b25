"""Rewrites the tables of generation-7.pod5 with pyarrow, into files that today's writer cannot make: FOLDER"""

import struct
import sys
from pathlib import Path
from typing import Any

import flatbuffers
import pod5
import pyarrow as pa

SIGNATURE = b"\x8bPOD\r\n\x1a\n"
MARKER = bytes(range(16))
READS, SIGNAL, RUNS = 0, 1, 4


def arrow_file(table: Any, sizes: list[int]) -> bytes:
    """The table in batches of these sizes, and one more for the rest."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_file(sink, table.schema) as writer:
        for size in [*sizes, len(table) - sum(sizes)]:
            writer.write_table(table.slice(0, size).combine_chunks())
            table = table.slice(size)
    return bytes(sink.getvalue())


def footer(identifier: str, version: str, places: list[tuple[int, int, int]]) -> bytes:
    builder = flatbuffers.Builder()
    tables = []
    for content, offset, size in places:
        builder.StartObject(4)
        builder.PrependInt64Slot(0, offset, 0)
        builder.PrependInt64Slot(1, size, 0)
        builder.PrependInt16Slot(3, content, 0)
        tables.append(builder.EndObject())
    fields = [builder.CreateString(text) for text in (identifier, "pyarrow", version)]
    builder.StartVector(4, len(tables), 4)
    for table in reversed(tables):
        builder.PrependUOffsetTRelative(table)
    fields.append(builder.EndVector())
    builder.StartObject(4)
    for slot, field in enumerate(fields):
        builder.PrependUOffsetTRelativeSlot(slot, field, 0)
    builder.Finish(builder.EndObject())
    return bytes(builder.Output())


def write(path: Path, identifier: str, version: str, tables: dict[int, bytes]) -> None:
    if path.exists():
        return
    file, places = SIGNATURE + MARKER, []
    for content, table in tables.items():
        places.append((content, len(file), len(table)))
        file += table + bytes(-len(table) % 8) + MARKER
    tail = footer(identifier, version, places)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(file + b"FOOTER\0\0" + tail + struct.pack("<q", len(tail)) + MARKER + SIGNATURE)


def generation_0(reads: Any, runs: Any) -> Any:
    def dictionary(**columns: str) -> Any:
        values = [pa.array(reads[name].to_pylist(), plain(reads[name].type)) for name in columns.values()]
        keys = pa.array(range(len(reads)), pa.int16())
        return pa.DictionaryArray.from_arrays(keys, pa.StructArray.from_arrays(values, list(columns)))

    def plain(kind: Any) -> Any:
        return kind.value_type if pa.types.is_dictionary(kind) else kind

    run_ids = runs["acquisition_id"].to_pylist()
    run_keys = pa.array([run_ids.index(run) for run in reads["run_info"].to_pylist()], pa.int16())
    columns = {
        "pore": dictionary(channel="channel", well="well", pore_type="pore_type"),
        "calibration": dictionary(offset="calibration_offset", scale="calibration_scale"),
        "end_reason": dictionary(name="end_reason", forced="end_reason_forced"),
        "run_info": pa.DictionaryArray.from_arrays(run_keys, runs.to_struct_array().combine_chunks()),
    }
    table = reads.select(["read_id", "signal", "read_number", "start", "median_before"])
    for name, column in columns.items():
        table = table.append_column(name, column)
    return table


def changed(table: Any, name: str, changes: dict[int, Any]) -> Any:
    values = [changes.get(row, value) for row, value in enumerate(table[name].to_pylist())]
    return table.set_column(table.schema.get_field_index(name), table.field(name), pa.array(values, table[name].type))


def main() -> None:
    folder = Path(sys.argv[1])
    with pod5.Reader(folder / "generation-7.pod5") as reader:
        identifier = str(reader.file_identifier)
        reads, signal, runs = (
            table.read_all() for table in (reader.read_table, reader.signal_table, reader.run_info_table)
        )
        sound = {SIGNAL: arrow_file(signal, [50, 50]), RUNS: arrow_file(runs, []), READS: arrow_file(reads, [50, 50])}
        old = {SIGNAL: sound[SIGNAL], READS: arrow_file(generation_0(reads, runs), [50, 50])}
        write(folder / "generation-0.pod5", identifier, "0.0.16", old)

        bad_reads = changed(changed(reads, "num_samples", {3: 7}), "signal", {4: [9999], 5: [55]})
        for name, tables in {
            "null-floats": {READS: arrow_file(changed(reads, "median_before", {0: None}), [])},
            "uneven-batches": {SIGNAL: arrow_file(signal, [40, 7, 60])},
            "bad-reads": {READS: arrow_file(bad_reads, [])},
        }.items():
            write(folder / "odd" / f"{name}.pod5", identifier, "0.3.49", sound | tables)


if __name__ == "__main__":
    main()
