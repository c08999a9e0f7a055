"""The two models were given different inputs."""

from __future__ import annotations

from dataclasses import replace

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure


def explain(case: Case) -> Outcome:
    """The experiment is the run with the baseline's input: does the output then hold?"""
    boundary, measurement = case.boundary, case.lab.measurement
    assert boundary.actual is not None
    name, actual, found = boundary.slot.name, boundary.actual.read(), boundary.gap.difference
    relation = relate(case.expected, actual, max(case.limit, 1e-6))
    values = Values(
        name=f"{name}'s shape", baseline=str(case.expected.shape), target=str(actual.shape)
    )
    words = f"of shape {values.target}, and the baseline's of shape {values.baseline}"
    if found.index is not None:
        place = f"{name}{list(found.index)}"
        values = Values(name=place, baseline=f"{found.expected:.6g}", target=f"{found.actual:.6g}")
        words = f"{figure(found.error)} from the baseline's"
        if not is_float(actual.dtype.name):
            words = f"different in {found.error:.0%} of its ids"
        words += f": {values.target} for {values.baseline} at {list(found.index)}"
    if relation and not is_float(actual.dtype.name):
        relation = replace(relation, words=f"{relation.words}, so its ids differ")
    hypothesis = Hypothesis(
        kind="input",
        mistake=(name, relation and relation.kind),
        domain="data",
        stage="input",
        summary=f"The target's input `{name}` is {relation.words if relation else words}.",
        hint=f"In the target's preprocessing, {relation.undo}."
        if relation
        else "Give both sides the same preprocessing and tokenizer.",
        change=f"the baseline's `{name}`",
        values=[values],
    )
    if boundary.handed_as is None:
        return Outcome(hypothesis, "suspected")
    run = measurement.carry(measurement.faults)
    holds = all(measurement.holds(each, run) for each in measurement.finals)
    return Outcome(hypothesis, "validated" if holds else "suspected", measurement.output_gap(run))
