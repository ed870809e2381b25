"""The fqxv reader on an archive: `text FILE` prints its FASTQ, `time FILE RUNS` its least CPU seconds on one thread."""

import os
import sys
import time

import fqxv


def cpu_seconds(path: str) -> float:
    start = time.process_time()
    fqxv.decompress_to_path(path, os.devnull, threads=1)
    return time.process_time() - start


def main() -> None:
    task, path = sys.argv[1:3]
    if task == "time":
        print(min(cpu_seconds(path) for _ in range(int(sys.argv[3]))))
    else:
        fqxv.verify(path)
        sys.stdout.buffer.write(fqxv.decompress_to_bytes(path))


if __name__ == "__main__":
    main()
