"""Questions about calls, parameters and assignments in a syntax tree."""

from __future__ import annotations

import ast
import copy
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import CodeType
from typing import Any

PLAIN = ast.Constant | ast.UnaryOp | ast.Tuple
Function = ast.FunctionDef | ast.AsyncFunctionDef


def parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def replaced(root: Any, new: Mapping[Any, ast.AST]) -> Any:
    """A tree with some nodes replaced. It shares every part that stays with the old one."""
    if isinstance(root, list):
        items = [replaced(each, new) for each in root]
        return root if all(a is b for a, b in zip(items, root, strict=True)) else items
    if not isinstance(root, ast.AST) or root in new:
        return new[root] if isinstance(root, ast.AST) else root
    fields = {name: replaced(child, new) for name, child in ast.iter_fields(root)}
    if all(child is getattr(root, name) for name, child in fields.items()):
        return root
    result = copy.copy(root)
    vars(result).update(fields)
    return result


def size_of(node: ast.AST) -> int:
    return sum(isinstance(each, ast.expr) for each in ast.walk(node))


def start_of(code: CodeType) -> tuple[int, int] | None:
    """The line and column of its first expression. Python 3.10 does not know columns."""
    positions: Iterable[Any] = getattr(code, "co_positions", list)()
    return min(((line, column) for line, _, column, end in positions if end), default=None)


def defaults_in(function: Function) -> dict[str, ast.expr]:
    spec = function.args
    defaults = dict(zip([a.arg for a in spec.args][::-1], spec.defaults[::-1], strict=False))
    return defaults | {
        a.arg: d for a, d in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if d
    }


def field_name(node: ast.expr) -> str | None:
    """The "eps" of `config.eps` and of `config["eps"]`."""
    name = getattr(node.slice, "value", None) if isinstance(node, ast.Subscript) else None
    return name if isinstance(name, str) else getattr(node, "attr", None)


def parameter_names(function: Function) -> list[str]:
    spec = function.args
    return [each.arg for each in (*spec.posonlyargs, *spec.args, *spec.kwonlyargs)]


def unused_parameters(function: Function) -> list[str]:
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    if "locals" in used:
        return []
    left = (name for name in parameter_names(function) if name not in used)
    return [name for name in left if name not in ("self", "device", "dtype") and name[0] != "_"]


def callee_name(call: ast.expr) -> str:
    """It is empty for an expression that is no call."""
    function = getattr(call, "func", None)
    return getattr(function, "attr", None) or getattr(function, "id", "")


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
    if not isinstance(statement, ast.Assign):
        return
    for target in statement.targets:
        if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
            yield from zip(target.elts, statement.value.elts, strict=False)
        else:
            yield from ((each, statement.value) for each in getattr(target, "elts", [target]))


def values_bound(statement: ast.stmt, name: str) -> Iterator[ast.expr]:
    if isinstance(statement, Function | ast.ClassDef):
        return
    for node in ast.walk(statement):
        yield from (value for target, value in _pairs(node) if getattr(target, "id", "") == name)


def values_assigned(function: Function, attribute: str) -> Iterator[ast.expr]:
    for node in ast.walk(function):
        yield from (v for target, v in _pairs(node) if getattr(target, "attr", "") == attribute)
        if isinstance(node, ast.Call) and callee_name(node) == "register_buffer":
            names = (getattr(each, "value", None) for each in node.args[:1])
            if attribute in names:
                yield from node.args[1:2]


def named_literals(tree: ast.AST) -> dict[str, list[ast.expr]]:
    """Those of fields, attributes, keywords, defaults and a dict's items."""
    found: dict[str, list[ast.expr]] = defaultdict(list)
    for node in ast.walk(tree):
        named = [(field_name(to) or getattr(to, "id", None), value) for to, value in _pairs(node)]
        if isinstance(node, ast.keyword):
            named = [(node.arg, node.value)]
        elif isinstance(node, ast.Dict):
            keys = (getattr(key, "value", None) for key in node.keys)
            named = list(zip(keys, node.values, strict=True))
        elif isinstance(node, Function):
            named = list(defaults_in(node).items())
        for name, value in named:
            if isinstance(name, str) and isinstance(value, PLAIN) and is_literal(value):
                found[name].append(value)
    return found
