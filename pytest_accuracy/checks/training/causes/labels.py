"""The loss function is given other labels, or other weights, than the baseline's."""

from __future__ import annotations

import ast
from collections.abc import Iterator

import numpy as np

from pytest_accuracy.checks.training.causes.call_arguments import find_call, other_arguments, takes
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.source import origins
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.syntax import argument
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.steps import CLASS_WEIGHTS, Step, Use
from pytest_accuracy.traces.training import CallWith, PassLabels


def losses(step: Step) -> list[Use]:
    return [use for use in step.uses if use.tensors and not use.name.startswith("clip")]


def paired_losses(baseline: list[Use], target: list[Use]) -> list[tuple[int, int]]:
    """Indices into both lists: by name, and what is left by order if each side has as many."""

    def word(use: Use) -> str:
        return use.name.lower().replace("_", "").removesuffix("loss")

    pairs, free = [], list(range(len(baseline)))
    for index, use in enumerate(target):
        if alike := [each for each in free if word(baseline[each]) == word(use)]:
            pairs.append((alike[0], index))
            free.remove(alike[0])
    rest = sorted(set(range(len(target))) - {index for _, index in pairs})
    return pairs + (list(zip(free, rest, strict=True)) if len(free) == len(rest) else [])


def _labels(use: Use) -> Array:
    return next(iter(use.tensors.values())).read().reshape(-1)


def differences(fault: TrainingFault, baseline: Use, target: Use) -> Iterator[Hypothesis]:
    """What differs between two calls of a loss function."""
    yield from other_arguments(fault, baseline, target, "loss")
    for name in (each for each in CLASS_WEIGHTS if takes(target, each)):
        yield from _other_weights(fault, baseline, target, name)
    yield from _other_labels(fault, baseline, target)


def _other_weights(
    fault: TrainingFault, baseline: Use, target: Use, name: str
) -> Iterator[Hypothesis]:
    arrays = [u.tensors[name].read() if name in u.tensors else None for u in (baseline, target)]
    if target.callee is None or np.array_equal(*arrays):  # type: ignore[arg-type]
        return
    new, old = (
        say("training.none") if each is None else np.array2string(each, precision=3, threshold=6)
        for each in arrays
    )
    function, label = target.name, say("common.baselines", names=name)
    written = find_call(fault.sources, target.place, function)
    yield Hypothesis(
        kind="loss_weights",
        mistake=(function, name),
        domain="api_parameters",
        stage="loss",
        summary=say(
            "training.class_weight_differs", function=function, name=name, old=old, new=new
        ),
        hint=say("training.pass_baselines", name=name, function=function),
        changes=[CallWith(target.callee, {name: baseline.tensors.get(name)}, label=label)],
        places=[written.place if written else target.place],
    )


def _other_labels(fault: TrainingFault, baseline: Use, target: Use) -> Iterator[Hypothesis]:
    expected, actual, name = _labels(baseline), _labels(target), next(iter(target.tensors))
    # Shifting labels to the next token drops the first one of each row.
    rows = actual.size - expected.size
    is_cut = rows > 0 and actual.size % rows == 0
    if is_cut and np.array_equal(actual.reshape(rows, -1)[:, 1:].reshape(-1), expected):
        how = say("training.labels_not_shifted")
    elif not rows and relative_error(expected, actual) > fault.sides.near / 100:
        how = _relation(expected, actual, baseline)
    else:
        return
    yield Hypothesis(
        kind="labels",
        mistake=(target.name,),
        domain="data",
        stage="loss",
        summary=say("training.labels_differ", function=target.name, how=how),
        hint=say("training.build_labels"),
        changes=list(_with_baselines_labels(fault, target, name, rows)),
        places=_where_built(fault, target, name),
    )


def _relation(expected: Array, actual: Array, baseline: Use) -> str:
    differs = expected != actual
    share, at = differs.mean(), int(differs.argmax())
    if is_float(expected.dtype.name):
        if found := relate(expected, actual, 1e-5):
            return say("training.labels_are", relation=found.words)
        return say("training.labels_differ_in", share=share)
    ignored = baseline.settings.get("ignore_index")
    for side, labels in (("baseline", expected), ("target", actual)):
        marks = np.unique(labels[differs])
        if len(marks) == 1 and (marks[0] < 0 or marks[0] == ignored):
            return say("training.labels_masked", count=differs.sum(), side=side)
    for shift in (1, -1, 2, -2):
        if (np.roll(expected, shift) == actual).mean() > max(0.6, 1 - share):
            kind = "training.not_shifted" if shift > 0 else "training.shifted_too_far"
            return say(kind, shift=abs(shift))
    return say(
        "training.first_label_differs", share=share, target=actual[at], baseline=expected[at]
    )


def _with_baselines_labels(
    fault: TrainingFault, use: Use, name: str, rows: int
) -> Iterator[Change]:
    calls = losses(fault.target_step)
    matches = {index: match for match, index in paired_losses(losses(fault.baseline_step), calls)}
    # Every step is assumed to call the loss functions as often, and in the same order.
    turns = [matches.get(index) for index, each in enumerate(calls) if each.name == use.name]
    given = [[next(iter(u.tensors.values())) for u in losses(s)] for s in fault.diagnosis.steps]
    labels = [[None if at is None or at >= len(own) else own[at] for at in turns] for own in given]
    if use.callee:
        yield PassLabels(use.callee, name, labels, rows, label=say("training.baselines_labels"))


def _where_built(fault: TrainingFault, use: Use, name: str) -> list[Place]:
    """The line that binds the labels' variable, then the call."""
    file = fault.sources.file(use.place.file)
    calls = file.calls_at(use.place.line, use.name) if file else []
    given = argument(calls[0], ["", name], name) if calls else None
    variable = given and next((n for n in ast.walk(given) if isinstance(n, ast.Name)), None)
    if file is None or variable is None:
        return [use.place]
    origin = origins.origin_of(fault.sources, Written(file, variable), [])
    return list(dict.fromkeys([origin.place, use.place]))
