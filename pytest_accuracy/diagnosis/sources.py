"""Reads the user's source: to name a line, to quote it, and to find where a value was written."""

from __future__ import annotations

import ast
import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import Any

from pytest_accuracy.results.causes import Edit, Excerpt
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.structure import Module

CONTEXT_LINES = 3
INSTALLED = re.compile(r"(?:site|dist)-packages/(.*)")
PLAIN = ast.Constant | ast.UnaryOp | ast.Tuple
Function = ast.FunctionDef | ast.AsyncFunctionDef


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
        """By name: those of fields, attributes, keywords, defaults and a dict's items."""
        found: dict[str, list[ast.expr]] = defaultdict(list)
        for node in ast.walk(self.tree):
            named = [(_field(to) or getattr(to, "id", None), value) for to, value in _pairs(node)]
            if isinstance(node, ast.keyword):
                named = [(node.arg, node.value)]
            elif isinstance(node, ast.Dict):
                named = [
                    (getattr(k, "value", None), v)
                    for k, v in zip(node.keys, node.values, strict=True)
                ]
            elif isinstance(node, Function):
                named = list(_defaults(node).items())
            for name, value in named:
                if isinstance(name, str) and isinstance(value, PLAIN) and is_literal(value):
                    found[name].append(value)
        return found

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


@dataclass(frozen=True)
class ArgumentChange:
    """Where some arguments of a call are written, and how to change them."""

    places: list[Place]
    edits: list[Edit]
    is_written: bool
    constant: Written | None = None
    """Set where the edit is of a literal elsewhere, which other calls may read too."""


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

    def change_arguments(
        self,
        file: File,
        call: ast.Call,
        parameters: list[str],
        texts: dict[str, str],
        callers: Sequence[Place],
        values: Collection[Any] = (),
    ) -> ArgumentChange:
        """`texts` has each argument's new value as source text."""
        given = [
            Written(file, node) for name in texts if (node := argument(call, parameters, name))
        ]
        origins = [self.origin(each, callers, values) for each in given[:1]]
        places = list(dict.fromkeys(each.place for each in (*origins, *given[:1])))
        for origin in origins:
            if len(texts) == 1 and origin.node is not given[0].node and is_literal(origin.node):
                return ArgumentChange(
                    places, [self.replacement(origin, next(iter(texts.values())))], True, origin
                )
        edit = self.edit(file, call, action="set_arguments", arguments=texts, parameters=parameters)
        return ArgumentChange(
            places, [edit] if texts and not has_unpacking(call) else [], bool(given)
        )

    def assignment(self, kind: type, attribute: str) -> Written | None:
        """The expression that a class's constructor gives to `self.attribute`."""
        for base in kind.__mro__:
            code = getattr(vars(base).get("__init__"), "__code__", None)
            file = code and self.file(str(Path(code.co_filename).absolute()))
            function = file and code and file.function_at(code.co_firstlineno)
            if file and function and (found := list(_assigned(function, attribute))):
                return Written(file, max(found, key=lambda node: node.lineno))
        return None

    def constructor_calls(self, module: Module) -> tuple[File | None, list[ast.Call]]:
        """Those on the line that built the module which could have built it."""
        file = self.file(module.built_at[0].file) if module.built_at else None
        return file, file.calls_at(module.built_at[0].line, module.type) if file else []

    def takes_value_from(self, module: Module, origin: Written) -> bool:
        """Whether one of the module's arguments or attributes is this very expression."""
        file, calls = self.constructor_calls(module)
        given = [node for call in calls for node in (*call.args, *(k.value for k in call.keywords))]
        callers, values = module.built_at, module.settings.values()
        found = [self.origin(Written(file, node), callers[1:], values) for node in given if file]
        for name in () if module.builtin else module.settings:
            if written := self.assignment(type(module.native), name):
                found.append(self.origin(written, callers, values))
        return any(each.node is origin.node for each in found)

    def origin(
        self, written: Written, callers: Sequence[Place], values: Collection[Any] = ()
    ) -> Written:
        """Follows a name back to the caller, default, constant or config that gives its value.

        `values` holds what it came to when it ran.
        """
        found = self._followed(written, callers)
        files = [found.file.path, *(place.file for place in callers)]
        field = _field(found.node)
        return (self.configured(field, values, files) if field else None) or found

    def configured(
        self, name: str, values: Collection[Any], paths: Iterable[str]
    ) -> Written | None:
        """The one place in these files that gives a setting of this name one of these values."""
        found = [
            Written(file, node)
            for file in filter(None, map(self.file, dict.fromkeys(paths)))
            for node in file.literals.get(name, ())
            if ast.literal_eval(node) in list(values)
        ]
        return found[0] if len(found) == 1 else None

    def _followed(self, written: Written, callers: Sequence[Place]) -> Written:
        file, node = written.file, written.node
        if not isinstance(node, ast.Name):
            return written
        function = file.function_at(node.lineno)
        body = function.body if function else []
        local = [value for statement in body for value in _bound(statement, node.id)]
        if function and not local and node.id in (names := parameter_names(function)):
            return self._passed(written, function, names, callers)
        found = local or [value for each in file.tree.body for value in _bound(each, node.id)]
        return self._followed(Written(file, found[0]), callers) if _is_new(found, node) else written

    def _passed(
        self, written: Written, function: Function, names: list[str], callers: Sequence[Place]
    ) -> Written:
        assert isinstance(written.node, ast.Name)
        caller = self.file(callers[0].file) if callers else None
        owner = [s for s in written.file.enclosing(function.lineno) if isinstance(s, ast.ClassDef)]
        callee = owner[-1].name if owner and function.name == "__init__" else function.name
        calls = caller.calls_at(callers[0].line, callee) if caller else []
        if caller is None or len(calls) != 1 or has_unpacking(calls[0]):
            return written
        if given := argument(calls[0], names[bool(owner) :], written.node.id):
            return self._followed(Written(caller, given), callers[1:])
        return Written(written.file, _defaults(function).get(written.node.id, written.node))


