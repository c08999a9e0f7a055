"""A framework's operations as steps, to see inside a fused function, or into a recording."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence

from pytest_accuracy.causes.code.matching import Graph
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.source.mutations import literal
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.expressions import Step

OPERATORS: dict[str, type[ast.operator]] = {
    "add": ast.Add, "sub": ast.Sub, "mul": ast.Mult, "muls": ast.Mult, "div": ast.Div,
    "pow": ast.Pow, "mm": ast.MatMult, "bmm": ast.MatMult, "matmul": ast.MatMult,
}  # fmt: skip
BY_POSITION = ("other", "exponent", "value")
INTERNAL = ("half_to_float", "pin_memory", "non_blocking", "implicit")


def steps_of(operations: Sequence[Operation]) -> list[Step]:
    graph = Graph(list(operations))
    steps: list[Step] = []
    made: dict[tuple[Operation, str], Step] = {}

    def operand(name: str, value: Value, reader: Operation) -> Step:
        result = graph.maker(value, reader)
        origin = made[result.operation, result.name] if result else None
        node = ast.Name("input" if name == "self" or name[0].isdigit() else name, ast.Load())
        steps.append(Step(node, len(steps), value=value, origin=origin, frame=-1))
        return steps[-1]

    for operation in operations:
        operands = {n: operand(n, value, operation) for n, value in operation.inputs.items()}
        node = _node(operation, {name: step.node for name, step in operands.items()})
        for name, value in operation.outputs.items():
            own = ast.Subscript(node, ast.Constant(int(name))) if name.isdigit() else node
            step = Step(own, len(steps), place=operation.place, value=value, frame=-1)
            step.owner = operation.module
            step.operands = {each.node: each for each in operands.values()}
            made[operation, name] = step
            steps.append(step)
    return steps


def _node(operation: Operation, tensors: dict[str, ast.expr]) -> ast.expr:
    given: dict[str, ast.expr] = {}
    for name, node in tensors.items():
        argument, dot, _ = name.partition(".")
        if dot:
            given.setdefault(argument, ast.List([], ast.Load())).elts.append(node)  # type: ignore[attr-defined]
        else:
            given[name] = node
    keywords = []
    for name, value in operation.scalars.items():
        if name.isdigit() or name in BY_POSITION:
            given[name] = literal(value)
        elif name not in INTERNAL and value is not None:
            keywords.append(ast.keyword(name, literal(value)))
    arguments = [given[n] for n in sorted(given, key=lambda n: int(n) if n.isdigit() else 0)]
    if operation.word in OPERATORS and len(arguments) == 2 and not keywords:
        return ast.BinOp(arguments[0], OPERATORS[operation.word](), arguments[1])
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", operation.name).lower().strip("_")
    name = re.sub(r"^(safe|native|unsafe)_|_(ext|view|v\d)$", "", name)
    return ast.Call(ast.Name(name, ast.Load()), arguments, keywords)
