"""Prints a line of name, least wall seconds and least CPU seconds for each way to use a package: PACKAGE RUNS FILE FOLDER

Each way opens the file anew. What a way needs beforehand is made outside the timing.
"""

import importlib
import random
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow

Ways = dict[str, Callable[[], object]]


def chosen(ids: list[str], share: int) -> list[str]:
    return random.Random(0).sample(ids, max(1, len(ids) // share))


def ways_of_pod5(pod5: Any, path: str, output: Path) -> Ways:
    """Both the official package and ours."""
    reader = pod5.Reader
    ids = reader(path).read_ids
    tenth, few = chosen(ids, 10), chosen(ids, 500)
    copies = [read.to_read() for read in reader(path).reads(tenth)]

    def singly() -> object:
        dataset = pod5.DatasetReader(path, index=True)
        return [len(dataset.get_read(read_id).signal) for read_id in few]

    def write() -> None:
        with pod5.Writer(output) as writer:
            writer.add_reads(copies)

    def repack() -> None:
        repacker = importlib.import_module(f"{pod5.__name__}.repack").Repacker()
        with pod5.Writer(output) as writer:
            target, source = repacker.add_output(writer), reader(path)
            repacker.add_all_reads_to_output(target, source)
            repacker.set_output_finished(target)
            repacker.finish()

    def table() -> object:
        with reader(path) as source:
            return source.read_table.read_all() if pod5.__name__ == "pod5" else pyarrow.table(source)

    return {
        "open": lambda: reader(path).num_reads,
        "ids": lambda: reader(path).read_ids,
        "packed ids": lambda: pod5.format_read_ids(pod5.pack_read_ids(ids)),
        "metadata": lambda: sum(read.num_samples + read.read_number + read.start_sample for read in reader(path)),
        "columns": lambda: [batch.columns.start for batch in reader(path).read_batches()],
        "table": table,
        "stored sizes": lambda: sum(read.byte_count for read in reader(path).reads(tenth)),
        "signal": lambda: sum(len(read.signal) for read in reader(path)),
        "picoamperes": lambda: sum(len(read.signal_pa) for read in reader(path)),
        "a tenth by id": lambda: sum(len(read.signal) for read in reader(path).reads(tenth)),
        "one by one": singly,
        "write": write,
        "repack": repack,
    }


def ways_of_escapepod(escapepod: Any, path: str, output: Path) -> Ways:
    reader = escapepod.Reader(path)
    ids = reader.read_ids()
    tenth, few = chosen(ids, 10), chosen(ids, 500)
    copies = reader.get_reads(tenth)
    signals = [reader.get_signal(read) for read in copies]

    def total(find: Callable[[Any], Any], getter: str = "get_signal") -> int:
        reader = escapepod.Reader(path)
        return sum(map(len, map(getattr(reader, getter), find(reader))))

    def stored_sizes() -> int:
        reader = escapepod.Reader(path)
        return sum(map(reader.byte_count, reader.get_reads(tenth)))

    def write() -> None:
        writer = escapepod.Writer(str(output))
        for run in reader.run_infos:
            writer.add_run_info(run)
        writer.add_reads(copies, signals)
        writer.close()

    return {
        "open": lambda: escapepod.Reader(path).read_count,
        "ids": lambda: escapepod.Reader(path).read_ids(),
        "metadata": lambda: sum(
            read.num_samples + read.read_number + read.start_sample for read in escapepod.Reader(path).reads()
        ),
        "stored sizes": stored_sizes,
        "signal": lambda: total(lambda reader: reader.reads()),
        "picoamperes": lambda: total(lambda reader: reader.reads(), "get_signal_pa"),
        "a tenth by id": lambda: total(lambda reader: reader.get_reads(tenth)),
        "one by one": lambda: total(lambda reader: map(reader.get_read, few)),
        "write": write,
    }


def main() -> None:
    package, runs, path, folder = sys.argv[1:]
    output = Path(folder, "out.pod5")
    ways = ways_of_escapepod if package == "escapepod" else ways_of_pod5
    for name, way in ways(importlib.import_module(package), path, output).items():
        walls: list[float] = []
        cpus: list[float] = []
        # Slow ways are steady, and are not worth repeating.
        while len(walls) < int(runs) and sum(walls) < 1:
            output.unlink(missing_ok=True)
            wall, cpu = time.perf_counter(), time.process_time()
            way()
            walls.append(time.perf_counter() - wall)
            cpus.append(time.process_time() - cpu)
        print(name, min(walls), min(cpus), sep="\t")


if __name__ == "__main__":
    main()
