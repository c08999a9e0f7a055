"""A Python file that is changed by splices, so that every other byte of it stays."""

from __future__ import annotations

import ast
import io
import tokenize
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from pytest_accuracy.fix.refusal import NoSafeEdit


@dataclass(frozen=True)
class Splice:
    """Offsets count UTF-8 bytes, as the columns of `ast` do."""

    start: int
    end: int
    text: str


class Source:
    def __init__(self, name: str, content: bytes) -> None:
        self.name = name
        self._encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        self._data = content.decode(self._encoding).encode()
        self._lines = self._data.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self.tree = ast.parse(content)
        self.parents = {
            child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)
        }

    def find(self, span: tuple[int, int, int, int] | None) -> ast.expr:
        for node in ast.walk(self.tree):
            if isinstance(node, ast.expr) and span == _span(node):
                return node
        raise NoSafeEdit(f"The expression to change was not found in {self.name}.")

    def place(self, node: ast.expr) -> str:
        return f"{self.name}:{node.lineno}"

    def quote(self, node: ast.expr, splices: Iterable[Splice] = ()) -> str:
        whole = self.replacing(node, "")
        return self._joined(whole.start, whole.end, splices)

    def replacing(self, node: ast.expr, text: str) -> Splice:
        line, column, end_line, end_column = _span(node)
        return Splice(
            self._starts[line - 1] + column, self._starts[end_line - 1] + end_column, text
        )

    def rewriting(self, node: ast.expr, text: str) -> list[Splice]:
        """Like `replacing`, but of the differing middle only, so that a call inside can change."""
        whole, new = self.replacing(node, text), text
        old = self.quote(node)
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        start = whole.start + len(old[:head].encode())
        end = whole.end - len(old[len(old) - tail :].encode())
        return [Splice(start, end, new[head : len(new) - tail])] if old != new else []

    def line_after(self, line: int, text: str) -> Splice:
        """A new line, which ends as the one before it does."""
        neighbour = self._lines[max(line - 1, 0)]
        ending = neighbour[len(neighbour.rstrip(b"\r\n")) :].decode()
        return Splice(self._starts[line], self._starts[line], text + ending)

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The whole file, in its own encoding."""
        return self._joined(0, len(self._data), splices).encode(self._encoding)

    def _joined(self, start: int, end: int, splices: Iterable[Splice]) -> str:
        data, position = b"", start
        for splice in sorted(set(splices), key=lambda each: (each.start, each.end, each.text)):
            if splice.start < position:
                raise NoSafeEdit(f"Two edits of {self.name} overlap.")
            data += self._data[position : splice.start] + splice.text.encode()
            position = splice.end
        return (data + self._data[position:end]).decode()


def _span(node: ast.expr) -> tuple[int, int, int, int]:
    return node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def _shared(one: str, other: str) -> int:
    """The length of their common beginning."""
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
