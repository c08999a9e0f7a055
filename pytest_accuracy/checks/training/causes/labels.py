"""The loss function is given other labels, or other weights, than the baseline's."""

from __future__ import annotations

import ast
from collections.abc import Iterator

import numpy as np

from pytest_accuracy.checks.training.causes.calls import find_call, takes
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


def paired_losses(theirs: list[Use], ours: list[Use]) -> list[tuple[int, int]]:
    """Indices into both lists: by name, and what is left by order if each side has as many."""

    def word(use: Use) -> str:
        return use.name.lower().replace("_", "").removesuffix("loss")

    pairs, free = [], list(range(len(theirs)))
    for index, use in enumerate(ours):
        for twin in [each for each in free if word(theirs[each]) == word(use)][:1]:
            pairs.append((twin, index))
            free.remove(twin)
    rest = sorted(set(range(len(ours))) - {index for _, index in pairs})
    return pairs + (list(zip(free, rest, strict=True)) if len(free) == len(rest) else [])


def _labels(use: Use) -> Array:
    return next(iter(use.tensors.values())).read().reshape(-1)


def differences(fault: TrainingFault, their_index: int, index: int) -> Iterator[Hypothesis]:
    """Between two calls of a loss function."""
    theirs, ours = losses(fault.theirs)[their_index], losses(fault.ours)[index]
    for name in (each for each in CLASS_WEIGHTS if takes(ours, each)):
        yield from _other_weights(fault, theirs, ours, name)
    yield from _other_labels(fault, theirs, ours)


def _other_weights(fault: TrainingFault, theirs: Use, ours: Use, name: str) -> Iterator[Hypothesis]:
    wanted, found = (u.tensors[name].read() if name in u.tensors else None for u in (theirs, ours))
    new, old = (
        "none" if each is None else np.array2string(each, precision=3, threshold=6)
        for each in (wanted, found)
    )
    if ours.callee and not np.array_equal(wanted, found):  # type: ignore[arg-type]
        written = find_call(fault.sources, ours.place, ours.name)
        yield Hypothesis(
            kind="loss_weights",
            mistake=(ours.name, name),
            domain="api_parameters",
            stage="loss",
            summary=say(
                "training.class_weight_differs", target_name=ours.name, name=name, old=old, new=new
            ),
            hint=say("training.pass_baselines", name=name, target_name=ours.name),
            changes=[
                CallWith(
                    ours.callee,
                    {name: theirs.tensors.get(name)},
                    label=say("common.baselines", names=name),
                )
            ],
            places=[written.place if written else ours.place],
        )


def _other_labels(fault: TrainingFault, theirs: Use, ours: Use) -> Iterator[Hypothesis]:
    expected, actual, name = _labels(theirs), _labels(ours), next(iter(ours.tensors))
    rows = actual.size - expected.size
    is_cut = rows > 0 and actual.size % rows == 0
    is_cut = is_cut and np.array_equal(actual.reshape(rows, -1)[:, 1:].reshape(-1), expected)
    if is_cut or (not rows and relative_error(expected, actual) > fault.bench.near / 100):
        words = say("training.labels_not_shifted")
        yield Hypothesis(
            kind="labels",
            mistake=(ours.name,),
            domain="data",
            stage="loss",
            summary=say(
                "training.labels_differ",
                name=ours.name,
                words=words if is_cut else _relation(expected, actual, theirs),
            ),
            hint=say("training.build_labels"),
            changes=list(_with_baselines_labels(fault, ours, name, rows)),
            places=_where_built(fault, ours, name),
        )


def _relation(expected: Array, actual: Array, theirs: Use) -> str:
    other = expected != actual
    if is_float(expected.dtype.name):
        found = relate(expected, actual, 1e-5)
        return (
            say("training.labels_are", words=found.words)
            if found
            else say("training.labels_differ_in", other=other.mean())
        )
    for side, labels in (("baseline", expected), ("target", actual)):
        marks = np.unique(labels[other])
        if len(marks) == 1 and (marks[0] < 0 or marks[0] == theirs.settings.get("ignore_index")):
            return say("training.labels_masked", other=other.sum(), side=side)
    for shift in (1, -1, 2, -2):
        if (np.roll(expected, shift) == actual).mean() > max(0.6, 1 - other.mean()):
            way = say("training.not_shifted") if shift > 0 else say("training.shifted_too_far")
            return say("training.labels_moved", shift=abs(shift), way=way)
    at = int(other.argmax())
    return say(
        "training.first_label_differs", other=other.mean(), actual=actual[at], expected=expected[at]
    )


def _with_baselines_labels(
    fault: TrainingFault, use: Use, name: str, rows: int
) -> Iterator[Change]:
    calls = losses(fault.ours)
    matches = {index: match for match, index in paired_losses(losses(fault.theirs), calls)}
    # Every step calls the function so often, in this order.
    turns = [matches.get(index) for index, each in enumerate(calls) if each.name == use.name]
    given = [[next(iter(u.tensors.values())) for u in losses(step)] for step in fault.inquiry.steps]
    labels = [
        [None if at is None or at >= len(step) else step[at] for at in turns] for step in given
    ]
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
