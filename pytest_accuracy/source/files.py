"""The user's source files: to name a line, to quote it, and to splice new text into it."""

from __future__ import annotations

import ast
import hashlib
import io
import re
import tokenize
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

from pytest_accuracy.errors import NoSafeEdit
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Edit, Excerpt
from pytest_accuracy.source.syntax import Function, callee_name, named_literals
from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.structure import Module

Span = tuple[int, int, int, int]
"""A line and a column, and those of the end, as `ast` counts them."""
CONTEXT_LINES = 3
INSTALLED = re.compile(r"(?:site|dist)-packages/(.*)")


@dataclass(frozen=True)
class Splice:
    """Offsets count UTF-8 bytes, as the columns of `ast` do."""

    start: int
    end: int
    text: str


class File:
    """One Python file. It is changed by splices, so that every other byte of it stays."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.sha256 = path, hashlib.sha256(content).hexdigest()
        self._encoding, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
        self.data = content.decode(self._encoding).encode()
        self._lines = self.data.splitlines(keepends=True)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self.tree = ast.parse(content)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in ast.walk(self.tree) for child in ast.iter_child_nodes(node)}

    @cached_property
    def _by_span(self) -> dict[Span, ast.expr]:
        nodes = [node for node in ast.walk(self.tree) if isinstance(node, ast.expr)]
        return {span_of(node): node for node in reversed(nodes)}

    def find(self, span: Span | None) -> ast.expr:
        if span is None or span not in self._by_span:
            raise NoSafeEdit(say("source.expression_not_found", path=self.path))
        return self._by_span[span]

    def lines(self, first: int, last: int) -> list[str]:
        return [line.rstrip(b"\r\n").decode() for line in self._lines[first - 1 : last]]

    def enclosing(self, line: int) -> list[ast.stmt]:
        """The statements around a line, outermost first."""
        chain: list[ast.stmt] = []
        pending: list[ast.AST] = [self.tree]
        while pending:
            for child in ast.iter_child_nodes(pending.pop()):
                if isinstance(child, ast.stmt) and child.lineno <= line <= (child.end_lineno or 0):
                    chain.append(child)
                    pending = [child]
                    break
                if isinstance(child, ast.ExceptHandler | ast.match_case):
                    pending.append(child)
        return chain

    @cached_property
    def literals(self) -> dict[str, list[ast.expr]]:
        return named_literals(self.tree)

    def function_at(self, line: int) -> Function | None:
        return next((s for s in self.enclosing(line)[::-1] if isinstance(s, Function)), None)

    def calls_at(self, line: int, callee: str | None = None) -> list[ast.Call]:
        """Those of that name that start on the line, or else the only one there."""
        calls = [
            node
            for statement in self.enclosing(line)[-1:]
            for node in ast.walk(statement)
            if isinstance(node, ast.Call) and line in (node.lineno, node.func.end_lineno)
        ]
        named = [call for call in calls if callee_name(call) == callee]
        return named or calls[: len(calls) == 1]

    def nesting(self, function: Definition) -> list[ast.stmt]:
        """The classes and functions around a definition, and last the definition itself."""
        around = self.enclosing(function.last_line)
        chain = [each for each in around if isinstance(each, Function | ast.ClassDef)]
        # A decorated function's code starts at its first decorator.
        while chain and (chain[-1].name, first_line(chain[-1])) != (function.name, function.line):
            chain.pop()
        return list(chain)

    def node_of(self, function: Definition) -> Function | ast.Lambda | None:
        if function.name != "<lambda>":
            return next((e for e in self.nesting(function)[-1:] if isinstance(e, Function)), None)
        found = self.lambdas_at(function.line, self.tree)
        if start := function.start:
            spans = ((each, span_of(each.body)) for each in found)
            found = [each for each, span in spans if span[:2] <= start <= span[2:]][-1:]
        return found[0] if len(found) == 1 else None

    def lambdas_at(self, line: int, within: ast.AST) -> list[ast.Lambda]:
        found = (e for e in ast.walk(within) if isinstance(e, ast.Lambda) and e.lineno == line)
        return sorted(found, key=span_of)

    def lineage(self, node: ast.AST) -> list[ast.AST]:
        """The node, and each one around it."""
        return [node, *(self.lineage(self.parents[node]) if node in self.parents else ())]

    def quote(self, node: ast.expr, splices: Iterable[Splice] = ()) -> str:
        return self._joined(*self.extent(node), splices)

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + column

    def extent(self, node: ast.expr) -> tuple[int, int]:
        """The offsets at which an expression starts and ends."""
        line, column, end_line, end_column = span_of(node)
        return self.offset(line, column), self.offset(end_line, end_column)

    def replacing(self, node: ast.expr, text: str) -> Splice:
        return Splice(*self.extent(node), text)

    def bracketed_if_needed(self, node: ast.expr, text: str) -> str:
        """So that it is one expression when it is typed in the node's place."""
        # Not the whole file, since a search for an edit comes here hundreds of times.
        top = next(each for each in self.tree.body if node.lineno <= (each.end_lineno or 0))
        statement = self.function_at(node.lineno) or top

        def meaning(typed: str) -> str | None:
            try:
                return ast.dump(self.parse_spliced(statement, [self.replacing(node, typed)]))
            except SyntaxError:
                return None

        return text if meaning(f"({text})") in (None, meaning(text)) else f"({text})"

    def line_after(self, line: int, text: str) -> Splice:
        """A new line, which ends as the one before it does."""
        neighbour = self._lines[max(line - 1, 0)]
        ending = neighbour[len(neighbour.rstrip(b"\r\n")) :].decode()
        return Splice(self._starts[line], self._starts[line], text + ending)

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """The whole file, in its own encoding."""
        return self._joined(0, len(self.data), splices).encode(self._encoding)

    def parse_spliced(self, statement: ast.stmt, splices: Iterable[Splice]) -> ast.stmt:
        """One definition or top-level statement with splices in it, at its own line numbers."""
        first = first_line(statement)
        text = self._joined(
            self._starts[first - 1], self._starts[statement.end_lineno or 0], splices
        )
        if not text[:1].isspace():
            return ast.parse("\n" * (first - 1) + text).body[-1]
        return cast(ast.If, ast.parse("\n" * (first - 2) + "if 1:\n" + text).body[0]).body[-1]

    def _joined(self, start: int, end: int, splices: Iterable[Splice]) -> str:
        data, position = b"", start
        for splice in sorted(set(splices), key=lambda each: (each.start, each.end, each.text)):
            if splice.start < position:
                raise NoSafeEdit(say("source.edits_overlap", path=self.path))
            data += self.data[position : splice.start] + splice.text.encode()
            position = splice.end
        return (data + self.data[position:end]).decode()


