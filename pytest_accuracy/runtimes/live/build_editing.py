"""Makes an edit in memory wherever a constructor's value may be written: in a function, a lambda,
a default, a class's field or a constant."""

from __future__ import annotations

import ast
import dataclasses
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

from pytest_accuracy.errors import CannotChange, NoSafeEdit
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Edit
from pytest_accuracy.runtimes.live.editing import edited, functions_of
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.source.expressions import replace
from pytest_accuracy.source.files import File
from pytest_accuracy.source.syntax import Function, callee_name, defaults_in, is_literal


@contextmanager
def edited_anywhere(model: Model, path: str, edit: Edit) -> Iterator[None]:
    """Raises CannotChange for an edit that only importing the file again would make."""
    with ExitStack() as stack:
        try:
            blocks = list(_blocks(model, file, edit)) if (file := model.sources.file(path)) else []
        except NoSafeEdit as error:
            raise CannotChange(str(error)) from error
        if not blocks:
            raise CannotChange(say("runtimes.cannot_edit", name=edit.old))
        for block in blocks:
            stack.enter_context(block)
        yield


def _blocks(model: Model, file: File, edit: Edit) -> Iterator[AbstractContextManager[Any]]:
    """Each function around the edit is changed, since the outer one may make the inner anew."""
    node, namespace = file.find(edit.span), model.namespaces.get(file.path, {})
    around = file.lineage(node)
    known = (each for each in model.codes if each.file == file.path and each.line <= edit.line)
    for definition in [each for each in known if file.node_of(each) in around]:
        function, functions = file.node_of(definition), functions_of(model, definition)
        defaults = defaults_in(function) if isinstance(function, Function) else {}
        for name in (name for name, default in defaults.items() if default is node):
            yield from (_with_default(each, name, _value(edit)) for each in functions)
        if functions and function and function.args not in around:
            yield edited(model, definition, [edit])
    statement, top = around[1], around[-2]
    if isinstance(top, ast.ClassDef) and statement in top.body and top.name in namespace:
        kind, name = namespace[top.name], _name_given(statement)
        yield from [_set(kind, name, _value(edit))] if name else ()
        if dataclasses.is_dataclass(kind) and isinstance(statement, ast.AnnAssign):
            yield _with_default(vars(kind).get("__init__"), name, _value(edit))
    is_in_a_lambda = any(isinstance(each, ast.Lambda) for each in around)
    name = "" if is_in_a_lambda else _name_given(top)
    if name in namespace and _is_only_read_later(file, top, name):
        value = file.quote(top.value, replace(file, node, edit.new))  # type: ignore[attr-defined]
        try:
            yield _item_set(namespace, name, eval(f"({value})", namespace))
        except Exception as error:
            raise CannotChange(str(error)) from error


def _value(edit: Edit) -> Any:
    if not is_literal(node := ast.parse(edit.new, mode="eval").body):
        raise CannotChange(say("runtimes.cannot_edit", name=edit.old))
    return ast.literal_eval(node)


def _name_given(statement: ast.AST) -> str:
    if isinstance(statement, ast.Assign) and len(statement.targets) == 1:
        return getattr(statement.targets[0], "id", "")
    return getattr(statement.target, "id", "") if isinstance(statement, ast.AnnAssign) else ""


def _is_only_read_later(file: File, statement: ast.AST, name: str) -> bool:
    """Whether it is plain data or a config, from which nothing else was computed at import."""
    calls = (callee_name(each) for each in ast.walk(statement) if isinstance(each, ast.Call))
    if not all(each in ("dict", "SimpleNamespace") or each.endswith("Config") for each in calls):
        return False
    pending: list[ast.AST] = [each for each in file.tree.body if each is not statement]
    for node in pending:
        if isinstance(node, ast.Name) and node.id == name:
            return False
        if isinstance(node, Function):
            pending += [node.args, *node.decorator_list]
        elif not isinstance(node, ast.Lambda):
            pending += ast.iter_child_nodes(node)
    return True


def _with_default(function: Any, name: str, value: Any) -> AbstractContextManager[Any]:
    if name in (keywords := getattr(function, "__kwdefaults__", None) or {}):
        return _item_set(keywords, name, value)
    if not (defaults := getattr(function, "__defaults__", None)):
        raise CannotChange(say("runtimes.cannot_edit", name=name))
    names = function.__code__.co_varnames[: function.__code__.co_argcount][-len(defaults) :]
    new = tuple(value if each == name else old for each, old in zip(names, defaults, strict=True))
    return _set(function, "__defaults__", new)


@contextmanager
def _set(owner: Any, name: str, value: Any) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextmanager
def _item_set(items: dict[str, Any], name: str, value: Any) -> Iterator[None]:
    before, items[name] = items[name], value
    try:
        yield
    finally:
        items[name] = before
