"""Finds where a factory should switch its model to eval mode."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from pytest_accuracy.source.files import File, Splice

SWITCHES = ("train", "set_train")
SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.Module


def switch(file: File, built: ast.expr, call: str) -> list[Splice]:
    """`built` is the call that builds the model, and `call` is such as "eval()".

    A call of `train()` is replaced. Otherwise the call is added as late as can be, where the
    factory returns the model, since the factory may still add layers to it.
    """
    mentions = [built, *_variables(file, built)]
    switches = [each for mention in mentions for each in _chain(file, mention) if _switches(each)]
    if switches:
        last = max(switches, key=lambda each: (each.end_lineno, each.end_col_offset))
        assert isinstance(last.func, ast.Attribute)
        method = file.extent(last.func)[1] - len(last.func.attr)
        return [Splice(method, file.extent(last)[1], call)]
    leaving = [each for each in mentions if _leaves(file, each)] or [built]
    ends = (file.extent(each)[1] for each in leaving)
    return [Splice(end, end, f".{call}") for end in ends]


def _chain(file: File, node: ast.expr) -> Iterator[ast.Call]:
    """The method calls in `node.to(device).train()`, innermost first."""
    method = file.parents[node]
    call = file.parents.get(method)
    if isinstance(method, ast.Attribute) and isinstance(call, ast.Call) and call.func is method:
        yield call
        yield from _chain(file, call)


def _user(file: File, node: ast.expr) -> ast.AST:
    """What takes the model, once the methods that are chained on it have run."""
    return file.parents[[node, *_chain(file, node)][-1]]


def _switches(call: ast.Call) -> bool:
    return getattr(call.func, "attr", "") in SWITCHES


def _leaves(file: File, node: ast.expr) -> bool:
    user = _user(file, node)
    user = file.parents[user] if isinstance(user, ast.Tuple) else user
    return isinstance(user, ast.Return | ast.Yield)


def _variables(file: File, built: ast.expr) -> list[ast.expr]:
    """The later uses of the variable that the model is assigned to, in the same function."""
    statement = _user(file, built)
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    scope = _scope(file, built)
    return [
        node
        for node in ast.walk(scope)
        if isinstance(node, ast.Name)
        and node.id == getattr(target, "id", None)
        and node.lineno > built.lineno
        and _scope(file, node) is scope
    ]


def _scope(file: File, node: ast.AST) -> ast.AST:
    return node if isinstance(node, SCOPES) else _scope(file, file.parents[node])
