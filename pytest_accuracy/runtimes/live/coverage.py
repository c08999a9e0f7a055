"""Which branches of a model's own code have run."""

from __future__ import annotations

import ast
import os
from collections.abc import Iterator, Set
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any, NamedTuple

from pytest_accuracy.runtimes.expressions.listening import PLUMBING
from pytest_accuracy.runtimes.live.state import attributes_set
from pytest_accuracy.source.files import Sources
from pytest_accuracy.source.frames import is_model_code, traced_by
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import ForwardRunner, Observer, Run


class Branch(NamedTuple):
    """The lines after an `if`, or after its `else`."""

    place: Place
    condition: str
    is_else: bool


class Coverage:
    def __init__(self) -> None:
        self._lines: dict[str, set[int]] = {}
        self._is_own: dict[tuple[str, CodeType], bool] = {}

    @contextmanager
    def watching(self, runner: ForwardRunner | None = None) -> Iterator[None]:
        """All that runs in the block, or only this runner: the other side may share its code."""
        if runner:
            run = runner.run

            def watched(observer: Observer) -> Run:
                with self.watching():
                    return run(observer)

            with attributes_set(runner, {"run": watched}):
                yield
            return
        with traced_by(self._on_call):
            yield

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        if (is_own := self._is_own.get(key := (code.co_filename, code))) is None:
            is_plumbing = code.co_name == "<module>" or PLUMBING.match(code.co_name)
            is_own = self._is_own[key] = is_model_code(frame) and not is_plumbing
        return self._on_line if is_own else None

    def _on_line(self, frame: FrameType, _event: str, _argument: object) -> Any:
        self._lines.setdefault(frame.f_code.co_filename, set()).add(frame.f_lineno)
        return self._on_line

    def unreached(self, sources: Sources, own_files: Set[str]) -> Iterator[Branch]:
        """Of each `if` that ran. Of an installed package, only `own_files` count."""
        for name, lines in self._lines.items():
            path = os.path.abspath(name)
            file = sources.file(path) if path in own_files or "-packages" not in path else None
            tests = (
                (each for each in ast.walk(file.tree) if isinstance(each, ast.If)) if file else ()
            )
            for node in sorted(tests, key=lambda each: each.lineno):
                for block in (node.body, node.orelse) if _has_run(node.test, lines) else ():
                    if _computes(block) and not any(_has_run(each, lines) for each in block):
                        place = Place(path, node.lineno)
                        yield Branch(place, ast.unparse(node.test), block is node.orelse)


def _has_run(node: ast.stmt | ast.expr, lines: Set[int]) -> bool:
    return not lines.isdisjoint(range(node.lineno, (node.end_lineno or node.lineno) + 1))


def _computes(block: list[ast.stmt]) -> bool:
    """A branch that only raises or logs has no result that could be wrong."""
    logs = ("logger.", "logging.", "warnings.", "print(")
    is_quiet = all(ast.unparse(each).startswith(logs) for each in block)
    return not (is_quiet or isinstance(block[-1], ast.Raise))
