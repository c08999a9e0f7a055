"""A backward pass that does not use the random draws of its forward pass."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import Any

from pytest_accuracy.causes.code.edits import Statement
from pytest_accuracy.checks.training.causes import backward, edits
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.prove import is_proven
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.source.mutations import Mutation, literal
from pytest_accuracy.traces.code import Definition

KEEPS_GENERATOR = re.compile(r"rng|random_state")


def explain(fault: TrainingFault) -> list[Finding]:
    """Empty for a gradient that is wrong without dropout, unless keeping the generator mends it."""
    modules = [each for each in fault.target.structure.modules if not each.builtin]
    functions = [*edits.module_functions(fault, modules), *edits.step_functions(fault, "step")]
    functions = [each for each in functions if _has_switch(fault, each)]
    about: dict[str, Any] = {"modules": [""], "target_modules": [""]}
    context, known = say("training.other_draws"), []
    fresh = [] if fault.gap.name else fault.target.fresh_masks(fault.target_step) or []
    if fresh:
        context = say("training.new_masks", dropouts=count(len(fresh), "dropout"))
    elif not fault.gap.name:
        context = say("training.masks_left_out", error=figure(fault.gap.error))
    if not fault.gap.name:
        known = list(backward.hand_written(fault, modules, context, about | {"domain": "model"}))
    guesses = edits.edits(
        fault, functions, [_generator_kept], context, domain="api_parameters", **about
    )
    findings = backward.with_backward_edited(fault, fault.prove(known, guesses), modules)
    if fault.gap.name:
        return findings if is_proven(findings) else []
    measured = Hypothesis(
        kind="dropout_in_backward",
        mistake=(),
        domain="model",
        summary=context,
        hint=say("training.keep_masks"),
        modules=[""],
        target_modules=list(dict.fromkeys(draw.module for draw in fresh)) or [""],
        places=list(dict.fromkeys(draw.place for draw in fresh if draw.place)),
    )
    return fault.or_else(findings, measured)


def _switches(root: ast.AST) -> Iterator[tuple[ast.Call, ast.keyword]]:
    for call in (node for node in ast.walk(root) if isinstance(node, ast.Call)):
        yield from ((call, k) for k in call.keywords if KEEPS_GENERATOR.search(k.arg or ""))


def _has_switch(fault: TrainingFault, function: Definition) -> bool:
    """Every wrong gradient comes here first, and to look into a function takes a run."""
    file = fault.sources.file(function.file)
    return bool(file and (nesting := file.nesting(function)) and any(_switches(nesting[-1])))


def _generator_kept(_fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    for call, keyword in _switches(statement.node):
        values = ast.unparse(keyword.value), "True"
        yield Mutation(keyword.value, literal(True), "argument", call, keyword.arg or "", values)
