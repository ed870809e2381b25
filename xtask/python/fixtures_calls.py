"""Writes the same few alignments of the simulated reads as SAM and, with htslib, as BAM: FOLDER"""

import sys
from pathlib import Path

import pysam

from simulated import read_id

PIECES = [read_id(1000), read_id(1001)]
# Name, flags, reference, position, CIGAR, tags.
RECORDS = [
    (f"{PIECES[0]};{read_id(7)}", 0, "chr1", 900, "8M", "dx:i:1 BC:Z:barcode02"),
    (read_id(3), 0, "chr1", 100, "2S3M90N3M", "mv:B:c,5,1,0 qs:f:9.5 BC:Z:barcode01 ch:i:300"),
    (read_id(3), 256, "HLA:01", 5, "8M", ""),
    (PIECES[0], 16, "chr1", 196, "8M", f"pi:Z:{read_id(5)} BC:Z:barcode02"),
    (PIECES[1], 4, "*", 0, "*", f"tp:A:P pi:Z:{read_id(5)} BC:Z:barcode01"),
    (read_id(0), 4, "*", 0, "*", "ch:i:-2"),
]


def main() -> None:
    sam, bam = (Path(sys.argv[1]) / name for name in ["calls.sam", "calls.bam"])
    if bam.exists():
        return
    lines = ["@HD\tVN:1.6", "@SQ\tSN:chr1\tLN:1000", "@SQ\tSN:HLA:01\tLN:100"]
    for name, flags, reference, position, cigar, tags in RECORDS:
        columns = [name, flags, reference, position, 60, cigar, "*", 0, 0, "ACGTACGT", "IIIIIIII", *tags.split()]
        lines.append("\t".join(map(str, columns)))
    sam.write_text("\n".join(lines) + "\n")
    with pysam.AlignmentFile(str(sam)) as source, pysam.AlignmentFile(str(bam), "wb", template=source) as out:
        for record in source:
            out.write(record)


if __name__ == "__main__":
    main()
