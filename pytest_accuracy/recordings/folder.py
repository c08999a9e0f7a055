"""Where the recordings of one test are, and whether this run writes them."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.recordings import storage
from pytest_accuracy.recordings.manifest import FORMAT, Form, Manifest, NewerFormat
from pytest_accuracy.recordings.pool import Pool
from pytest_accuracy.recordings.storage import Recording
from pytest_accuracy.results.recording import RecordingUse

T = TypeVar("T")
LONGEST_NAME = 60


@dataclass(frozen=True)
class Interpreter:
    """Another Python, which records a test's baseline when that is first needed."""

    name: str
    record: Callable[[], CannotCheck]
    """It runs the test once, and returns the error for any recording that is then missing."""


@dataclass
class RecordingFolder:
    folder: Path | None = None
    """None outside pytest, where no test gives a recording its name."""
    test: str = ""
    root: Path = field(default_factory=Path.cwd)
    rank: int | None = None
    is_recording: bool = False
    form: Form = "full"
    replaced: Path | None = None
    """The folder that receives a recording before another takes its place."""
    absent_target: str | None = None
    """Why the test's target was not run, where only its baseline was recorded."""
    written: list[RecordingUse] = field(default_factory=list)
    """Kept apart from the results: a check may record, and then end without one."""
    interpreter: Interpreter | None = None
    """The one that writes this folder, under --accuracy-baseline-python."""
    serves_interpreter: bool = False
    """This process is that one. It only records, and leaves the verdicts to the other."""
    just_read: tuple[Entry, Manifest] | None = None
    """The recording that the running check compares with."""
    _taken: Counter[str] = field(default_factory=Counter)

    def path(self, check: str, name: str = "") -> Path | None:
        """Of the manifest for the test's next check of this kind."""
        if self.folder is None:
            return None
        file, _, test = self.test.partition("::")
        label = _label(check, name)
        number = self._taken[label] + 1
        parts = [_file_name(test), label, str(number) * (number > 1)]
        parts.append("" if self.rank is None else f"rank{self.rank}")
        folders = (_file_name(part) for part in file.removesuffix(".py").split("/"))
        return self.folder.joinpath(*folders, ".".join([*filter(None, parts), "yaml"]))

    def has(self, check: str, name: str = "") -> bool:
        path = self.path(check, name)
        return path is not None and (self.interpreter is not None or os.path.lexists(path))

    def take(self, check: str, name: str = "") -> Entry:
        """Each check of a test takes one entry, in the order in which the test runs them."""
        if (path := self.path(check, name)) is None:
            raise CannotCheck(say("recordings.needs_fixture"))
        self._taken[_label(check, name)] += 1
        return Entry(self, check, path)


@dataclass(frozen=True)
class Entry:
    """The place of one recording."""

    recordings: RecordingFolder
    check: str
    path: Path

    @property
    def name(self) -> str:
        inside = self.path.is_relative_to(self.recordings.root)
        return (self.path.relative_to(self.recordings.root) if inside else self.path).as_posix()

    def load(self, kind: type[T]) -> Recording[T]:
        recordings = self.recordings
        failure = recordings.interpreter and recordings.interpreter.record()
        if not os.path.lexists(self.path):
            raise failure or CannotCheck(say("recordings.missing", name=self.name))
        recording = storage.load(self.path, kind)
        if not (recordings.is_recording or recordings.just_read):
            recordings.just_read = self, recording.manifest
        return recording

    def part(self, number: int) -> Entry:
        """For one of the forward passes that `generate` and `evaluate` record layer by layer."""
        return Entry(self.recordings, "compare", self.path.with_suffix(f".part{number}.yaml"))

    def stale(self, reason: str) -> CannotCheck:
        if self.recordings.interpreter:
            return CannotCheck(say("upgrades.other_test_there", reason=reason))
        return CannotCheck(say("recordings.stale", name=self.name, reason=reason))

    def use(
        self, action: Literal["compared", "recorded", "replaced", "unchanged"], form: Form
    ) -> RecordingUse:
        if other := self.recordings.interpreter:  # Its files are gone when the run ends.
            return RecordingUse(path="", action=action, form=form, interpreter=other.name)
        return RecordingUse(path=self.name, action=action, form=form)

    def manifest(self, results: Any, form: Form = "full", **fields: Any) -> Manifest:
        """`results` is all that makes one recording differ from another."""
        return Manifest(
            format=FORMAT,
            written_by=_release(),
            test=self.recordings.test,
            check=self.check,
            rank=self.recordings.rank,
            form=form,
            fingerprint=storage.fingerprint([form, results]),
            **fields,
        )

    def record(
        self,
        manifest: Manifest,
        kind: type[T],
        fill: Callable[[], tuple[T, Pool]],
        moved: Callable[[Recording[T], Recording[T]], list[str]],
    ) -> tuple[Recording[T], RecordingUse]:
        """Returns the recording as read back. One with the same results is left untouched."""
        old, use = None, self.use("recorded", manifest.form)
        if os.path.lexists(self.path):
            use.action = "replaced"
            try:
                old = self.load(kind)
            except NewerFormat:
                raise
            except CannotCheck as error:
                use.changes = [
                    say("recordings.old_one_unreadable", error=str(error).partition(". ")[0])
                ]
        if old and old.manifest.fingerprint == manifest.fingerprint:
            use.action = "unchanged"
            self.recordings.written.append(use)
            return old, use
        content, pool = fill()
        folder, kept = self.recordings.folder, self.recordings.replaced
        assert folder is not None
        with storage.writing(folder):
            if old and kept:
                storage.copy(old, kept / self.path.relative_to(folder))
            storage.save(self.path, manifest, content, pool)
        self.recordings.written.append(use)
        new = self.load(kind)
        if old:
            unseen = say("recordings.last_bits_differ")
            if old.manifest.format < FORMAT:
                unseen = say("recordings.older_format", number=old.manifest.format)
            use.changes = moved(old, new) or [unseen]
        return new, use


def whole_of(path: Path) -> Path:
    """For a part's manifest, that of its check. Any other is its own."""
    return path.with_name(re.sub(r"\.part\d+\.yaml$", ".yaml", path.name))


def _label(check: str, name: str) -> str:
    return f"{check}-{_file_name(name)}" if name else check


def _release() -> str:
    from importlib import metadata

    try:
        return f"pytest-accuracy {metadata.version('pytest-accuracy')}"
    except metadata.PackageNotFoundError:  # It runs from a checkout.
        return "pytest-accuracy"


def _file_name(text: str) -> str:
    """Legal on every file system, and distinct even where capitals are not told apart."""
    plain = re.sub(r"[^a-z0-9_]+", "-", text.lower()).strip("-")[:LONGEST_NAME]
    if plain and plain == text:
        return plain
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
    return f"{plain}-{digest}".lstrip("-")
