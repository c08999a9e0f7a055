"""The output folder: it holds the files of one run, and those of the run before."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from filelock import FileLock

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.atomic import inside, write_atomically

MANIFEST = "meta/files.json"
PREVIOUS = "previous"
LOCK_SECONDS = 60


def publish(files: Mapping[str, str | bytes], out: Path, *, is_final: bool) -> None:
    """Replaces the last run's files with these. No other file in the folder is touched."""
    paths = {inside(out, name): content for name, content in files.items()}
    manifest = json.dumps({"final": is_final, "files": list(files)}, indent=2)
    try:
        (out / "meta").mkdir(parents=True, exist_ok=True)
        with FileLock(out / "meta/.lock", timeout=LOCK_SECONDS):
            _retire(out)
            write_atomically(out / MANIFEST, manifest + "\n")
            for path, content in paths.items():
                write_atomically(path, content)
    except OSError as error:
        raise CannotCheck(
            f"Cannot write the reports to {out}: {error.strerror or error}. Do not take a report "
            "there for this run's. Free some space, or choose a folder that can be written to."
        ) from error


def _retire(out: Path) -> None:
    """Moves a finished run's files to previous/, and drops those that only marked a start."""
    is_final, names = _read_manifest(out)
    # A run whose writing failed has no report.json, and must not displace one that is whole.
    if is_final and (out / "report.json").exists():
        _remove(out / PREVIOUS)
        for name in [MANIFEST, *reversed(names)]:
            if (path := inside(out, name)).is_file():
                kept = inside(out / PREVIOUS, name)
                kept.parent.mkdir(parents=True, exist_ok=True)
                path.replace(kept)
    else:
        _remove(out)


def _remove(folder: Path) -> None:
    for name in _read_manifest(folder)[1]:
        inside(folder, name).unlink(missing_ok=True)


def _read_manifest(folder: Path) -> tuple[bool, list[str]]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return bool(manifest["final"]), [str(name) for name in manifest["files"]]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return False, []
