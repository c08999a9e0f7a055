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
from pytest_accuracy.source import lambdas
from pytest_accuracy.source.files import File, first_line
from pytest_accuracy.source.rewriting import rewrite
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
    inner: ast.AST = node
    while (outer := file.parents[inner]) is not file.tree:
        if isinstance(outer, ast.Lambda):
            yield from _in_lambda(model, file, outer, edit)
        elif isinstance(outer, Function):
            place = file.path, first_line(outer), outer.name
            for definition in [each for each in model.codes if each[:3] == place]:
                functions = functions_of(model, definition)
                if inner in outer.body and functions:
                    yield edited(model, definition, [edit])
                for name in (n for n, default in defaults_in(outer).items() if default is node):
                    yield from (_with_default(each, name, _value(edit)) for each in functions)
        elif isinstance(outer, ast.ClassDef) and (name := _name_given(inner)):
            if getattr(inner, "value", None) is node and (kind := namespace.get(outer.name)):
                yield _set(kind, name, _value(edit))
                if dataclasses.is_dataclass(kind) and isinstance(inner, ast.AnnAssign):
                    yield _with_default(vars(kind).get("__init__"), name, _value(edit))
        inner = outer
    if (name := _name_given(inner)) in namespace and _is_only_read_later(file, inner, name):
        statement = ast.parse(rewrite(file.path, file.spliced(()), [edit])).body
        value = statement[file.tree.body.index(inner)].value  # type: ignore[attr-defined,arg-type]
        try:
            new = eval(compile(ast.Expression(value), file.path, "eval"), namespace)
        except Exception as error:
            raise CannotChange(str(error)) from error
        yield _item_set(namespace, name, new)


def _in_lambda(
    model: Model, file: File, node: ast.Lambda, edit: Edit
) -> Iterator[AbstractContextManager[Any]]:
    index = lambdas.written_at(file, node.lineno).index(node)
    for definition, code in list(model.codes.items()):
        is_there = definition[:3] == (file.path, node.lineno, lambdas.NAME)
        if is_there and lambdas.index_of(file, code) == index:
            content = rewrite(file.path, file.spliced(()), [edit])
            for new in lambdas.compiled_at(file.path, content, node.lineno)[index : index + 1]:
                if new.co_freevars == code.co_freevars:
                    yield from (_set(f, "__code__", new) for f in functions_of(model, definition))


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
