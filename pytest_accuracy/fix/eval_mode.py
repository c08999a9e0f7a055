"""Finds where a factory should switch its model to eval mode."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from pytest_accuracy.fix.source import Source, Splice

SWITCHES = ("train", "set_train")
SCOPES = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.Module


def switch(source: Source, built: ast.expr, call: str) -> list[Splice]:
    """`built` is the call that builds the model, and `call` is such as "eval()".

    A switch to training is turned round. Otherwise the model is switched as late as can be, on
    its way out of the factory, since the factory may still add layers to it.
    """
    mentions = [built, *_variables(source, built)]
    switches = [each for mention in mentions for each in _chain(source, mention) if _switches(each)]
    if switches:
        last = max(switches, key=lambda each: (each.end_lineno, each.end_col_offset))
        assert isinstance(last.func, ast.Attribute)
        method = source.replacing(last.func, "").end - len(last.func.attr)
        return [Splice(method, source.replacing(last, "").end, call)]
    leaving = [each for each in mentions if _leaves(source, each)] or [built]
    ends = (source.replacing(each, "").end for each in leaving)
    return [Splice(end, end, f".{call}") for end in ends]


def _chain(source: Source, node: ast.expr) -> Iterator[ast.Call]:
    """The method calls in `node.to(device).train()`, innermost first."""
    method = source.parents[node]
    call = source.parents.get(method)
    if isinstance(method, ast.Attribute) and isinstance(call, ast.Call) and call.func is method:
        yield call
        yield from _chain(source, call)


def _user(source: Source, node: ast.expr) -> ast.AST:
    """What takes the model, once the methods that are chained on it have run."""
    return source.parents[[node, *_chain(source, node)][-1]]


def _switches(call: ast.Call) -> bool:
    return getattr(call.func, "attr", "") in SWITCHES


def _leaves(source: Source, node: ast.expr) -> bool:
    user = _user(source, node)
    user = source.parents[user] if isinstance(user, ast.Tuple) else user
    return isinstance(user, ast.Return | ast.Yield)


def _variables(source: Source, built: ast.expr) -> list[ast.expr]:
    """The later uses of the variable that the model is assigned to, in the same function."""
    statement = _user(source, built)
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    target = statement.targets[0] if isinstance(statement, ast.Assign) else statement.target
    scope = _scope(source, built)
    return [
        node
        for node in ast.walk(scope)
        if isinstance(node, ast.Name)
        and node.id == getattr(target, "id", None)
        and node.lineno > built.lineno
        and _scope(source, node) is scope
    ]


def _scope(source: Source, node: ast.AST) -> ast.AST:
    return node if isinstance(node, SCOPES) else _scope(source, source.parents[node])
