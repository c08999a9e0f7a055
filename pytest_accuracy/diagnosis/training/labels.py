"""The loss function is given other labels, or other weights, than the baseline's."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from pytest_accuracy.diagnosis import origins
from pytest_accuracy.diagnosis.sources import Written
from pytest_accuracy.diagnosis.syntax import argument
from pytest_accuracy.diagnosis.training.calls import (
    Arguments,
    called_with,
    find_call,
    parameters_of,
)
from pytest_accuracy.diagnosis.training.inquiry import Fault, Suspect
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.training.step import Step, Use
from pytest_accuracy.training.uses import CLASS_WEIGHTS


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


def differences(fault: Fault, their_index: int, index: int) -> Iterator[Suspect]:
    """Between two calls of a loss function."""
    theirs, ours = losses(fault.theirs)[their_index], losses(fault.ours)[index]
    for name in (each for each in CLASS_WEIGHTS if each in parameters_of(ours.callee)):
        yield from _other_weights(fault, theirs, ours, name)
    yield from _other_labels(fault, theirs, ours)


def _other_weights(fault: Fault, theirs: Use, ours: Use, name: str) -> Iterator[Suspect]:
    wanted, found = (u.tensors[name].read() if name in u.tensors else None for u in (theirs, ours))
    new, old = (
        "none" if each is None else np.array2string(each, precision=3, threshold=6)
        for each in (wanted, found)
    )
    if not np.array_equal(wanted, found):  # type: ignore[arg-type]
        runtime = fault.bench.target.runtime
        given = {name: None if wanted is None else runtime.to_tensor(wanted)}
        written = find_call(fault.sources, ours.place, ours.name)
        yield Suspect(
            kind="loss_weights",
            mistake=(ours.name, name),
            domain="api_parameters",
            stage="loss",
            summary=f"{ours.name} has the class {name} {old}; the baseline's, {new}.",
            hint=f"Pass the baseline's {name} to {ours.name}.",
            change=f"the baseline's {name}",
            mend=lambda: called_with(runtime, ours, given),
            places=[written.place if written else ours.place],
        )


def _other_labels(fault: Fault, theirs: Use, ours: Use) -> Iterator[Suspect]:
    expected, actual, name = _labels(theirs), _labels(ours), next(iter(ours.tensors))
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
    ours = losses(fault.ours)
    twins = {index: twin for twin, index in paired_losses(losses(fault.theirs), ours)}
    # Every step of an experiment calls the function so often, in this order.
    turns = itertools.cycle(twins.get(i) for i, each in enumerate(ours) if each.name == use.name)

    def change(given: Arguments) -> Arguments:
        if (twin := next(turns)) is None:
            return given
        labels = _labels(losses(fault.inquiry.steps[fault.bench.at - 1])[twin])
        old, scores = given[name], next(iter(given))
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
    origin = origins.origin_of(fault.sources, Written(file, variable), [])
    return list(dict.fromkeys([origin.place, use.place]))
