"""Finds where a value was written: through names, callers, defaults and configs."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.catalogue.spellings import only_arranges
from pytest_accuracy.results.causes import Edit
from pytest_accuracy.source.files import File, Sources, Written
from pytest_accuracy.source.syntax import (
    Function,
    argument,
    callee_name,
    defaults_in,
    field_name,
    has_unpacking,
    is_literal,
    parameter_names,
    values_assigned,
    values_bound,
)
from pytest_accuracy.traces.code import ModuleCode, Place
from pytest_accuracy.traces.structure import Module

WRAPPERS = ("Tensor", "tensor", "as_tensor", "from_numpy", "Parameter", "Buffer")


@dataclass(frozen=True)
class ArgumentChange:
    """Where some arguments of a call are written, and how to change them."""

    places: list[Place]
    edits: list[Edit]
    is_written: bool
    constant: Written | None = None
    """Set where the edit is of a literal elsewhere, which other calls may read too."""
    at_call: Sequence[Edit] = ()
    """The edit of the call itself, which leaves such a literal as it is."""


def change_arguments(
    sources: Sources,
    file: File,
    call: ast.Call,
    parameters: list[str],
    texts: dict[str, str],
    callers: Sequence[Place],
    values: Collection[Any] = (),
) -> ArgumentChange:
    """`texts` has each argument's new value as source text."""
    given = [Written(file, node) for name in texts if (node := argument(call, parameters, name))]
    origins = [origin_of(sources, each, callers, values) for each in given[:1]]
    places = list(dict.fromkeys(each.place for each in (*origins, *given[:1])))
    edit = sources.edit(file, call, action="set_arguments", arguments=texts, parameters=parameters)
    at_call = [edit] if texts and not has_unpacking(call) else []
    for origin in origins:
        if len(texts) == 1 and origin.node is not given[0].node and is_literal(origin.node):
            edit = sources.replacement(origin, next(iter(texts.values())))
            return ArgumentChange(places, [edit], True, origin, at_call)
    return ArgumentChange(places, at_call, bool(given), at_call=at_call)


def assignment(sources: Sources, code: ModuleCode, attribute: str) -> Written | None:
    """The expression that a module's constructor gives to `self.attribute`."""
    for constructor in code.constructors:
        file = sources.file(constructor.file)
        function = file and file.function_at(constructor.line)
        if file and function and (found := list(values_assigned(function, attribute))):
            return Written(file, max(found, key=lambda node: node.lineno))
    return None


def formula(sources: Sources, code: ModuleCode, attribute: str) -> list[Written]:
    """From the assignment to the expression that computes the value, through local variables, and
    through methods and functions that return just one thing.
    """
    chain = [written] if (written := assignment(sources, code, attribute)) else []
    for each in chain:
        inner = _returned(sources, code, each) or _local(each)
        if inner and all(inner.node is not other.node for other in chain):
            chain.append(inner)
    return chain


def _local(written: Written) -> Written | None:
    """Also inside a call that only wraps it, such as `Tensor(table, float32)`."""
    node, function = written.node, written.file.function_at(written.node.lineno)
    while (
        isinstance(node, ast.Call)
        and only_arranges(callee_name(node))
        and callee_name(node) not in WRAPPERS
    ):
        node = getattr(node.func, "value", node.func)
    if isinstance(node, ast.Call) and node.args and callee_name(node) in WRAPPERS:
        node = node.args[0]
    body = function.body if function and isinstance(node, ast.Name) else []
    bound = [value for each in body for value in values_bound(each, ast.unparse(node))]
    earlier = [each for each in bound if each.lineno < node.lineno]
    return Written(written.file, earlier[0]) if len(earlier) == 1 else None


def _returned(sources: Sources, code: ModuleCode, written: Written) -> Written | None:
    if not isinstance(call := written.node, ast.Call):
        return None
    name, file = callee_name(call), written.file
    found = [each for each in file.tree.body if isinstance(each, Function) and each.name == name]
    if isinstance(call.func, ast.Attribute):
        is_own = ast.unparse(call.func.value) == "self"
        method = next((each for each in code.methods if is_own and each.name == name), None)
        if method is None or (home := sources.file(method.file)) is None:
            return None
        file, found = home, [each for each in [home.function_at(method.last_line)] if each]
    returns = [n.value for each in found for n in ast.walk(each) if isinstance(n, ast.Return)]
    return Written(file, returns[0]) if len(returns) == 1 and returns[0] else None


