"""The output folder: it holds the files of one run, and in previous/ the last results before."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
from filelock import FileLock

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.atomic import inside, replacing, write_atomically
from pytest_accuracy.files.documents import read_json
from pytest_accuracy.messages import say

MANIFEST = "meta/files.json"
PREVIOUS = "previous"
LOCK_SECONDS = 60


class Manifest(msgspec.Struct, kw_only=True):
    """Which files in the folder a run has written."""

    run: str = ""
    has_results: bool = False
    """A report that only marks a start or a failed start is not worth keeping."""
    files: list[str] = []


@contextmanager
def publishing(
    files: Mapping[str, bytes], out: Path, *, run: str, has_results: bool
) -> Iterator[None]:
    """Replaces the last run's files with these. No other file in the folder is touched.

    No other run writes there until the block ends.
    """
    manifest = Manifest(run=run, has_results=has_results, files=list(files))
    paths = {inside(out, MANIFEST): msgspec.json.encode(manifest)}
    paths |= {inside(out, name): content for name, content in files.items()}
    try:
        (out / "meta").mkdir(parents=True, exist_ok=True)
        with FileLock(out / "meta/.lock", timeout=LOCK_SECONDS):
            old = _read_manifest(out)
            is_this_run = bool(run) and old.run == run
            # A run that was killed while it wrote has no report.json, and displaces nothing.
            if old.has_results and not is_this_run and (out / "report.json").exists():
                _move_to_previous(out, old)
            _write_all_or_none(paths)
            _remove(out, set(old.files) - files.keys())
            yield
    except OSError as error:
        raise CannotCheck(
            say("report.cannot_write", out=out, reason=error.strerror or error)
        ) from error


def attach(files: Mapping[str, str], out: Path) -> None:
    """Adds files to those that this run has published. Raises OSError."""
    for name, text in files.items():
        with (out / MANIFEST).open("rb+") as manifest:
            manifest.seek(-len(b"]}"), os.SEEK_END)  # The list of files is its last field.
            manifest.write(b"," + msgspec.json.encode(name) + b"]}")
        write_atomically(inside(out, name), text)


def _write_all_or_none(paths: Mapping[Path, bytes]) -> None:
    """No file takes its place before all are written. Then they do so in their order."""
    with ExitStack() as drafts:
        for path, content in reversed(list(paths.items())):
            drafts.enter_context(replacing(path)).write_bytes(content)


def _move_to_previous(out: Path, manifest: Manifest) -> None:
    previous = out / PREVIOUS
    names = [name for name in [MANIFEST, *reversed(manifest.files)] if inside(out, name).is_file()]
    for name in names:  # First, since on a full disk this is the step that fails.
        inside(previous, name).parent.mkdir(parents=True, exist_ok=True)
    _remove(previous, _read_manifest(previous).files)
    for name in names:
        inside(out, name).replace(inside(previous, name))


def _remove(folder: Path, names: Iterable[str]) -> None:
    for name in names:
        inside(folder, name).unlink(missing_ok=True)


def _read_manifest(folder: Path) -> Manifest:
    """A manifest that is missing or damaged lists no file, so nothing is deleted."""
    try:
        manifest = msgspec.convert(read_json(folder / MANIFEST), Manifest)
        for name in manifest.files:
            inside(folder, name)
    except (CannotCheck, msgspec.ValidationError, UnicodeError):
        return Manifest()
    return manifest
