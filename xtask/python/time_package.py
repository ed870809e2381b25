"""Prints the least wall and CPU seconds of one way to read a file: WAY PACKAGE RUNS FILE

The threads are set from outside, with RAYON_NUM_THREADS.
"""

import importlib
import os
import sys
import time
from functools import partial
from typing import Any

import numpy  # noqa: F401  (so that no import below pays for it)

BATCH = 256


def loop(pod5: Any, path: str) -> int:
    with pod5.Reader(path) as reader:
        return sum(len(read.signal) for read in reader.reads())


def batches(package: Any, path: str) -> int:
    reader = package.Reader(path)
    if package.__name__ != "escapepod":
        return sum(len(batch.samples) for batch in reader.signal_batches(BATCH))
    reads = reader.reads()
    parts = (reader.get_signals(reads[start : start + BATCH]) for start in range(0, len(reads), BATCH))
    return sum(len(signal) for part in parts for _, signal in part)


def records(fqxv: Any, path: str) -> int:
    reader = fqxv.open(path, threads=int(os.environ["RAYON_NUM_THREADS"]))
    return sum(len(record.name) + len(record.sequence) + len(record.quality) for record in reader)


def main() -> None:
    way, package, runs, path = sys.argv[1:]
    if way == "import":
        work = partial(importlib.import_module, package)
    else:
        work = partial(globals()[way], importlib.import_module(package), path)
    walls, cpus = [], []
    for _ in range(int(runs)):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    print(min(walls), min(cpus))


if __name__ == "__main__":
    main()
