"""Forks, Ctrl-C, and the command."""

import multiprocessing
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from conftest import LARGE_READS, POD5, Server, large_signal
from seqcask import fqxv, pod5

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def in_child_and_parent(check: Callable[[], None]) -> None:
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    check()
    child.join(60)
    assert child.exitcode == 0


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_loop_goes_on_in_both_processes_after_a_fork(large: Path, server: Server, is_remote: bool) -> None:
    reader = pod5.Reader(server.url(large) if is_remote else large)
    signals = (read.signal for read in reader.reads())
    assert len(list(islice(signals, 10))) == 10

    def check() -> None:
        pairs = zip(signals, map(large_signal, range(10, LARGE_READS)), strict=True)
        assert all(np.array_equal(*pair) for pair in pairs)
        assert np.array_equal(reader.signals()[77], large_signal(77))

    in_child_and_parent(check)


def test_an_archive_reader_goes_on_after_a_fork(archive: Path) -> None:
    reader = fqxv.open(archive)
    next(reader)

    def check() -> None:
        assert [record.name for record in reader] == [b"read%d" % number for number in range(1, 3000)]

    in_child_and_parent(check)


def test_a_child_leaves_its_parents_outputs_alone(tmp_path: Path) -> None:
    script = """if True:
        import os, sys
        from seqcask import fqxv, pod5
        signal, text = pod5.Writer("a.pod5"), fqxv.Writer("a.fqxv")
        signal.add_reads(pod5.Reader(sys.argv[1]))
        text.write("a", "AC", "II")
        if os.fork() == 0:
            del signal, text
            sys.exit()
        assert os.wait()[1] == 0
        signal.close(), text.close()
    """
    subprocess.run([sys.executable, "-c", script, POD5], cwd=tmp_path, check=True, timeout=60)
    assert (pod5.Reader(tmp_path / "a.pod5").num_reads, fqxv.inspect(tmp_path / "a.fqxv").reads) == (120, 1)


@pytest.mark.parametrize(
    "call",
    [
        "pod5.Reader(URL)",
        "fqxv.decompress_to_path(URL, 'out')",
        "fqxv.compress(URL, 'out')",
        "sys.argv[1:] = ['decompress', URL, '-o', 'out']; main()",
    ],
)
def test_ctrl_c_ends_a_call_that_waits(call: str, server: Server, tmp_path: Path) -> None:
    script = f"""if True:
        import signal, sys
        from seqcask import fqxv, pod5
        from seqcask.__main__ import main
        signal.signal(signal.SIGINT, signal.default_int_handler)
        URL = {server.url(Path("stall"))!r}
        {call}
    """
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        while not server.requests and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == -signal.SIGINT
    assert list(tmp_path.iterdir()) == []


def test_the_command_runs_and_nothing_but_numpy_is_imported() -> None:
    assert subprocess.run([sys.executable, "-m", "seqcask", "view"], capture_output=True).returncode == 2
    script = """if True:
        import sys, numpy
        before = set(sys.modules)
        import seqcask.pod5, seqcask.fqxv
        print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"seqcask"]
