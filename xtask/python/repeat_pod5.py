"""Writes a large POD5 file with the official writer: OUTPUT READS SEED SOURCE...

The sources' reads are repeated in random order, under new ids and on random channels.
"""

import random
import sys
import uuid

import pod5

ROW_SAMPLES = 102_400


def main() -> None:
    output, count, seed, *sources = sys.argv[1:]
    models = []
    with pod5.DatasetReader(sources) as dataset:
        for record in dataset.reads():
            fields = vars(record.to_read())
            signal = fields.pop("signal")
            rows = [signal[start : start + ROW_SAMPLES] for start in range(0, len(signal), ROW_SAMPLES)]
            fields["signal_chunks"] = [pod5.vbz_compress_signal(row) for row in rows]
            fields["signal_chunk_lengths"] = [len(row) for row in rows]
            models.append(fields)
    rng = random.Random(seed)
    with pod5.Writer(output) as writer:
        for index in range(int(count)):
            if index % len(models) == 0:
                rng.shuffle(models)
            fresh = {
                "read_id": uuid.UUID(int=rng.getrandbits(128), version=4),
                "pore": pod5.Pore(rng.randint(1, 3000), 1, "not_set"),
            }
            writer.add_read(pod5.CompressedRead(**(models[index % len(models)] | fresh)))


if __name__ == "__main__":
    main()
