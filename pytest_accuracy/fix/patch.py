"""The edits of one fix as changed files: checked against the rules, shown, written, taken back."""

from __future__ import annotations

import difflib
import hashlib
import io
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_accuracy.errors import CannotCheck, NoSafeEdit, Refusal
from pytest_accuracy.files.atomic import inside, replacing
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Edit
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.source.rewriting import rewrite


@dataclass(frozen=True)
class Change:
    name: str
    """Relative to the project's root."""
    path: Path
    before: bytes
    after: bytes


class Patch:
    def __init__(self, edits: Sequence[Edit], root: Path) -> None:
        """Raises NoSafeEdit. A fix is made whole or not at all."""
        for edit in edits:
            _check_rules(edit)
        names = sorted({edit.file for edit in edits})
        changes = (_change(name, [e for e in edits if e.file == name], root) for name in names)
        self.changes = [change for change in changes if change.before != change.after]
        if not self.changes:
            raise NoSafeEdit(say("fix.already_set"))
        self.diff = "".join(map(_diff, self.changes))
        self._written: list[Change] = []

    def apply(self) -> None:
        """Raises Refusal. The user may have taken their time over the question, in an editor."""
        for change in self.changes:
            if _read(change.name, change.path) != change.before:
                raise Refusal(say("fix.file_changed", file=change.name))
        for change in self.changes:
            try:
                self._written.append(change)
                _write(change.path, change.after)
            except OSError as error:
                raise Refusal(
                    say("fix.cannot_write", name=change.name, reason=error.strerror)
                ) from None

    def undo(self) -> list[str]:
        """Takes back as much as was written. Returns the files that could not be restored."""
        return [change.name for change in self._written if not _restore(change)]


def _check_rules(edit: Edit) -> None:
    if edit.is_installed:
        raise Refusal(say("fix.installed_package", file=edit.file))
    if edit.baseline_runs_file:
        raise Refusal(say("fix.baseline_runs_file", file=edit.file))
    if edit.also_builds:
        modules = name_modules(edit.also_builds)
        raise Refusal(say("fix.builds_others", file=edit.file, line=edit.line, modules=modules))


def _change(name: str, edits: list[Edit], root: Path) -> Change:
    try:
        path = inside(root, name)
    except CannotCheck:
        raise Refusal(say("fix.outside_project", name=name)) from None
    before = _read(name, path)
    if {edit.sha256 for edit in edits} != {hashlib.sha256(before).hexdigest()}:
        raise Refusal(say("fix.file_changed", file=name))
    # Renaming a draft over the file would get past its permissions.
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise Refusal(say("fix.read_only", name=name))
    return Change(name, path, before, rewrite(name, before, edits))


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _read(name: str, path: Path) -> bytes:
    if (content := _content(path)) is None:
        raise Refusal(say("fix.file_changed", file=name))
    return content


def _write(path: Path, content: bytes) -> None:
    # Python trusts cached bytecode while a file keeps its size and its second of modification.
    earliest = int(path.stat().st_mtime) + 1
    with replacing(path) as draft:
        draft.write_bytes(content)
        if draft.stat().st_mtime < earliest:
            os.utime(draft, (earliest, earliest))


def _restore(change: Change) -> bool:
    """Leaves the file alone if someone else has changed it since the edit."""
    if _content(change.path) == change.after:
        try:
            _write(change.path, change.before)
        except OSError:
            return False
    return _content(change.path) == change.before


def _diff(change: Change) -> str:
    try:
        return b"".join(_diff_lines(change)).decode()
    except UnicodeDecodeError:
        raise NoSafeEdit(say("fix.not_utf8", name=change.name)) from None


def _diff_lines(change: Change) -> Iterator[bytes]:
    """A plain diff, which `git apply` takes in a folder below the repository's top too."""
    before, after = (io.BytesIO(each).readlines() for each in (change.before, change.after))
    name = os.fsencode(change.name) + b"\t" * (" " in change.name)
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, b"a/" + name, b"b/" + name):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