def span_of(node: ast.expr) -> Span:
    return node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def first_line(statement: ast.stmt) -> int:
    return min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))


@dataclass(frozen=True)
class Written:
    """An expression in a file."""

    file: File
    node: ast.expr

    @property
    def place(self) -> Place:
        return Place(self.file.path, self.node.lineno)


class Sources:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._files: dict[str, File | None] = {}

    def file(self, path: str) -> File | None:
        if path not in self._files:
            try:
                self._files[path] = File(path, Path(path).read_bytes())
            except (OSError, SyntaxError, ValueError):  # A notebook's cell, or a deleted file.
                self._files[path] = None
        return self._files[path]

    def relative(self, path: str) -> str:
        """From the project's root; an installed file from its package, as on any machine."""
        resolved = Path(path).resolve()
        if installed := INSTALLED.search(resolved.as_posix()):
            return installed[1]
        inside = resolved.is_relative_to(self._root)
        return (resolved.relative_to(self._root) if inside else resolved).as_posix()

    def name(self, place: Place) -> str:
        return f"{self.relative(place.file)}:{place.line}"

    def excerpt(self, place: Place) -> Excerpt | None:
        if (file := self.file(place.file)) is None:
            return None
        first = max(place.line - CONTEXT_LINES, 1)
        lines = file.lines(first, place.line + CONTEXT_LINES)
        name = self.relative(place.file)
        return Excerpt(file=name, line=place.line, first_line=first, lines=[x[:300] for x in lines])

    def edit(self, file: File, node: ast.expr, **fields: Any) -> Edit:
        return Edit(
            file=self.relative(file.path),
            line=node.lineno,
            sha256=file.sha256,
            span=span_of(node),
            is_installed=INSTALLED.search(Path(file.path).resolve().as_posix()) is not None,
            **fields,
        )

    def replacement(self, written: Written, new: str, imports: Sequence[str] = ()) -> Edit:
        old = written.file.quote(written.node)
        new = written.file.bracketed_if_needed(written.node, new)
        fields = {"action": "replace_expression", "old": old, "new": new, "imports": list(imports)}
        return self.edit(written.file, written.node, **fields)

    def constructor_calls(self, module: Module) -> tuple[File | None, list[ast.Call]]:
        """Those on the line that built the module which could have built it."""
        file = self.file(module.built_at[0].file) if module.built_at else None
        return file, file.calls_at(module.built_at[0].line, module.type) if file else []
