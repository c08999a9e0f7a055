"""Follows a step that the target skips, or runs needlessly, to the `if` that decides it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.mutations import Mutation
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.expressions import UNKNOWN, Step

MOST_CONDITIONS = 12
WIDER: dict[type, tuple[type, ...]] = {
    ast.Gt: (ast.GtE, ast.NotEq), ast.Lt: (ast.LtE, ast.NotEq), ast.Eq: (ast.GtE, ast.LtE),
}  # fmt: skip
NARROWER: dict[type, tuple[type, ...]] = {
    ast.GtE: (ast.Gt,), ast.LtE: (ast.Lt,), ast.NotEq: (ast.Gt, ast.Lt),
}  # fmt: skip


@dataclass(frozen=True)
class Condition:
    """With its other outcome, the gap closes."""

    step: Step
    held: bool
    change: EditSource

    def mutations(self) -> Iterator[Mutation]:
        """Each keeps the outcome of the inputs that take the right branch now."""
        for node in ast.walk(self.step.node):
            if isinstance(node, ast.BoolOp) and isinstance(
                node.op, ast.Or if self.held else ast.And
            ):
                for part in node.values:
                    rest = [each for each in node.values if each is not part]
                    yield Mutation(node, ast.BoolOp(node.op, rest) if rest[1:] else rest[0], "if")
            elif isinstance(node, ast.Compare) and len(node.ops) == 1:
                for other in (NARROWER if self.held else WIDER).get(type(node.ops[0]), ()):
                    yield Mutation(node, ast.Compare(node.left, [other()], node.comparators), "if")


def deciding(difference: Difference, blamed: list[Step]) -> Condition | None:
    """An `if` around the blamed steps is not tried: its other branch would only avoid them."""
    steps = difference.computation.steps
    frames = {step.frame for step in steps if step.value or step.layer}  # Not a logger's, say.
    tests = {
        s.site: s for s in steps if s.frame in frames and _is_test(s) and not _holds(s, blamed)
    }
    nearest = sorted(tests.values(), key=lambda step: abs(step.position - blamed[0].position))
    for step in islice(nearest, MOST_CONDITIONS):
        assert step.site is not None
        if file := difference.fault.sources.file(step.site.function.file):
            held = step.plain is UNKNOWN or bool(step.plain)
            held = bool(step.value.read().all()) if step.value else held
            edit = difference.fault.sources.replacement(Written(file, step.node), str(not held))
            label = say("causes.condition_false" if held else "causes.condition_true")
            change = EditSource(step.site.function, label=label, edits=[edit], is_fix=False)
            if closes(difference.fault.attempt([change], is_guess=True)):
                return Condition(step, held, change)
    return None


def _is_test(step: Step) -> bool:
    statement = step.site and step.site.statement
    if not isinstance(statement, ast.If) or statement.test is not step.node:
        return False
    return bool(statement.orelse) or not isinstance(statement.body[-1], ast.Raise)


def _holds(test: Step, steps: list[Step]) -> bool:
    assert test.site is not None
    inside = set(ast.walk(test.site.statement))
    return any(step.site and step.site.statement in inside for step in steps)
