"""Prints what h5py finds in a FAST5 file: one JSON object for each read with signal, in the order of their groups."""

import hashlib
import json
import sys
from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np
import vbz_h5py_plugin  # noqa: F401  (importing registers the filter)

from dump_pod5 import bits

COUNTS = {"read_number": "read_number", "start": "start_time", "well": "start_mux"}


def text(value: Any) -> str:
    value = value[0] if isinstance(value, np.ndarray) else value
    return value.decode() if isinstance(value, bytes) else str(value)


def reads(file: Any) -> Iterator[tuple[str, Any, Any]]:
    for name in sorted(file):
        if name.startswith("read_") and "Raw/Signal" in file[name]:
            yield name.removeprefix("read_"), file[name]["Raw"], file[name]
    for name, raw in sorted(file.get("Raw/Reads", {}).items()):
        yield name, raw, file["UniqueGlobalKey"]


def describe(name: str, raw: Any, home: Any) -> dict[str, Any]:
    signal = raw["Signal"][()]
    described: dict[str, Any] = {
        "id": text(raw.attrs.get("read_id", name)),
        "samples": hashlib.sha256(signal.tobytes()).hexdigest(),
        "num_samples": len(signal),
        "median_before": bits(raw.attrs.get("median_before", np.nan)),
    }
    described |= {field: int(raw.attrs.get(attribute, 0)) for field, attribute in COUNTS.items()}
    if "end_reason" in raw.attrs and (members := h5py.check_enum_dtype(raw.attrs.get_id("end_reason").dtype)):
        names = {number: member for member, number in members.items()}
        described["end_reason"] = names[raw.attrs["end_reason"]].replace("partial", "unknown")
    if "channel_id" in home:
        channel = home["channel_id"].attrs
        described["channel"] = int(text(channel["channel_number"]))
        described["sample_rate"] = int(channel["sampling_rate"])
        described["calibration"] = [
            bits(channel.get("offset", np.nan)),
            bits(channel["range"] / channel["digitisation"]),
        ]
    for tags in ("tracking_id", "context_tags"):
        described[tags] = {key: text(value) for key, value in home[tags].attrs.items()} if tags in home else {}
    return described


def main() -> None:
    with h5py.File(sys.argv[1]) as file:
        for read in reads(file):
            print(json.dumps(describe(*read)))


if __name__ == "__main__":
    main()
