"""Writes the first reads of a POD5 file as FAST5, laid out as MinKNOW does: SOURCE OUTPUT vbz|deflate|single READS

`single` makes a folder of deflated single-read files.
"""

import itertools
import sys
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pod5
import vbz_h5py_plugin  # noqa: F401  (importing registers the filter)

REASONS = (
    "unknown partial mux_change unblock_mux_change data_service_unblock_mux_change signal_positive signal_negative"
)
ENUM = {name: number for number, name in enumerate(REASONS.split())}
# For signal, version 1 is the same bytes as version 0, which openreadout refuses.
VBZ = {"compression": 32020, "compression_opts": (1, 2, 1, 1)}
DEFLATE = {"compression": "gzip", "compression_opts": 1}


def write_read(read: Any, raw: Any, home: Any, codec: dict[str, Any]) -> None:
    raw.create_dataset("Signal", data=read.signal, chunks=(read.num_samples,), **codec)
    raw.attrs.update(
        read_id=np.bytes_(str(read.read_id)),
        read_number=np.int32(read.read_number),
        start_time=np.uint64(read.start_sample),
        start_mux=np.uint8(read.pore.well),
        duration=np.uint32(read.num_samples),
        median_before=read.median_before,
    )
    raw.attrs.create("end_reason", ENUM[read.end_reason.name], dtype=h5py.enum_dtype(ENUM, basetype="u1"))
    home.create_group("channel_id").attrs.update(
        channel_number=np.bytes_(str(read.pore.channel)),
        digitisation=float(read.calibration_digitisation),
        offset=read.calibration.offset,
        range=read.calibration_range,
        sampling_rate=float(read.run_info.sample_rate),
    )


def write_tags(run: Any, home: Any) -> None:
    for name, tags in [
        ("tracking_id", run.tracking_id | {"run_id": run.acquisition_id}),
        ("context_tags", run.context_tags),
    ]:
        home.create_group(name).attrs.update({key: np.bytes_(value.encode()) for key, value in tags.items()})


def write_multi(reads: Any, path: Path, codec: dict[str, Any]) -> None:
    firsts: dict[str, Any] = {}
    with h5py.File(path, "w") as file:
        file.attrs.update(file_version=np.bytes_("2.3"), file_type=np.bytes_("multi-read"))
        for read in reads:
            home = file.create_group(f"read_{read.read_id}")
            home.attrs["run_id"] = np.bytes_(read.run_info.acquisition_id)
            write_read(read, home.create_group("Raw"), home, codec)
            first = firsts.setdefault(read.run_info.acquisition_id, home)
            if first is home:
                write_tags(read.run_info, home)
            else:
                home["tracking_id"], home["context_tags"] = first["tracking_id"], first["context_tags"]


def write_singles(reads: Any, folder: Path) -> None:
    for index, read in enumerate(reads):
        path = folder / str(index // 2000) / f"{read.read_id}.fast5"
        path.parent.mkdir(parents=True, exist_ok=True)
        with h5py.File(path, "w") as file:
            home = file.create_group("UniqueGlobalKey")
            write_read(read, file.create_group(f"Raw/Reads/Read_{read.read_number}"), home, DEFLATE)
            write_tags(read.run_info, home)


def main() -> None:
    source, output, kind, count = sys.argv[1:]
    with pod5.Reader(source) as reader:
        reads = itertools.islice(reader.reads(), int(count))
        if kind == "single":
            write_singles(reads, Path(output))
        else:
            write_multi(reads, Path(output), VBZ if kind == "vbz" else DEFLATE)


if __name__ == "__main__":
    main()
