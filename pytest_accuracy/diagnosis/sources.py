"""Reads the user's source: to name a line, to quote it, and to say how to edit it."""

from __future__ import annotations

import ast
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from pytest_accuracy.diagnosis.syntax import (
    Function,
    callee_name,
    named_literals,
)
from pytest_accuracy.results.causes import Edit, Excerpt
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.structure import Module

CONTEXT_LINES = 3
INSTALLED = re.compile(r"(?:site|dist)-packages/(.*)")


@dataclass(frozen=True)
class File:
    path: str
    lines: list[str]
    sha256: str
    tree: ast.Module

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

    def quote(self, node: ast.expr) -> str:
        """As `ast.get_source_segment`, which scans the whole file at every call."""
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode()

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


@dataclass(frozen=True)
class Written:
    """An expression in a file."""

    file: File
    node: ast.expr

    @property
    def place(self) -> Place:
        return Place(self.file.path, self.node.lineno)


class Sources:
    def __init__(self, root: Path, baseline_files: set[str]) -> None:
        self._root, self._baseline_files = root.resolve(), baseline_files
        self._files: dict[str, File | None] = {}

    def file(self, path: str) -> File | None:
        if path not in self._files:
            try:
                content = Path(path).read_bytes()
                lines = decode_source(content).split("\n")
                digest = hashlib.sha256(content).hexdigest()
                self._files[path] = File(path, lines, digest, ast.parse(content))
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
        lines = file.lines[first - 1 : place.line + CONTEXT_LINES]
        name = self.relative(place.file)
        return Excerpt(file=name, line=place.line, first_line=first, lines=[x[:300] for x in lines])

    def edit(self, file: File, node: ast.expr, **fields: Any) -> Edit:
        return Edit(
            file=self.relative(file.path),
            line=node.lineno,
            sha256=file.sha256,
            span=(node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0),
            is_installed=INSTALLED.search(Path(file.path).resolve().as_posix()) is not None,
            baseline_runs_file=file.path in self._baseline_files,
            **fields,
        )

    def replacement(self, written: Written, new: str, imports: Sequence[str] = ()) -> Edit:
        old = written.file.quote(written.node)
        fields = {"action": "replace_expression", "old": old, "new": new, "imports": list(imports)}
        return self.edit(written.file, written.node, **fields)

    def constructor_calls(self, module: Module) -> tuple[File | None, list[ast.Call]]:
        """Those on the line that built the module which could have built it."""
        file = self.file(module.built_at[0].file) if module.built_at else None
        return file, file.calls_at(module.built_at[0].line, module.type) if file else []
