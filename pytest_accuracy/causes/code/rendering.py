"""Writes one side's steps as a short expression, in the names that its own source uses."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Mapping

from pytest_accuracy.catalogue.spellings import only_arranges, usual_name
from pytest_accuracy.causes.code.difference import Region
from pytest_accuracy.source.syntax import callee_name, replaced
from pytest_accuracy.traces.expressions import UNKNOWN, Step
from pytest_accuracy.traces.structure import Module

LONGEST = 130
DEEPEST = 8
OPERATORS = {
    ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide",
    ast.MatMult: "matmul", ast.Pow: "pow",
}  # fmt: skip


class Rendering:
    """It reaches as far back towards the agreed values as fits on a line."""

    def __init__(self, region: Region, step: Step, name: Callable[[Step], ast.expr | None]) -> None:
        """`name` may have a better name for an agreed value."""
        self._region, self._name = region, name
        self._agreed: set[ast.AST] = set()
        self._layers: dict[ast.AST, Module] = {}
        start = self._in_its_best_frame(step)
        forms = (self._inlined(start, depth) for depth in range(DEEPEST, 0, -1))
        self.node = next((each for each in forms if len(ast.unparse(each)) <= LONGEST), start.node)

    def __str__(self) -> str:
        return ast.unparse(self.node)

    def words(self, matches: Mapping[Module, Module]) -> list[str]:
        """What it does besides arranging values, in the order that it runs."""

        def within(node: ast.AST) -> Iterator[str]:
            if node in self._agreed:
                return
            for child in ast.iter_child_nodes(node):
                yield from within(child)
            if isinstance(node, ast.BinOp) and type(node.op) in OPERATORS:
                yield OPERATORS[type(node.op)]
            elif isinstance(node, ast.Call) and (layer := self._layers.get(node.func)):
                layer = matches.get(layer, layer)
                yield layer.type if layer.name.isdigit() else layer.name
            elif isinstance(node, ast.Call) and not only_arranges(callee_name(node)):
                yield usual_name(callee_name(node))

        return list(filter(None, within(self.node)))

    def _in_its_best_frame(self, step: Step) -> Step:
        """A helper is looked into, unless what it is given differs already."""
        region = self._region
        if step not in region or step.maker not in region:
            return step
        later = (each for each in region.steps if each.maker is step.maker and each.origin)
        calls = [each for each in later if isinstance(each.node, ast.Call) or not each.site]
        found = (each for each in (step.maker, *calls) if not self._is_given_a_difference(each))
        return next(found, calls[-1] if calls else step.maker)

    def _is_given_a_difference(self, step: Step) -> bool:
        region = self._region
        own = (e for e in region.before([step]) if e in region and e.frame == step.frame)
        given = (e.origin for e in own if isinstance(e.node, ast.Name) and e.origin)
        passed = [each for each in given if each.frame != step.frame and each in region]
        # A table that the two sides merely build in other ways comes from no agreed activation.
        agreed = (each.value for each in region.before(passed) if each not in region)
        return any(value and "float" in value.dtype and len(value.shape) > 1 for value in agreed)

    def _inlined(self, step: Step, depth: int) -> ast.expr:
        is_operation, is_agreed = step.frame < 0, step.value and step not in self._region
        if step.layer:
            self._layers[step.node] = step.layer
        if is_agreed or (is_operation and not step.inputs()):
            name = self._name(step)
            if name or not (is_operation and step.inputs()):
                self._agreed |= {name or step.node} if is_agreed else set()
                return name or step.node
        elif step.plain is not UNKNOWN:
            self._agreed.add(step.node)  # Arithmetic on sizes is no step of the computation.
            return step.node
        if is_operation and only_arranges(callee_name(step.node)) and step.inputs():
            return self._inlined(step.inputs()[0], depth)
        if isinstance(step.node, ast.Name):
            origin = step.origin
            # An item of a tuple has no site, and its name says more than `f(x)[0]`.
            is_wrong = origin and origin.site and origin in self._region
            if origin and ((is_wrong and origin.frame == step.frame) or is_operation) and depth > 1:
                return self._inlined(origin, depth - 1)
            return ast.Name("…") if is_operation else step.node
        new = {node: self._inlined(each, depth) for node, each in step.operands.items()}
        return replaced(step.node, new)
