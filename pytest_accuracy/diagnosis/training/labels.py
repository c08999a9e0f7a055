"""The loss function is given other labels, or other weights, than the baseline's."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_accuracy.diagnosis.sources import Written, argument
from pytest_accuracy.diagnosis.training.calls import Arguments, called_with, parameters_of
from pytest_accuracy.diagnosis.training.inquiry import Fault, Suspect
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.training.step import Step, Use

WEIGHTS = ("weight", "pos_weight")


def losses(step: Step) -> list[Use]:
    return [use for use in step.uses if use.tensors and not use.name.startswith("clip")]


def _labels(use: Use) -> Array:
    return next(iter(use.tensors.values())).read().reshape(-1)


def differences(fault: Fault, index: int) -> Iterator[Suspect]:
    """For the call of a loss function with this index on each side."""
    theirs, ours = losses(fault.theirs)[index], losses(fault.ours)[index]
    runtime, expected, actual = fault.bench.target.runtime, _labels(theirs), _labels(ours)
    name = next(iter(ours.tensors))
    for each in (n for n in WEIGHTS if n in parameters_of(ours.callee)):
        weights = [
            use.tensors[each].read() if each in use.tensors else None for use in (theirs, ours)
        ]
        if not np.array_equal(*weights):  # type: ignore[arg-type]
            given = {each: None if weights[0] is None else runtime.to_tensor(weights[0])}
            texts = [
                "none" if w is None else np.array2string(w, precision=3, threshold=6)
                for w in weights
            ]
            yield Suspect(
                kind="loss_weights",
                mistake=(ours.name, each),
                domain="api_parameters",
                stage="loss",
                summary=f"{ours.name} has the class {each} {texts[1]}; the baseline's, {texts[0]}.",
                hint=f"Pass the baseline's {each} to {ours.name}.",
                change=f"the baseline's {each}",
                mend=lambda given=given: called_with(runtime, ours, given),  # type: ignore[misc]
                places=[ours.place],
            )
    rows = actual.size - expected.size
    is_cut = rows > 0 and actual.size % rows == 0
    is_cut = is_cut and np.array_equal(actual.reshape(rows, -1)[:, 1:].reshape(-1), expected)
    if is_cut or (not rows and relative_error(expected, actual) > fault.bench.near / 100):
        words = "are not shifted: the baseline scores each position against the next token"
        yield Suspect(
            kind="labels",
            mistake=(ours.name,),
            domain="data",
            stage="loss",
            summary=f"The labels that the target gives {ours.name} "
            f"{words if is_cut else _relation(expected, actual, theirs)}.",
            hint="Build the loss's labels as the baseline does.",
            change="the baseline's labels",
            mend=lambda: _with_their_labels(fault, ours, name, rows),
            places=_where_built(fault, ours, name),
        )


def _relation(expected: Array, actual: Array, theirs: Use) -> str:
    other = expected != actual
    if is_float(expected.dtype.name):
        found = relate(expected, actual, 1e-5)
        return f"are {found.words}" if found else f"differ in {other.mean():.0%} of places"
    for side, labels in (("baseline", expected), ("target", actual)):
        marks = np.unique(labels[other])
        if len(marks) == 1 and (marks[0] < 0 or marks[0] == theirs.settings.get("ignore_index")):
            return f"differ in {other.sum()} places that only the {side} masks, to ignore them"
    for shift in (1, -1, 2, -2):
        if (np.roll(expected, shift) == actual).mean() > max(0.6, 1 - other.mean()):
            way = "not shifted to the next token" if shift > 0 else "shifted too far"
            return f"are the baseline's moved by {abs(shift)} position: {way}"
    at = int(other.argmax())
    return f"differ in {other.mean():.0%} of places: first {actual[at]} for {expected[at]}"


def _with_their_labels(fault: Fault, use: Use, name: str, rows: int) -> Any:
    runtime = fault.bench.target.runtime
    calls = sum(each.name == use.name for each in losses(fault.ours))
    steps = fault.inquiry.steps
    # An experiment runs from the first step, and may run to the last.
    turns = itertools.count()

    def change(given: Arguments) -> Arguments:
        turn = next(turns) % calls
        theirs = [
            u
            for u, own in zip(losses(steps[fault.bench.at - 1]), losses(fault.ours), strict=False)
            if own.name == use.name
        ]
        labels, old, scores = _labels(theirs[turn % len(theirs)]), given[name], next(iter(given))
        if not rows:
            return given | {name: runtime.like(old, labels.reshape(tuple(old.shape)))}
        classes = given[scores].shape[-1]
        cut = given[scores].reshape(rows, -1, classes)[:, :-1].reshape(-1, classes)
        return given | {scores: cut, name: runtime.like(old, labels)}

    return called_with(runtime, use, {}, change)


def _where_built(fault: Fault, use: Use, name: str) -> list[Place]:
    """The line that binds the labels' variable, then the call."""
    file = fault.sources.file(use.place.file)
    calls = file.calls_at(use.place.line, use.name) if file else []
    given = argument(calls[0], ["", name], name) if calls else None
    variable = given and next((n for n in ast.walk(given) if isinstance(n, ast.Name)), None)
    if file is None or variable is None:
        return [use.place]
    origin = fault.sources.origin(Written(file, variable), [])
    return list(dict.fromkeys([origin.place, use.place]))
