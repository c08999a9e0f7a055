"""Runs a function with edits made to its code. The file is never touched."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from pytest_accuracy.errors import CannotChange, NoSafeEdit
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Edit
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.source.rewriting import recompile
from pytest_accuracy.traces.code import Definition

_owners: WeakKeyDictionary[Model, dict[int, list[FunctionType]]] = WeakKeyDictionary()


def functions_of(model: Model, definition: Definition) -> list[FunctionType]:
    """The live functions with this definition. Finding them scans the heap, so they are kept."""
    find_functions(model, [definition])
    return _owners[model][id(model.codes[definition])]


def find_functions(model: Model, definitions: Iterable[Definition]) -> None:
    """One scan serves them all."""
    known = _owners.setdefault(model, {})
    if new := {id(model.codes[each]) for each in definitions} - known.keys():
        known |= {key: [] for key in new}
        for function in [each for each in gc.get_objects() if type(each) is FunctionType]:
            if id(function.__code__) in new:
                known[id(function.__code__)].append(function)


@contextmanager
def with_code(functions: Iterable[FunctionType], code: CodeType) -> Iterator[None]:
    with ExitStack() as stack:
        for function in functions:
            stack.callback(setattr, function, "__code__", function.__code__)
            function.__code__ = code
        yield


@contextmanager
def edited(
    model: Model,
    definition: Definition,
    edits: Sequence[Edit],
    names: Mapping[str, Any] | None = None,
) -> Iterator[None]:
    """The edits are made exactly as fix mode would make them. They may use these global names."""
    file, functions = model.sources.file(definition.file), functions_of(model, definition)
    if file is None or not functions:
        raise CannotChange(say("runtimes.cannot_edit", name=definition.name))
    try:
        code = recompile(file, definition, edits)
    except (NoSafeEdit, SyntaxError) as error:
        raise CannotChange(str(error)) from error
    if code.co_freevars != functions[0].__code__.co_freevars:
        raise CannotChange(say("runtimes.closure_changed", name=definition.name))
    added: dict[str, Any] = dict(names or {})
    for statement in (each for edit in edits for each in edit.imports):
        exec(statement, {}, added)
    with ExitStack() as stack:
        namespace = functions[0].__globals__
        for name in added.keys() - namespace.keys():
            stack.callback(namespace.pop, name)
            namespace[name] = added[name]
        stack.enter_context(with_code(functions, code))
        yield
