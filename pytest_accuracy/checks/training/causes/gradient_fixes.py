"""Steps to add or correct between backward and the optimizer. Each is run as it is advised."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from pytest_accuracy.causes.code.edits import Statement
from pytest_accuracy.checks.training.causes import edits
from pytest_accuracy.checks.training.causes.raw_gradients import Handling, scale_of
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.source.mutations import Mutation
from pytest_accuracy.source.syntax import Function, argument, callee_name, parameter_names, parsed
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.training import ClearGradients, ReplaceGradients

CLIPPING = {
    "global": "training.clip_global_norm",
    "value": "training.clip_by_value",
    "tensor": "training.clip_each_norm",
}
"""The advice for each kind of Handling that clips."""


def missing_steps(
    fault: TrainingFault,
    functions: list[Definition],
    baseline: Handling,
    target: Handling,
    context: str,
    **fields: Any,
) -> Iterator[Hypothesis]:
    """A new line is no edit of an expression, so most of these are advice in words."""

    def advice(hint: str, change: Change) -> Hypothesis:
        kind = "gradient_handling"
        return Hypothesis(kind=kind, summary=context, hint=hint, changes=[change], **fields)

    def clipped(_fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
        if statement.scope.members(ast.Name("ops"))[0] == "mindspore.ops":
            for node in _gradients_passed(statement):
                text = f"ops.clip_by_global_norm({node.id}, {baseline.size!r})"
                yield Mutation(node, parsed(text), "clipping")

    if target.kind == "leftovers":
        yield advice(say("training.call_zero_grad"), ClearGradients(label="`zero_grad()`"))
    if target.kind == "none" and baseline.kind in CLIPPING and baseline.factor in (None, 1):
        if baseline.kind == "global":
            yield from edits.edits(fault, functions, [clipped], context, **fields)
        clip, label = baseline.apply, say("training.this_clipping")
        assert clip is not None
        hint = say(CLIPPING[baseline.kind], size=baseline.size)
        yield advice(hint, ReplaceGradients(lambda step: clip(step.gradients), label=label))


def unscaled(fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    """Divides the loss before backward, or the gradients where they are passed on."""
    if (scale := f"{scale_of(fault.pair):.5g}") == "1":
        return
    for call in _calls(statement.node):
        if isinstance(call.func, ast.Attribute) and call.func.attr == "backward":
            loss = call.func.value
            yield Mutation(loss, ast.BinOp(loss, ast.Div(), parsed(scale)), "scale")
    for node in _gradients_passed(statement):
        yield Mutation(node, parsed(f"tuple(each / {scale} for each in {node.id})"), "scale")


def optimizers_order(_fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    """Differentiates with respect to the optimizer's own list of parameters."""
    function = statement.file.nesting(statement.function)[-1]
    names = parameter_names(function) if isinstance(function, Function) else []
    for call in _calls(statement.node):
        weights = argument(call, ["fn", "grad_position", "weights"], "weights")
        if weights and callee_name(call) in ("grad", "value_and_grad"):
            for name in names:
                yield Mutation(weights, parsed(f"{name}.parameters"), "operands")


def lines_that_clear(fault: TrainingFault) -> list[Place]:
    return [
        Place(function.file, call.lineno)
        for function in fault.target_step.functions
        if (file := fault.sources.file(function.file))
        for definition in file.nesting(function)[-1:]
        for call in _calls(definition)
        if callee_name(call) == "zero_grad"
    ]


def _calls(root: ast.AST) -> Iterator[ast.Call]:
    return (node for node in ast.walk(root) if isinstance(node, ast.Call))


def _gradients_passed(statement: Statement) -> Iterator[ast.Name]:
    """MindSpore's gradients are a tuple, which goes to a clipping function or the optimizer."""
    for node in (each for call in _calls(statement.node) for each in call.args[:1]):
        if isinstance(node, ast.Name) and "grad" in node.id and not statement.scope.is_tensor(node):
            yield node
