"""The tests run against the installed package. SEQCASK_CORPUS names a corpus whose files are compared as well."""

import os
import random
import re
import threading
import time
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray
from seqcask import fqxv, pod5

FIXTURES = Path(__file__).resolve().parents[3] / "fixtures"
POD5 = FIXTURES / "pod5/generation-7.pod5"


def files(folder: str, pattern: str) -> list[Path]:
    corpus = os.environ.get("SEQCASK_CORPUS")
    roots = [FIXTURES, Path(corpus)] if corpus else [FIXTURES]
    return [path for root in roots for path in sorted(root.glob(f"{folder}*/{pattern}"))]


@pytest.fixture(scope="session")
def large(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Several batches of the reads table, each of several chunks to decode. Read `i` is `large_signal(i)`."""
    path = tmp_path_factory.mktemp("large") / "large.pod5"
    read = next(iter(pod5.Reader(POD5))).to_read()
    with pod5.Writer(path) as writer:
        for index in range(LARGE_READS):
            read.read_id, read.signal = large_id(index), large_signal(index)
            writer.add_read(read)
    return path


LARGE_READS = 2500


def large_id(index: int) -> str:
    return str(uuid.UUID(int=(index + 10_000) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128))


def large_signal(index: int) -> NDArray[np.int16]:
    length = 600_000 if index == 1200 else index * 7919 % 5000
    return (np.arange(length) % 300 + index).astype(np.int16)


@pytest.fixture(scope="session")
def fastq() -> bytes:
    rng = random.Random(9)

    def record(number: int) -> str:
        length = rng.randint(30, 90)
        return f"@read{number}\n{''.join(rng.choices('ACGT', k=length))}\n+\n{''.join(rng.choices('#5FI', k=length))}\n"

    return "".join(map(record, range(3000))).encode()


@pytest.fixture(scope="session")
def archive(fastq: bytes, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """`fastq` in six row groups."""
    path = tmp_path_factory.mktemp("archive") / "reads.fqxv"
    fqxv.compress(fastq, path, block_reads=500)
    return path


class Server(ThreadingHTTPServer):
    """Serves the files that it is given, on loopback. It never answers for `/stall`."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.files: dict[str, bytes] = {}
        self.requests: list[dict[str, str]] = []

    def url(self, path: Path) -> str:
        self.files[f"/{path.name}"] = path.read_bytes() if path.exists() else b""
        return f"http://127.0.0.1:{self.server_port}/{path.name}?signature=SECRET"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        name = self.path.partition("?")[0]
        self.server.requests.append({key.lower(): value for key, value in self.headers.items()})
        if name == "/stall":
            time.sleep(60)
        if name not in self.server.files:
            return self.send_error(404)
        whole = body = self.server.files[name]
        part = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("range", ""))
        self.send_response(206 if part else 200)
        if part:
            start, body = int(part[1]), whole[int(part[1]) : int(part[2]) + 1]
            self.send_header("content-range", f"bytes {start}-{start + len(body) - 1}/{len(whole)}")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *message: object) -> None:
        pass


@pytest.fixture
def server() -> Iterator[Server]:
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()
