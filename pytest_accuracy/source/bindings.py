"""Tells whether a variable has a value on every path to a statement."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pytest_accuracy.source.syntax import Function

LEAVES = ast.Return | ast.Raise | ast.Continue | ast.Break


def may_be_unbound(name: str, lineage: Sequence[ast.AST]) -> bool:
    """Whether only some branch of an earlier `if` assigns it.

    `lineage` is the statement, and each node around it.
    """
    if any(isinstance(e, ast.Name) and e.id == name for s in lineage[:1] for e in ast.walk(s)):
        return False  # The statement needs it already.
    is_assigned = False
    for inner, outer in pairwise(lineage):
        blocks = (getattr(outer, each, None) for each in ("body", "orelse", "finalbody"))
        block = next((each for each in blocks if isinstance(each, list) and inner in each), [])
        earlier = block[: block.index(inner)] if block else []
        heading = (each for each in ast.iter_child_nodes(outer) if not isinstance(each, ast.stmt))
        if _always_assigns(name, earlier) or _assigns(name, heading):
            return False
        is_assigned |= _assigns(name, earlier)
        if isinstance(outer, Function):
            break
    return is_assigned


def _always_assigns(name: str, block: Sequence[ast.stmt]) -> bool:
    def in_every_branch(node: ast.If) -> bool:
        return _assigns(name, [node.test]) or all(
            _always_assigns(name, each) for each in (node.body, node.orelse)
        )

    return any(
        in_every_branch(each)
        if isinstance(each, ast.If)
        else isinstance(each, LEAVES) or _assigns(name, [each])
        for each in block
    )


def _assigns(name: str, nodes: Iterable[ast.AST]) -> bool:
    return any(
        (isinstance(each, ast.arg) and each.arg == name)
        or (isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Store))
        for node in nodes
        for each in ast.walk(node)
    )
