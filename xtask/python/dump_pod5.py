"""Prints what the official reader finds in a POD5 file: one JSON object for each read."""

import argparse
import contextlib
import dataclasses
import datetime
import hashlib
import json
import math
import struct
from typing import Any

import pod5

EPOCH = datetime.datetime(1970, 1, 1, tzinfo=datetime.UTC)
# Older releases do not know these.
LEVELS = ("open_pore_level", "expected_open_pore_level", "selected_read_level")


def bits(value: float) -> int | None:
    """The bits of a 32-bit float, or None for NaN."""
    return None if math.isnan(value) else int(struct.unpack("<I", struct.pack("<f", value))[0])


def describe(read: Any) -> dict[str, Any]:
    described = {
        "id": str(read.read_id),
        "samples": hashlib.sha256(read.signal.tobytes()).hexdigest(),
        "picoamperes": hashlib.sha256(read.signal_pa.tobytes()).hexdigest(),
        "num_samples": read.num_samples,
        "calibration": [bits(read.calibration.offset), bits(read.calibration.scale)],
        "read_number": read.read_number,
        "start": read.start_sample,
        "well": read.pore.well,
        "pore_type": read.pore.pore_type,
        "median_before": bits(read.median_before),
        "num_minknow_events": read.num_minknow_events,
        "tracked_scaling": [bits(read.tracked_scaling.shift), bits(read.tracked_scaling.scale)],
        "predicted_scaling": [bits(read.predicted_scaling.shift), bits(read.predicted_scaling.scale)],
        "num_reads_since_mux_change": read.num_reads_since_mux_change,
        "time_since_mux_change": bits(read.time_since_mux_change),
    }
    described |= {name: bits(getattr(read, name)) for name in LEVELS if hasattr(read, name)}
    # Older releases raise on the end reasons that came after them, in any writer's file.
    with contextlib.suppress(*([KeyError] if pod5.__version__ == "0.3.23" else [])):
        described |= {"end_reason": read.end_reason.name, "end_reason_forced": read.end_reason.forced}
    # Releases without the 32-bit column see 0 for a channel above 65535.
    if read.pore.channel or hasattr(read, LEVELS[-1]):
        described["channel"] = read.pore.channel
    for field in dataclasses.fields(read.run_info):
        value = getattr(read.run_info, field.name)
        if isinstance(value, datetime.datetime):
            value = (value - EPOCH) // datetime.timedelta(milliseconds=1)
        described[field.name] = value
    return described


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--preload", action="store_true")
    arguments = parser.parse_args()
    for path in arguments.paths:
        with pod5.Reader(path) as reader:
            reads = list(map(describe, reader.reads(preload={"samples"} if arguments.preload else None)))
            # It cannot count the reads of its own writer's empty files, which have no batch.
            if reader.batch_count and len(reads) != reader.num_reads:
                raise SystemExit(f"{path}: num_reads is {reader.num_reads}, and {len(reads)} were read")
        for read in reads:
            print(json.dumps(read))


if __name__ == "__main__":
    main()