def _defaults(function: Function) -> dict[str, ast.expr]:
    spec = function.args
    defaults = dict(zip([a.arg for a in spec.args][::-1], spec.defaults[::-1], strict=False))
    return defaults | {
        a.arg: d for a, d in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if d
    }


def _field(node: ast.expr) -> str | None:
    """The "eps" of `config.eps` and of `config["eps"]`."""
    name = getattr(node.slice, "value", None) if isinstance(node, ast.Subscript) else None
    return name if isinstance(name, str) else getattr(node, "attr", None)


def _is_new(found: list[ast.expr], name: ast.Name) -> bool:
    return len(found) == 1 and found[0].lineno < name.lineno


def parameter_names(function: Function) -> list[str]:
    spec = function.args
    return [each.arg for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)]


def callee_name(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def has_unpacking(call: ast.Call) -> bool:
    is_starred = any(isinstance(each, ast.Starred) for each in call.args)
    return is_starred or any(keyword.arg is None for keyword in call.keywords)


def argument(call: ast.Call, parameters: Sequence[str], name: str) -> ast.expr | None:
    given = dict(zip(parameters, call.args, strict=False))
    return (given | {keyword.arg or "": keyword.value for keyword in call.keywords}).get(name)


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except ValueError:
        return False
    return True


def _pairs(statement: ast.AST) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each target of an assignment, with its own value."""
    if isinstance(statement, ast.AnnAssign) and statement.value:
        yield statement.target, statement.value
    for target in statement.targets if isinstance(statement, ast.Assign) else ():
        assert isinstance(statement, ast.Assign)
        if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
            yield from zip(target.elts, statement.value.elts, strict=False)
        else:
            yield from ((each, statement.value) for each in getattr(target, "elts", [target]))


def _bound(statement: ast.stmt, name: str) -> Iterator[ast.expr]:
    for node in () if isinstance(statement, Function | ast.ClassDef) else ast.walk(statement):
        yield from (value for target, value in _pairs(node) if getattr(target, "id", "") == name)


def _assigned(function: Function, attribute: str) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        yield from (v for target, v in _pairs(node) if getattr(target, "attr", "") == attribute)
        if isinstance(node, ast.Call) and callee_name(node) == "register_buffer":
            names = (getattr(each, "value", None) for each in node.args[:1])
            yield from node.args[1:2] if attribute in names else ()
