"""Writes the FAST5 fixtures with h5py and the official VBZ plugin, unless they exist: FOLDER"""

import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import vbz_h5py_plugin  # noqa: F401  (importing registers the filter)

import simulated

REASONS = ["unknown", "mux_change", "unblock_mux_change", "data_service_unblock_mux_change", "signal_positive"]
# The numbers of no release, so that only a reader that goes by name gets them right.
ENUM = {"partial": 5} | {name: 4 - number for number, name in enumerate(REASONS)}
CODECS: list[dict[str, Any]] = [
    {"compression": "gzip", "chunks": (400,), "maxshape": (None,)},
    {},
    {"compression": 32020, "compression_opts": (0, 2, 1, 1), "chunks": (40_000,), "maxshape": (None,)},
    {"compression": 32020, "compression_opts": (1, 2, 1, 1), "chunks": (500,), "maxshape": (None,)},
    {"compression": "gzip", "shuffle": True},
    {},
]


def write_signal(raw: Any, index: int) -> None:
    signal = simulated.signal(index)
    if index == 6:
        # A last chunk that inflates to less than its shape, as MinKNOW 1 wrote them.
        dataset = raw.create_dataset("Signal", signal.shape, "<i2", chunks=(2000,), maxshape=(None,), compression=1)
        dataset.id.write_direct_chunk((0,), zlib.compress(signal.tobytes()))
    else:
        raw.create_dataset("Signal", data=signal, **CODECS[index % len(CODECS)])


def write_read(raw: Any, home: Any, index: int, runs: dict[int, Any]) -> None:
    write_signal(raw, index)
    text = str if index % 2 else np.bytes_
    raw.attrs.update(
        read_id=text(str(simulated.read_id(index))),
        read_number=[np.int32, np.int64][index % 2](index),
        start_time=np.uint64(1000 * index),
        start_mux=np.uint8(1 + index % 4),
        duration=np.uint32(7),
        median_before=200 + index / 8,
    )
    raw.attrs.create("end_reason", ENUM[REASONS[index % 5]], dtype=h5py.enum_dtype(ENUM, basetype="u1"))
    run = int(index >= 100)
    home.create_group("channel_id").attrs.update(
        channel_number=text(str(1 + index % 7)),
        digitisation=2048.0,
        offset=[float, np.int64][index % 2](-index),
        range=512.0,
        sampling_rate=[4000.0, 5000.0][run],
    )
    if run in runs:
        home["tracking_id"], home["context_tags"] = runs[run]["tracking_id"], runs[run]["context_tags"]
        return
    runs[run] = home
    home.create_group("context_tags").attrs.update(experiment_type="genomic_dna")
    home.create_group("tracking_id").attrs.update(
        run_id=f"acquisition-{run}", flow_cell_id="SIM00001", exp_start_time="2024-01-02T04:04:05.678901+01:00"
    )


def add_reads(file: Any, indices: list[int]) -> list[Any]:
    runs: dict[int, Any] = {}
    groups = [file.create_group(f"read_{simulated.read_id(index)}") for index in indices]
    for group, index in zip(groups, indices, strict=True):
        write_read(group.create_group("Raw"), group, index, runs)
    return groups


def multi(file: Any) -> None:
    file.attrs["file_version"] = "2.0"
    groups = add_reads(file, [0, 1, 2, 3, 4, 5, 6, 100, 101])
    groups[0]["Analyses/Basecall_1D_000/BaseCalled_template/Fastq"] = "@read\nACGT\n+\nIIII\n"


def single(file: Any) -> None:
    file.attrs["file_version"] = 1.0
    write_read(file.create_group("Raw/Reads/Read_8"), file.create_group("UniqueGlobalKey"), 8, {})


def flawed(file: Any) -> None:
    _, no_signal, no_offset, gap, bare = add_reads(file, [10, 11, 12, 13, 14])
    del no_signal["Raw/Signal"], no_offset["channel_id"].attrs["offset"], gap["Raw/Signal"]
    gap.create_dataset("Raw/Signal", (30,), "<i2", chunks=(10,))[:10] = 1
    bare["Raw"].attrs["end_reason"] = np.uint8(4)


def edited(file: Any) -> None:
    """Read 0 with another sample, and read 15 under the same run id as read 0 but with another tag."""
    changed, _ = add_reads(file, [0, 15])
    changed["Raw/Signal"][700] += 1
    changed["tracking_id"].attrs["sample_id"] = "other"


def bulk(file: Any) -> None:
    file["Raw/Channel_1/Signal"] = simulated.signal(3)


def main() -> None:
    makers: dict[str, Callable[[Any], None]] = {
        "multi": multi,
        "single": single,
        "odd/flawed": flawed,
        "odd/edited": edited,
        "odd/bulk": bulk,
    }
    for name, make in makers.items():
        path = Path(sys.argv[1]) / f"{name}.fast5"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with h5py.File(path, "w") as file:
                make(file)


if __name__ == "__main__":
    main()
