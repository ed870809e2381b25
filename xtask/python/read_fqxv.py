"""Prints the FASTQ that the fqxv reader finds in an archive."""

import sys

import fqxv

fqxv.verify(sys.argv[1])
sys.stdout.buffer.write(fqxv.decompress_to_bytes(sys.argv[1]))
