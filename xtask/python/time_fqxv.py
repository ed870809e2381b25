"""Prints the least CPU seconds of one way to use an FQXV package on one thread: PACKAGE WAY RUNS ARCHIVE [FASTQ…]"""

import importlib
import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any


def ways(fqxv: Any, archive: str, mates: list[str], out: str) -> dict[str, Callable[[], object]]:
    def copy_records() -> None:
        with fqxv.Writer(out, threads=1, overwrite=True) as writer:
            writer.write_records(fqxv.open(archive, threads=1))

    return {
        "decompress": lambda: fqxv.decompress_to_path(archive, os.devnull, threads=1),
        "fasta": lambda: fqxv.decompress_to_path(archive, os.devnull, threads=1, fasta=True),
        "bytes": lambda: fqxv.decompress_to_bytes(archive, threads=1),
        "records": lambda: sum(len(record.sequence) for record in fqxv.open(archive, threads=1)),
        "batches": lambda: sum(len(batch) for batch in fqxv.open(archive, threads=1).batches()),
        "names": lambda: fqxv.read_names(archive),
        "qualities": lambda: fqxv.read_qualities(archive),
        "block": lambda: fqxv.read_block(archive, 0),
        "inspect": lambda: fqxv.inspect(archive),
        "verify": lambda: fqxv.verify(archive, threads=1),
        "estimate": lambda: fqxv.estimate(mates[0], threads=1),
        "compress": lambda: fqxv.compress(mates, out, threads=1, overwrite=True),
        "copy": copy_records,
    }


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main() -> None:
    os.environ["RAYON_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    package, way, runs, archive, *mates = sys.argv[1:]
    if way == "batches":
        importlib.import_module("numpy")
    with tempfile.TemporaryDirectory() as folder:
        work = ways(importlib.import_module(package), archive, mates, os.path.join(folder, "out.fqxv"))[way]
        print(min(cpu_seconds(work) for _ in range(int(runs))))


if __name__ == "__main__":
    main()