def feeds_more(attribute: str, written: Written) -> bool:
    """Whether the constructor computes something else from this attribute, or from its variable."""
    function = written.file.function_at(written.node.lineno)
    same = {f"self.{attribute}"} | (
        {written.node.id} if isinstance(written.node, ast.Name) else set()
    )
    nodes = ast.walk(function) if function else ()
    read = (each for each in nodes if isinstance(getattr(each, "ctx", None), ast.Load))
    return any(each is not written.node and ast.unparse(each) in same for each in read)


def lines_that_build(sources: Sources, module: Module) -> list[Place]:
    """The line that builds a layer, after those that call it there from its owner's constructor."""
    for count, place in enumerate(module.built_at, 1):
        file = sources.file(place.file)
        if file and (function := file.function_at(place.line)) and function.name == "__init__":
            return module.built_at[:count][::-1]
    return module.built_at[:1]


def takes_value_from(sources: Sources, module: Module, code: ModuleCode, origin: Written) -> bool:
    """Whether one of the module's arguments or attributes is this very expression."""
    file, calls = sources.constructor_calls(module)
    given = [node for call in calls for node in (*call.args, *(k.value for k in call.keywords))]
    callers, values = module.built_at, module.settings.values()
    found = [origin_of(sources, Written(file, node), callers[1:], values) for node in given if file]
    for name in module.settings:
        if not module.builtin and (written := assignment(sources, code, name)):
            found.append(origin_of(sources, written, callers, values))
    return any(each.node is origin.node for each in found)


def origin_of(
    sources: Sources, written: Written, callers: Sequence[Place], values: Collection[Any] = ()
) -> Written:
    """Follows a name back to the caller, default, constant or config that gives its value.

    `values` holds what it came to when it ran.
    """
    found = _followed(sources, written, callers)
    files = [found.file.path, *(place.file for place in callers)]
    field = field_name(found.node)
    return (configured(sources, field, values, files) if field else None) or found


def configured(
    sources: Sources, name: str, values: Collection[Any], paths: Iterable[str]
) -> Written | None:
    """The one place in these files that gives a setting of this name one of these values."""
    found = [
        Written(file, node)
        for file in filter(None, map(sources.file, dict.fromkeys(paths)))
        for node in file.literals.get(name, ())
        if ast.literal_eval(node) in list(values)
    ]
    return found[0] if len(found) == 1 else None


def _followed(sources: Sources, written: Written, callers: Sequence[Place]) -> Written:
    file, node = written.file, written.node
    if not isinstance(node, ast.Name):
        return written
    function = file.function_at(node.lineno)
    body = function.body if function else []
    local = [value for statement in body for value in values_bound(statement, node.id)]
    if function and not local and node.id in (names := parameter_names(function)):
        return _passed(sources, written, function, names, callers)
    found = local or [value for each in file.tree.body for value in values_bound(each, node.id)]
    is_bound_once = len(found) == 1 and found[0].lineno < node.lineno
    return _followed(sources, Written(file, found[0]), callers) if is_bound_once else written


def _passed(
    sources: Sources,
    written: Written,
    function: Function,
    names: list[str],
    callers: Sequence[Place],
) -> Written:
    assert isinstance(written.node, ast.Name)
    caller = sources.file(callers[0].file) if callers else None
    owner = [s for s in written.file.enclosing(function.lineno) if isinstance(s, ast.ClassDef)]
    callee = owner[-1].name if owner and function.name == "__init__" else function.name
    calls = caller.calls_at(callers[0].line, callee) if caller else []
    if caller is None or len(calls) != 1 or has_unpacking(calls[0]):
        return written
    if given := argument(calls[0], names[bool(owner) :], written.node.id):
        return _followed(sources, Written(caller, given), callers[1:])
    return Written(written.file, defaults_in(function).get(written.node.id, written.node))
