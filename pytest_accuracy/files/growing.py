"""A file with a list of entries that is kept up to date in place, and is whole after each update.

Writing the file again for each entry would take quadratic time. So it has this layout:

    head | entries that were put | blank room | placeholders for those to come | tail

An entry goes into the room, and the one that it replaces is overwritten with blanks, which JSON,
HTML and Markdown all pass over. When the room runs out, the file's size is doubled.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from pytest_accuracy.files.atomic import write_atomically
from pytest_accuracy.messages import say


class GrowingFile:
    """The caller writes `content` to the file, and then calls `adopt` with its path."""

    def __init__(
        self, head: bytes, placeholders: Mapping[str, bytes], tail: bytes, separator: bytes
    ) -> None:
        """`separator` is one byte. It stands before every entry but the first."""
        self._separator = separator
        self._room_starts = self._room_ends = len(head)
        self._put: dict[str, range] = {}
        """Where each entry is, with its separator."""
        self._to_come: dict[str, range] = {}
        """The same, but counted from the end of the room, which moves."""
        position = 0
        for key, entry in placeholders.items():
            self._to_come[key] = range(position, position := position + 1 + len(entry))
        entries = b" " + separator.join(placeholders.values()) if placeholders else b""
        self.content = head + entries + tail

    def adopt(self, path: Path) -> None:
        self._path, self._identity, self.content = path, _identity(path.stat()), b""

    def put(self, key: str, entry: bytes | None) -> None:
        """None removes the entry. Raises OSError, also if the file has been replaced."""
        needed = 0 if entry is None else 1 + len(entry)
        if needed > self._room_ends - self._room_starts:
            self._grow(needed)
        with self._open() as file:
            first, old = self._first(), self._take(key)
            if entry is not None:
                _write(file, self._room_starts, self._separator + entry)
                self._put[key] = range(self._room_starts, self._room_starts + needed)
                self._room_starts += needed
            if old:
                _write(file, old.start, b" " * len(old))
            if (now_first := self._first()) != first:
                if first and first != old:
                    _write(file, first.start, self._separator)
                if now_first:
                    _write(file, now_first.start, b" ")

    def _first(self) -> range | None:
        if self._put:
            return next(iter(self._put.values()))
        return self._in_file(next(iter(self._to_come.values()), None))

    def _take(self, key: str) -> range | None:
        return self._put.pop(key, None) or self._in_file(self._to_come.pop(key, None))

    def _in_file(self, span: range | None) -> range | None:
        return span and range(self._room_ends + span.start, self._room_ends + span.stop)

    def _grow(self, needed: int) -> None:
        with self._open() as file:
            before, after = file.read(self._room_ends), file.read()
        more = needed + len(before) + len(after)
        write_atomically(self._path, before + b" " * more + after)
        self._room_ends += more
        self.adopt(self._path)

    def _open(self) -> BinaryIO:
        file = self._path.open("rb+")
        if _identity(os.fstat(file.fileno())) != self._identity:
            file.close()
            raise OSError(say("files.replaced", path=self._path))
        return file


def _write(file: BinaryIO, position: int, data: bytes) -> None:
    file.seek(position)
    file.write(data)


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_ino, status.st_size
