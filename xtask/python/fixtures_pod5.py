"""Writes the fixtures that the installed release of pod5 can make, unless they exist: FOLDER"""

import datetime
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import pod5

import simulated


def run_info(number: int) -> Any:
    start = datetime.datetime(2024, 1, 2, 3, 4, 5, 678_000, tzinfo=datetime.UTC)
    return pod5.RunInfo(
        acquisition_id=f"acquisition-{number}",
        acquisition_start_time=start,
        adc_max=2047,
        adc_min=0,
        context_tags={"experiment_type": "genomic_dna"},
        experiment_name=["", 'a "quoted",\tname'][number],
        flow_cell_id="SIM00001",
        flow_cell_product_code="FLO-PRO114M",
        protocol_name="simulation",
        protocol_run_id=["protocol-0", ""][number],
        protocol_start_time=start - datetime.timedelta(minutes=1),
        sample_id="simulated",
        sample_rate=[4000, 5000][number],
        sequencing_kit="sqk-lsk114",
        sequencer_position="1A",
        sequencer_position_type="PromethION",
        software="simulator",
        system_name="SN001",
        system_type="P2",
        tracking_id={"run_id": f"acquisition-{number}", "empty": ""},
    )


def read(index: int) -> Any:
    return pod5.Read(
        read_id=simulated.read_id(index),
        pore=pod5.Pore(channel=1 + index % 7, well=1 + index % 4, pore_type="not_set"),
        calibration=pod5.Calibration(offset=-index, scale=0.25),
        read_number=index,
        start_sample=1000 * index,
        median_before=200 + index / 8,
        end_reason=pod5.EndReason.from_reason_with_default_forced(pod5.EndReasonEnum(index % 5)),
        run_info=run_info(int(index >= 100)),
        signal=simulated.signal(index),
    )


def write(path: Path, count: int, **options: Any) -> None:
    if not path.exists():
        with pod5.Writer(path, **options) as writer:
            writer.add_reads([read(index) for index in range(count)])


def write_unfinished(folder: Path) -> None:
    """The writer's files as they stand after 1,150 reads."""
    if not folder.exists():
        with tempfile.TemporaryDirectory() as live, pod5.Writer(Path(live) / "unfinished.pod5") as writer:
            writer.add_reads([read(index) for index in range(1150)])
            shutil.copytree(live, folder)


def main() -> None:
    folder = Path(sys.argv[1])
    if pod5.__version__ == "0.3.23":
        write(folder / "generation-3.pod5", simulated.READS)
        return
    write(folder / "generation-7.pod5", simulated.READS)
    write(folder / "uncompressed.pod5", simulated.READS, signal_compression_type=pod5.SignalType.UncompressedSignal)
    write(folder / "empty.pod5", 0)
    write_unfinished(folder / "unfinished")


if __name__ == "__main__":
    main()
