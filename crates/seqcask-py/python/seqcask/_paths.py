"""Paths and URLs alike."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypeAlias

from . import _native

if TYPE_CHECKING:
    from pathlib import Path

PathLike: TypeAlias = "str | os.PathLike[str]"
Paths: TypeAlias = "PathLike | Iterable[PathLike]"


def anchored(path: PathLike) -> str:
    """A name that means the same after a change of folder, or in another process."""
    text = os.fsdecode(path)
    return text if _native.is_url(text) or os.path.isabs(text) else os.path.join(os.getcwd(), text)


def listed(paths: Paths) -> list[str]:
    return [anchored(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def as_path(path: PathLike) -> Path:
    # pathlib takes a quarter of the time that importing the package would.
    from pathlib import Path

    return Path(path)
