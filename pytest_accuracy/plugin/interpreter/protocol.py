"""What the two interpreters tell each other, through files in a temporary folder.

Pipes would carry whatever a framework or a wrapper script prints, too.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import Literal

import pytest
from msgspec import Struct

from pytest_accuracy.recordings.folder import RecordingFolder
from pytest_accuracy.recordings.manifest import FORMAT

VERSION = f"1.{FORMAT}"
"""Both sides need the same. The first number is raised whenever this file changes its meaning."""
START, REQUEST, ANSWER, RECORDINGS = "start.json", "request.json", "answer.json", "recordings"


class Start(Struct):
    files: list[str]
    """Those to collect."""
    markers: list[str]
    """The other interpreter may lack the plugins that register them."""


class Request(Struct, frozen=True):
    """A test to record. Its id would not do, since that depends on which paths were typed."""

    file: str
    name: str

    @classmethod
    def of(cls, item: pytest.Item) -> Request:
        from pytest_accuracy.plugin.workers import without_group

        return cls(str(item.path), without_group(item.nodeid).partition("::")[2])


class Answer(Struct):
    """How the test ended there. It matters only where a recording is then missing."""

    outcome: Literal["ran", "failed", "skipped", "not_imported", "not_found"]
    message: str = ""
    traceback: str = ""
    module: str | None = None
    translations: dict[str, dict[str, dict[str, str]]] = {}

    @classmethod
    def of_import_error(cls, printed: str) -> Answer:
        """From pytest's text, in which the lines of the exception start with E."""
        errors = re.findall(r"(?m)^E +(\w*(?:Error|Exception).*)", printed)
        return cls("not_imported", (errors or printed.splitlines())[-1].rstrip("."), printed)


def recordings_in(folder: Path, config: pytest.Config) -> RecordingFolder:
    """All tests take one name, so each replaces the last one's files and shares its weights."""
    return RecordingFolder(folder / RECORDINGS, "test.py::baseline", config.rootpath)
