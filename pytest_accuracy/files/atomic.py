"""Writes that leave either the old file or the new one, whatever stops them."""

from __future__ import annotations

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if the block ends well.

    Missing folders are made. An existing file keeps its permissions, and a link to it stays one.
    """
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Text is written as UTF-8, with its line ends as they are. Raises OSError."""
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def move_to_new(draft: Path, path: Path) -> None:
    """Raises FileExistsError rather than take the place of a file, even one that is made now."""
    with draft.open("rb+") as written:
        os.fsync(written.fileno())
    path.touch(exist_ok=False)
    os.replace(draft, path)


def inside(folder: Path, name: str) -> Path:
    """The path of `name` under `folder`. A name that leads out, by a link too, is refused."""
    if "\0" not in name and not PureWindowsPath(name).anchor:
        path = Path(os.path.realpath(folder / name))
        if Path(os.path.realpath(folder)) in path.parents:
            return path
    raise CannotCheck(say("files.path_leads_out", name=name, folder=folder))
