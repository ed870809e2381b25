"""The trace export as a script on pod5 and pyarrow, in row groups of a million samples: INPUT OUTPUT"""

import sys

import numpy as np
import pod5
import pyarrow as pa
import pyarrow.parquet

SCHEMA = pa.schema([("sweep", pa.uint32()), ("time", pa.float64()), ("current", pa.float32())])


def main() -> None:
    source, output = sys.argv[1:]
    with pod5.Reader(source) as reader, pyarrow.parquet.ParquetWriter(output, SCHEMA) as writer:
        batches, rows = [], 0
        for sweep, read in enumerate(reader.reads()):
            current = read.signal_pa
            time = np.arange(len(current)) / read.run_info.sample_rate
            batches.append(pa.record_batch([np.full(len(current), sweep, np.uint32), time, current], SCHEMA))
            rows += len(current)
            if rows >= 1 << 20:
                writer.write_table(pa.Table.from_batches(batches), row_group_size=rows)
                batches, rows = [], 0
        writer.write_table(pa.Table.from_batches(batches, SCHEMA))


if __name__ == "__main__":
    main()
