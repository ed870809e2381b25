"""Runs the Python and SQL examples of the manual, each page as one script among the files that it names."""

import gzip
import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import FIXTURES, POD5

ROOT = FIXTURES.parent
PAGES = [ROOT / "README.md", ROOT / "crates/seqcask-py/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def scripts() -> list[object]:
    """PyTorch is large, so an example that needs it stands alone."""
    found = []
    for page in PAGES:
        for suffix, needs_torch in [("", False), ("-torch", True)]:
            if script := "\n".join(block for block in blocks(page, "python") if ("torch" in block) == needs_torch):
                found.append(pytest.param(script, id=page.stem + suffix))
    return found


@pytest.mark.parametrize("script", scripts())
def test_every_python_example_runs(script: str, archive: Path, fastq: bytes, tmp_path: Path) -> None:
    if "torch" in script and not importlib.util.find_spec("torch"):
        pytest.skip("PyTorch is not installed")
    assert "://" not in script, "examples run without a network"
    (tmp_path / "pod5").mkdir()
    for name, source in {"run.pod5": POD5, "pod5/a.pod5": POD5, "reads.fqxv": archive}.items():
        shutil.copy(source, tmp_path / name)
    for name in ["r1.fastq.gz", "r2.fastq.gz"]:
        (tmp_path / name).write_bytes(gzip.compress(fastq))
    slurm = {"SLURM_ARRAY_TASK_ID": "99", "SLURM_ARRAY_TASK_COUNT": "100"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | slurm, check=True, timeout=300)


def test_the_sql_example_joins_two_exports(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    import duckdb

    monkeypatch.chdir(tmp_path)
    for options in [["-o", "reads.parquet"], ["--trace", "0", "-o", "trace.parquet"]]:
        subprocess.run([sys.executable, "-m", "seqcask", "export", POD5, *options], check=True)
    (query,) = blocks(ROOT / "docs/export.md", "sql")
    assert len(duckdb.sql(query).fetchall()) == 119
