"""Prints the CPU seconds that a peer's quickest way takes to read all signal: PEER RUNS FILE"""

import sys
import time
from collections.abc import Callable

import escapepod
import h5py
import openreadout
import pod5
import vbz_h5py_plugin  # noqa: F401  (importing registers the filter)


def pod5_loop(path: str) -> int:
    with pod5.Reader(path) as reader:
        return sum(len(read.signal) for read in reader.reads())


def pod5_preloaded(path: str) -> int:
    with pod5.Reader(path) as reader:
        batches = reader.read_batches(preload={"samples"})
        return sum(len(signal) for batch in batches for signal in batch.cached_samples_column)


def escapepod_loop(path: str) -> int:
    reader = escapepod.Reader(path)
    return sum(len(reader.get_signal(read)) for read in reader.reads())


def escapepod_batches(path: str) -> int:
    reader = escapepod.Reader(path)
    reads = reader.reads()
    batches = (reader.get_signals(reads[start : start + 100]) for start in range(0, len(reads), 100))
    return sum(len(signal) for batch in batches for _, signal in batch)


def h5py_loop(path: str) -> int:
    with h5py.File(path) as file:
        return sum(len(group["Raw/Signal"][()]) for group in file.values())


def openreadout_loop(path: str) -> int:
    """The makers' own binding of openreadout-seq, which gives only picoamperes."""
    with openreadout.File(path) as file:
        return sum(file.read_trace(sweep=sweep).size for sweep in range(file.traces[0]["sweep_count"]))


WAYS: dict[str, list[Callable[[str], int]]] = {
    "pod5": [pod5_loop, pod5_preloaded],
    "escapepod": [escapepod_loop, escapepod_batches],
    "h5py": [h5py_loop],
    "openreadout": [openreadout_loop],
}


def seconds(way: Callable[[str], int], path: str) -> float:
    start = time.process_time()
    way(path)
    return time.process_time() - start


def main() -> None:
    peer, runs, path = sys.argv[1:]
    first, best = min(((seconds(way, path), way) for way in WAYS[peer]), key=lambda timed: timed[0])
    print(min([first, *(seconds(best, path) for _ in range(1, int(runs)))]))


if __name__ == "__main__":
    main()
