"""Reads seqcask's exports of a file with pyarrow and DuckDB, and compares them with pod5 or fqxv: SEQCASK FILE"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import fqxv
import numpy as np
import pod5
import pyarrow as pa
import pyarrow.parquet


def exports(*arguments: str) -> Iterator[Any]:
    """The same export as each reader sees it."""
    with tempfile.TemporaryDirectory() as folder:
        parquet, arrow, text = (str(Path(folder) / f"out.{ending}") for ending in ["parquet", "arrow", "csv"])
        for path in [parquet, arrow, text]:
            subprocess.run([sys.argv[1], "export", *arguments, "-o", path], check=True)
        table = pyarrow.parquet.read_table(parquet)
        yield table
        yield pa.ipc.open_file(arrow).read_all()
        yield pa.table(duckdb.read_parquet(parquet))
        nullable = pa.schema(field.with_nullable(True) for field in table.schema)
        yield pa.table(duckdb.read_csv(text, header=True, all_varchar=True)).cast(nullable)


def compare(tables: Iterator[Any], expected: dict[str, Any]) -> None:
    for table in tables:
        for name, values in expected.items():
            np.testing.assert_array_equal(table[name].to_numpy(), values, err_msg=name)


def check_signal(path: str) -> None:
    with pod5.Reader(path) as reader:
        reads = list(reader.reads())
        fields = {
            "read_id": lambda read: str(read.read_id),
            "channel": lambda read: read.pore.channel,
            "well": lambda read: read.pore.well,
            "read_number": lambda read: read.read_number,
            "start": lambda read: read.start_sample / read.run_info.sample_rate,
            "duration": lambda read: read.num_samples / read.run_info.sample_rate,
            "samples": lambda read: read.num_samples,
            "median_before": lambda read: read.median_before,
            "open_pore_level": lambda read: read.open_pore_level,
            "end_reason": lambda read: read.end_reason.name,
            "end_reason_forced": lambda read: read.end_reason.forced,
            "calibration_offset": lambda read: read.calibration.offset,
            "calibration_scale": lambda read: read.calibration.scale,
            "run": lambda read: read.run_info.acquisition_id,
        }
        compare(exports(path), {name: [get(read) for read in reads] for name, get in fields.items()})
        signals = [read.signal_pa for read in reads]
        times = [np.arange(read.num_samples) / read.run_info.sample_rate for read in reads]
        trace = {
            "sweep": np.repeat(np.arange(len(reads)), [len(signal) for signal in signals]),
            "time": np.concatenate([[], *times]),
            "current": np.concatenate([np.empty(0, np.float32), *signals]),
        }
        compare(exports(path, "--trace", "0"), trace)
        facts = next(exports(path)).schema.metadata
        assert all(read.run_info.flow_cell_id.encode() in facts.get(b"flow_cell", b"") for read in reads)


def check_archive(path: str) -> None:
    records = list(fqxv.open(path))
    names = ["name", "sequence", "quality"]
    compare(exports(path), {name: np.array([getattr(r, name).decode() for r in records], object) for name in names})


if __name__ == "__main__":
    (check_archive if sys.argv[2].endswith(".fqxv") else check_signal)(sys.argv[2])
