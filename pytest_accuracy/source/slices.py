"""The expressions that a value came from while the model was built, nearest first."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pytest_accuracy.source import origins
from pytest_accuracy.source.files import File, Sources, Written
from pytest_accuracy.source.syntax import (
    Function,
    argument,
    callee_name,
    defaults_in,
    field_name,
    parameter_names,
    values_assigned,
    values_bound,
)
from pytest_accuracy.traces.building import Build, FunctionRun, LineRun
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.structure import Module

MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Step:
    written: Written
    run: FunctionRun | None
    """None outside the body of a function: for a constant, a default or a config's field."""
    feeds: Step | None = None

    def chain(self) -> Iterator[Step]:
        """From here to the value that was asked for."""
        yield self
        yield from self.feeds.chain() if self.feeds else ()

    @property
    def places(self) -> list[Place]:
        return list(dict.fromkeys(each.written.place for each in self.chain()))


class Slicer:
    """It goes by names and by the lines that ran, so it may list more than the value needs."""

    def __init__(self, sources: Sources, build: Build) -> None:
        self._sources, self._build = sources, build

    def of_attribute(self, module: Module, name: str) -> list[Step]:
        """The module's own code may set it, or the code that built the module."""
        own = [run for run in self._build.runs if run.builds is module]
        callers = [run for first in own[:1] for run in first.lineage() if run.builds is not module]
        later = (each for each in self._assigned(callers, name) if not _sets_own(each.written))
        return self._closure([*later, *self._assigned(own, name)])

    def of_line(self, ran: LineRun) -> list[Step]:
        file = self._sources.file(ran.place.file)
        values = [getattr(each, "value", None) for each in file.enclosing(ran.line)] if file else []
        return self._closure(Step(Written(file, v), ran.run) for v in values[-1:] if file and v)

    def _closure(self, first: Iterable[Step]) -> list[Step]:
        steps = list(first)
        seen = {each.written.node for each in steps}
        for step in steps:
            for written, run in self._behind(step):
                if written.node not in seen and len(steps) < MOST_STEPS:
                    seen.add(written.node)
                    steps.append(Step(written, run, step))
        return steps

    def _code(self, run: FunctionRun) -> tuple[File, Function | ast.Lambda] | None:
        file = self._sources.file(run.function.file)
        node = file.node_of(run.function) if file else None
        return (file, node) if file and node else None

    def _assigned(self, runs: list[FunctionRun], name: str) -> Iterator[Step]:
        for run in runs[::-1]:
            if (code := self._code(run)) and isinstance(code[1], Function):
                values = [*values_assigned(code[1], name), *_updates(code[1], f"self.{name}")]
                yield from (Step(each, run) for each in _that_ran(code[0], values, run))

    def _behind(self, step: Step) -> Iterator[tuple[Written, FunctionRun | None]]:
        file, run = step.written.file, step.run
        pending: list[ast.AST] = [step.written.node]
        for node in pending:
            # Of a config, only the one field is read.
            if run and isinstance(node, ast.expr) and (field := self._configured(node, run)):
                yield field, None
                continue
            pending += ast.iter_child_nodes(node)
            if isinstance(node, ast.Name):
                yield from self._bound(file, node.id, run)
            elif run is None:
                continue
            elif isinstance(node, ast.Call):
                yield from self._returned(node, run)
            elif isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
                own = [each for each in self._build.runs if each.builds is run.builds is not None]
                yield from ((each.written, each.run) for each in self._assigned(own, node.attr))

    def _configured(self, node: ast.expr, run: FunctionRun) -> Written | None:
        name = field_name(node)
        value = run.numbers.get(ast.unparse(node)) if name else None
        if name is None or value is None or ast.unparse(node) == f"self.{name}":
            return None
        files = [each.function.file for each in run.lineage()]
        files += run.config_files
        return origins.configured(self._sources, name, [value], files)

    def _bound(
        self, file: File, name: str, run: FunctionRun | None
    ) -> Iterator[tuple[Written, FunctionRun | None]]:
        if run and (code := self._code(run)) and isinstance(function := code[1], Function):
            values = [value for each in function.body for value in values_bound(each, name)]
            values += _updates(function, name)
            yield from ((each, run) for each in _that_ran(file, values, run))
            if name in parameter_names(function):
                yield from self._passed(file, function, name, run)
                return
            if values:
                return
        constants = (
            each for each in file.tree.body if isinstance(each, ast.Assign | ast.AnnAssign)
        )
        yield from (
            (Written(file, v), None) for each in constants for v in values_bound(each, name)
        )

    def _passed(
        self, file: File, function: Function, name: str, run: FunctionRun
    ) -> Iterator[tuple[Written, FunctionRun | None]]:
        if not (run.caller and (code := self._code(run.caller))):
            return
        names = parameter_names(function)
        names = names[names[0] in ("self", "cls") :]
        calls = (each for each in ast.walk(code[1]) if isinstance(each, ast.Call))
        there = [each for each in calls if _is_call_at(each, run.called_at)]
        owners = [getattr(each, "name", "") for each in file.nesting(run.function)[-2:]]
        owners += [run.builds.type] if run.builds and function.name == "__init__" else []
        named = [each for each in there if callee_name(each) in owners]
        for call in named or there[-1:] if name in names else ():
            if given := argument(call, names, name):
                yield Written(code[0], given), run.caller
            elif default := defaults_in(function).get(name):
                yield Written(file, default), None

    def _returned(self, call: ast.Call, run: FunctionRun) -> Iterator[tuple[Written, FunctionRun]]:
        callees = (each for each in run.callees if _is_call_at(call, each.called_at))
        for callee in callees:
            if code := self._code(callee):
                file, function = code
                returns = (each for each in ast.walk(function) if isinstance(each, ast.Return))
                values = [each.value for each in returns if each.value]
                values += [function.body] if isinstance(function, ast.Lambda) else []
                yield from ((each, callee) for each in _that_ran(file, values, callee))


def _is_call_at(node: ast.Call, line: int) -> bool:
    return line in (node.lineno, node.func.end_lineno)


def _that_ran(file: File, values: Iterable[ast.expr], run: FunctionRun) -> list[Written]:
    """The latest first."""
    ran = (v for v in values if not run.lines.isdisjoint(range(v.lineno, (v.end_lineno or 0) + 1)))
    return [Written(file, each) for each in sorted(ran, key=lambda each: -each.lineno)]


def _updates(function: Function, target: str) -> Iterator[ast.expr]:
    """What `target *= ...` and `target[...] = ...` put into it."""
    for node in ast.walk(function):
        if isinstance(node, ast.AugAssign):
            yield from [node.value] * (ast.unparse(node.target).split("[")[0] == target)
        elif isinstance(node, ast.Assign):
            yield from [node.value] * ast.unparse(node.targets[0]).startswith(f"{target}[")


def _sets_own(written: Written) -> bool:
    """Whether it goes into `self.name`, and not into `self.layer.name`."""
    statement = written.file.enclosing(written.node.lineno)[-1]
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    owners = (getattr(each, "value", None) for each in targets)
    return all(each is None or ast.unparse(each) == "self" for each in owners)
