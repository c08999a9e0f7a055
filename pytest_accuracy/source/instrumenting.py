"""Rewrites a function so that each of its expressions reports its value. Nothing else changes."""

from __future__ import annotations

import ast
import copy
from typing import Any

from pytest_accuracy.source.syntax import Function
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.expressions import ASSIGN, Site

LISTENER = "<the listener of pytest-accuracy>"
"""A constant in the new code, for the caller to replace with an object that has `report`."""
NO_VALUE = ast.Starred | ast.Slice | ast.Yield | ast.YieldFrom | ast.Await
LEFT_ALONE = ast.JoinedStr | ast.pattern | ast.arguments | ast.ClassDef
NOT_RUN = ("annotation", "returns", "decorator_list", "type_params")


class Instrumenter:
    """`x + 1` becomes `LISTENER.report(1, LISTENER.report(0, x) + 1)`, where 0 and 1 are sites."""

    def __init__(self, function: Definition) -> None:
        self.sites: list[Site] = []
        self._function = function
        self._statement: ast.stmt = ast.Pass()

    def __call__(self, node: Function | ast.Lambda) -> Function | ast.Lambda:
        return self._copy(node)

    def _copy(self, node: Any) -> Any:
        outer = self._statement
        if isinstance(node, ast.stmt):
            self._statement = node
        elif isinstance(node, ast.Lambda):
            self._statement = ast.copy_location(ast.Expr(node.body), node.body)
        new = copy.copy(node)
        for name, child in ast.iter_fields(node):
            if name not in NOT_RUN:
                children = child if isinstance(child, list) else [child]
                visited = [each for item in children for each in self._visit(item, node)]
                setattr(new, name, visited if isinstance(child, list) else visited[0])
        self._statement = outer
        return new

    def _visit(self, node: Any, parent: ast.AST) -> list[Any]:
        if not isinstance(node, ast.AST) or isinstance(node, LEFT_ALONE):
            return [node]
        if isinstance(node, ast.stmt):
            return self._with_write(node)
        new = self._copy(node)
        if not isinstance(node, ast.expr) or isinstance(node, NO_VALUE) or not _is_read(node):
            return [new]
        is_outermost = isinstance(parent, ast.stmt | ast.Lambda)
        call = parent if isinstance(parent, ast.Call) and parent.func is node else None
        return [self._reported(new, node, self._statement, is_outermost=is_outermost, call=call)]

    def _with_write(self, node: ast.stmt) -> list[ast.stmt]:
        """Around `x += y` or `x[i] = y`, it reports `x` as it was and as it has become."""
        first, new = len(self.sites), self._copy(node)
        targets = [node.target] if isinstance(node, ast.AugAssign) else getattr(node, "targets", [])
        if len(targets) != 1 or not isinstance(node, ast.AugAssign | ast.Assign):
            return [new]
        base = target = targets[0]
        while isinstance(base, ast.Subscript):
            base = base.value
        if not _is_dotted_name(base) or (base is target and isinstance(node, ast.Assign)):
            return [new]
        for site in self.sites[first:]:  # The write takes its value.
            if site.node is node.value:
                self.sites[site.number] = Site(self._function, site.number, site.node, node)
        before = ast.copy_location(ast.parse(ast.unparse(base), mode="eval").body, node)
        written: ast.expr = node.value
        if isinstance(node, ast.AugAssign):
            written = ast.BinOp(before if base is target else target, node.op, written)
        if base is not target:
            written = ast.Call(ast.Name(ASSIGN, ast.Load()), [target, written], [])
        ast.copy_location(written, node)
        first_report = ast.Expr(self._reported(before, before, node))
        report = self._reported(before, written, node, is_outermost=True, is_write=True)
        is_rebound = isinstance(target, ast.Name)  # So that an experiment can replace the sum.
        last_report = ast.Assign([target], report) if is_rebound else ast.Expr(report)
        return [ast.copy_location(first_report, node), new, ast.copy_location(last_report, node)]

    def _reported(
        self, code: ast.expr, node: ast.expr, statement: ast.stmt, **facts: Any
    ) -> ast.expr:
        number = len(self.sites)
        self.sites.append(Site(self._function, number, node, statement, **facts))
        method = ast.Attribute(ast.Constant(LISTENER), "report", ast.Load())
        return ast.copy_location(ast.Call(method, [ast.Constant(number), code], []), node)


def _is_read(node: ast.expr) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, int | float)
    has_slice = isinstance(node, ast.Tuple) and any(isinstance(e, ast.Slice) for e in node.elts)
    return isinstance(getattr(node, "ctx", ast.Load()), ast.Load) and not has_slice


def _is_dotted_name(node: ast.expr) -> bool:
    return (
        _is_dotted_name(node.value) if isinstance(node, ast.Attribute) else type(node) is ast.Name
    )
